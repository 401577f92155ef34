#include "analyzer/query/roll_up.h"

#include "analyzer/stacks/shown.h"
#include "analyzer/stacks/site.h"

static int compare_regions(const void *first, const void *second)
{
    const struct region_sum *left = first, *right = second;
    return left->bytes != right->bytes ? COMPARE(right->bytes, left->bytes)
                                       : COMPARE(left->region, right->region);
}

struct region_node {
    struct region_sum sum;
    uint32_t children; // That hold anything.
};

static bool is_listed(const struct region_node *node)
{
    return node->sum.own_count || node->children > 1;
}

struct error *roll_up_regions(const struct regions *regions, const tallies *items, bool only_asked,
                              region_sums *result)
{
    SCOPED_VALUE(vector_free) VECTOR(struct region_node) nodes = {0};
    TRY_MEMORY(vector_resize(&nodes, regions->list.count + 1));
    VECTOR_FOR_EACH(tally, items) {
        uint32_t region =
            only_asked ? regions_asked_for(regions, tally->origin.region) : tally->origin.region;
        struct region_sum *sum = &nodes.items[region].sum;
        sum->bytes = sum->own_bytes += tally->bytes;
        sum->count = sum->own_count += tally->count;
    }
    // A parent has a lower id, so sums go outwards in one sweep and `outer` inwards in another.
    for (uint32_t id = (uint32_t)regions->list.count; id != NO_REGION; id--) {
        uint32_t parent = regions_get(regions, id)->parent;
        if (parent == NO_REGION || !nodes.items[id].sum.count)
            continue;
        nodes.items[parent].sum.bytes += nodes.items[id].sum.bytes;
        nodes.items[parent].sum.count += nodes.items[id].sum.count;
        nodes.items[parent].children++;
    }
    for (uint32_t id = 1; id < nodes.count; id++) {
        uint32_t parent = regions_get(regions, id)->parent;
        nodes.items[id].sum.region = id;
        nodes.items[id].sum.outer = is_listed(&nodes.items[parent]) ? parent : nodes.items[parent].sum.outer;
        if (is_listed(&nodes.items[id]))
            TRY_MEMORY(vector_push(result, nodes.items[id].sum));
    }
    if (result->count && nodes.items[NO_REGION].sum.count)
        TRY_MEMORY(vector_push(result, nodes.items[NO_REGION].sum));
    vector_sort(result, compare_regions);
    return NULL;
}

struct caller {
    struct caller_sum sum;
    const struct tally *first, *last; // A function that recurses is counted once for each tally.
    size_t depth;                     // In the stack of `first`.
    bool has_caller;
};

struct call_graph {
    struct interner names;
    struct map callers; // By function and file.
    struct map sites;   // Keys alone: a caller's place, and a site beneath it.
};

static void call_graph_free(struct call_graph *graph)
{
    interner_free(&graph->names);
    map_free(&graph->callers);
    map_free(&graph->sites);
}

static struct error *add_to_callers(struct call_graph *graph, struct stacks *stacks,
                                    const struct tally *tally)
{
    struct stack stack;
    const struct call_site *site;
    TRY(stacks_resolve(stacks, tally->origin.stack, &stack));
    TRY(site_of(stacks, tally->origin.stack, &site));
    bool has_caller = false;
    for (size_t depth = stack.count; depth-- > 0;) {
        const struct frame *frame = stack.frames[depth];
        if (frame->interest != INTEREST_USER || !frame->function)
            continue;
        const char *function = intern_string(&graph->names, frame->function);
        const char *file = intern_string(&graph->names, frame->file ? frame->file : "");
        struct caller *caller = map_insert(&graph->callers, (uintptr_t)function, (uintptr_t)file);
        TRY_MEMORY(function && file && caller);
        if (!caller->first)
            *caller = (struct caller){{.frame = frame}, .first = tally, .depth = depth};
        caller->has_caller |= has_caller;
        has_caller = true;
        if (caller->last == tally)
            continue;
        size_t known = graph->sites.count;
        TRY_MEMORY(
            map_insert(&graph->sites, (uint64_t)(caller - (struct caller *)graph->callers.values), site->id));
        caller->sum.sites += graph->sites.count > known;
        caller->sum.bytes += tally->bytes;
        caller->sum.count += tally->count;
        caller->last = tally;
    }
    return NULL;
}

static int compare_holdings(const struct caller *left, const struct caller *right)
{
    if (left->sum.bytes != right->sum.bytes)
        return COMPARE(right->sum.bytes, left->sum.bytes);
    return left->sum.count != right->sum.count ? COMPARE(right->sum.count, left->sum.count)
                                               : COMPARE(left->first, right->first);
}

static int compare_callers(const void *first, const void *second)
{
    const struct caller *left = first, *right = second;
    int order = compare_holdings(left, right);
    return order ? order : COMPARE(left->depth, right->depth);
}

struct error *roll_up_callers(struct stacks *stacks, const tallies *items, caller_sums *result)
{
    SCOPED_VALUE(call_graph_free)
    struct call_graph graph = {.callers = MAP_OF(struct caller), .sites = MAP_OF(bool)};
    VECTOR_FOR_EACH(tally, items)
        TRY(add_to_callers(&graph, stacks, tally));
    struct caller *callers = graph.callers.values;
    if (callers)
        qsort(callers, graph.callers.count, sizeof *callers, compare_callers);
    for (size_t i = 0; callers && i < graph.callers.count; i++) {
        bool repeats = i && compare_holdings(&callers[i - 1], &callers[i]) == 0;
        if (!repeats && callers[i].has_caller && callers[i].sum.sites > 1)
            TRY_MEMORY(vector_push(result, callers[i].sum));
    }
    return NULL;
}
