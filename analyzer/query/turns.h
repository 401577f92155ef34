/*
 * The turns that a process has taken: the starts and ends of its framework's passes, in order. They are
 * recorded, or else inferred from the phases of its stacks. A tensor is dated by how many there had been.
 */
#pragma once

#include "analyzer/model/trace.h"

enum turn {
    TURN_NONE,
    TURN_FORWARD, // The start of one. Its end is not known.
    TURN_BACKWARD,
    TURN_BACKWARD_END,
    TURN_UPDATE,
    TURN_UPDATE_END,
    TURN_FAILED_END, // Of a backward pass or an update that ran out of memory.
    TURN_COUNT,
};

/** It starts as all zeros. */
struct turns {
    VECTOR(uint8_t) list;
    uint32_t latest[TURN_COUNT][2]; // The list's length after the last of a kind, and after the one before.
    struct passes passes;
    unsigned phase; // That of the last stack, while they are inferred.
    bool are_recorded;
    bool has_failed; // Its last request for a tensor did.
};

struct error *turns_record(struct turns *turns, struct passes passes);

/** The process is in @phase, which is one phase or 0. Only for turns that are not recorded. */
struct error *turns_infer(struct turns *turns, unsigned phase);

static inline uint32_t turns_now(const struct turns *turns)
{
    return (uint32_t)turns->list.count;
}

/** How many turns of @kind have followed @date: 0, 1, or 2 for any more. */
static inline int turns_since(const struct turns *turns, enum turn kind, uint32_t date)
{
    return (turns->latest[kind][0] > date) + (turns->latest[kind][1] > date);
}

static inline enum turn turn_before(const struct turns *turns, uint32_t date)
{
    return date ? turns->list.items[date - 1] : TURN_NONE;
}

static inline enum turn turn_after(const struct turns *turns, uint32_t date)
{
    return date < turns->list.count ? turns->list.items[date] : TURN_NONE;
}

static inline bool turns_in_backward(const struct turns *turns)
{
    return turns->passes.backward & 1;
}
