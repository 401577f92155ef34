/* What the live blocks say of one free or copy. */
#include "analyzer/findings/misuse/misuse.h"

// A pool may round a block's size up by this much.
#define POOL_ROUNDING 512

/** A lookup builds an index on its first use, which is all that it changes. */
static struct ledger *searchable(const struct ledger *ledger)
{
    return (struct ledger *)ledger;
}

static struct error *judge_free(struct ledger *ledger, const struct event *call, struct misuse *result)
{
    if (!(call->flags & EVENT_BAD_POINTER) || call->layer >= LAYER_ARRAY)
        return NULL;
    const struct block *block;
    uint64_t left;
    TRY(ledger_find_beneath(ledger, call->process, call->address, &block, &left));
    if (block) {
        result->fault = block_pointer(block) == call->address ? FAULT_REFUSED : FAULT_INSIDE;
        result->block = known_block_of(block);
        result->pointer = call->address;
    }
    return NULL;
}

/** Virtual memory goes on for as long as mappings follow each other. */
static struct error *overrun_mappings(struct ledger *ledger, const struct event *copy, uint64_t pointer,
                                      uint64_t left, struct misuse *result)
{
    const struct block *next;
    for (uint64_t more; left < copy->size; left += more) {
        TRY(ledger_find_beneath(ledger, copy->process, pointer + left, &next, &more));
        if (!next || next->layer != LAYER_BACKING) {
            result->fault = FAULT_OVERRUN;
            result->block.address = result->block.address <= pointer ? result->block.address : pointer;
            result->block.size = pointer + left - result->block.address;
            break;
        }
    }
    return NULL;
}

/** A pool may copy several of its blocks at once. Such a copy ends where a later block or a segment does. */
static struct error *is_sweep(struct ledger *ledger, const struct event *copy, uint64_t pointer,
                              const struct block *first, bool *result)
{
    uint64_t end = pointer + copy->size, left;
    const struct block *segment;
    struct block *last;
    TRY(ledger_find_beneath(ledger, copy->process, end - 1, &segment, &left));
    TRY(ledger_find_inner(ledger, copy->process, end - 1, &last));
    if (!last && copy->size > POOL_ROUNDING)
        TRY(ledger_find_inner(ledger, copy->process, end - POOL_ROUNDING, &last));
    *result = left == 1 || (last && last != first && last->address + last->size < end + POOL_ROUNDING &&
                            (last->address + last->size <= end || last->address + POOL_ROUNDING < end));
    return NULL;
}

/** The driver knows only the segment, so it allows a copy past the end of a pool's block. */
static struct error *overrun_inner(struct ledger *ledger, const struct event *copy, uint64_t pointer,
                                   struct misuse *result)
{
    struct block *block;
    TRY(ledger_find_inner(ledger, copy->process, pointer, &block));
    if (!block || copy->size <= block->size - (pointer - block->address))
        return NULL;
    bool sweeps;
    TRY(is_sweep(ledger, copy, pointer, block, &sweeps));
    if (!sweeps) {
        result->fault = FAULT_OVERRUN;
        result->block = known_block_of(block);
    }
    return NULL;
}

static struct error *judge_side(struct ledger *ledger, const struct event *copy, const struct copy_side *side,
                                struct misuse *result)
{
    const struct block *block;
    uint64_t left;
    if (side->memory == MEMORY_HOST)
        return NULL;
    TRY(ledger_find_beneath(ledger, copy->process, side->address, &block, &left));
    if (!block)
        return NULL;
    result->pointer = side->address;
    // A graph goes on using the blocks that a pool had when it was captured, whatever lies there now.
    if (!(block->views & VIEW_BIT(VIEW_ALLOCATED)) && !(copy->flags & EVENT_IN_GRAPH))
        TRY(overrun_inner(ledger, copy, side->address, result));
    if (result->fault || copy->size <= left)
        return NULL;

    result->block = known_block_of(block);
    if (block->layer == LAYER_BACKING)
        return copy->status ? overrun_mappings(ledger, copy, side->address, left, result) : NULL;
    if (!copy->status) {
        // The host's memory goes on beyond a registered range, and an import's size may be a guess.
        if (block->layer != LAYER_DRIVER || !block->views)
            return NULL;
        // A graph that is not recorded frees blocks unseen, and a newer one may lie over what seems to be
        // left.
        const struct block *newer;
        TRY(ledger_find_beneath(ledger, copy->process, side->address + copy->size - 1, &newer, &left));
        if (newer && newer->layer == LAYER_DRIVER && newer->address <= side->address)
            return NULL;
    }
    result->fault = FAULT_OVERRUN;
    return NULL;
}

struct error *misuse_judge(const struct ledger *ledger, const struct event *call, struct misuse *result)
{
    result->fault = FAULT_NONE;
    result->writes = false;
    if (call->kind == EVENT_FREE)
        return judge_free(searchable(ledger), call, result);
    // A copy that is opaque is a framework's, whose size need not be that of one range.
    if ((call->flags & EVENT_OPAQUE) || (call->status && !(call->flags & EVENT_BAD_POINTER)))
        return NULL;
    TRY(judge_side(searchable(ledger), call, &call->source, result));
    result->writes = !result->fault;
    return result->fault ? NULL : judge_side(searchable(ledger), call, &call->destination, result);
}
