/*
 * Unwinding by cached rules. A walk is a pure function of the words that it reads, and it can list them. Both
 * where a word lies and a saved frame pointer's value are taken from the hook's frame, so that one list holds
 * for any thread and any depth of the stack.
 */
#pragma once

#include "preload/preload.h"

#ifdef __x86_64__
#define WALK_IS_SUPPORTED true
#else
#define WALK_IS_SUPPORTED false
#endif

#define FRAMES_MAX 384

/** A word that a walk read. */
struct __attribute__((packed, aligned(4))) probe {
    uint32_t place; // Its offset from the hook's frame, plus PROBE_RELATIVE if it is a frame pointer.
    uint64_t value;
};
#define PROBE_RELATIVE 1u
#define PROBE_OF_CALLER 8u // The hook's return address, where every walk starts.

/** The part of this thread's stack that is known to be readable. A wrong table must not crash the program. */
extern THREAD_LOCAL struct span known_stack;

/** Widen known_stack from @frame up to @address if the word there can be read. */
bool stack_reaches(uintptr_t frame, uintptr_t address);

static inline void stack_enter(uintptr_t frame)
{
    if (!span_holds(known_stack, frame))
        stack_reaches(frame, frame);
}

/**
 * The thread's own stack, from the deepest page seen so far. Unlike known_stack, which can span the stacks of
 * several fibers, it has no holes and lasts as long as the thread, so any word of it can be read on a guess.
 */
extern THREAD_LOCAL struct span own_stack;

/** Widen own_stack down to @frame if that lies on it. */
bool own_stack_reaches(uintptr_t frame);

/** Read the word at @place, after stack_enter. */
__attribute__((no_sanitize("address", "thread"))) static inline bool
probe_read(uintptr_t frame, uint32_t place, uint64_t *value)
{
    uintptr_t address = frame + (place & ~PROBE_RELATIVE);
    if (__builtin_expect(address >= known_stack.end, 0) && !stack_reaches(frame, address))
        return false;
    *value = *(const uint64_t *)address - (place & PROBE_RELATIVE ? frame : 0);
    return true;
}

struct walk {
    uintptr_t *frames; // Room for FRAMES_MAX return addresses, innermost first and without our own.
    size_t count;
    bool truncated;

    struct probe *probes; // NULL, or where to list the first `probes_wanted` words.
    size_t probes_wanted, probes_read;

    uintptr_t without_table; // The address at which a failed walk stopped for want of a table, or 0.
};

/** Walk outwards from a hook's @frame. Returns false at a frame that has no rule. */
bool walk_stack(struct walk *walk, uintptr_t frame);
