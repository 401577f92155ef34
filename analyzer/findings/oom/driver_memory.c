#include "analyzer/findings/oom/driver_memory.h"

#include "analyzer/base/text.h"

#define SIZE(bytes) text_size(bytes).text

// What makes the driver take less of each kind.
static const struct {
    const char *name, *summary;
} savings[OVERHEAD_KIND_COUNT] = {
    [OVERHEAD_OTHER] = {"free_other", "Pin or map less memory, since the GPU holds the page tables for it."},
    [OVERHEAD_CODE] = {"free_other", "Unload the modules that are done with, and leave lazy loading on "
                                     "(CUDA_MODULE_LOADING, HIP_ENABLE_DEFERRED_LOADING)."},
    [OVERHEAD_LOCAL_MEMORY] =
        {"shrink_local_memory",
         "Shrink the kernel's per-thread arrays or recursion, or the limit on stack size: the "
         "driver reserves that much for every thread that the GPU can hold."},
    [OVERHEAD_STREAM] = {"free_other", "Reuse a few streams, and destroy the rest."},
    [OVERHEAD_EVENT] = {"free_other", "Reuse a few events, and destroy the rest."},
    [OVERHEAD_GRAPH] = {"free_other",
                        "Destroy the graphs that are done with, or update one in place of many."},
    [OVERHEAD_HEAP] = {"shrink_heap", "Lower the limit on the device's malloc heap or printf buffer."},
    [OVERHEAD_BUFFERS] = {"free_other",
                          "Use fewer streams and threads, since the runtime keeps buffers for each."},
    [OVERHEAD_CACHE] =
        {"free_other",
         "Allocate outside graphs and pools, since the runtime does not give their memory back."},
    [OVERHEAD_ROUNDING] = {"merge_blocks", "Allocate fewer, larger blocks, or take them from a pool."},
};

struct error *oom_find_driver_items(struct driver_items *items, struct trace *trace,
                                    const struct occupancy *occupancy, const struct failure *failure)
{
    if (failure->event.device == NO_DEVICE || failure->event.memory != MEMORY_DEVICE)
        return NULL;
    const struct gpu_occupancy *gpu = &occupancy->gpus.items[failure->event.device];
    const struct reading *reading = occupancy_reading_at(gpu, failure->step);
    TRY(driver_items_add_charges(items, trace, &gpu->charges, failure->step));
    if (reading && rounding_is_borne_out(&gpu->rounding))
        TRY(driver_items_add_rounding(items, trace, &(tallies){0}, &(struct charges){0}, 0,
                                      reading_rounding(reading)));
    driver_items_rank(items);
    return NULL;
}

struct error *oom_name_driver_items(struct finding *finding, struct trace *trace,
                                    const struct driver_items *items, bool is_cause)
{
    const struct driver_sum *sum = items->sums;
    const struct driver_item *item = driver_items_largest(items, sum->kind);
    TRY(finding_add_evidence(finding, trace, item->stack_id, "%s%s were taken by the driver for %s%s%s.",
                             sum->estimated ? "About " : "", SIZE(sum->bytes),
                             overhead_kind_phrase(sum->kind), item->kernel ? ", most for " : "",
                             item->kernel ? item->kernel : ""));
    return is_cause ? finding_add_remedy(finding, trace, (struct remedy){.name = savings[sum->kind].name},
                                         item->stack_id, "%s", savings[sum->kind].summary)
                    : NULL;
}

struct error *oom_advise_driver_call(struct finding *finding, struct trace *trace,
                                     const struct oom_scene *scene, const struct oom_judgement *judged)
{
    const struct event *event = &scene->failure->event;
    enum overhead_kind kind = event_overhead_kind(event);
    if (event->kind == EVENT_ALLOCATE)
        return NULL;
    // The program chooses these two sizes. The others are small, and only came last.
    bool is_chosen =
        event->kind == EVENT_OVERHEAD && (kind == OVERHEAD_LOCAL_MEMORY || kind == OVERHEAD_HEAP);
    if (is_chosen && judged->cause != CAUSE_LEAK)
        TRY(finding_add_remedy(finding, trace, (struct remedy){.name = savings[kind].name}, event->stack,
                               "%s", savings[kind].summary));
    if (judged->cause != CAUSE_TOO_LARGE || !scene->in_use || judged->wanted > judged->room)
        return NULL;
    return finding_add_remedy(
        finding, trace, (struct remedy){.name = "leave_room"}, event->stack,
        "Allocate less before this call: the driver needs free memory of its own for it.");
}
