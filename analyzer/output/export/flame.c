#include "analyzer/output/export/flame.h"

#include <inttypes.h>

#include "analyzer/base/digits.h"
#include "analyzer/output/names.h"
#include "analyzer/query/scan.h"

static const struct {
    const char *name, *unit;
} sample_types[SAMPLE_TYPE_COUNT] = {
    [SAMPLE_INUSE_SPACE] = {"inuse_space", "bytes"}, [SAMPLE_INUSE_OBJECTS] = {"inuse_objects", "count"},
    [SAMPLE_ALLOC_SPACE] = {"alloc_space", "bytes"}, [SAMPLE_ALLOC_OBJECTS] = {"alloc_objects", "count"},
    [SAMPLE_WALL] = {"wall", "microseconds"},        [SAMPLE_CPU] = {"cpu", "microseconds"},
    [SAMPLE_FREE_SPACE] = {"free_space", "bytes"},
};

const char *sample_type_name(enum sample_type type)
{
    return sample_types[type].name;
}

const char *sample_type_unit(enum sample_type type)
{
    return sample_types[type].unit;
}

enum sample_type sample_type_of(enum measure measure)
{
    static const enum sample_type types[MEASURE_COUNT] = {
        [MEASURE_CPU_TIME] = SAMPLE_CPU,
        [MEASURE_WALL_TIME] = SAMPLE_WALL,
        [MEASURE_ALLOCATION] = SAMPLE_ALLOC_SPACE,
        [MEASURE_DEALLOCATION] = SAMPLE_FREE_SPACE,
    };
    return types[measure];
}

uint64_t flame_weight(const struct flame_graph *graph, const struct flame_sample *sample,
                      enum sample_type type)
{
    if (type == SAMPLE_INUSE_OBJECTS || type == SAMPLE_ALLOC_OBJECTS)
        return graph->type == type - 1 ? sample->count : 0;
    return graph->type == type ? sample->weight : 0;
}

struct error *flame_append(struct flame *flame, const char *subject, enum sample_type type,
                           struct flame_sample sample)
{
    struct flame_graph *graph = map_insert(&flame->graphs, (uintptr_t)subject, type);
    TRY_MEMORY(graph);
    graph->subject = subject;
    graph->type = type;
    TRY_MEMORY(vector_push(&graph->samples, sample));
    return NULL;
}

/**
 * Unlike a site, a flame graph tells stacks apart by all of their frames. Those are numbered as they are
 * first met, which differs between a trace and its pack, so this must not decide an order.
 */
static struct error *frames_value(struct trace *trace, const struct origin *origin, const char **result)
{
    struct stack stack;
    TRY(stacks_resolve(trace->stacks, origin->stack, &stack));
    SCOPED(free) char *text = malloc((stack.count + 1) * (DIGITS_ROOM + 1));
    TRY_MEMORY(text);
    char *end = text;
    for (size_t i = 0; i < stack.count; i++)
        end = stpcpy(digits_write(end, stack.frames[i]->id), " ");
    TRY_MEMORY(*result = intern_text(&trace->strings, text, (size_t)(end - text)));
    return NULL;
}

static const struct key all_frames = {"frames", .value = frames_value};

struct error *flame_add(struct flame *flame, struct trace *trace, const struct tally *items, size_t count,
                        const struct key *subject, enum sample_type type)
{
    SCOPED_VALUE(vector_free) key_groups groups = {0};
    TRY(group_by(trace, items, count, &(struct grouping){{subject}, 1, &all_frames}, &groups));
    VECTOR_FOR_EACH(group, &groups)
        TRY(flame_append(flame, group->values[0], type,
                         (struct flame_sample){group->origin.stack, group->bytes, group->count, 0}));
    return NULL;
}

/** Make @stack one that has a frame for each of @values outside its own, the first key's outermost. */
static struct error *add_key_frames(struct stacks *stacks, const struct grouping *by,
                                    const char *const *values, uint32_t *stack)
{
    size_t count;
    bool truncated;
    const uint32_t *own = stacks_locations(stacks, *stack, &count, &truncated);
    SCOPED_VALUE(vector_free) VECTOR(uint32_t) locations = {0};
    TRY_MEMORY(vector_append(&locations, own, count));
    for (size_t key = by->count; key--;) {
        struct figure none = missing_value_name(by->keys[key]);
        uint32_t location;
        TRY(stacks_add_frame(stacks, (struct frame){.function = values[key] ? values[key] : none.text},
                             &location));
        TRY_MEMORY(vector_push(&locations, location));
    }
    return stacks_add(stacks, locations.items, locations.count, false, stack);
}

struct error *flame_add_blocks(struct flame *flame, struct trace *trace, const struct tally *items,
                               size_t count, const struct key *subject, enum sample_type type)
{
    if (!flame->by.count)
        return flame_add(flame, trace, items, count, subject, type);
    if (flame->by.count == GROUPING_KEYS_MAX)
        return error_format("--by takes at most %d keys here", GROUPING_KEYS_MAX - 1);
    struct grouping grouping = flame->by;
    grouping.keys[grouping.count++] = subject;
    grouping.unlisted = &all_frames;
    SCOPED_VALUE(vector_free) key_groups groups = {0};
    TRY(group_by(trace, items, count, &grouping, &groups));
    VECTOR_FOR_EACH(group, &groups) {
        struct flame_sample sample = {group->origin.stack, group->bytes, group->count, 0};
        if (flame->has_labels) {
            TRY_MEMORY(vector_push(&flame->labels, *group));
            sample.labels = (uint32_t)flame->labels.count;
        } else {
            TRY(add_key_frames(trace->stacks, &flame->by, group->values, &sample.stack));
        }
        TRY(flame_append(flame, group->values[flame->by.count], type, sample));
    }
    return NULL;
}

