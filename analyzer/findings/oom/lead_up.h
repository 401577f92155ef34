/*
 * What the steps before an OOM say of the one that it cut short: whether their shapes are equal, and how high
 * it would have gone. Bytes are those allocated by the failing process on the failing GPU.
 */
#pragma once

#include "analyzer/query/iterations/iterations.h"

/** A new high of the last whole step. */
struct rise {
    uint64_t step, live;
};

struct lead_up {
    const struct process_iterations *iterations;
    uint64_t number;                      // Of the step with the OOM, or 0.
    uint64_t previous_after, final_after; // The ledger's steps just before the last two begin.

    bool has_passes; // A backward pass has run, so the steps are no mere loop that builds something.
    uint64_t live, peak;
    uint64_t final_base;  // Live when the final step began.
    uint64_t passes_peak; // Of the last whole step, outside its optimizer's update.
    VECTOR(struct rise) rises;
    struct map firsts;                  // By stack: its first block in the latest step that had one.
    uint64_t compared, differing;       // The bytes of such blocks that had a forerunner, and an unlike one.
    uint64_t previous_size, final_size; // Of the forward pass's, that both of the last two steps have.
    uint64_t repeated_peak;             // Set by lead_up_close(), as are the next.

    // Of a run too short for growth/ to judge: what is live from sites that every whole step left a block of.
    uint64_t piled;
    uint32_t piling_stack; // Of the largest such site.
};

/** @oom is the ledger's step of the failure. */
void lead_up_start(struct lead_up *lead_up, const struct process_iterations *iterations, uint64_t oom);

/** Follow @step, in which one of the blocks in question arrives or departs. */
struct error *lead_up_observe(struct lead_up *lead_up, const struct step *step);

/** @live are the blocks in question at the OOM. */
struct error *lead_up_close(struct lead_up *lead_up, struct stacks *stacks, const struct block *const *live,
                            size_t count);

static inline bool lead_up_has_whole_step(const struct lead_up *lead_up)
{
    return lead_up->rises.count;
}

bool lead_up_shapes_vary(const struct lead_up *lead_up);

/** The least that the run needs, had it got its @request. With equal shapes and a whole step, all of it. */
uint64_t lead_up_peak(const struct lead_up *lead_up, uint64_t request);

/** A guess at the peak of a final step that is larger than the one before, or 0. */
uint64_t lead_up_scaled_peak(const struct lead_up *lead_up);

void lead_up_free(struct lead_up *lead_up);
