/* The findings of kind `leak`: what growth/ found and no suppression hides, in words. */
#pragma once

#include "analyzer/findings/summary.h"

struct error *leaks_conclude(struct summary *summary, struct trace *trace);

struct leaked {
    uint64_t bytes;     // All that had leaked, of the kinds below. It is all device or managed memory.
    uint64_t allocated; // The part that is blocks, and so counts in the device's allocated memory.
    uint64_t reserve;   // A pool's segments that are never reused. The rest is contexts and imports.
    // The device's leak finding that has most bytes, or NULL. It is valid until a finding is added.
    bool is_bound; // There may be more.
    const struct finding *finding;
};

/** What had leaked on @device by the ledger's @step, such as a failure's. Call it after leaks_conclude(). */
struct leaked leaks_at(const struct summary *summary, int32_t device, uint64_t step);
