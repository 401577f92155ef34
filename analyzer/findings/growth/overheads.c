#include "analyzer/findings/growth/overheads.h"

#include <sys/param.h>

#define STALE_IMPORTS_MIN 3

// A program loads modules, makes streams and captures graphs for a few sizes on purpose.
#define HANDLES_MIN 8

// Without steps, so many that are never destroyed are no set-up. PyTorch keeps 128 streams.
#define STEPLESS_CONTEXTS_MIN 8
#define STEPLESS_HANDLES_MIN 200

/** A context, an import, or something that the driver took memory for. */
struct opened {
    uint32_t process, stack, lent_stack;
    uint64_t step, bytes;
    uint64_t needed_until; // The step at which an import's owner freed it.
    struct departure closed;
    uint64_t owner; // A handle's context. What goes with contexts that leak is theirs.
};

typedef VECTOR(struct opened) openeds;

static int compare_sites(const struct opened *left, const struct opened *right)
{
    if (left->owner != right->owner)
        return COMPARE(left->owner, right->owner);
    return left->process != right->process ? COMPARE(left->process, right->process)
                                           : COMPARE(left->stack, right->stack);
}

static int compare_opened(const void *first, const void *second)
{
    const struct opened *left = first, *right = second;
    return compare_sites(left, right) ? compare_sites(left, right) : COMPARE(left->step, right->step);
}

/** What one process opened from one stack, in order. */
struct series {
    const struct opened *items;
    size_t count;
};

/** Fill @site with those that were still open at the last opening, whatever a clean-up closed afterwards. */
static struct error *pile_up(struct series series, struct growing_site *site, uint64_t *stale, size_t *oldest)
{
    uint64_t last = series.items[series.count - 1].step;
    for (size_t i = 0; i < series.count; i++) {
        const struct opened *opened = &series.items[i];
        if (opened->closed.step < last || opened->needed_until >= opened->closed.step)
            continue;
        *oldest = site->count++ ? *oldest : i;
        *stale += opened->needed_until < last;
        site->leaked += opened->bytes;
        site->live_at_exit += opened->closed.with_process ? opened->bytes : 0;
        // A context of unknown size still needs a stair.
        struct stair stair = {site->stairs.top + MAX(opened->bytes, 1), opened->step, site->count};
        TRY_MEMORY(stairs_note(&site->stairs, stair));
    }
    return NULL;
}

/** A loop that only creates and launches has no steps. A set-up is over before the process's work begins. */
static bool piles_up_without_steps(const struct growth_process *process, const struct growing_site *site,
                                   struct series series)
{
    const struct opened *last = &series.items[series.count - 1];
    bool is_set_up = process->work.ticks && last->step < process->first_step;
    if (process->loop.count || !last->closed.with_process || is_set_up)
        return false;
    return site->count >= (site->kind == GROWTH_CONTEXTS ? STEPLESS_CONTEXTS_MIN : STEPLESS_HANDLES_MIN);
}

static struct error *judge_series(struct growth *growth, struct trace *trace, struct growing_site site,
                                  struct series series)
{
    site.process = series.items->process;
    site.stack_id = series.items->stack;
    site.lent_stack = series.items->lent_stack;
    site.allocations = series.count;
    TRY(stacks_resolve(trace->stacks, site.stack_id, &site.stack));
    TRY_MEMORY(vector_push(&growth->found, site));
    struct growing_site *added = &growth->found.items[growth->found.count - 1];
    uint64_t stale = 0;
    size_t oldest = 0;
    TRY(pile_up(series, added, &stale, &oldest));

    const struct main_loop loop = growth->processes.items[site.process].loop;
    struct cadence cadence = cadence_of(&added->stairs, series.items->step, &loop);
    // A peer may do nothing but open what it is sent, so its owner's frees are the evidence, and not its
    // steps.
    bool leaks = site.kind == GROWTH_IMPORTS
                     ? stale >= STALE_IMPORTS_MIN && oldest < stale / 2
                     : (cadence.kind == CADENCE_STEADY &&
                        (site.kind == GROWTH_CONTEXTS || added->count >= HANDLES_MIN)) ||
                           piles_up_without_steps(&growth->processes.items[site.process], added, series);
    if (!leaks || growth_is_in_capture_sweep(growth, site.process, series.items[series.count - 1].step)) {
        stairs_free(&added->stairs);
        growth->found.count--;
        return NULL;
    }
    added->held = added->leaked;
    added->bytes = added->leaked - series.items[oldest].bytes;
    added->per_step = added->leaked && cadence.kind == CADENCE_STEADY ? cadence.per_step : 0;
    return NULL;
}

