/*
 * Frees and copies that name memory which is not theirs to name. A call that failed is explained by the
 * blocks that are live or were lately freed. One that worked is accused only where the trace proves it wrong.
 */
#pragma once

#include "analyzer/findings/finding.h"
#include "analyzer/query/scan.h"

enum fault {
    FAULT_NONE,
    FAULT_FREED,   // The block had been freed.
    FAULT_INSIDE,  // A free of a pointer past a live block's first byte.
    FAULT_REFUSED, // A free of a live block, by a function that is not for such blocks.
    FAULT_UNKNOWN, // A free of a pointer of which nothing is known.
    FAULT_OVERRUN, // A copy past the end of a live block.
};

/** What is remembered of a block. */
struct known_block {
    uint64_t address, size;
    uint64_t freed_at; // A time, or 0 while it is live.
    const char *call;
    uint32_t process, stack, freed_by;
    int32_t device;
    uint8_t layer;
    bool was_torn_down; // It went with its context.
    bool is_pooled;     // It is a stream-ordered pool's.
};

/** The first wrong call of one stack, and how many there were. */
struct misuse {
    enum fault fault;
    struct event call;
    uint64_t pointer;
    bool writes; // The pointer is a copy's destination.
    struct known_block block;
    uint64_t count;
};

struct misuses {
    struct map found;                 // Of struct misuse, by stack and fault.
    struct map searches;              // Of struct search, by stack.
    VECTOR(struct known_block) freed; // A ring of the latest.
    uint64_t freed_count;
    struct {
        uint64_t start, end, since;
    } pooled; // Where the blocks of stream-ordered pools lay that were freed since any pool last shrank.
};

struct accumulator misuses_accumulator(struct misuses *misuses);

/** Set @result to what the live blocks alone show to be wrong with @call, a free or a copy. */
struct error *misuse_judge(const struct ledger *ledger, const struct event *call, struct misuse *result);

/** Add one finding for each site and fault. */
struct error *misuses_conclude(const struct misuses *misuses, struct trace *trace, findings *list);

void misuses_free(struct misuses *misuses);

static inline struct known_block known_block_of(const struct block *block)
{
    return (struct known_block){.address = block_pointer(block),
                                .size = block->size,
                                .call = block->call,
                                .process = block->process,
                                .stack = block->stack,
                                .device = block->device,
                                .layer = block->layer};
}
