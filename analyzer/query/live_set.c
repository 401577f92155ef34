#include "analyzer/query/live_set.h"

// A block is large if fewer than this many of its size fit in the peak.
#define LARGE_BLOCKS_MAX 64

struct dated_tally {
    struct tally tally;
    uint64_t step; // The instant that it was counted for.
};

struct error *live_set_start_at(struct live_set *live_set, struct moment moment, const struct trace *trace,
                                enum view view)
{
    *live_set = (struct live_set){
        .kind = moment.kind,
        .view = view,
        .moment = moment,
        .time = moment_time(&moment, trace),
        .tallies = MAP_OF(struct dated_tally),
        .users = MAP_OF(bool),
    };
    if (moment_is_per_process(&moment))
        TRY_MEMORY(vector_resize(&live_set->arrivals.by_process, trace->processes.count) &&
                   vector_resize(&live_set->doubtful, trace->processes.count));
    TRY_MEMORY(vector_resize(&live_set->instants, trace->devices.count + 1));
    VECTOR_FOR_EACH(instant, &live_set->instants)
        *instant = (struct instant){.kind = moment.kind, .time = trace->start};
    return NULL;
}

static void forget_pools(struct instant *instant)
{
    cache_free(&instant->cache);
    sites_free(&instant->plain);
    instant->cache_is_begun = false;
}

void live_set_mark(struct live_set *live_set, int32_t device, const struct ledger *ledger,
                   const struct step *step)
{
    struct instant *instant = live_set_instant(live_set, device);
    const struct totals *totals = ledger_device_totals(ledger, device);
    if (instant->cache_is_begun)
        forget_pools(instant);
    instant->step = step->number;
    instant->time = step->time;
    // A block that wakes, as when a window opens, has no call.
    instant->has_call = live_set->kind == INSTANT_OOM ||
                        (live_set->kind == INSTANT_PEAK && !(step->block && step->block->woken));
    instant->has_rounding = live_set->roundings && device != NO_DEVICE;
    if (instant->has_rounding)
        instant->rounding = live_set->roundings[device];
    if (instant->has_call) {
        instant->process = step->event->process;
        instant->stack = step->event->stack;
    }
    for (int view = 0; view < VIEW_COUNT; view++)
        instant->bytes[view] = totals->views[view].live;
    instant->managed = totals->managed[live_set->view].live;
}

/** Pools are looked at in both views, whichever is selected. */
static struct error *observe_pools(struct instant *instant, const struct ledger *ledger,
                                   const struct block *block)
{
    bool plain = block->views == (VIEW_BIT(VIEW_ALLOCATED) | VIEW_BIT(VIEW_RESERVED));
    uint64_t peak = ledger_device_totals(ledger, block->device)->views[VIEW_RESERVED].peak;
    if (!ledger_counts_memory(ledger, block->memory) ||
        (plain && (block->memory == MEMORY_MANAGED || block->size <= peak / LARGE_BLOCKS_MAX)))
        return NULL;
    instant->cache_is_begun = true;
    if (!plain)
        return cache_add(&instant->cache, block, ledger_tenant(ledger, block));
    return sites_add(&instant->plain,
                     (struct site){.stack_id = block->stack, .bytes = block->size, .count = 1});
}

/** @block has departed, and was there at the instant. */
static struct error *tally_block(struct live_set *live_set, const struct scan *scan,
                                 const struct block *block)
{
    struct instant *instant = live_set_instant(live_set, block->device);
    // With some of its blocks left out, a pool would seem to have room that it has not.
    if (!scan->filter->condition_count)
        TRY(observe_pools(instant, scan->ledger, block));

    struct origin origin = origin_of_block(block);
    struct dated_tally *dated = origin_insert(&live_set->tallies, &origin);
    TRY_MEMORY(dated);
    if (dated->step != instant->step)
        *dated = (struct dated_tally){{.origin = origin}, instant->step};
    dated->tally.bytes += block->size;
    dated->tally.slack += block_slack(block);
    dated->tally.count++;
    return NULL;
}

/** Like a block, a wait is tallied once it is over, or the trace is. @wait may be NULL. */
static struct error *tally_wait(struct live_set *live_set, const struct scan *scan, const struct wait *wait)
{
    if (!wait || scan->filter->condition_count || !ledger_counts_memory(scan->ledger, wait->memory))
        return NULL;
    struct instant *instant = live_set_instant(live_set, wait->device);
    uint64_t step = live_set->kind == INSTANT_END ? UINT64_MAX - 1 : instant->step;
    if (moment_is_per_process(&live_set->moment))
        step = arrivals_cut(&live_set->arrivals, wait->process).step;
    if (step < wait->since || step >= wait->until)
        return NULL;
    instant->cache_is_begun = true;
    return cache_add_wait(&instant->cache, wait);
}

static struct error *observe_end(void *state, struct scan *scan, const struct step *step)
{
    return tally_block(state, scan, step->block);
}

