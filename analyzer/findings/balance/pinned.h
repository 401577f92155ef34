/* The host memory that the runtime pinned for itself, when there was most of it. It is in no GPU's balance.
 */
#pragma once

#include "analyzer/findings/balance/driver_items.h"
#include "analyzer/query/scan.h"

/** All zeros has none. */
struct pinned_overhead {
    struct driver_items items; // Once the scan is over.
    struct charges charges;
    uint64_t most, step;
};

struct accumulator pinned_overhead_accumulator(struct pinned_overhead *overhead);

void pinned_overhead_free(struct pinned_overhead *overhead);