static struct error *judge_all(struct growth *growth, struct trace *trace, struct growing_site site,
                               openeds *all)
{
    vector_sort(all, compare_opened);
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        while (end < all->count && compare_sites(&all->items[first], &all->items[end]) == 0)
            end++;
        if (end - first > STALE_IMPORTS_MIN)
            TRY(judge_series(growth, trace, site, (struct series){all->items + first, end - first}));
    }
    all->count = 0;
    return NULL;
}

/** A block counts once, however often it is opened and by however many peers. */
static struct error *list_imports(const struct gpu_occupancy *gpu, openeds *all)
{
    SCOPED_VALUE(map_free) struct map places = MAP_OF(size_t);
    VECTOR_FOR_EACH(loan, &gpu->loans) {
        size_t *place = map_insert(&places, loan->block, 0);
        TRY_MEMORY(place);
        struct opened opened = {loan->borrower, loan->import_stack, loan->stack,           loan->step,
                                loan->size,     loan->freed.step,   .closed = loan->closed};
        if (!*place || !all->count) {
            TRY_MEMORY(vector_push(all, opened));
            *place = all->count;
        } else if (loan->closed.step > all->items[*place - 1].closed.step) {
            all->items[*place - 1] = opened;
        }
    }
    return NULL;
}

/** All that was charged to one handle counts under the call that was charged first. */
static struct error *list_handles(const struct gpu_occupancy *gpu, enum overhead_kind kind, openeds *all)
{
    SCOPED_VALUE(map_free) struct map places = MAP_OF(size_t);
    VECTOR_FOR_EACH(charge, &gpu->charges.all) {
        // Code with no module is loaded lazily, and there is only so much of it.
        if (charge->kind != kind || (kind == OVERHEAD_CODE && !charge->key))
            continue;
        size_t *place = map_insert(&places, charge->process, charge->key);
        TRY_MEMORY(place);
        if (*place && charge->key && all->count && charge->step < all->items[*place - 1].closed.step) {
            all->items[*place - 1].bytes += charge->bytes;
            continue;
        }
        TRY_MEMORY(
            vector_push(all, (struct opened){charge->process, charge->stack, NO_STACK, charge->step,
                                             charge->bytes, .closed = charge->departure, charge->owner}));
        *place = all->count;
    }
    return NULL;
}

static struct error *judge_handles(struct growth *growth, struct trace *trace, struct growing_site site,
                                   const struct gpu_occupancy *gpu, openeds *all)
{
    static const struct {
        enum overhead_kind charged;
        enum growth_kind grown;
    } kinds[] = {{OVERHEAD_CODE, GROWTH_MODULES},
                 {OVERHEAD_STREAM, GROWTH_STREAMS},
                 {OVERHEAD_EVENT, GROWTH_EVENTS},
                 {OVERHEAD_GRAPH, GROWTH_GRAPHS}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        site.kind = kinds[i].grown;
        TRY(list_handles(gpu, kinds[i].charged, all));
        TRY(judge_all(growth, trace, site, all));
    }
    return NULL;
}

struct error *growth_judge_overheads(struct growth *growth, struct trace *trace, const struct filter *filter,
                                     const struct occupancy *occupancy)
{
    SCOPED_VALUE(vector_free) openeds all = {0};
    for (int32_t device = 0; (size_t)device < occupancy->gpus.count; device++) {
        if (!filter_has_device(filter, device))
            continue;
        const struct gpu_occupancy *gpu = &occupancy->gpus.items[device];
        struct growing_site site = {GROWTH_CONTEXTS, device, MEMORY_DEVICE, .trend = TREND_GROWING};
        VECTOR_FOR_EACH(context, &gpu->contexts)
            TRY_MEMORY(vector_push(&all, (struct opened){context->process, context->stack, NO_STACK,
                                                         context->step, context->bytes + context->charged,
                                                         .closed = context->departure}));
        TRY(judge_all(growth, trace, site, &all));
        TRY(judge_handles(growth, trace, site, gpu, &all));
        site.kind = GROWTH_IMPORTS;
        TRY(list_imports(gpu, &all));
        TRY(judge_all(growth, trace, site, &all));
    }
    return NULL;
}
