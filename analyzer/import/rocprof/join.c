#include "analyzer/base/text.h"
#include "analyzer/import/rocprof/gathered.h"

static int compare_intervals(const void *first, const void *second)
{
    const struct gathered_interval *left = first, *right = second;
    if (left->pid != right->pid)
        return COMPARE(left->pid, right->pid);
    if (left->thread != right->thread)
        return COMPARE(left->thread, right->thread);
    return COMPARE(left->begin, right->begin);
}

/** Sort the intervals, and stretch each to the end of any around it, so that one look-up is enough. */
static void index_intervals(struct gathered *gathered)
{
    vector_sort(&gathered->intervals, compare_intervals);
    for (size_t i = 1; i < gathered->intervals.count; i++) {
        struct gathered_interval *interval = &gathered->intervals.items[i], *before = interval - 1;
        if (before->pid == interval->pid && before->thread == interval->thread && before->end > interval->end)
            interval->end = before->end;
    }
}

static bool is_inside_hip_call(const struct gathered *gathered, uint64_t pid, const struct event *event)
{
    struct gathered_interval call = {pid, event->thread, event->time, event->time + event->duration};
    size_t low = 0, high = gathered->intervals.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_intervals(&gathered->intervals.items[middle], &call) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct gathered_interval *around = low ? &gathered->intervals.items[low - 1] : NULL;
    return around && around->pid == pid && around->thread == call.thread && around->end >= call.end;
}

static struct error *apply_agent(struct gathered *gathered, uint64_t agent, struct event *copy,
                                 struct copy_side *side)
{
    const int32_t *number = map_find(&gathered->agents, agent, 0);
    if (!number)
        return NULL;
    side->memory = *number == NO_DEVICE ? MEMORY_HOST : MEMORY_DEVICE;
    if (*number != NO_DEVICE) {
        TRY(store_device(gathered->store, "", (uint32_t)*number, &side->device));
        copy->device = side->device;
    }
    return NULL;
}

static void apply_activity(struct gathered *gathered, const struct gathered_call *call, struct event *copy)
{
    if (call->runtime == RUNTIME_HSA && !(copy->flags & EVENT_ASYNC))
        return;
    const struct map *activities = &gathered->activities[call->runtime];
    struct gathered_activity *activity = map_find(activities, call->pid, call->id);
    activity = activity ? activity : map_find(activities, 0, call->id);
    // Where lines are missing a counted id is too low, and names work that was over before the call began.
    if (!activity || (call->id_is_counted && (!activity->is_copy || activity->end < copy->time)))
        return;

    activity->joined = true;
    copy->device_begin = activity->begin;
    copy->device_end = activity->end;
    if (copy->source.memory == MEMORY_UNKNOWN && copy->destination.memory == MEMORY_UNKNOWN) {
        copy->source.memory = activity->source;
        copy->destination.memory = activity->destination;
    }
}

static struct error *complete(struct gathered *gathered, const struct gathered_call *call,
                              struct event *event)
{
    if (call->runtime == RUNTIME_HSA && is_inside_hip_call(gathered, call->pid, event))
        event->flags |= EVENT_NESTED;
    if (event->kind != EVENT_COPY)
        return NULL;
    // Between two GPUs, the copy is the source's.
    TRY(apply_agent(gathered, call->destination_agent, event, &event->destination));
    TRY(apply_agent(gathered, call->source_agent, event, &event->source));
    apply_activity(gathered, call, event);
    return NULL;
}

static bool wraps(const struct event *outer, const struct event *inner)
{
    return outer->kind == inner->kind && outer->size == inner->size && outer->hooked != inner->hooked &&
           outer->time <= inner->time && outer->time + outer->duration >= inner->time + inner->duration;
}

/** The device works for the inner call, and the outer one is the program's. */
static void nest(struct event *outer, struct event *inner)
{
    inner->flags |= EVENT_NESTED;
    if (outer->kind == EVENT_COPY && !outer->device_end) {
        outer->device_begin = inner->device_begin;
        outer->device_end = inner->device_end;
    }
}

