/*
 * What occupies each GPU besides its blocks, over the whole of a trace: contexts, what else the driver takes,
 * blocks that one process lent to another, and the device's own readings. Any instant can be looked up once
 * the scan is over.
 */
#pragma once

#include "analyzer/findings/balance/charges.h"
#include "analyzer/findings/balance/rounding.h"
#include "analyzer/query/live_set.h"

struct reading {
    uint64_t step, time;
    uint64_t used, reserved; // The device's figure less the neighbours' share, and ours.
    uint64_t last_change;    // The step that last changed ours.
    uint64_t rounding;       // Whether or not the readings bear it out.
    int64_t rest;            // What no block, context or charge explained, as far as was known then.
    enum usage_reason reason;
    struct neighbour_share neighbours;
};

/** Its rounding, as far as it left room for that. Blocks in different pages of addresses may share a real
 * one. */
static inline uint64_t reading_rounding(const struct reading *reading)
{
    uint64_t room = reading->rest > 0 ? (uint64_t)reading->rest : 0;
    return reading->rounding < room ? reading->rounding : room;
}

struct context {
    uint32_t process, stack;
    uint64_t owner, began, step;
    struct departure departure;
    bool measured;    // A reading followed its creation.
    uint64_t bytes;   // An estimate.
    uint64_t charged; // What the driver took in it since, and had not given back when it went.
};

/** A block that a peer imported. */
struct loan {
    uint32_t lender, borrower; // Processes.
    uint32_t block, import;    // For ledger_departure().
    uint32_t stack;            // Of the allocation.
    uint32_t import_stack;     // Of the call that opened it.
    uint64_t size, step;
    struct departure freed, closed; // Set when the scan ends.
};

/** Contexts that were created at overlapping times, so that only their sum can be measured. */
struct cohort {
    size_t first;       // Its members are the measured contexts from this one on.
    int64_t rest;       // Before them.
    uint64_t last_time; // Of their readings.
};

struct gpu_occupancy {
    VECTOR(struct reading) readings;
    VECTOR(struct context) contexts;
    VECTOR(struct loan) loans;
    struct charges charges;
    struct rounding rounding;
    struct charges slacks;          // What each placement that has pages of its own leaves unused of them.
    uint64_t most, fullest_step;    // All that is known to be on it, at its highest so far.
    uint64_t reserved, last_change; // Of `device` memory, whatever the filter leaves in the ledger.
    uint64_t context_bytes;         // Of the live ones.
    uint64_t last_closing;          // The step at which a context last went.
    struct cohort cohort;
    uint32_t last_user; // A process that is in `users`, plus one.
};

struct context_place {
    int32_t device;
    size_t index;
};

typedef VECTOR(struct context_place) context_places;

enum vendor {
    VENDOR_UNKNOWN,
    VENDOR_NVIDIA,
    VENDOR_AMD,
};

struct occupancy {
    const struct trace *trace;
    VECTOR(struct gpu_occupancy) gpus;    // As trace->devices.
    VECTOR(context_places) open_contexts; // By process.
    struct map users;           // Keys alone: a device, and a process that allocated or copied there.
    const char *first_call;     // The first hooked function that it saw, which tells the vendor. Or NULL.
    struct map exports;         // By host and key.
    VECTOR(uint64_t) roundings; // By device, for a live set that comes later in the scan.
    struct live_set *fullest; // Or NULL. It may be set before the scan, and is marked at each `fullest_step`.
};

/** @occupancy can be freed whether or not this succeeds. */
struct error *occupancy_start(struct occupancy *occupancy, const struct trace *trace);

struct accumulator occupancy_accumulator(struct occupancy *occupancy);

/** Whether @process never asked for memory on @device, copied nothing to or from it, and loaded no kernel
 * there. */
bool occupancy_is_stray(const struct occupancy *occupancy, int32_t device, uint32_t process);

/** The last reading of @gpu up to @step, or NULL. */
const struct reading *occupancy_reading_at(const struct gpu_occupancy *gpu, uint64_t step);

enum vendor occupancy_vendor(const struct occupancy *occupancy);

/** How the names of that vendor's runtime begin: "cuda" or "hip". */
const char *occupancy_runtime(const struct occupancy *occupancy);

void occupancy_free(struct occupancy *occupancy);
