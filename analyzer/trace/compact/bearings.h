/*
 * What a checkpoint says about where its calls were: the framework's counts of passes, and the iteration.
 * Each is written only ahead of a call that is kept, and once at the end, so neither grows with the length of
 * a run.
 */
#pragma once

#include "analyzer/query/iterations/iterations.h"
#include "analyzer/trace/compact/encoder.h"

/** Set the first three, and leave the rest zero. */
struct bearings {
    struct encoder *encoder;
    const struct recording *recording;
    const struct process_iterations *iterations; // NULL if the checkpoint's own records of the loop stay.

    bool holds_passes;
    struct passes passes;
    uint64_t passes_time, passes_thread;
    size_t begun;                // How many of the list have.
    uint64_t written;            // The number of the iteration that was last written.
    VECTOR(uint64_t) stacks;     // The file's ids for those of the resumption.
    bool has_ended, is_finished; // The loop, and the calls that could be removed.
};

/** Hold back the decoder's `passes` record, in place of any other. */
void bearings_hold_passes(struct bearings *bearings, const struct decoder *decoder);

/** Take note of a record that is no call. */
struct error *bearings_meet_definition(struct bearings *bearings, const struct decoder *decoder);

/** Write what has changed by the process's @ordinal'th call, counted from 1, when its clock showed @clock. */
struct error *bearings_write(struct bearings *bearings, uint64_t ordinal, uint64_t clock);

/** The same for the last call that could be removed, and then what a count goes on from. Only once. */
struct error *bearings_finish(struct bearings *bearings, uint64_t ordinal, uint64_t clock);

void bearings_free(struct bearings *bearings);
