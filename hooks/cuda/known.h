/*
 * What is known of contexts, and of the code in them. Nothing here takes a lock. The driver uses a handle
 * again once its module or context has ended, so each fact ends with those.
 */
#pragma once

#include "hooks/cuda/cuda_hooks.h"

/** How much one of many small objects takes, from those that were measured. */
struct sample {
    _Atomic uint64_t count, bytes;
};

struct known_context {
    _Atomic uint64_t handle;
    _Atomic uint64_t first_stack, stack; // The limit in bytes a thread: when first seen, and as last charged.
    _Atomic uint64_t local_bytes, heap_bytes, event_bytes; // Charged so far.
    _Atomic uint64_t promised[2]; // Limits for printf and the heap that were set, and have yet to be taken.
    _Atomic int64_t events, most_events, unmeasured_events;
    struct sample streams_seen, events_seen;
};

/** The record of @context, made at its first mention. NULL for none, or if there is no room. */
struct known_context *known_context(uint64_t context);
void known_context_ends(uint64_t context);

/** The process's only context, or 0 if it has none or several. */
extern HIDDEN _Atomic uint64_t sole_context;

enum fact {
    FACT_LAUNCHED = 1, // A function or kernel has been launched in a context.
    FACT_LOADED,       // A kernel, library or name in a module has been looked up in a context.
    FACT_BELONGS,      // In any context, which is given as 0, a handle is part of its `code`.
};

#define FACT_BUCKET_BITS 13
#define FACT_BUCKET_SIZE 8 // One cache line.

extern HIDDEN _Atomic uint64_t fact_keys[1 << FACT_BUCKET_BITS][FACT_BUCKET_SIZE];

/** Handles are aligned, and differ mostly in their low half, which a context's is moved clear of. */
static inline uint64_t fact_key(enum fact fact, uint64_t handle, uint64_t context)
{
    return (handle ^ (context << 32 | context >> 32)) + fact;
}

static inline size_t fact_bucket(uint64_t key)
{
    return key * 0x9e3779b97f4a7c15u >> (64 - FACT_BUCKET_BITS);
}

bool fact_holds(enum fact fact, uint64_t handle, uint64_t context);

/** The same in one load, which finds all but a few of the facts that hold. */
static inline bool fact_is_at_hand(enum fact fact, uint64_t handle, uint64_t context)
{
    uint64_t key = fact_key(fact, handle, context);
    return atomic_load_explicit(fact_keys[fact_bucket(key)], memory_order_relaxed) == key;
}

/** @code is the module or library whose unloading ends the fact. If that is 0, any unloading does. */
void fact_add(enum fact fact, uint64_t handle, uint64_t context, uint64_t code);

void fact_remove(enum fact fact, uint64_t handle, uint64_t context);

/** The library that @handle belongs to, or 0. */
uint64_t fact_library(uint64_t handle);

void facts_forget_code(uint64_t code);
void facts_forget_context(uint64_t context);