static inline struct error *observe_departure(void *state, struct scan *scan, const struct step *step)
{
    if (!step->block)
        return tally_wait(state, scan, ledger_wait_ended(scan->ledger, step));
    uint64_t instant = live_set_instant(state, step->block->device)->step;
    return step->block->serial <= instant && instant < step->number ? tally_block(state, scan, step->block)
                                                                    : NULL;
}

static struct error *observe_peak(void *state, struct scan *scan, const struct step *step)
{
    struct live_set *live_set = state;
    if (step->change != CHANGE_ALLOCATED)
        return observe_departure(live_set, scan, step);
    if (ledger_device_totals(scan->ledger, step->block->device)->views[live_set->view].peak_step ==
        step->number)
        live_set_mark(live_set, step->block->device, scan->ledger, step);
    return NULL;
}

static struct error *observe_time(void *state, struct scan *scan, const struct step *step)
{
    struct live_set *live_set = state;
    live_set->is_past |= step->time > live_set->time;
    if (live_set->is_past)
        return step->change != CHANGE_ALLOCATED ? observe_departure(live_set, scan, step) : NULL;
    live_set->last_step = step->number;
    if (step->block)
        live_set_mark(live_set, step->block->device, scan->ledger, step);
    return NULL;
}

/** The ledger's totals are those of one step, so a moment that is per process adds up its own. */
static struct error *count_block(struct live_set *live_set, const struct scan *scan,
                                 const struct block *block)
{
    struct instant *instant = live_set_instant(live_set, block->device);
    unsigned views = ledger_counts_memory(scan->ledger, block->memory) ? block->views : 0;
    for (int view = 0; view < VIEW_COUNT; view++)
        instant->bytes[view] += views & VIEW_BIT(view) ? block->size : 0;
    if (block->memory == MEMORY_MANAGED && (views & VIEW_BIT(live_set->view)))
        instant->managed += block->size;
    return tally_block(live_set, scan, block);
}

static struct error *follow_block(struct live_set *live_set, struct scan *scan, const struct step *step)
{
    const struct block *block = step->block;
    bool has_arrived = arrivals_find(&live_set->arrivals, block->process);
    if (step->change == CHANGE_ALLOCATED) {
        TRY_MEMORY(has_arrived || map_insert(&live_set->users, (uint32_t)block->device, block->process));
        return NULL;
    }
    if (block->serial > arrivals_cut(&live_set->arrivals, block->process).step)
        return NULL;
    if (has_arrived)
        return count_block(live_set, scan, block);
    TRY_MEMORY(vector_push(&live_set->doubtful.items[block->process], *block));
    return NULL;
}

static struct error *observe_per_process(void *state, struct scan *scan, const struct step *step)
{
    struct live_set *live_set = state;
    if (step->block && step->standing == STANDING_INSIDE)
        TRY(follow_block(live_set, scan, step));
    if (step->event->kind == EVENT_READY && arrivals_find(&live_set->arrivals, step->event->process))
        TRY(tally_wait(live_set, scan, ledger_wait_ended(scan->ledger, step)));
    if (moment_observe(&live_set->moment, &live_set->arrivals, step))
        vector_free(&live_set->doubtful.items[step->event->process]);
    return NULL;
}

/** Count the blocks of the processes that never arrived, and date each instant by its device's users. */
static struct error *finish_per_process(struct live_set *live_set, const struct scan *scan)
{
    TRY(moment_check(&live_set->moment, &live_set->arrivals, scan->filter->iterations, scan->trace));
    VECTOR_FOR_EACH(blocks, &live_set->doubtful)
        VECTOR_FOR_EACH(block, blocks)
            TRY(count_block(live_set, scan, block));

    for (size_t i = 0; i < live_set->users.count; i++) {
        struct instant *instant = live_set_instant(live_set, (int32_t)live_set->users.keys[i].first);
        struct cut cut = arrivals_cut(&live_set->arrivals, (uint32_t)live_set->users.keys[i].second);
        instant->is_spread |= instant->last_step && instant->last_step != cut.step;
        if (cut.step > instant->last_step) {
            instant->last_step = cut.step;
            instant->time = cut.time;
        }
    }
    VECTOR_FOR_EACH(instant, &live_set->instants) {
        if (!instant->last_step) {
            instant->last_step = live_set->arrivals.first.step;
            instant->time = live_set->arrivals.first.time;
        }
    }
    return NULL;
}

static struct error *hand_out_tallies(struct live_set *live_set, const struct filter *filter)
{
    const struct dated_tally *all = live_set->tallies.values;
    for (size_t i = 0; i < live_set->tallies.count; i++) {
        const struct origin *origin = &all[i].tally.origin;
        struct instant *instant = live_set_instant(live_set, origin->device);
        if (all[i].step != instant->step)
            continue;
        if (origin->memory == MEMORY_DEVICE)
            TRY_MEMORY(vector_push(&instant->on_device, all[i].tally));
        if ((filter->memory & MEMORY_BIT(origin->memory)) && (origin->views & VIEW_BIT(filter->view)) &&
            filter_has_device(filter, origin->device))
            TRY_MEMORY(vector_push(&instant->held, all[i].tally));
    }
    map_free(&live_set->tallies);
    return NULL;
}

