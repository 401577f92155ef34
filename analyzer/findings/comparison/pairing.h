/* The sites of two runs, paired off. */
#pragma once

#include "analyzer/findings/comparison/footprint.h"
#include "analyzer/stacks/site.h"

enum side {
    SIDE_OLD,
    SIDE_NEW,
    SIDE_COUNT,
};

struct site_change {
    struct stack stack;  // The new run's, unless the site is gone.
    uint32_t stack_id;   // Of that, in its run's trace.
    bool callers_differ; // It has other stacks too, whose omitted callers are not these.
    uint64_t bytes[SIDE_COUNT], count[SIDE_COUNT];
    const char *const *values; // Of the keys, where groups are compared. There is then no stack.
};

typedef VECTOR(struct site_change) site_changes;

/**
 * Add to @changes the sites whose bytes differ, those that grew most first. Unless both sides are of the
 * @same_run, lines may have moved.
 */
struct error *pair_sites(const struct sites *const holdings[SIDE_COUNT], bool same_run,
                         site_changes *changes);

/** Likewise for groups, which pair where their values are the same. @changes starts empty. */
struct error *pair_groups(const key_groups *const groups[SIDE_COUNT], site_changes *changes);
