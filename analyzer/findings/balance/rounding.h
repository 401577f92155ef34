/*
 * What one GPU loses to whole pages: the bytes of the pages that the driver's live blocks touch, less the
 * blocks. Only a block's first and last page can be used in part, so no other is looked at.
 *
 * Not every device works like that, so the figure counts only where its readings bear it out.
 */
#pragma once

#include "analyzer/base/map.h"
#include "analyzer/model/ledger.h"

/** All zeros has no block. */
struct rounding {
    struct map_key last;    // The page that was looked at last, as a flood of small blocks does again,
    uint32_t *last_count;   // and its value. Or NULL.
    struct map pages;       // By process and page: how many blocks use a part of it.
    struct map placements;  // By process and address: the size of a block that no allocation shows, or 0.
    uint64_t touched, used; // The bytes of the pages that have any, and of those parts.
    int64_t votes;          // The readings that bore it out, less those that spoke against it.
};

struct error *rounding_follow_edges(struct rounding *rounding, const struct block *block, bool arrives);

/** @block takes capacity. */
static inline struct error *rounding_follow(struct rounding *rounding, const struct block *block,
                                            bool arrives)
{
    bool is_whole = (block->address | block->size) % DRIVER_PAGE == 0;
    return is_whole || block->layer != LAYER_DRIVER ? NULL : rounding_follow_edges(rounding, block, arrives);
}

/** Follow an OVERHEAD_PLACEMENT, or the end of a process and so of its placements. */
struct error *rounding_place(struct rounding *rounding, const struct event *event);

static inline uint64_t rounding_bytes(const struct rounding *rounding)
{
    return rounding->touched > rounding->used ? rounding->touched - rounding->used : 0;
}

/** Between two readings, rounding_bytes() rose by @expected, and what nothing else explains by @seen. */
void rounding_weigh(struct rounding *rounding, int64_t expected, int64_t seen);

static inline bool rounding_is_borne_out(const struct rounding *rounding)
{
    return rounding->votes > 0;
}

void rounding_free(struct rounding *rounding);
