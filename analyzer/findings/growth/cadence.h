/* Whether gains come step after step of a process's main loop, right up to its end. */
#pragma once

#include "analyzer/findings/growth/stairs.h"
#include "analyzer/query/iterations/iterations.h"

/** A process's main loop, and the first and last steps of the ledger at which it did any work. */
struct main_loop {
    const struct process_iterations *iterations;
    uint64_t first_step, last_step;
    uint64_t count; // Of its iterations. A last one that is as long as several counts as so many.
};

struct main_loop main_loop_of(const struct process_iterations *iterations, uint64_t first_step,
                              uint64_t last_step);

/** The iteration that has the ledger's @step: 0 before the loop, and one more than its count after it. */
uint64_t main_loop_number(const struct main_loop *loop, uint64_t step);

enum cadence_kind {
    CADENCE_NONE,    // There is no loop, or the gains are in too few of its steps: set-up, or a single pass.
    CADENCE_UNCLEAR, // They are in several, but irregular, slowing or late.
    CADENCE_STOPPED, // The loop went on without them.
    CADENCE_STEADY,
};

struct cadence {
    enum cadence_kind kind;
    uint64_t gains;    // How many iterations had any, as far as the stairs show.
    uint64_t per_step; // In bytes.
    uint64_t set_up;   // The part of the first gain that is more than any later one.
    bool is_bound;     // Compaction hides whether `set_up` leaked too.
    bool is_buffer;    // The bytes rise, and the number of blocks does not.
};

/** @born is the step of the site's first allocation. */
struct cadence cadence_of(const struct stairs *stairs, uint64_t born, const struct main_loop *loop);
