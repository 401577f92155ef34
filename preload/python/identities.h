/*
 * Up to 3.11, a code object has no version to tell it from one that had its address before, and its contents
 * are slow to digest. So digests are remembered by address, and a wrapper around the type's destructor
 * forgets each before the address can be reused. Where that wrapper is not in place, nothing is remembered.
 */
#pragma once

#include "preload/preload.h"
#include "preload/python/layouts.h"

#define IDENTITY_BITS 13

// The check is mixed with the identity, so an entry that is torn between two writers matches nothing.
extern struct identity_entry {
    _Atomic uint64_t check, identity;
} identities[1 << IDENTITY_BITS];

static inline struct identity_entry *identity_entry_of(uintptr_t code)
{
    return &identities[code * 0x9e3779b97f4a7c15ull >> (64 - IDENTITY_BITS)];
}

typedef void code_destructor(void *code);

/** The wrapper. Python calls it with the GIL. */
code_destructor identity_forget;

static inline code_destructor *_Atomic *destructor_of(uintptr_t code)
{
    return (code_destructor * _Atomic *)(*(const uintptr_t *)(code + OBJECT_TYPE) + TYPE_DESTRUCTOR);
}

static inline bool identity_find(uintptr_t code, uint64_t *identity)
{
    struct identity_entry *entry = identity_entry_of(code);
    *identity = entry->identity;
    return (entry->check ^ *identity) == code && *destructor_of(code) == identity_forget;
}

/** @code must be that of one of the calling thread's frames, which keeps it alive meanwhile. */
void identity_remember(uintptr_t code, uint64_t identity);
