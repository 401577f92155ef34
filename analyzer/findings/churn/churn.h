/* Memory that is got from the driver and given back over and over, by one site or by a pool. */
#pragma once

#include "analyzer/findings/finding.h"
#include "analyzer/findings/lost_time.h"

enum churn_kind {
    CHURN_DEVICE,       // A site allocates and frees.
    CHURN_PINNED,       // It pins and unpins.
    CHURN_ORDERED_POOL, // A stream-ordered pool gives memory back at a wait or a trim.
    CHURN_CACHE,        // A framework's pool is told to.
    CHURN_RETRY,        // A pool does so because a request failed.
    CHURN_KIND_COUNT,
};

/** Of one process and stack: that of the allocations, or for a pool the one at which it shrank. */
struct turnover {
    enum churn_kind kind;
    int32_t device;
    uint32_t process, stack;
    uint32_t refill_stack; // A pool's: where it grew again.
    uint64_t rounds;       // Blocks that were freed, or times that the pool grew again.
    uint64_t bytes;        // That were got. For a pool, only those that it had given back here.
    uint64_t live, peak;
    uint64_t time; // In the calls that got memory. After the scan it includes the work of the frees.
    uint64_t free_time;
};

struct churn {
    struct map turnovers; // By stack and kind, and by process and device.
    struct map pools;     // Of struct pool_state, by process and device.
    uint64_t length;
};

struct accumulator churn_accumulator(struct churn *churn);

/** @runtime is an occupancy_runtime(). */
struct error *churn_conclude(const struct churn *churn, const char *runtime, struct trace *trace,
                             findings *list);

void churn_free(struct churn *churn);
