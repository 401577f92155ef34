#include "analyzer/analysis/copies.h"

void copies_start(struct copies *copies)
{
    *copies = (struct copies){.tallies = MAP_OF(struct site)};
}

struct error *copies_observe(struct copies *copies, const struct step *step)
{
    const struct event *copy = step->event;
    if (copy->kind != EVENT_COPY || !step->selected || !event_counts(copy))
        return NULL;

    uint64_t kinds = copy->source.memory * MEMORY_KIND_COUNT + copy->destination.memory;
    struct site *site = map_insert(&copies->tallies, kinds, copy->stack);
    TRY_MEMORY(site);
    site->stack_id = copy->stack;
    site->count++;
    site->bytes += copy->size;
    site->blocked += copy->duration;
    return NULL;
}

static struct error *add_route(struct copies *copies, uint64_t kinds, struct stacks *stacks)
{
    struct event copy = {
        .source.memory = kinds / MEMORY_KIND_COUNT,
        .destination.memory = kinds % MEMORY_KIND_COUNT,
    };
    unsigned sides = MEMORY_BIT(copy.source.memory) | MEMORY_BIT(copy.destination.memory);
    TRY_MEMORY(vector_resize(&copies->routes, copies->routes.count + 1));
    struct route *route = &copies->routes.items[copies->routes.count - 1];
    route->direction = copy_direction_name(&copy);
    route->source = copy_side_name(&copy.source);
    route->destination = copy_side_name(&copy.destination);
    route->pageable = (sides & MEMORY_BIT(MEMORY_HOST)) && (sides & MEMORY_ON_GPU);

    const struct site *sites = copies->tallies.values;
    for (size_t i = 0; i < copies->tallies.count; i++)
        if (copies->tallies.keys[i].first == kinds)
            TRY(sites_add(&route->sites, sites[i]));
    if (!route->sites.count)
        copies->routes.count--;

    copies->count += route->sites.count;
    copies->bytes += route->sites.bytes;
    copies->blocked += route->sites.blocked;
    return sites_rank(&route->sites, stacks);
}

static int compare_routes(const void *first, const void *second)
{
    const struct sites *left = &((const struct route *)first)->sites;
    const struct sites *right = &((const struct route *)second)->sites;
    if (left->blocked != right->blocked)
        return COMPARE(right->blocked, left->blocked);
    return COMPARE(right->bytes, left->bytes);
}

struct error *copies_finish(struct copies *copies, struct stacks *stacks)
{
    for (uint64_t kinds = 0; kinds < MEMORY_KIND_COUNT * MEMORY_KIND_COUNT; kinds++)
        TRY(add_route(copies, kinds, stacks));
    vector_sort(&copies->routes, compare_routes);
    map_free(&copies->tallies);
    return NULL;
}

void copies_free(struct copies *copies)
{
    VECTOR_FOR_EACH(route, &copies->routes)
        sites_free(&route->sites);
    vector_free(&copies->routes);
    map_free(&copies->tallies);
}
