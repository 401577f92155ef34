#include "analyzer/findings/comparison/footprint.h"

#include "analyzer/base/text.h"

const char *gauge_name(enum gauge gauge)
{
    return gauge == GAUGE_PEAK ? "peak" : "live_at_exit";
}

struct error *footprint_explain_counts(struct footprint *footprint, struct trace *trace)
{
    gaps *reasons = &footprint->incomplete;
    if (footprint->processes_out_of_memory)
        TRY(gaps_add(reasons, trace, (struct gap){.kind = GAP_OOM}, "%s ran out of memory",
                     text_counted(footprint->processes_out_of_memory, "process", "processes").text));
    if (footprint->running_processes && footprint->running_processes == footprint->unfinished_processes)
        TRY(gaps_add(reasons, trace, (struct gap){.kind = GAP_UNFINISHED}, "%s still running",
                     text_counted(footprint->running_processes, "process is", "processes are").text));
    else if (footprint->unfinished_processes)
        TRY(gaps_add(reasons, trace, (struct gap){.kind = GAP_UNFINISHED}, "%s killed%s",
                     text_counted(footprint->unfinished_processes, "process was", "processes were").text,
                     footprint->killed_processes < footprint->unfinished_processes ? " or still running"
                                                                                   : ""));
    if (footprint->lossy)
        TRY(gaps_add(reasons, trace, (struct gap){.kind = GAP_LOST}, "events were dropped or lost"));
    if (footprint->lower_bound)
        TRY(gaps_add(reasons, trace, (struct gap){.kind = GAP_DRY_RUN}, "%s", footprint->lower_bound));
    return NULL;
}

/** Keep the tallies whose stacks are still among @sites. */
static struct error *keep_listed(tallies *held, const struct sites *sites, struct stacks *stacks)
{
    SCOPED_VALUE(interner_free) struct interner listed = {0};
    uint32_t number;
    VECTOR_FOR_EACH(site, &sites->ranked)
        TRY_MEMORY(stack_intern(&listed, &site->stack, &number));
    size_t count = listed.entries.count, kept = 0;
    VECTOR_FOR_EACH(tally, held) {
        struct stack stack;
        TRY(stacks_resolve(stacks, tally->origin.stack, &stack));
        TRY_MEMORY(stack_intern(&listed, &stack, &number));
        if (number < count)
            held->items[kept++] = *tally;
    }
    held->count = kept;
    return NULL;
}

struct error *footprint_group(struct footprint *footprint, struct trace *trace, const struct grouping *by)
{
    VECTOR_FOR_EACH(device, &footprint->devices) {
        for (int gauge = 0; gauge < GAUGE_COUNT; gauge++) {
            tallies *held = &device->held[gauge];
            if (device->holdings[gauge].suppressed_count)
                TRY(keep_listed(held, &device->holdings[gauge], trace->stacks));
            TRY(group_by(trace, held->items, held->count, by, &device->groups[gauge]));
        }
    }
    return NULL;
}

struct footprint_leak *footprint_find_leak(const struct footprint *footprint, int64_t index)
{
    VECTOR_FOR_EACH(leak, &footprint->leaks)
        if (leak->device.index == index)
            return leak;
    return NULL;
}

struct error *footprint_add_leak(struct footprint *footprint, int64_t index, struct site site)
{
    if (!footprint_find_leak(footprint, index))
        TRY_MEMORY(vector_push(&footprint->leaks,
                               (struct footprint_leak){.device = {index, NO_RANK, .ordinal = index}}));
    return sites_add(&footprint_find_leak(footprint, index)->sites, site);
}

void footprint_remove_device(struct footprint *footprint, size_t place)
{
    struct footprint_device *device = &footprint->devices.items[place];
    for (int gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        sites_free(&device->holdings[gauge]);
        vector_free(&device->held[gauge]);
        vector_free(&device->groups[gauge]);
    }
    memmove(device, device + 1, (--footprint->devices.count - place) * sizeof *device);
}

void footprint_free(struct footprint *footprint)
{
    while (footprint->devices.count)
        footprint_remove_device(footprint, footprint->devices.count - 1);
    vector_free(&footprint->devices);
    VECTOR_FOR_EACH(leak, &footprint->leaks)
        sites_free(&leak->sites);
    vector_free(&footprint->leaks);
    vector_free(&footprint->incomplete);
}
