/* Two runs, or two moments of one, device by device and site by site. */
#pragma once

#include "analyzer/findings/comparison/pairing.h"

struct holding_change {
    uint64_t bytes[SIDE_COUNT];
    site_changes sites;
};

struct device_change {
    const struct footprint_device *sides[SIDE_COUNT]; // One is NULL where that run did not use it.
    struct holding_change holdings[GAUGE_COUNT];
    struct driver_change driver_changes[DRIVER_PART_COUNT];
    size_t driver_change_count;
};

struct comparison {
    // The caller may set these.
    struct grouping by;              // With keys, the footprints' groups are compared, and not their sites.
    const char *moments[SIDE_COUNT]; // As typed, if GAUGE_PEAK holds what one run held at each.

    VECTOR(struct device_change)
    devices;        // The new run's in its order, and then those that only the old used.
    size_t matched; // How many both used.
};

/** The rest of @comparison starts as all zeros. It must be freed even after an error, and points into the
 * footprints. */
struct error *comparison_build(struct comparison *comparison, const struct footprint *old,
                               const struct footprint *new);

/** The device as the new run has it, or else as the old. */
static inline const struct footprint_device *changed_device(const struct device_change *change)
{
    return change->sides[SIDE_NEW] ? change->sides[SIDE_NEW] : change->sides[SIDE_OLD];
}

static inline bool device_differs(const struct device_change *change)
{
    return change->holdings[GAUGE_PEAK].sites.count || change->holdings[GAUGE_LIVE_AT_EXIT].sites.count ||
           change->driver_change_count;
}

/** Whether both runs say what the driver took for itself. */
static inline bool change_has_driver(const struct device_change *change)
{
    const struct footprint_device *old = change->sides[SIDE_OLD], *new = change->sides[SIDE_NEW];
    return old && new && old->driver.known &&new->driver.known;
}

/** Whether both runs say which roles made up their peak. */
static inline bool change_has_roles(const struct device_change *change)
{
    return footprint_has_roles(change->sides[SIDE_OLD]) && footprint_has_roles(change->sides[SIDE_NEW]);
}

void comparison_free(struct comparison *comparison);
