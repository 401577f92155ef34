#include "analyzer/findings/balance/driver_items.h"

#include "analyzer/stacks/function_names.h"
#include "analyzer/stacks/site.h"
#include "analyzer/stacks/symbols/names.h"

const char *overhead_kind_phrase(enum overhead_kind kind)
{
    static const char *const phrases[OVERHEAD_KIND_COUNT] = {
        [OVERHEAD_OTHER] = "page tables and the like",
        [OVERHEAD_CODE] = "loaded code",
        [OVERHEAD_LOCAL_MEMORY] = "kernels' local memory",
        [OVERHEAD_STREAM] = "streams",
        [OVERHEAD_EVENT] = "events",
        [OVERHEAD_GRAPH] = "graphs",
        [OVERHEAD_HEAP] = "the device heap",
        [OVERHEAD_BUFFERS] = "the runtime's buffers",
        [OVERHEAD_CACHE] = "freed memory that the runtime keeps",
        [OVERHEAD_ROUNDING] = "rounding to pages",
    };
    return phrases[kind];
}

struct error *charge_api(struct trace *trace, const struct charge *charge, const char **result)
{
    struct event call = {EVENT_OVERHEAD, .stack = charge->stack, .hooked = charge->hooked,
                         .outer = charge->outer};
    return trace_event_api(trace, &call, result);
}

struct error *kernel_name(struct trace *trace, const char *symbol, const char **result)
{
    *result = NULL;
    if (!symbol)
        return NULL;
    SCOPED(free) char *readable = names_of_symbol(symbol);
    TRY_MEMORY(readable);
    char qualified[FUNCTION_NAME_SIZE];
    function_name_qualified(readable, qualified);
    TRY_MEMORY(*result = intern_format(&trace->strings, "%s", function_name_short(qualified)));
    return NULL;
}

static struct error *add_item(struct driver_items *items, struct trace *trace, struct driver_item item)
{
    TRY(stacks_resolve(trace->stacks, item.stack_id, &item.stack));
    if (!items->places.count)
        items->places = MAP_OF(size_t);
    size_t *place = map_insert(&items->places, (uint64_t)item.stack.site->id << 32 | item.kind,
                               hash_word((uintptr_t)item.api) + (uintptr_t)item.kernel);
    TRY_MEMORY(place);
    items->bytes += item.bytes;
    if (!*place) {
        TRY_MEMORY(vector_push(&items->items, item));
        *place = items->items.count;
        return NULL;
    }
    struct driver_item *same = &items->items.items[*place - 1];
    same->bytes += item.bytes;
    same->count += item.count;
    same->estimated |= item.estimated;
    return NULL;
}

struct error *driver_items_add_charges(struct driver_items *items, struct trace *trace,
                                       const struct charges *charges, uint64_t step)
{
    const struct charge *last = NULL;
    VECTOR_FOR_EACH(charge, &charges->all) {
        if (!is_there_at(step, charge->step, charge->departure))
            continue;
        bool is_same_call = last && last->time == charge->time && last->stack == charge->stack &&
                            last->kind == charge->kind && last->symbol == charge->symbol &&
                            last->hooked == charge->hooked && last->process == charge->process;
        last = charge;
        struct driver_item item = {charge->kind, charge->estimated, .bytes = charge->bytes,
                                   .count = !is_same_call, .stack_id = charge->stack};
        TRY(charge_api(trace, charge, &item.api));
        TRY(kernel_name(trace, charge->symbol, &item.kernel));
        TRY(add_item(items, trace, item));
    }
    return NULL;
}

/** Other blocks may lie in the room that @item's leave, and then each site has a share of what remains. */
static struct error *add_slack(struct driver_items *items, struct trace *trace, struct driver_item item,
                               uint64_t slack, uint64_t bytes, uint64_t *left)
{
    item.bytes = slack > bytes ? (uint64_t)((unsigned __int128)item.bytes * bytes / slack) : item.bytes;
    if (!item.bytes || item.bytes > *left)
        return NULL;
    *left -= item.bytes;
    return add_item(items, trace, item);
}

struct error *driver_items_add_rounding(struct driver_items *items, struct trace *trace,
                                        const tallies *blocks, const struct charges *slacks, uint64_t step,
                                        uint64_t bytes)
{
    uint64_t slack = charges_bytes_at(slacks, step), left = bytes;
    VECTOR_FOR_EACH(tally, blocks)
        slack += tally->slack;
    VECTOR_FOR_EACH(tally, blocks) {
        if (!tally->slack || !bytes)
            continue;
        struct driver_item item = {OVERHEAD_ROUNDING, true, .bytes = tally->slack, .count = tally->count,
                                   .stack_id = tally->origin.stack};
        struct event call = {EVENT_ALLOCATE, .stack = tally->origin.stack, .hooked = tally->origin.call};
        TRY(trace_event_api(trace, &call, &item.api));
        TRY(add_slack(items, trace, item, slack, bytes, &left));
    }
    VECTOR_FOR_EACH(charge, &slacks->all) {
        if (!bytes || !is_there_at(step, charge->step, charge->departure))
            continue;
        struct driver_item item = {OVERHEAD_ROUNDING, true, .bytes = charge->bytes, .count = 1,
                                   .stack_id = charge->stack};
        TRY(charge_api(trace, charge, &item.api));
        TRY(add_slack(items, trace, item, slack, bytes, &left));
    }
    struct driver_item shared = {OVERHEAD_ROUNDING, true, .bytes = left, .stack_id = NO_STACK};
    return left ? add_item(items, trace, shared) : NULL;
}

static int compare_texts(const char *left, const char *right)
{
    return strcmp(left ? left : "", right ? right : "");
}

static int compare_items(const void *first, const void *second)
{
    const struct driver_item *left = first, *right = second;
    if (left->bytes != right->bytes)
        return COMPARE(right->bytes, left->bytes);
    if (left->kind != right->kind)
        return COMPARE(left->kind, right->kind);
    int order = site_compare(left->stack.site, right->stack.site);
    order = order ? order : compare_texts(left->kernel, right->kernel);
    return order ? order : compare_texts(left->api, right->api);
}

static int compare_sums(const void *first, const void *second)
{
    const struct driver_sum *left = first, *right = second;
    return left->bytes != right->bytes ? COMPARE(right->bytes, left->bytes)
                                       : COMPARE(left->kind, right->kind);
}

void driver_items_rank(struct driver_items *items)
{
    map_free(&items->places);
    vector_sort(&items->items, compare_items);
    for (enum overhead_kind kind = 0; kind < OVERHEAD_KIND_COUNT; kind++)
        items->sums[kind] = (struct driver_sum){.kind = kind};
    VECTOR_FOR_EACH(item, &items->items) {
        items->sums[item->kind].bytes += item->bytes;
        items->sums[item->kind].estimated |= item->estimated;
    }
    qsort(items->sums, OVERHEAD_KIND_COUNT, sizeof *items->sums, compare_sums);
}

const struct driver_item *driver_items_largest(const struct driver_items *items, enum overhead_kind kind)
{
    VECTOR_FOR_EACH(item, &items->items)
        if (item->kind == kind)
            return item;
    return NULL;
}

void driver_items_free(struct driver_items *items)
{
    vector_free(&items->items);
    map_free(&items->places);
}
