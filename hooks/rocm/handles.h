/* A word remembered for each of a vendor's handles. It takes no lock and never allocates. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define HANDLE_SLOT_BITS 16

/** Starts zeroed. A key may be in it several times. */
struct handles {
    struct {
        _Atomic uintptr_t key, value;
    } slots[1 << HANDLE_SLOT_BITS];
};

/** Remember @value, which is not 0. False if there is no room. */
bool handles_add(struct handles *handles, const void *key, uintptr_t value);

/** A value of @key, or 0. */
uintptr_t handles_find(struct handles *handles, const void *key);

/** The same, and forget it. */
uintptr_t handles_take(struct handles *handles, const void *key);
