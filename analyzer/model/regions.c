#include "analyzer/model/regions.h"

#include "analyzer/stacks/classify.h"

struct error *regions_add(struct regions *regions, uint32_t parent, const char *name, uint32_t *id)
{
    regions->ids.value_size = sizeof(uint32_t);
    uint32_t *known = map_insert(&regions->ids, parent, (uintptr_t)name);
    TRY_MEMORY(known);
    if (*known == NO_REGION) {
        uint32_t depth = parent == NO_REGION ? 1 : regions_get(regions, parent)->depth + 1;
        uint32_t asked = range_is_incidental(name) ? regions_asked_for(regions, parent)
                                                   : (uint32_t)regions->list.count + 1;
        TRY_MEMORY(vector_push(&regions->list, (struct region){name, parent, depth, asked}));
        *known = (uint32_t)regions->list.count;
    }
    *id = *known;
    return NULL;
}

size_t regions_path(const struct regions *regions, uint32_t id, const char **names, size_t capacity)
{
    size_t count = 0;
    for (; id != NO_REGION && count < capacity; id = regions_get(regions, id)->parent)
        names[count++] = regions_get(regions, id)->name;
    return count;
}

void regions_free(struct regions *regions)
{
    vector_free(&regions->list);
    map_free(&regions->ids);
}

struct error *regions_follow(struct regions *regions, struct map *open, struct event *event)
{
    uint32_t *innermost = NULL;
    if (event->kind == EVENT_PUSH) {
        TRY_MEMORY(innermost = map_insert(open, event->process, event->thread));
        TRY(regions_add(regions, *innermost, event->label ? event->label : "", innermost));
    } else if (open->count) {
        innermost = map_find(open, event->process, event->thread);
    }
    event->region = innermost ? *innermost : NO_REGION;
    if (event->kind == EVENT_POP && event->region != NO_REGION)
        *innermost = regions_get(regions, event->region)->parent;
    return NULL;
}
