/*
 * The lifetimes of a framework's tensors in a few rounds of each process, from which remedies are predicted.
 *
 * A round is a forward pass and all that follows it, up to the next. Rounds that allocate at the same spots
 * are of one kind. Only the highest of each kind is kept, with the round before it, so memory does not grow
 * with the length of the run.
 */
#pragma once

#include "analyzer/query/scan.h"

#define STILL_LIVE UINT64_MAX
#define ROUND_KINDS_MAX 8

// PyTorch does not split a large block for a rest of up to this, so equal requests may get unequal blocks.
#define UNSPLIT_MAX (UINT64_C(1) << 20)

static inline bool sizes_are_alike(uint64_t left, uint64_t right)
{
    uint64_t less = left < right ? left : right, more = left < right ? right : left;
    return more - less <= (less > UNSPLIT_MAX ? UNSPLIT_MAX : 0);
}

static inline unsigned phases_of_signs(unsigned signs)
{
    return (signs & SIGN_FORWARD ? PHASE_FORWARD : 0) | (signs & SIGN_BACKWARD ? PHASE_BACKWARD : 0) |
           (signs & SIGN_UPDATE ? PHASE_UPDATE : 0);
}

/** Times count the births and deaths of one roster. A tensor is live from `born` until just before `died`. */
struct tensor_life {
    uint64_t serial, size;
    uint64_t born, died;
    uint64_t spot; // Its lines of script, module and node. Native frames change as the interpreter warms up.
    const char *module;
    uint32_t stack, free_stack;
    uint32_t round, last_round; // The numbers of those in which it was born and died.
    uint8_t role, phase;
    bool has_failed; // It is a request that was refused.
};

struct round {
    uint32_t number;     // From 0, which is what comes before the first forward pass.
    uint64_t opener;     // The spot of its first tensor.
    uint64_t start, end; // The time of its first event, and that of the next round's.
    uint64_t backward;   // When its backward pass first allocated, or 0.
    uint64_t kind, peak;
    uint64_t failure; // The ledger's step at which a request last failed in it, or 0.
    bool updates, follows_update;
    bool is_reshaped; // Its forward pass has other sizes than it had the last time.
    bool is_folded;   // Compaction has removed some of its events.
    bool is_sample;   // Otherwise it is kept only to show what the next one inherits.
};

/** Those of one process on one device. */
struct roster {
    uint32_t process;
    int32_t device;
    VECTOR(struct tensor_life) tensors; // By birth.
    VECTOR(struct round) rounds;        // In order. The last is under way.
    uint64_t now, live, peak;
    uint64_t others; // What else was allocated on the device at the peak.
    uint32_t backward_rounds, update_rounds, reshaped_rounds;
    bool is_partial; // It had too many kinds of round, or too long a one.
    bool is_dropped; // To make room for higher ones.

    struct map sizes; // By spot of the forward pass.
    struct passes passes;
    size_t round_births, prune_at;
    bool is_between_calls;
};

/** All zeros has none. */
struct lifetimes {
    struct map rosters;               // By process and device.
    VECTOR(struct stack_facts) facts; // By stack.
    size_t tensor_count;
};

/** It wants nothing of a trace without tensors, or of a part of one. */
struct accumulator lifetimes_accumulator(struct lifetimes *lifetimes, const struct trace *trace,
                                         const struct filter *filter);

/** The roster of @process on @device. With FILTER_ANY, the highest there. NULL if there is none. */
const struct roster *lifetimes_find(const struct lifetimes *lifetimes, int64_t process, int32_t device);

void lifetimes_free(struct lifetimes *lifetimes);
