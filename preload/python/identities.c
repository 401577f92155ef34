#include "preload/python/identities.h"

struct identity_entry identities[1 << IDENTITY_BITS];

static code_destructor *_Atomic real_destructor;

void identity_forget(void *code)
{
    atomic_store_explicit(&identity_entry_of((uintptr_t)code)->check, 0, memory_order_release);
    real_destructor(code);
}

void identity_remember(uintptr_t code, uint64_t identity)
{
    // Only once in a process: a second libpython has a destructor of its own, and another tool that has
    // wrapped ours must not be wrapped in turn.
    code_destructor *current = *destructor_of(code);
    if (!real_destructor &&
        atomic_compare_exchange_strong(&real_destructor, &(code_destructor *){NULL}, current))
        atomic_compare_exchange_strong(destructor_of(code), &current, identity_forget);
    if (*destructor_of(code) != identity_forget)
        return;
    struct identity_entry *entry = identity_entry_of(code);
    atomic_store_explicit(&entry->identity, identity, memory_order_relaxed);
    atomic_store_explicit(&entry->check, code ^ identity, memory_order_relaxed);
}
