#include "hooks/rocm/handles.h"

#include "preload/preload.h"

// A key lives in one of this many slots. All of them are searched, so a removal needs no marker.
#define WINDOW 32

static size_t place(const void *key, size_t step)
{
    return (((uintptr_t)key * 0x9e3779b97f4a7c15u >> (64 - HANDLE_SLOT_BITS)) + step) %
           (1 << HANDLE_SLOT_BITS);
}

bool handles_add(struct handles *handles, const void *key, uintptr_t value)
{
    for (size_t step = 0; key && step < WINDOW; step++) {
        uintptr_t empty = 0;
        if (atomic_compare_exchange_strong(&handles->slots[place(key, step)].key, &empty, (uintptr_t)key)) {
            handles->slots[place(key, step)].value = value;
            return true;
        }
    }
    return false;
}

uintptr_t handles_find(struct handles *handles, const void *key)
{
    for (size_t step = 0; key && step < WINDOW; step++)
        if (handles->slots[place(key, step)].key == (uintptr_t)key)
            return handles->slots[place(key, step)].value;
    return 0;
}

uintptr_t handles_take(struct handles *handles, const void *key)
{
    for (size_t step = 0; key && step < WINDOW; step++) {
        size_t slot = place(key, step);
        uintptr_t value =
            handles->slots[slot].key == (uintptr_t)key ? atomic_exchange(&handles->slots[slot].value, 0) : 0;
        if (value) {
            handles->slots[slot].key = 0;
            return value;
        }
    }
    return 0;
}
