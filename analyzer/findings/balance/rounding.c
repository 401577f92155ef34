#include "analyzer/findings/balance/rounding.h"

// A map forgets nothing, so it is made anew once it has this many entries, and most are of empty pages.
#define PAGES_BEFORE_SWEEP 4096

__attribute__((noinline)) static struct error *sweep(struct rounding *rounding)
{
    SCOPED_VALUE(map_free) struct map old = rounding->pages;
    rounding->pages = MAP_OF(uint32_t);
    rounding->last_count = NULL;
    const uint32_t *counts = old.values;
    for (size_t i = 0; i < old.count; i++) {
        if (!counts[i])
            continue;
        uint32_t *count = map_insert(&rounding->pages, old.keys[i].first, old.keys[i].second);
        TRY_MEMORY(count);
        *count = counts[i];
    }
    return NULL;
}

static inline struct error *follow_part(struct rounding *rounding, uint32_t process, uint64_t address,
                                        uint64_t bytes, bool arrives)
{
    struct map_key page = {process, address / DRIVER_PAGE};
    if (!rounding->last_count || page.first != rounding->last.first || page.second != rounding->last.second) {
        rounding->pages.value_size = sizeof(uint32_t);
        rounding->last = page;
        TRY_MEMORY(rounding->last_count = map_insert(&rounding->pages, page.first, page.second));
    }
    uint32_t *count = rounding->last_count;
    if (arrives) {
        rounding->touched += (*count)++ ? 0 : DRIVER_PAGE;
        rounding->used += bytes;
    } else if (*count) {
        rounding->used -= bytes;
        if (--*count)
            return NULL;
        rounding->touched -= DRIVER_PAGE;
        if (rounding->pages.count > PAGES_BEFORE_SWEEP + 4 * (rounding->touched / DRIVER_PAGE))
            return sweep(rounding);
    }
    return NULL;
}

struct error *rounding_follow_edges(struct rounding *rounding, const struct block *block, bool arrives)
{
    uint64_t to_boundary = -block->address % DRIVER_PAGE;
    uint64_t head = to_boundary < block->size ? to_boundary : block->size;
    uint64_t tail = (block->size - head) % DRIVER_PAGE;
    if (head)
        TRY(follow_part(rounding, block->process, block->address, head, arrives));
    return tail ? follow_part(rounding, block->process, block->address + block->size - 1, tail, arrives)
                : NULL;
}

static struct error *replace(struct rounding *rounding, struct map_key where, uint64_t *placed, uint64_t size)
{
    struct block block = {.process = (uint32_t)where.first, .address = where.second, .size = *placed};
    TRY(rounding_follow_edges(rounding, &block, false));
    block.size = *placed = size;
    return rounding_follow_edges(rounding, &block, true);
}

struct error *rounding_place(struct rounding *rounding, const struct event *event)
{
    struct map *placements = &rounding->placements;
    placements->value_size = sizeof(uint64_t);
    if (event->kind == EVENT_OVERHEAD) {
        uint64_t *placed = map_insert(placements, event->process, event->handle);
        TRY_MEMORY(placed);
        return replace(rounding, (struct map_key){event->process, event->handle}, placed,
                       event_overhead_bytes(event) > 0 ? event->size : 0);
    }
    for (size_t i = 0; i < placements->count; i++)
        if (placements->keys[i].first == event->process)
            TRY(replace(rounding, placements->keys[i], (uint64_t *)placements->values + i, 0));
    return NULL;
}

/** Whatever else a device that has pages takes meanwhile is whole pages too, so remainders are compared. */
void rounding_weigh(struct rounding *rounding, int64_t expected, int64_t seen)
{
    uint64_t remainder = (uint64_t)expected % DRIVER_PAGE;
    if (remainder)
        rounding->votes += ((uint64_t)seen % DRIVER_PAGE == remainder) - ((uint64_t)seen % DRIVER_PAGE == 0);
    else if (expected)
        rounding->votes += (seen == expected) - (seen == 0);
}

void rounding_free(struct rounding *rounding)
{
    map_free(&rounding->pages);
    map_free(&rounding->placements);
}
