/* Budgets, each applied to every device. */
#pragma once

#include "analyzer/findings/comparison/comparison.h"

enum budget_kind {
    BUDGET_PEAK,
    BUDGET_LIVE_AT_EXIT,
    BUDGET_LEAK,
    BUDGET_GROWTH, // Of the peak, over the baseline's.
    BUDGET_COUNT,
};

#define GROWTH_UNITS 1000000 // A growth budget counts millionths.

struct budgets {
    bool given[BUDGET_COUNT];
    uint64_t limits[BUDGET_COUNT];
    bool allow_incomplete;
};

struct verdict {
    enum budget_kind kind;
    const struct footprint_device *device;
    uint64_t bytes, limit; // The limit is in bytes, for growth too.
    uint64_t baseline;     // Only growth has one.
    bool broken;
    // If it is broken, the sites to blame, worst first: for growth those that grew, and otherwise all.
    site_changes culprits;
};

struct verdicts {
    VECTOR(struct verdict) all; // By budget and device.
    size_t broken;
    const struct footprint *run;
    bool undecided; // The run is incomplete, so a budget that is not broken is not known to hold.
};

/** "peak", "live_at_exit", "leak" or "growth". */
const char *budget_name(enum budget_kind kind);

/** Refuse a footprint that could pass only because something is missing from it. */
struct error *budget_require_whole(const struct footprint *footprint);

/** Only growth needs @comparison. @verdicts starts as all zeros, and must be freed even after an error. */
struct error *budgets_judge(const struct budgets *budgets, const struct footprint *footprint,
                            const struct comparison *comparison, struct verdicts *verdicts);

void verdicts_free(struct verdicts *verdicts);
