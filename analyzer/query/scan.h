/*
 * The one loop over a trace's events. A ledger follows along, and each accumulator is shown the steps that
 * it wants, so any number of questions share one pass.
 *
 *     const struct accumulator counter = {&count, ON_ALLOCATED | ONLY_SELECTED, count_block};
 *     TRY(scan(trace, filter, &counter, 1));
 *
 * Processes come merged in time order, each in its own order. Those outside the filter's pid and rank are
 * left out altogether. Failed and nested events come too, and a step's `selected` says whether the device,
 * memory and view match. A copy is selected by its device or that of either side, whatever its memory. Every
 * process ends with an EVENT_PROCESS_END, so nothing is live after the last step. A process that nobody saw
 * end does so after the last event of the trace, or where silent.h proves it dead.
 *
 * Blocks and calls that fail the filter's conditions are neither shown nor in the ledger's totals. A window
 * looks like a whole trace: what is live when it opens arrives then, as blocks that are `woken`, and every
 * process ends when it closes. It may open and close at another time for each process.
 */
#pragma once

#include "analyzer/query/filter.h"

/* The steps that change a block. */
#define ON_CHANGE(change) (UINT64_C(1) << ((change)-CHANGE_ALLOCATED))
#define ON_ALLOCATED ON_CHANGE(CHANGE_ALLOCATED)
#define ON_ENDED ON_CHANGE(CHANGE_ENDED)
#define ON_DEPARTED (ON_CHANGE(CHANGE_FREED) | ON_CHANGE(CHANGE_RELEASED) | ON_ENDED)
#define ON_BLOCKS (ON_ALLOCATED | ON_DEPARTED)

/* The own step of each event of a kind, whether or not it changes a block. */
#define ON_EVENT(kind) (UINT64_C(1) << (CHANGE_ENDED + (kind)))
#define ON_EVENTS (ON_EVENT(EVENT_SAMPLE + 1) - ON_EVENT(0))
// Those for which event_is_request() holds.
#define ON_REQUESTS (ON_EVENT(EVENT_ALLOCATE) | ON_EVENT(EVENT_CONTEXT) | ON_EVENT(EVENT_OVERHEAD))

#define ON_EVERY_STEP (ON_BLOCKS | ON_EVENTS)

#define ONLY_SELECTED (UINT64_C(1) << 60)
#define EARLY_TOO (UINT64_C(1) << 61)    // Also what comes before the window. It is never `selected`.
#define EXCLUDED_TOO (UINT64_C(1) << 62) // Also what fails the filter's conditions. It is never `selected`.
#define IN_STORED_ORDER \
    (UINT64_C(1) << 63) // For the whole scan: the ends of silent processes are not moved up.

/** What an accumulator sees of the scan that it is in. */
struct scan {
    struct trace *trace;
    const struct filter *filter;
    const struct ledger *ledger; // It already reflects the current step.
    uint64_t event_count;        // So far, selected or not.
    uint64_t step_count, time;   // The number and time of the last step. Set for finish().
    bool stop;                   // Set it to end the scan after this step. Accumulators are still finished.
};

struct accumulator {
    void *state;
    uint64_t wants; // The bits above.
    /** @step and what it points at are valid only during the call. May be NULL if nothing is wanted. */
    struct error *(*observe)(void *state, struct scan *scan, const struct step *step);
    /** Called after the last step, unless there was an error. May be NULL. */
    struct error *(*finish)(void *state, struct scan *scan);
    unsigned *slot; // If not NULL, it is set to the accumulator's own place in every block's `slots`.
};

/** Accumulators observe each step, and finish, in the order given. */
struct error *scan(struct trace *trace, const struct filter *filter, const struct accumulator *accumulators,
                   size_t count);
