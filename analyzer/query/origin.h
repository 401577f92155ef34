/* Where a block or a call came from, as raw ids. Every key is a function of this alone. */
#pragma once

#include "analyzer/model/ledger.h"

struct origin {
    uint32_t stack, process, thread, region;
    const char *label, *call;
    int32_t device;
    uint8_t memory, views; // As in a block, as are the next two. See roles.h for when those are known.
    uint16_t role;
    const char *module;
    uint64_t iteration;
};

static inline struct origin origin_of_block(const struct block *block)
{
    return (struct origin){block->stack, block->process, block->thread, block->region,
                           block->label, block->call,    block->device, block->memory,
                           block->views, block->role,    block->module, block->iteration};
}

static inline struct origin origin_of_event(const struct event *event)
{
    return (struct origin){event->stack,  event->process, (uint32_t)event->thread,
                           event->region, event->label,   event->outer ? event->outer : event->hooked,
                           event->device, event->memory,  0,
                           ROLE_NONE,     NULL,           event->iteration};
}

/** The second word of the first key that is tried. Origins whose keys collide take the next ones. */
static inline uint64_t origin_hash(const struct origin *origin)
{
    uint64_t rest = ((uintptr_t)origin->module * 31 + (uintptr_t)origin->label) * 31 +
                    (uintptr_t)origin->call + (origin->iteration << 40);
    rest = hash_word(rest + ((uint64_t)origin->thread << 32 | origin->region));
    return rest + ((uint64_t)origin->device << 32 | (uint64_t)origin->role << 16 |
                   (uint64_t)origin->memory << 8 | origin->views);
}

/**
 * The value for @origin in @map, whose values start with a struct origin. The rest of a new one is all zeros.
 * NULL means no memory.
 */
static inline void *origin_insert(struct map *map, const struct origin *origin)
{
    for (uint64_t rest = origin_hash(origin);; rest++) {
        size_t count = map->count;
        struct origin *found = map_insert(map, (uint64_t)origin->process << 32 | origin->stack, rest);
        if (found && map->count > count)
            *found = *origin;
        if (!found || memcmp(found, origin, sizeof *origin) == 0)
            return found;
    }
}

/** The value that origin_insert() gave, or NULL. */
static inline void *origin_find(const struct map *map, const struct origin *origin)
{
    for (uint64_t rest = origin_hash(origin);; rest++) {
        struct origin *found = map_find(map, (uint64_t)origin->process << 32 | origin->stack, rest);
        if (!found || memcmp(found, origin, sizeof *origin) == 0)
            return found;
    }
}
