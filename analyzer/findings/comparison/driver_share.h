/*
 * What the driver held for itself on one GPU, by part, and how that changed. Rounding to pages is left out:
 * it follows from the blocks, and whether it counts at all depends on when the GPU was read.
 */
#pragma once

#include "analyzer/findings/balance/occupancy.h"

/** The parts are the kinds of charge, and then this. */
#define DRIVER_CONTEXTS OVERHEAD_PLACEMENT
#define DRIVER_PART_COUNT (DRIVER_CONTEXTS + 1)

struct driver_part {
    uint64_t bytes;
    bool estimated;
    const char *kernel; // Of local memory: the one that last raised it, or NULL.
};

/** All zeros is unknown. */
struct driver_share {
    bool known;
    uint64_t bytes;
    struct driver_part parts[DRIVER_PART_COUNT];
};

/** Take it after @step, or AT_EXIT. It stays unknown without readings or records of overhead. */
struct error *driver_share_take(struct driver_share *share, struct trace *trace,
                                const struct gpu_occupancy *gpu, uint64_t step);

/** "contexts", or an overhead_kind_name(). */
const char *driver_part_name(size_t part);

/** "contexts", "loaded code"... */
const char *driver_part_phrase(size_t part);

struct driver_change {
    size_t part;
    uint64_t old_bytes, bytes;
    bool estimated;
    const char *kernel; // That of the side which has more.
};

/** The parts that differ by more than an estimate's noise, largest change first. Returns how many. */
size_t driver_shares_compare(const struct driver_share *old, const struct driver_share *new,
                             struct driver_change changes[DRIVER_PART_COUNT]);
