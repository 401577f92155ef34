/*
 * What a filter must know of the future before it can be applied: where the edges of its window lie, which
 * labels blocks will be given, and where iterations begin. One scan finds all of that, and none is made if
 * nothing needs it. The roles of tensors take one of their own.
 */
#pragma once

#include "analyzer/query/iterations/iterations.h"
#include "analyzer/query/moment.h"

enum {
    EDGE_FROM,
    EDGE_TO,
    EDGE_COUNT
};

/** It starts as all zeros, and must be freed even after an error. */
struct survey {
    struct moment moments[EDGE_COUNT]; // The caller sets these. INSTANT_END is no edge.
    struct accumulator rider;          // The caller's own, or all zeros. It forces a scan.
    bool wants_iterations;             // The caller sets this to look at the end of one,
    bool numbers_blocks;               // and this to use the key `step`.

    struct arrivals edges[EDGE_COUNT]; // For INSTANT_OOM, the caller adds them with survey_add_failure().
    struct map late_labels;            // See struct filter.
    struct iterations iterations;      // Likewise.

    VECTOR(struct process_counts) counts; // By process.
    struct map failed_calls;              // By step: how many events its process had had.
    unsigned slot;
};

/** @filter has no window yet. It gets its `late_labels` and `iterations`, which last as long as @survey. */
struct error *survey_take(struct survey *survey, struct trace *trace, struct filter *filter);

/** Make the failed allocation at @cut the arrival of @process at @edge. */
void survey_add_failure(struct survey *survey, int edge, uint32_t process, struct cut cut);

void survey_free(struct survey *survey);
