/* Sums that include what lies inside: a region with those in it, and a function with all that it calls. */
#pragma once

#include "analyzer/query/group_by.h"

struct region_sum {
    uint32_t region; // Or NO_REGION, which has only what is in none.
    uint64_t bytes, count;
    uint64_t own_bytes, own_count; // Without the regions inside it.
    uint32_t outer;                // The nearest region around it that is listed, or NO_REGION.
};

typedef VECTOR(struct region_sum) region_sums;

/**
 * Largest first. A region that only wraps one other is left out. Empty if no tally has a region. With
 * @only_asked, what is in a framework's own region counts for the program's region around that.
 */
struct error *roll_up_regions(const struct regions *regions, const tallies *items, bool only_asked,
                              region_sums *result);

struct caller_sum {
    const struct frame *frame; // One of the function's.
    uint64_t bytes, count;
    uint32_t sites;
};

typedef VECTOR(struct caller_sum) caller_sums;

/**
 * The user's functions beneath which several sites lie, largest first. Of those that hold the very same, only
 * the innermost is listed, and one from which everything starts is not.
 */
struct error *roll_up_callers(struct stacks *stacks, const tallies *items, caller_sums *result);
