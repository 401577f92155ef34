#include "analyzer/output/export/speedscope/profiles.h"

#include "analyzer/query/live_set.h"
#include "analyzer/query/scan.h"

static const char *const titles[SAMPLE_TYPE_COUNT] = {
    [SAMPLE_INUSE_SPACE] = "Live at the",
    [SAMPLE_CPU] = "CPU time profile",
    [SAMPLE_WALL] = "Wall time profile",
    [SAMPLE_ALLOC_SPACE] = "Memory allocation profile",
    [SAMPLE_FREE_SPACE] = "Memory deallocation profile",
};

struct builder {
    struct flame *flame;
    struct map *used_stacks;
    struct map allocated, blocked, freed; // Of struct tally.
    struct map subjects;                  // By process and a sample's thread.
    struct live_set peak, end;
};

static void builder_free(struct builder *builder)
{
    map_free(&builder->allocated);
    map_free(&builder->blocked);
    map_free(&builder->freed);
    map_free(&builder->subjects);
    live_set_free(&builder->peak);
    live_set_free(&builder->end);
}

static struct error *owner_value(struct trace *trace, const struct origin *origin, const char **result)
{
    return flame_name_thread(trace, origin, " for ", result);
}

static struct error *device_value(struct trace *trace, const struct origin *origin, const char *when,
                                  const char **result)
{
    TRY(key_value(&flame_device, trace, origin, result));
    TRY_MEMORY(*result = intern_format(&trace->strings, " %s %s%s", when,
                                       origin->device == NO_DEVICE ? "" : "on ", *result));
    return NULL;
}

static struct error *peak_value(struct trace *trace, const struct origin *origin, const char **result)
{
    return device_value(trace, origin, "peak", result);
}

static struct error *end_value(struct trace *trace, const struct origin *origin, const char **result)
{
    return device_value(trace, origin, "end", result);
}

static const struct key peak_key = {"device", .value = peak_value}, end_key = {"device", .value = end_value};
static const struct key thread_key = {"thread", .value = owner_value};

static struct error *add_sample(struct builder *builder, struct trace *trace, const struct event *sample)
{
    const char **subject = map_insert(&builder->subjects, sample->process, (uintptr_t)sample->label);
    TRY_MEMORY(subject);
    if (!*subject)
        TRY(owner_value(trace, &(struct origin){.process = sample->process, .label = sample->label},
                        subject));
    TRY_MEMORY(map_insert(builder->used_stacks, sample->stack, 0));
    return flame_append(builder->flame, *subject, sample_type_of(sample->measure),
                        (struct flame_sample){sample->stack, sample->size, 1, 0});
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct builder *builder = state;
    const struct event *event = step->event;
    if (event->kind == EVENT_SAMPLE)
        return event->size ? add_sample(builder, scan->trace, event) : NULL;
    if (event->flags & EVENT_NESTED)
        return NULL;

    const struct origin origin = {event->stack, event->process, .thread = (uint32_t)event->thread};
    if (step->block && step->block->size)
        TRY(flame_tally(step->change == CHANGE_ALLOCATED ? &builder->allocated : &builder->freed, origin,
                        step->block->size));
    return event->duration ? flame_tally(&builder->blocked, origin, event->duration) : NULL;
}

static struct error *add_calls(struct builder *builder, struct trace *trace)
{
    struct flame *flame = builder->flame;
    TRY(flame_add(flame, trace, builder->allocated.values, builder->allocated.count, &thread_key,
                  SAMPLE_ALLOC_SPACE));
    size_t place = flame->graphs.count;
    TRY(flame_add(flame, trace, builder->blocked.values, builder->blocked.count, &thread_key, SAMPLE_WALL));
    // Rounding up keeps a stack whose calls took less than a microsecond in all.
    for (; place < flame->graphs.count; place++)
        VECTOR_FOR_EACH(sample, &flame_graph_at(flame, place)->samples)
            sample->weight = (sample->weight - 1) / 1000 + 1;
    return flame_add(flame, trace, builder->freed.values, builder->freed.count, &thread_key,
                     SAMPLE_FREE_SPACE);
}

static struct error *add_devices(struct builder *builder, struct trace *trace)
{
    for (size_t place = 0; place <= trace->devices.count; place++) {
        int32_t device = place < trace->devices.count ? (int32_t)place : NO_DEVICE;
        const tallies *peak = &live_set_instant(&builder->peak, device)->held;
        const tallies *end = &live_set_instant(&builder->end, device)->held;
        TRY(flame_add_blocks(builder->flame, trace, peak->items, peak->count, &peak_key, SAMPLE_INUSE_SPACE));
        TRY(flame_add_blocks(builder->flame, trace, end->items, end->count, &end_key, SAMPLE_INUSE_SPACE));
    }
    return NULL;
}

static int compare_profiles(const void *first, const void *second)
{
    const struct flame_graph *left = ((const struct profile *)first)->graph;
    const struct flame_graph *right = ((const struct profile *)second)->graph;
    bool of_device = left->type == SAMPLE_INUSE_SPACE;
    if (of_device != (right->type == SAMPLE_INUSE_SPACE))
        return of_device ? -1 : 1;
    int order = of_device ? 0 : strcmp(left->subject, right->subject);
    return order ? order : COMPARE(left, right);
}

/** Without the samples that weigh nothing, and the graphs that this leaves empty. */
static struct error *list_profiles(struct profiles *profiles)
{
    for (size_t place = 0; place < profiles->flame.graphs.count; place++) {
        struct flame_graph *graph = flame_graph_at(&profiles->flame, place);
        while (graph->samples.count && !graph->samples.items[graph->samples.count - 1].weight)
            graph->samples.count--;
        VECTOR_FOR_EACH(sample, &graph->samples)
            TRY_MEMORY(map_insert(&profiles->used_stacks, sample->stack, 0));
        if (graph->samples.count)
            TRY_MEMORY(vector_push(&profiles->all, ((struct profile){titles[graph->type], graph})));
    }
    vector_sort(&profiles->all, compare_profiles);
    return NULL;
}

struct error *profiles_build(struct profiles *profiles, struct trace *trace, const struct filter *filter,
                             const struct grouping *by)
{
    *profiles = (struct profiles){.flame = FLAME_EMPTY, .used_stacks = MAP_OF(bool)};
    profiles->flame.by = *by;
    if (by->count)
        TRY(trace_require(trace, HAS_ADDRESSES, "--by"));
    const struct map empty = MAP_OF(struct tally);
    SCOPED_VALUE(builder_free)
    struct builder builder = {
        &profiles->flame, &profiles->used_stacks, empty, empty, empty, .subjects = MAP_OF(const char *)};
    TRY(live_set_start(&builder.peak, INSTANT_PEAK, trace, filter->view));
    TRY(live_set_start(&builder.end, INSTANT_END, trace, filter->view));
    const struct accumulator accumulators[] = {
        {&builder, ON_EVENTS | ONLY_SELECTED, .observe = observe},
        live_set_accumulator(&builder.peak),
        live_set_accumulator(&builder.end),
    };
    TRY(scan(trace, filter, accumulators, COUNT_OF(accumulators)));
    TRY(add_calls(&builder, trace));
    TRY(add_devices(&builder, trace));
    return list_profiles(profiles);
}

void profiles_free(struct profiles *profiles)
{
    vector_free(&profiles->all);
    map_free(&profiles->used_stacks);
    flame_free(&profiles->flame);
}
