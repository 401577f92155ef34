#include "analyzer/findings/comparison/footprint_build.h"

#include "analyzer/findings/incomplete.h"
#include "analyzer/model/counters.h"

static struct gpu_use *find_use(const gpu_uses *uses, int32_t device)
{
    VECTOR_FOR_EACH(use, uses)
        if (use->device == device)
            return use;
    return NULL;
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct footprint_builder *builder = state;
    const struct block *block = step->block;
    if (scan->trace->processes.items[block->process].rank == NO_RANK)
        return NULL;
    if (!builder->uses.count)
        TRY_MEMORY(vector_resize(&builder->uses, scan->trace->processes.count));
    gpu_uses *uses = &builder->uses.items[block->process];
    struct gpu_use *use = find_use(uses, block->device);
    if (!use) {
        TRY_MEMORY(vector_push(uses, (struct gpu_use){.device = block->device}));
        use = &uses->items[uses->count - 1];
    }
    counters_apply(&use->counters, step);
    return NULL;
}

/** The lowest of the ranks that use it much: noise must not decide between ranks that share a GPU evenly. */
static void identify(struct footprint_device *device, int32_t place, const struct footprint_builder *builder,
                     const struct trace *trace)
{
    uint64_t heaviest = 0;
    for (size_t process = 0; process < builder->uses.count; process++) {
        const struct gpu_use *use = find_use(&builder->uses.items[process], place);
        if (use && use->counters.peak > heaviest)
            heaviest = use->counters.peak;
    }
    for (size_t process = 0; process < builder->uses.count; process++) {
        const struct gpu_use *use = find_use(&builder->uses.items[process], place);
        int64_t rank = trace->processes.items[process].rank;
        if (!use || use->counters.peak < heaviest / 3 || (device->rank != NO_RANK && device->rank <= rank))
            continue;
        const int64_t *ordinal = map_find(&trace->ordinals, process, (uint64_t)place);
        device->rank = rank;
        device->ordinal = ordinal ? *ordinal : trace->devices.items[place].host_index;
    }
}

static struct error *copy_instant(struct footprint_device *device, enum gauge gauge,
                                  const struct instant *instant)
{
    VECTOR_FOR_EACH(site, &instant->sites.ranked)
        TRY(sites_add(&device->holdings[gauge], *site));
    VECTOR_FOR_EACH(tally, &instant->held) {
        TRY_MEMORY(vector_push(&device->held[gauge], *tally));
        device->by_role[tally->origin.role] += gauge == GAUGE_PEAK ? tally->bytes : 0;
    }
    return NULL;
}

static struct error *add_device(struct footprint_builder *builder, const struct scan *scan, int32_t place)
{
    const struct counters *counters = &ledger_device_totals(scan->ledger, place)->views[scan->filter->view];
    if (!counters->peak || !filter_has_device(scan->filter, place))
        return NULL;
    struct footprint *footprint = builder->footprint;
    TRY(footprint_add_instant(footprint, trace_device_index(scan->trace, place),
                              live_set_instant(builder->peak, place)));
    struct footprint_device *device = &footprint->devices.items[footprint->devices.count - 1];
    device->processes_at_exit = counters->ended_processes;
    if (place != NO_DEVICE)
        identify(device, place, builder, scan->trace);
    // As for a balance: a part of the blocks cannot be set against what a whole GPU holds.
    if (place != NO_DEVICE && scan->filter->memory & MEMORY_BIT(MEMORY_DEVICE) &&
        !filter_is_narrow(scan->filter)) {
        const struct gpu_occupancy *gpu = &builder->occupancy->gpus.items[place];
        TRY(driver_share_take(&device->driver, scan->trace, gpu, gpu->fullest_step));
    }
    return copy_instant(device, GAUGE_LIVE_AT_EXIT, live_set_instant(builder->end, place));
}

static struct error *finish(void *state, struct scan *scan)
{
    struct footprint_builder *builder = state;
    struct footprint *footprint = builder->footprint;
    struct trace *trace = scan->trace;
    footprint->path = trace->path;
    footprint->filter = *scan->filter;
    TRY(filter_describe(scan->filter, scan->trace, &footprint->part));
    footprint->events = scan->event_count;
    footprint->lossy = trace->lossy || trace->dropped;
    footprint->lower_bound = builder->dry_run->lower_bound;
    VECTOR_FOR_EACH(process, &trace->processes) {
        bool is_unfinished = filter_has_process(scan->filter, process) && !process->finished &&
                             process->ending.kind != ENDING_STOPPED;
        footprint->unfinished_processes += is_unfinished;
        footprint->killed_processes += is_unfinished && process->ending.kind == ENDING_KILLED;
        footprint->running_processes += is_unfinished && process->running;
    }
    VECTOR_FOR_EACH(blocks, &trace->folded_blocks)
        footprint->leaks_folded |= trace->folded.processes && blocks->allocations > blocks->frees;
    VECTOR_FOR_EACH(failure, &builder->failures->all)
        footprint->processes_out_of_memory += failure->is_oom;

    for (size_t place = 0; place < trace->devices.count; place++)
        TRY(add_device(builder, scan, (int32_t)place));
    TRY(add_device(builder, scan, NO_DEVICE));
    return incomplete_explain(footprint, builder->occupancy, trace);
}

struct accumulator footprint_accumulator(struct footprint_builder *builder, const struct trace *trace)
{
    uint64_t wants = 0;
    VECTOR_FOR_EACH(process, &trace->processes)
        wants |= process->rank == NO_RANK ? 0 : ON_BLOCKS | ONLY_SELECTED;
    return (struct accumulator){builder, wants, observe, .finish = finish};
}

void footprint_builder_free(struct footprint_builder *builder)
{
    VECTOR_FOR_EACH(uses, &builder->uses)
        vector_free(uses);
    vector_free(&builder->uses);
}

struct error *footprint_add_instant(struct footprint *footprint, int64_t index, const struct instant *instant)
{
    TRY_MEMORY(vector_push(&footprint->devices,
                           (struct footprint_device){.index = index, .rank = NO_RANK, .ordinal = index}));
    return copy_instant(&footprint->devices.items[footprint->devices.count - 1], GAUGE_PEAK, instant);
}

struct error *footprint_measure(struct footprint *footprint, struct trace *trace, const struct filter *filter,
                                bool wants_driver)
{
    SCOPED_VALUE(live_set_free) struct live_set peak = {0};
    SCOPED_VALUE(live_set_free) struct live_set end = {0};
    SCOPED_VALUE(failures_free) struct failures failures = {0};
    SCOPED_VALUE(dry_run_free) struct dry_run dry_run = {0};
    SCOPED_VALUE(occupancy_free) struct occupancy occupancy = {0};
    SCOPED_VALUE(footprint_builder_free)
    struct footprint_builder builder = {footprint, &peak, &end, &failures, &dry_run, .occupancy = &occupancy};
    TRY(live_set_start(&peak, INSTANT_PEAK, trace, filter->view));
    TRY(live_set_start(&end, INSTANT_END, trace, filter->view));
    TRY(occupancy_start(&occupancy, trace));
    const struct accumulator accumulators[] = {
        live_set_accumulator(&peak),
        live_set_accumulator(&end),
        failures_accumulator(&failures),
        dry_run_accumulator(&dry_run, trace, NULL),
        wants_driver || incomplete_needs_occupancy(trace) ? occupancy_accumulator(&occupancy)
                                                          : (struct accumulator){0},
        footprint_accumulator(&builder, trace),
    };
    return scan(trace, filter, accumulators, COUNT_OF(accumulators));
}
