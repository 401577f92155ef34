/* What a device's pools held but did not use at one instant, and why. docs/numbers.md defines the figures. */
#pragma once

#include "analyzer/model/holds.h"
#include "analyzer/query/pool_shares.h"
#include "analyzer/query/sites.h"

/** A pool's segment, or a block inside one. */
struct cache_range {
    uint64_t address, size;
    uint32_t process, stack;
    bool expandable, is_private;
    bool waits;           // A block that was freed. Its tenant is the stream that it waits for.
    struct tenant tenant; // Of a segment.
    uint64_t began;
    const char *call; // Of a block.
};

enum hold_kind {
    HOLD_WAITING, // Freed blocks that another stream may still use.
    HOLD_STREAM,  // Gaps of the common pool that the asker cannot have.
    HOLD_GRAPH,   // Gaps of a private pool that a capture filled.
    HOLD_POOL,    // Gaps of any other private pool.
};

/** Memory that no tensor uses and that is no free gap, of one stream or pool. Waits are apart by site too. */
struct hold {
    enum hold_kind kind;
    uint32_t process;
    uint64_t stream; // STREAM_DEFAULT, a handle, or 0 if it is not known or the hold is a private pool's.
    uint64_t pool;   // See model/holds.h.
    uint64_t bytes, largest_gap;
    bool is_allocated; // A snapshot counts a block until its wait is over, so these bytes are not `unused`.
    uint32_t stack_id; // What allocated the blocks that wait, or else the oldest segment.
    uint64_t began;
    struct stack stack;
};

/** All zeros is an empty one. */
struct cache {
    VECTOR(struct cache_range) segments, blocks;
    uint64_t unplaced_reserved,
        unplaced_allocated; // Of stream-ordered pools, whose layout is the driver's secret.
    struct {
        bool is_known;
        uint32_t process;
        struct tenant tenant;
        const struct library *library;
    } asker;

    // Set by cache_finish().
    uint64_t unused;
    uint64_t unused_private;   // The part of that in private pools, even the asker's.
    uint64_t unused_held;      // The part of it that is in `holds`.
    bool has_layout;           // The rest is known.
    uint64_t largest_gap;      // That the asker could have.
    VECTOR(struct hold) holds; // Largest first.
    pool_shares shares;
    struct sites pinning; // Their bytes are the unused ones of the segments that their blocks keep alive.
};

/** Add @block, which counts in one view only. */
struct error *cache_add(struct cache *cache, const struct block *block, struct tenant tenant);

struct error *cache_add_wait(struct cache *cache, const struct wait *wait);

/**
 * Judge the gaps for the stream and the pool of @failure, if that is a pool's. Otherwise, and in any other
 * process, the asker is the common pool on the stream that has most in use there.
 */
void cache_set_asker(struct cache *cache, const struct event *failure);

struct error *cache_finish(struct cache *cache, struct stacks *stacks);

/** The largest hold of @process with a gap of @size bytes, or NULL. */
const struct hold *cache_hold_with_room(const struct cache *cache, uint32_t process, uint64_t size);

/** "waiting", "stream", "graph" or "pool". */
const char *hold_kind_name(enum hold_kind kind);

/** Leaves it empty and usable. */
void cache_free(struct cache *cache);
