/*
 * Regions: named phases that a thread pushes and pops. A region's id stands for its whole path from the
 * outermost one, so equal paths have one id, across threads, processes and scans. A reader only gives
 * EVENT_PUSH and EVENT_POP; the scan follows them and tells every event its region.
 */
#pragma once

#include "analyzer/base/error.h"
#include "analyzer/base/map.h"
#include "analyzer/base/vector.h"
#include "analyzer/model/event.h"

#define NO_REGION 0

struct region {
    const char *name;
    uint32_t parent; // Always a lower id, or NO_REGION.
    uint32_t depth;  // 1 for an outermost region.
    uint32_t asked;  // See regions_asked_for().
};

/** All zeros is an empty set. */
struct regions {
    VECTOR(struct region) list; // By id, less one.
    struct map ids;             // By parent and name.
    bool incidental;            // A framework opens some unasked, so most memory may lie outside them.
};

/** @id must not be NO_REGION. Adding a region may move the result. */
static inline const struct region *regions_get(const struct regions *regions, uint32_t id)
{
    return &regions->list.items[id - 1];
}

/** The innermost of @id and those around it that no framework opened unasked, or NO_REGION. */
static inline uint32_t regions_asked_for(const struct regions *regions, uint32_t id)
{
    return id == NO_REGION ? NO_REGION : regions_get(regions, id)->asked;
}

/** The id of the region @name inside @parent. @name must be interned in the trace's strings. */
struct error *regions_add(struct regions *regions, uint32_t parent, const char *name, uint32_t *id);

/** Store the names of the innermost @capacity regions around @id, innermost first, and return how many. */
size_t regions_path(const struct regions *regions, uint32_t id, const char **names, size_t capacity);

void regions_free(struct regions *regions);

/**
 * Bring @open, a MAP_OF(uint32_t) with each thread's innermost region, up to date with @event, and set the
 * event's region. That of a push or a pop is the one that it opens or closes. A pop too many does nothing.
 */
struct error *regions_follow(struct regions *regions, struct map *open, struct event *event);
