/*
 * A live set finds what each device held at one moment, in a single pass and without walking the live blocks.
 * Several can share a scan.
 *
 * Every block leaves the ledger in the end, and is tallied then if it was there at the instant. So the
 * instant can move forward while the trace plays, as the peak does: moving it discards the tallies so far.
 */
#pragma once

#include "analyzer/query/cache.h"
#include "analyzer/query/circumstances.h"
#include "analyzer/query/components.h"
#include "analyzer/query/moment.h"
#include "analyzer/query/roll_up.h"
#include "analyzer/query/sites.h"

struct instant {
    enum instant_kind kind;
    uint64_t step;      // The state is that after this step. 0 is before the first, or a moment per process.
    uint64_t last_step; // As `step`, but also past later steps that change no block, up to `time`.
    uint64_t time;      // On the trace's clock.
    uint64_t bytes[VIEW_COUNT];
    uint64_t managed;        // The part of the selected view that may lie on the host.
    uint64_t rounding;       // From the live set's `roundings`,
    bool has_rounding;       // if it has those and one step made the instant.
    bool is_spread;          // Its processes are each taken at a time of their own. `time` is the latest.
    bool has_call;           // One call made it the peak or an OOM,
    uint32_t process, stack; // and these are that call's.
    struct cache cache;
    struct sites plain;  // Of the large blocks that are neither in a pool nor beneath one.
    bool cache_is_begun; // Either of those two has a block.

    // Set when the scan finishes.
    tallies held;               // The selected blocks, for group_by().
    tallies on_device;          // All `device` memory, in both views.
    struct sites sites;         // Of `held`, as are these:
    key_groups regions, labels; // Each is empty if no block has one.

    // Set by live_set_group().
    struct grouping by;
    key_groups groups;
    caller_sums caller_sums;
    struct role_sums role_sums;
    struct circumstances circumstances; // Of that call.
    region_sums region_sums;            // With no keys, only of the regions that the program asked for.
};

typedef VECTOR(struct block) departed_blocks;

struct live_set {
    enum instant_kind kind;
    enum view view;
    struct moment moment;
    uint64_t time, last_step;        // For INSTANT_TIME.
    bool is_past;                    // Likewise.
    VECTOR(struct instant) instants; // See live_set_instant().
    struct map tallies;              // By origin.
    const uint64_t *roundings;       // By device, or NULL: what is lost to pages at the current step.

    // For a moment that is per process.
    struct arrivals arrivals;
    struct map users;                 // By device and process: it allocated there before it arrived.
    VECTOR(departed_blocks) doubtful; // By process: what it held at the first arrival, if it has none itself.
};

/** @live_set can be freed whether or not this succeeds. */
struct error *live_set_start_at(struct live_set *live_set, struct moment moment, const struct trace *trace,
                                enum view view);

static inline struct error *live_set_start(struct live_set *live_set, enum instant_kind kind,
                                           const struct trace *trace, enum view view)
{
    return live_set_start_at(live_set, (struct moment){.kind = kind}, trace, view);
}

/** It refuses a mark that the trace does not have. */
struct accumulator live_set_accumulator(struct live_set *live_set);

/** The instant of @device, which may be NO_DEVICE. */
static inline struct instant *live_set_instant(const struct live_set *live_set, int32_t device)
{
    return &live_set->instants.items[device - NO_DEVICE];
}

/** For a peak of something else than blocks, which only live_set_mark() moves. */
struct accumulator live_set_marked_accumulator(struct live_set *live_set);

/** Move the instant of @device to @step. Only that and INSTANT_OOM need this: the others find their own. */
void live_set_mark(struct live_set *live_set, int32_t device, const struct ledger *ledger,
                   const struct step *step);

/** After the scan: group each instant's blocks by @by, if that has keys, and by caller. */
struct error *live_set_group(struct live_set *live_set, struct trace *trace, const struct grouping *by);

void live_set_free(struct live_set *live_set);
