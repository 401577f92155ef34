#include "analyzer/findings/copies.h"

#include "analyzer/findings/slow_copies.h"
#include "analyzer/query/rate.h"

const char *advice_name(enum advice advice)
{
    static const char *const names[ADVICE_COUNT] = {"pageable_async", "pageable", "tiny"};
    return names[advice];
}

/** A route, as a key of `tallies`. */
union route_key {
    uint64_t word;
    struct {
        uint64_t destination_device : 28, source_device : 28; // Places, plus one.
        uint64_t destination : 4, source : 4;                 // Kinds of memory.
    };
};

static union route_key route_of(const struct event *copy)
{
    const struct copy_side *from = &copy->source, *to = &copy->destination;
    union route_key key = {0};
    key.source = from->memory;
    key.destination = to->memory;
    if (from->device != to->device && from->device != NO_DEVICE && to->device != NO_DEVICE &&
        memory_is_on_gpu(from->memory) && memory_is_on_gpu(to->memory)) {
        key.source_device = from->device + 1;
        key.destination_device = to->device + 1;
    }
    return key;
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct copies *copies = state;
    (void)scan;
    const struct event *copy = step->event;
    if (!event_counts(copy))
        return NULL;

    struct site *site = map_insert(&copies->tallies, route_of(copy).word, copy->stack);
    TRY_MEMORY(site);
    site->stack_id = copy->stack;
    site->count++;
    site->bytes += copy->size;
    site->blocked += copy->duration;
    site->copies.asynchronous += (copy->flags & EVENT_ASYNC) != 0;
    site->copies.in_graph += (copy->flags & EVENT_IN_GRAPH) != 0;
    if (copy->device_end > copy->device_begin) {
        site->copies.device_bytes += copy->size;
        site->copies.device_time += copy->device_end - copy->device_begin;
    }
    if (copy->process >= copies->copiers.count)
        TRY_MEMORY(vector_resize(&copies->copiers, copy->process + 1));
    struct copier *copier = &copies->copiers.items[copy->process];
    // A process's first copy also starts the runtime's machinery.
    uint64_t working_time = copier->copies ? copy_working_time(copy) : 0;
    site->copies.working_time += working_time;
    site->copies.working_bytes += working_time ? copy->size : 0;
    copies->copier_count += !copier->copies;
    copier->copies = true;
    // A graph has batched its copies already.
    if (copy->size <= TINY_COPY_MAX && !(copy->flags & EVENT_IN_GRAPH)) {
        site->copies.tiny++;
        copies->tiny_copier_count += !copier->makes_tiny;
        copier->makes_tiny = true;
    }
    return NULL;
}

static struct route describe_route(union route_key key)
{
    struct event copy = {.source.memory = key.source, .destination.memory = key.destination};
    unsigned sides = MEMORY_BIT(copy.source.memory) | MEMORY_BIT(copy.destination.memory);
    return (struct route){
        .direction = copy_direction_name(&copy),
        .source = copy_side_name(&copy.source),
        .destination = copy_side_name(&copy.destination),
        .source_device = (int32_t)key.source_device - 1,
        .destination_device = (int32_t)key.destination_device - 1,
        .key = key.word,
        .pageable = (sides & MEMORY_BIT(MEMORY_HOST)) && (sides & MEMORY_ON_GPU),
    };
}

static struct error *gather_routes(struct copies *copies)
{
    SCOPED_VALUE(map_free) struct map numbers = MAP_OF(size_t); // Places in `routes`, plus one.
    const struct site *sites = copies->tallies.values;
    for (size_t i = 0; i < copies->tallies.count; i++) {
        union route_key key = {copies->tallies.keys[i].first};
        size_t *number = map_insert(&numbers, key.word, 0);
        TRY_MEMORY(number);
        if (!*number) {
            TRY_MEMORY(vector_push(&copies->routes, describe_route(key)));
            *number = copies->routes.count;
        }
        TRY(sites_add(&copies->routes.items[*number - 1].sites, sites[i]));
        copies->count += sites[i].count;
        copies->bytes += sites[i].bytes;
        copies->blocked += sites[i].blocked;
    }
    return NULL;
}

static int compare_routes(const void *first, const void *second)
{
    const struct route *left = first, *right = second;
    if (left->sites.blocked != right->sites.blocked)
        return COMPARE(right->sites.blocked, left->sites.blocked);
    if (left->sites.bytes != right->sites.bytes)
        return COMPARE(right->sites.bytes, left->sites.bytes);
    return COMPARE(left->key, right->key);
}

static int compare_sites(const void *first, const void *second)
{
    const struct copy_site *left = first, *right = second;
    if (left->site->blocked != right->site->blocked)
        return COMPARE(right->site->blocked, left->site->blocked);
    if (left->site->bytes != right->site->bytes)
        return COMPARE(right->site->bytes, left->site->bytes);
    return left->route != right->route ? COMPARE(left->route, right->route)
                                       : COMPARE(left->site, right->site);
}

static struct error *list_sites(struct copies *copies, struct trace *trace)
{
    VECTOR_FOR_EACH(route, &copies->routes) {
        VECTOR_FOR_EACH(site, &route->sites.by_site) {
            const struct copy_traits *traits = &site->copies;
            struct copy_site entry = {
                route, site, .bandwidth = bytes_per_second(traits->device_bytes, traits->device_time)};
            TRY(copy_site_advise(&entry, copies, trace));
            TRY_MEMORY(vector_push(&copies->sites, entry));
        }
    }
    vector_sort(&copies->sites, compare_sites);
    return NULL;
}

static struct error *finish(void *state, struct scan *scan)
{
    struct copies *copies = state;
    TRY(gather_routes(copies));
    map_free(&copies->tallies);
    VECTOR_FOR_EACH(route, &copies->routes)
        TRY(sites_rank(&route->sites, scan->trace->stacks));
    vector_sort(&copies->routes, compare_routes);
    copies->length = scan_length(scan);
    return list_sites(copies, scan->trace);
}

struct accumulator copies_accumulator(struct copies *copies)
{
    *copies = (struct copies){.tallies = MAP_OF(struct site)};
    return (struct accumulator){copies, ON_EVENT(EVENT_COPY) | ONLY_SELECTED, observe, .finish = finish};
}

void copies_free(struct copies *copies)
{
    VECTOR_FOR_EACH(route, &copies->routes)
        sites_free(&route->sites);
    vector_free(&copies->routes);
    vector_free(&copies->sites);
    vector_free(&copies->copiers);
    map_free(&copies->tallies);
}