struct error *flame_tally_block(const struct flame *flame, struct map *sums, const struct block *block)
{
    if (!flame->by.count)
        return flame_tally(sums, (struct origin){.stack = block->stack, .device = block->device},
                           block->size);
    const struct origin origin = origin_of_block(block);
    struct tally *tally = origin_insert(sums, &origin);
    TRY_MEMORY(tally);
    tally->bytes += block->size;
    tally->count++;
    return NULL;
}

static struct error *device_value(struct trace *trace, const struct origin *origin, const char **result)
{
    char name[32] = "outside any GPU";
    if (origin->device != NO_DEVICE)
        snprintf(name, sizeof name, "GPU %u", trace->devices.items[origin->device].index);
    TRY_MEMORY(*result = intern_string(&trace->strings, name));
    return NULL;
}

const struct key flame_device = {"device", .value = device_value};

struct error *flame_name_thread(struct trace *trace, const struct origin *origin, const char *before,
                                const char **result)
{
    const struct process *process = &trace->processes.items[origin->process];
    bool several_hosts = trace_has_several_hosts(trace);
    const char *host = several_hosts ? process->host : "";
    char number[24];
    snprintf(number, sizeof number, "%" PRIu32, origin->thread);
    if (process->pid == NO_PID && !origin->label)
        *result = intern_format(&trace->strings, "%s%s", *host ? before : "", host);
    else
        *result =
            intern_format(&trace->strings, "%s%s%s%" PRId64 ":%s", before, host, several_hosts ? ":" : "",
                          process->pid, origin->label ? origin->label : number);
    TRY_MEMORY(*result);
    return NULL;
}

static struct error *sampled_thread_value(struct trace *trace, const struct origin *origin,
                                          const char **result)
{
    return flame_name_thread(trace, origin, "thread ", result);
}

static const struct key sampled_thread = {"thread", .value = sampled_thread_value};

struct activity {
    const struct flame *flame;
    struct map blocks, samples[MEASURE_COUNT]; // Of struct tally.
};

static void activity_free(struct activity *activity)
{
    map_free(&activity->blocks);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        map_free(&activity->samples[measure]);
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    (void)scan;
    struct activity *activity = state;
    const struct block *block = step->block;
    if (!block)
        return flame_tally(&activity->samples[step->event->measure], origin_of_event(step->event),
                           step->event->size);
    return block->woken ? NULL : flame_tally_block(activity->flame, &activity->blocks, block);
}

static struct error *add_samples(struct flame *flame, struct trace *trace, const struct activity *activity)
{
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        const struct map *samples = &activity->samples[measure];
        TRY(flame_add(flame, trace, samples->values, samples->count, &sampled_thread,
                      sample_type_of(measure)));
        flame->types |= samples->count ? 1u << sample_type_of(measure) : 0;
    }
    if (!flame->types)
        flame->types = 1 << SAMPLE_WALL;
    flame->subject_kind = sampled_thread.name;
    return NULL;
}

static struct error *add_memory(struct flame *flame, struct trace *trace, const struct summary *summary,
                                const struct map *blocks)
{
    flame->subject_kind = flame_device.name;
    flame->types = 1 << SAMPLE_INUSE_SPACE | 1 << SAMPLE_INUSE_OBJECTS | 1 << SAMPLE_ALLOC_SPACE |
                   1 << SAMPLE_ALLOC_OBJECTS;
    VECTOR_FOR_EACH(entry, &summary->devices) {
        const tallies *held = &entry->at->held;
        TRY(flame_add_blocks(flame, trace, held->items, held->count, &flame_device, SAMPLE_INUSE_SPACE));
    }
    return flame_add_blocks(flame, trace, blocks->values, blocks->count, &flame_device, SAMPLE_ALLOC_SPACE);
}

/** Show the type called @name, or with NULL the first, or say which there are. */
static struct error *choose_type(struct flame *flame, const struct trace *trace, const char *name)
{
    char names[128] = "", *end = names;
    for (enum sample_type type = 0; type < SAMPLE_TYPE_COUNT; type++) {
        if (!(flame->types & 1u << type))
            continue;
        flame->shown = type;
        if (!name || strcmp(name, sample_type_name(type)) == 0)
            return NULL;
        end = stpcpy(stpcpy(end, end == names ? "" : ", "), sample_type_name(type));
    }
    return error_format("%s: it has no sample type \"%s\", only %s", trace->path, name, names);
}

struct error *flame_build(struct flame *flame, const struct export_request *request)
{
    if (flame->by.count)
        TRY(trace_require(request->trace, HAS_ADDRESSES, "--by"));
    SCOPED_VALUE(activity_free) struct activity activity = {flame, .blocks = MAP_OF(struct tally)};
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        activity.samples[measure] = MAP_OF(struct tally);
    const struct accumulator accumulator = {&activity, ON_DEPARTED | ON_EVENT(EVENT_SAMPLE) | ONLY_SELECTED,
                                            .observe = observe};
    if (request->summarize) {
        SCOPED_VALUE(summary_free) struct summary summary = {.riders = {accumulator}};
        TRY(request->summarize(request, &summary));
        TRY(add_memory(flame, request->trace, &summary, &activity.blocks));
    } else {
        TRY(scan(request->trace, request->filter, &accumulator, 1));
        TRY(add_samples(flame, request->trace, &activity));
    }
    return choose_type(flame, request->trace, request->sample_type);
}

void flame_free(struct flame *flame)
{
    for (size_t place = 0; place < flame->graphs.count; place++)
        vector_free(&flame_graph_at(flame, place)->samples);
    map_free(&flame->graphs);
    vector_free(&flame->labels);
}
