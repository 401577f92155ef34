/*
 * How near a run came to the limit of its GPUs. Reserved memory does not tell, since a pool gives back its
 * idle segments before it fails. What counts is the segments that are in use, and all that is outside the
 * pool.
 */
#pragma once

#include "analyzer/findings/failures.h"

struct demand {
    uint64_t peak_allocated, peak_reserved, capacity; // The largest of any GPU.

    // Of the process and GPU that had the least room:
    int64_t room;       // What was left at the tightest moment. After an OOM, minus what that request lacked.
    uint64_t needed;    // The peak of the segments in use.
    uint64_t allocated; // The peak.
    uint64_t forward;   // The peak within forward passes, or 0.
    uint64_t resting;   // The least that was allocated since, before a later allocation.
};

/** Set the first two, and leave the rest zero. */
struct demand_meter {
    struct demand *result;
    const struct failures *failures; // Their accumulator must come earlier in the scan.
    VECTOR(struct tenancy) tenancies;
};

struct accumulator demand_accumulator(struct demand_meter *meter);

void demand_meter_free(struct demand_meter *meter);