/** Some releases of HIP make one public call inside another, as hipMemcpyToSymbol does hipMemcpy. */
static struct error *nest_inner_calls(struct gathered *gathered)
{
    SCOPED_VALUE(map_free) struct map latest = MAP_OF(struct event *); // By process and thread.
    for (size_t i = 0; i < gathered->calls.count; i++) {
        struct event *event = &gathered->store->events.items[i];
        if (gathered->calls.items[i].runtime != RUNTIME_HIP || !event->hooked)
            continue;
        struct event **before = map_insert(&latest, event->process, event->thread);
        TRY_MEMORY(before);
        if (*before && wraps(event, *before))
            nest(event, *before);
        else if (*before && wraps(*before, event))
            nest(*before, event);
        *before = event;
    }
    return NULL;
}

/** rocprof joins each process's files into one and keeps both, so a folder can hold every line twice. */
static struct error *drop_repeats(struct gathered *gathered)
{
    struct store *store = gathered->store;
    SCOPED_VALUE(map_free) struct map files = MAP_OF(size_t);
    size_t kept = 0;
    for (size_t i = 0; i < store->events.count; i++) {
        const struct event *event = &store->events.items[i];
        const struct gathered_call *call = &gathered->calls.items[i];
        uint64_t caller =
            hash_word(hash_word(hash_word(call->pid) + event->thread) + (uintptr_t)event->hooked);
        size_t *file = map_insert(&files, event->time, caller + event->kind);
        TRY_MEMORY(file);
        if (*file && *file != call->file)
            continue;
        *file = call->file;
        store->events.items[kept] = *event;
        gathered->calls.items[kept++] = *call;
    }
    store->events.count = gathered->calls.count = kept;
    return NULL;
}

/** The original table has all of HSA's rows and then all of HIP's, each in the order of the files. */
static void number_rows(struct gathered *gathered)
{
    static const enum runtime order[] = {RUNTIME_HSA, RUNTIME_HIP};
    uint64_t row = 0;
    for (size_t turn = 0; turn < COUNT_OF(order); turn++)
        for (size_t i = 0; i < gathered->calls.count; i++)
            if (gathered->calls.items[i].runtime == order[turn])
                gathered->store->events.items[i].row = ++row;
}

static struct error *warn_of_gaps(struct gathered *gathered)
{
    struct trace *trace = gathered->store->trace;
    uint64_t orphans = 0, unplaced = 0, unplaced_bytes = 0, unsized = 0;
    for (size_t runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        const struct gathered_activity *activities = gathered->activities[runtime].values;
        for (size_t i = 0; i < gathered->activities[runtime].count; i++)
            orphans += activities[i].is_copy && !activities[i].joined;
    }
    VECTOR_FOR_EACH(event, &gathered->store->events) {
        if (event->status || (event->flags & EVENT_NESTED))
            continue;
        unsized += event->kind == EVENT_COPY && (event->flags & EVENT_ESTIMATED);
        if (event->kind == EVENT_ALLOCATE && (event->flags & EVENT_UNPLACED)) {
            unplaced++;
            unplaced_bytes += event->size;
        }
    }
    if (orphans)
        TRY(trace_warn(trace, "%s: %s on a device cannot be matched with a call, so calls may be missing",
                       trace->path, text_counted(orphans, "copy", "copies").text));
    if (unsized)
        TRY(trace_warn(trace, "%s: the trace does not show the full size of %s", trace->path,
                       text_counted(unsized, "copy", "copies").text));
    if (unplaced)
        TRY(trace_warn(trace, "%s: the trace shows no address for %s of %s in all, which no total includes",
                       trace->path, text_counted(unplaced, "allocation", "allocations").text,
                       text_size(unplaced_bytes).text));
    return NULL;
}

struct error *rocprof_join(struct gathered *gathered)
{
    TRY(drop_repeats(gathered));
    index_intervals(gathered);
    for (size_t i = 0; i < gathered->calls.count; i++)
        TRY(complete(gathered, &gathered->calls.items[i], &gathered->store->events.items[i]));
    TRY(nest_inner_calls(gathered));
    number_rows(gathered);
    return warn_of_gaps(gathered);
}
