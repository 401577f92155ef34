/*
 * Iterations of a process that does not train. A loop is a cue that comes again, with all the cues that its
 * thread first met in between. Of the loops that call a model or reuse their memory, the longest is the one.
 */
#pragma once

#include "analyzer/query/iterations/cue.h"

/** The cues that one thread was the first to meet. */
struct strand {
    uint64_t thread;
    uint64_t ticks, block_ticks; // Its events so far, and those of them that are no copies.
    VECTOR(uint32_t) outer;      // The cues that are not inner, in order.
};

/** Set `wants_list`, and leave the rest zero. */
struct repetition {
    bool wants_list;
    uint64_t forward;      // The process's forward passes so far. The caller keeps it up to date.
    uint64_t introduction; // Likewise, the latest of those that brought new parameters to light.
    bool has_model;
    VECTOR(struct strand) strands;
    const struct cue *chosen; // Set by repetition_finish(), with its stride.
    uint64_t stride;
};

struct error *repetition_meet(struct repetition *repetition, cues *all, uint32_t cue,
                              const struct event *event, const struct opening *opening);

/** The thread @thread has freed a block that @cue allocated. */
static inline void repetition_note_free(struct repetition *repetition, struct cue *cue, uint64_t thread)
{
    if (!cue->recurrence.strand)
        return;
    struct strand *strand = &repetition->strands.items[cue->recurrence.strand - 1];
    cue->recurrence.was_freed = true;
    strand->ticks += strand->thread == thread;
    strand->block_ticks += strand->thread == thread;
}

/** Go on from the checkpoint's record @event, which stands for @folded events and names @cue. */
struct error *repetition_resume(struct repetition *repetition, cues *all, uint32_t cue,
                                const struct event *event, uint64_t folded);

struct error *repetition_finish(struct repetition *repetition, const cues *all, bool is_cut_short,
                                struct reckoning *result);

/** After repetition_finish(): the state after so many @events, of which @last_forward began a forward pass.
 */
struct error *repetition_pause(const struct repetition *repetition, uint64_t events, uint64_t last_forward,
                               struct resumption *result);

void repetition_free(struct repetition *repetition);
