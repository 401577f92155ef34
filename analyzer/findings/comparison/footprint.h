/*
 * A footprint is what `diff` and `check` need of a run: each device's peak and what was live at exit, with
 * every site of both. It is made from a trace or read from a saved report. Its stacks belong to a trace.
 */
#pragma once

#include "analyzer/findings/comparison/driver_share.h"
#include "analyzer/model/trace.h"
#include "analyzer/query/filter.h"
#include "analyzer/query/group_by.h"
#include "analyzer/query/sites.h"
#include "analyzer/stacks/suppressions.h"

enum gauge {
    GAUGE_PEAK,
    GAUGE_LIVE_AT_EXIT,
    GAUGE_COUNT,
};

/** "peak" or "live_at_exit". */
const char *gauge_name(enum gauge gauge);

struct footprint_device {
    int64_t index; // As users see it, or NO_DEVICE for the memory that belongs to no GPU.
    // What it is matched by: the rank that uses it most, and that rank's number for it. Without ranks,
    // `index`.
    int64_t rank, ordinal;
    struct sites holdings[GAUGE_COUNT];
    tallies held[GAUGE_COUNT];      // The same blocks. In a saved report their origins have only a stack.
    key_groups groups[GAUGE_COUNT]; // Set by footprint_group().
    uint64_t by_role[ROLE_COUNT];   // Of GAUGE_PEAK. A saved report may lack them, and then all are 0.
    uint64_t processes_at_exit;     // What is live at exit is a sum over so many. 0 if that is unknown.
    struct driver_share driver;     // When the GPU was fullest.
};

/** What leaked over the run on one device. It is apart, since pinned memory is in no device's figures. */
struct footprint_leak {
    struct footprint_device device; // Only what names it.
    struct sites sites;
};

struct footprint {
    const char *path;
    struct filter filter; // Its device says only whether one was selected.
    const char *part;     // See filter_describe().
    uint64_t events, unfinished_processes, processes_out_of_memory;
    uint64_t killed_processes;  // Those of the unfinished that are known to be dead,
    uint64_t running_processes; // and to be alive.
    bool lossy;
    bool leaks_folded; // Of processes that did not fit the size limit, counts say that they leaked, but not
                       // what.
    const char *lower_bound;                 // Why a dry run's figures are only that, or NULL.
    gaps incomplete;                         // Every reason why the whole run may have held more.
    VECTOR(struct footprint_device) devices; // Those that had selected memory.
    bool knows_leaks;                        // They were looked for.
    VECTOR(struct footprint_leak) leaks;     // Only the devices that have any.
};

static inline bool footprint_devices_match(const struct footprint_device *left,
                                           const struct footprint_device *right)
{
    return left->rank == right->rank && left->ordinal == right->ordinal;
}

static inline bool footprint_has_roles(const struct footprint_device *device)
{
    for (enum role role = ROLE_NONE + 1; device && role < ROLE_COUNT; role++)
        if (device->by_role[role])
            return true;
    return false;
}

/** Add to `incomplete` the reasons that its other fields give. */
struct error *footprint_explain_counts(struct footprint *footprint, struct trace *trace);

/** Group what each device holds. What was suppressed is left out. */
struct error *footprint_group(struct footprint *footprint, struct trace *trace, const struct grouping *by);

/** The leaks of the device that users call @index, or NULL. */
struct footprint_leak *footprint_find_leak(const struct footprint *footprint, int64_t index);

/** Add @site to them. */
struct error *footprint_add_leak(struct footprint *footprint, int64_t index, struct site site);

void footprint_remove_device(struct footprint *footprint, size_t place);

void footprint_free(struct footprint *footprint);
