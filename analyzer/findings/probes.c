#include "analyzer/findings/probes.h"

#define DOUBLINGS_MIN 3

/** The largest block of one stack, and how it got there. */
struct ladder {
    uint64_t size, serial;
    unsigned doublings; // In a row.
    bool is_live;
};

static unsigned doublings_with(const struct ladder *ladder, uint64_t size)
{
    if (size <= ladder->size)
        return ladder->doublings;
    // A buffer that grows holds the old block while it asks for the new. A pool may have rounded either.
    bool doubles = ladder->size && !ladder->is_live && size - ladder->size >= ladder->size / 4 * 3;
    return doubles ? ladder->doublings + 1 : 0;
}

struct error *probes_observe(struct probes *probes, const struct step *step)
{
    const struct block *block = step->block;
    if (block->stack == NO_STACK || !(block->views & VIEW_BIT(VIEW_ALLOCATED)))
        return NULL;
    if (!probes->ladders.value_size)
        probes->ladders = MAP_OF(struct ladder);
    struct ladder *ladder = map_insert(&probes->ladders, block->process, block->stack);
    TRY_MEMORY(ladder);
    if (step->change != CHANGE_ALLOCATED) {
        ladder->is_live &= block->serial != ladder->serial;
    } else if (block->size > ladder->size) {
        *ladder = (struct ladder){block->size, block->serial, doublings_with(ladder, block->size), true};
        TRY_MEMORY(block->process < probes->latest.count ||
                   vector_resize(&probes->latest, block->process + 1));
        probes->latest.items[block->process] =
            (uint32_t)(ladder - (struct ladder *)probes->ladders.values) + 1;
    }
    return NULL;
}

/** A pool reports a failure from another stack than a block, so it is judged by the latest block that rose.
 */
bool probes_include(const struct probes *probes, const struct event *event)
{
    if (event->process >= probes->latest.count || !probes->latest.items[event->process])
        return false;
    const struct ladder *ladder =
        (const struct ladder *)probes->ladders.values + probes->latest.items[event->process] - 1;
    if (ladder->is_live)
        return ladder->doublings >= DOUBLINGS_MIN;
    // Once that has gone, a request that is no larger repeats what had fitted.
    return event->size > ladder->size && doublings_with(ladder, event->size) >= DOUBLINGS_MIN;
}
