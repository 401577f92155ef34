/* A pool that sat on unused memory while a request that could not use that pool failed. */
#pragma once

#include "analyzer/findings/failures.h"
#include "analyzer/findings/finding.h"

/** The pools of one process on the GPU of a failed request. */
struct idle_pool {
    uint64_t step; // The failure's.
    uint64_t reserved, used;
    uint64_t ordered;       // The part of `reserved` that is in stream-ordered pools.
    uint64_t latest_serial; // Of the memory that it got last,
    uint32_t latest_stack;  // and what for.
    uint32_t process;
};

/** All zeros has none. */
struct idle_caches {
    VECTOR(struct idle_pool) pools; // The idlest at each failure that was looked at.
    uint64_t failure_count;
};

struct accumulator idle_caches_accumulator(struct idle_caches *caches);

/**
 * Add a finding for each GPU on which the idle memory would have let a failed request through. @runtime is an
 * occupancy_runtime().
 */
struct error *idle_caches_conclude(const struct idle_caches *caches, const struct failures *failures,
                                   const char *runtime, struct trace *trace, findings *list);

void idle_caches_free(struct idle_caches *caches);
