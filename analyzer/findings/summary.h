/*
 * Everything that a report says. It takes one pass over the trace, and a second if there is an OOM to look
 * at. Its size depends on the number of stacks and not on the number of events. Every stack in it is
 * resolved.
 */
#pragma once

#include "analyzer/findings/balance/balance.h"
#include "analyzer/findings/balance/pinned.h"
#include "analyzer/findings/churn/churn.h"
#include "analyzer/findings/comparison/footprint.h"
#include "analyzer/findings/copies.h"
#include "analyzer/findings/dry_run/dry_run.h"
#include "analyzer/findings/failures.h"
#include "analyzer/findings/finding.h"
#include "analyzer/findings/growth/growth.h"
#include "analyzer/findings/idle_cache.h"
#include "analyzer/findings/memory_kind.h"
#include "analyzer/findings/misuse/misuse.h"
#include "analyzer/findings/oom/cause.h"
#include "analyzer/findings/ranks.h"
#include "analyzer/findings/remedies/lifetimes.h"
#include "analyzer/query/iterations/iterations.h"
#include "analyzer/query/live_set.h"

struct device_summary {
    const struct device *device; // NULL for the memory that belongs to no GPU.
    int32_t place;               // Of that in trace->devices, or NO_DEVICE.
    struct totals totals;
    const struct instant *at, *end;
    const struct failure *oom; // The one that `at` looks at, on this device or another of its host. Or NULL.
    bool ran_out;              // That OOM was on this device.
    struct balance balance;    // At `at`.

    // Only if `at` is the peak, and the GPU held notably more at another time, with the driver's own memory.
    const struct instant *fullest;
    struct balance fullest_balance;
};

struct summary {
    const struct trace *trace;
    struct filter filter;
    uint64_t event_count;
    VECTOR(struct device_summary) devices; // The selected ones by index, then NO_DEVICE if it has any memory.
    struct totals pinned, managed, host;
    struct pinned_overhead pinned_overhead;
    struct memory_kinds kinds;
    struct copies copies;
    struct misuses misuses;
    struct churn churn;
    struct idle_caches idle_caches;
    struct dry_run dry_run;
    struct growth growth;
    struct footprint footprint;
    const struct suppressions *suppressions; // Set by summary_suppress().
    struct failures failures;
    const struct failure *first_oom;    // Or NULL.
    struct oom_scene oom_scene;         // Of that one.
    struct oom_judgement oom_judgement; // Set by verdict_reach(), as is the next.
    findings findings;
    struct job job;
    struct lifetimes lifetimes;
    struct occupancy occupancy;
    struct live_set peak, end, asked, fullest;
    struct iterations iterations; // See summary_iterations(). Set its `wants_list` beforehand for the list.

    // The caller's own, which may be set beforehand. Each comes last in its scan, and the second forces one.
    struct accumulator riders[2];
};

/**
 * INSTANT_OOM falls back to the peak on a host that had none. @summary starts as all zeros, and must be freed
 * even after an error.
 */
struct error *summary_build(struct summary *summary, struct trace *trace, const struct filter *filter,
                            struct moment moment);

static inline const struct iterations *summary_all_iterations(const struct summary *summary)
{
    return summary->filter.iterations ? summary->filter.iterations : &summary->iterations;
}

/** Those of the process at @place. They stop at the window's end, unless the filter has them all. */
static inline const struct process_iterations *summary_iterations(const struct summary *summary, size_t place)
{
    return &summary_all_iterations(summary)->by_process.items[place];
}

/** Call it before summary_build() to learn in which iteration each peak and failure fell. */
void summary_list_iterations(struct summary *summary, const struct trace *trace);

/** See live_set_group(). */
struct error *summary_group(struct summary *summary, struct trace *trace, const struct grouping *by);

void summary_free(struct summary *summary);