static struct error *group_instant(struct instant *instant, struct trace *trace)
{
    bool has_regions = false, has_labels = false;
    VECTOR_FOR_EACH(tally, &instant->held) {
        has_regions |= tally->origin.region != NO_REGION;
        has_labels |= tally->origin.label != NULL;
    }
    if (has_regions)
        TRY(group_by(trace, instant->held.items, instant->held.count, GROUPING_BY("region"),
                     &instant->regions));
    if (has_labels)
        TRY(group_by(trace, instant->held.items, instant->held.count, GROUPING_BY("label"),
                     &instant->labels));
    TRY(sites_rank_tallies(&instant->sites, &instant->held, trace->stacks));
    TRY(sites_rank(&instant->plain, trace->stacks));
    return cache_finish(&instant->cache, trace->stacks);
}

static void finish_instants(struct live_set *live_set, const struct scan *scan)
{
    int32_t device = NO_DEVICE;
    VECTOR_FOR_EACH(instant, &live_set->instants) {
        const struct totals *totals = ledger_device_totals(scan->ledger, device++);
        instant->last_step = instant->step;
        if (live_set->kind == INSTANT_END) {
            for (int view = 0; view < VIEW_COUNT; view++)
                instant->bytes[view] = totals->views[view].ended;
            instant->managed = totals->managed[live_set->view].ended;
            instant->time = scan->time;
        } else if (live_set->kind == INSTANT_TIME) {
            instant->time = live_set->time;
            instant->last_step = live_set->last_step;
        }
    }
}

static struct error *finish(void *state, struct scan *scan)
{
    struct live_set *live_set = state;
    if (moment_is_per_process(&live_set->moment))
        TRY(finish_per_process(live_set, scan));
    else
        finish_instants(live_set, scan);
    size_t count;
    const struct wait *waits = ledger_waits(scan->ledger, &count);
    for (size_t i = 0; i < count; i++)
        TRY(tally_wait(live_set, scan, waits[i].until == UINT64_MAX ? &waits[i] : NULL));
    TRY(hand_out_tallies(live_set, scan->filter));
    VECTOR_FOR_EACH(instant, &live_set->instants)
        TRY(group_instant(instant, scan->trace));
    return NULL;
}

struct accumulator live_set_accumulator(struct live_set *live_set)
{
    static const struct accumulator by_kind[] = {
        [INSTANT_PEAK] = {.wants = ON_BLOCKS | ON_EVENT(EVENT_READY), .observe = observe_peak},
        [INSTANT_OOM] = {.wants = ON_DEPARTED | ON_EVENT(EVENT_READY), .observe = observe_departure},
        [INSTANT_END] = {.wants = ON_ENDED, .observe = observe_end},
        [INSTANT_TIME] = {.wants = ON_EVERY_STEP, .observe = observe_time},
    };
    static const struct accumulator per_process = {.wants = ON_EVERY_STEP, .observe = observe_per_process};
    struct accumulator accumulator =
        moment_is_per_process(&live_set->moment) ? per_process : by_kind[live_set->kind];
    // An iteration may end with an event that the conditions leave out.
    accumulator.wants |= live_set->moment.iteration ? EXCLUDED_TOO : 0;
    accumulator.state = live_set;
    accumulator.finish = finish;
    return accumulator;
}

struct accumulator live_set_marked_accumulator(struct live_set *live_set)
{
    return (struct accumulator){live_set, ON_DEPARTED | ON_EVENT(EVENT_READY), observe_departure,
                                .finish = finish};
}

struct error *live_set_group(struct live_set *live_set, struct trace *trace, const struct grouping *by)
{
    VECTOR_FOR_EACH(instant, &live_set->instants) {
        instant->by = *by;
        if (by->count)
            TRY(group_by(trace, instant->held.items, instant->held.count, by, &instant->groups));
        if (instant->regions.count)
            TRY(roll_up_regions(&trace->regions, &instant->held, !by->count, &instant->region_sums));
        if (instant->has_call)
            TRY(circumstances_of(trace, instant->stack, &instant->circumstances));
        TRY(roll_up_roles(trace, &instant->held, &instant->role_sums));
        TRY(roll_up_callers(trace->stacks, &instant->held, &instant->caller_sums));
    }
    return NULL;
}

void live_set_free(struct live_set *live_set)
{
    VECTOR_FOR_EACH(instant, &live_set->instants) {
        vector_free(&instant->held);
        vector_free(&instant->on_device);
        vector_free(&instant->regions);
        vector_free(&instant->labels);
        vector_free(&instant->region_sums);
        vector_free(&instant->groups);
        vector_free(&instant->caller_sums);
        role_sums_free(&instant->role_sums);
        sites_free(&instant->sites);
        forget_pools(instant);
    }
    vector_free(&live_set->instants);
    VECTOR_FOR_EACH(blocks, &live_set->doubtful)
        vector_free(blocks);
    vector_free(&live_set->doubtful);
    vector_free(&live_set->arrivals.by_process);
    map_free(&live_set->users);
    map_free(&live_set->tallies);
}
