/*
 * The steps of each process's main loop, found with no annotation. Users know them as steps. In the code they
 * are iterations, since a `struct step` is one change to the ledger. docs/numbers.md has the rules.
 *
 * Counting takes memory for each stack, and none for each iteration. Where they lie is known only after a
 * whole scan, so survey.h finds that ahead, and the scans that follow number their events and blocks by it.
 */
#pragma once

#include "analyzer/model/loop_state.h"
#include "analyzer/query/scan.h"

/** Each ends where the next begins, and the last with the loop's body. */
struct iteration {
    uint64_t number;                  // From 1.
    uint64_t start;                   // The time of its first event, on the trace's clock.
    struct cut end;                   // Just after its last event.
    uint64_t first_event, last_event; // Among its process's events, from 1.
    uint64_t after;                   // The step that comes just before it.
};

/** What the count goes on from, where the events before are compacted away. */
struct resumption {
    struct loop_state state;
    uint64_t thread;         // The loop's.
    VECTOR(uint32_t) stacks; // Those that begin one.
};

struct process_iterations {
    uint64_t count;                // 0 if it has no loop.
    enum iteration_rule rule;      // What marks them.
    VECTOR(struct iteration) list; // In order. Numbers of which compaction left no event are missing.
    uint64_t folded;               // So many began in the time that was compacted.
    uint64_t resumed_count,
        resumed_step;   // Even without the list: the same, and the ledger's step after them.
    uint64_t last_call; // With the list: its last event that allocates or copies from a place in the loop.
    struct resumption resumption;
};

/** It starts as all zeros, and must be freed even after an error. */
struct iterations {
    bool wants_list;
    uint64_t list_limit; // If not 0, the list is given up after so many events, since it takes memory.
    const uint64_t
        *pauses; // Or NULL. By process: after how many events a resumption is wanted, with the list.

    VECTOR(struct process_iterations) by_process; // Set when the scan finishes.
    struct finder *finder;
};

/** It sees all that comes before the end of the window, whatever the conditions. It leaves out
 * a step at which an earlier accumulator stops the scan. */
struct accumulator iterations_accumulator(struct iterations *iterations);

/** Find the count and the list with a scan of their own, for the processes that @filter has. */
struct error *iterations_find(struct iterations *iterations, struct trace *trace,
                              const struct filter *filter);

/** The last of the list whose number is at most @number, or else its first. NULL if @number is not reached.
 */
const struct iteration *iterations_get(const struct process_iterations *found, uint64_t number);

/** The number of the one that has the ledger's @step, or 0. It needs the list. */
uint64_t iterations_number_at(const struct process_iterations *found, uint64_t step);

void iterations_free(struct iterations *iterations);
