/* How the segments of a device's cache divide among the frameworks whose pools they belong to. */
#pragma once

#include "analyzer/base/vector.h"
#include "analyzer/stacks/libraries.h"

struct pool_share {
    const struct library *library; // NULL for PyTorch's, and for the program's own.
    uint64_t bytes, unused;
    uint64_t empty; // The part of `unused` that is in segments with no block.
    uint64_t segments;
    uint64_t oldest_size, oldest_began;
    uint32_t stack; // Of the oldest segment.
};

typedef VECTOR(struct pool_share) pool_shares;

/** Add the share @segment, which is of one segment, to its library's. */
struct error *pool_shares_add(pool_shares *shares, struct pool_share segment);

/** Whether it is of a pool that gives nothing back, so that no block is to blame for what it keeps. */
static inline bool pool_share_is_arena(const struct pool_share *share)
{
    return share->library && share->library->pool->is_arena;
}

/** Whether it is an arena that took all that it may have at its first request. */
bool pool_share_is_preallocated(const struct pool_share *share);

/** What others could have had of it: all that an arena leaves unused, or else its empty segments. */
static inline uint64_t pool_share_spare(const struct pool_share *share)
{
    return pool_share_is_arena(share) ? share->unused : share->empty;
}
