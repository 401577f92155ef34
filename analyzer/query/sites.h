/* What was allocated or copied from each whole stack, and from each site (see stacks/site.h). */
#pragma once

#include "analyzer/base/intern.h"
#include "analyzer/base/vector.h"
#include "analyzer/query/group_by.h"
#include "analyzer/stacks/stacks.h"

/** How many of a site's copies were of each sort, and what the device took for those that it timed. */
struct copy_traits {
    uint64_t asynchronous, tiny, in_graph;
    uint64_t device_bytes, device_time;
    uint64_t working_bytes, working_time; // Of those that blocked for no longer than their size explains.
};

struct site {
    uint32_t stack_id;
    uint64_t bytes, count;
    uint64_t blocked;   // Nanoseconds spent in the calls. Only copies have it.
    struct stack stack; // Set by sites_rank().
    struct copy_traits copies;
};

struct sites {
    VECTOR(struct site) ranked;     // By whole stack, as suppressions, baselines and JSON need them.
    VECTOR(struct site) by_site;    // The same by site, as text shows them. Each has its first stack.
    uint64_t bytes, count, blocked; // Of all sites.
    uint64_t suppressed_bytes, suppressed_count; // Part of those, but not in `ranked`.
};

/** An order in which stacks with the same frames are equal. */
int stack_compare(const struct stack *left, const struct stack *right);

/** As intern_bytes(): stacks with the same frames get one @number. */
bool stack_intern(struct interner *interner, const struct stack *stack, uint32_t *number);

struct error *sites_add(struct sites *sites, struct site site);

/**
 * Resolve the stacks, merge those whose frames are the same, as those of an unrolled loop are, and fill
 * `by_site`. Both lists are sorted by blocked time, bytes and count, largest first.
 */
struct error *sites_rank(struct sites *sites, struct stacks *stacks);

/** Add each of @held, and then as sites_rank(). */
struct error *sites_rank_tallies(struct sites *sites, const tallies *held, struct stacks *stacks);

/** As sites_rank(), for stacks that are resolved. */
struct error *sites_merge(struct sites *sites);

void sites_free(struct sites *sites);
