/*
 * The one grouping. A scan only tallies by origin, which is cheap. Keys are evaluated afterwards and once for
 * each origin, so a stack is symbolized only if it is in the answer. Every tally falls in exactly one group,
 * so the groups of any keys add up to the same total.
 */
#pragma once

#include "analyzer/query/keys.h"

#define GROUPING_KEYS_MAX 8

struct tally {
    struct origin origin;
    uint64_t bytes, count;
    uint64_t slack; // The sum of block_slack(). Only a live set gives it.
};

typedef VECTOR(struct tally) tallies;

/** The keys of one --by. All zeros has none. */
struct grouping {
    const struct key *keys[GROUPING_KEYS_MAX];
    size_t count;
    const struct key
        *unlisted; // Or NULL. It splits groups too, but its values are neither kept nor sorted by.
};

#define GROUPING_BY(name) (&(struct grouping){{key_named(name)}, .count = 1})

static inline bool grouping_has(const struct grouping *grouping, const char *key)
{
    for (size_t i = 0; i < grouping->count; i++)
        if (grouping->keys[i] == key_named(key))
            return true;
    return false;
}

struct key_group {
    const char *values[GROUPING_KEYS_MAX]; // As key_value() gives them.
    struct origin origin;                  // Of its first tally.
    uint64_t bytes, count;
};

typedef VECTOR(struct key_group) key_groups;

/** Sum @count tallies into @result, which starts empty: by bytes, largest first, and then by value and stack
 * id. If the first key is `step`, its order comes before all that. */
struct error *group_by(struct trace *trace, const struct tally *items, size_t count,
                       const struct grouping *grouping, key_groups *result);
