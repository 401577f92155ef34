#include "analyzer/import/torch/snapshot.h"

#include "analyzer/import/torch/fields.h"
#include "analyzer/model/holds.h"
#include "analyzer/trace/status.h"

#define DEVICE_MAX 65535

// A block is free once `free_completed` says so, and `free_requested` only implies that. Any action that is
// not listed is passed over.
static const struct action actions[] = {
    {"alloc", EVENT_ALLOCATE, LAYER_POOL, 0, 0},
    {"free_completed", EVENT_FREE, LAYER_POOL, 0, 0},
    {"free_requested", EVENT_FREE, LAYER_POOL, 0, EVENT_INFERRED},
    {"free", EVENT_FREE, LAYER_POOL, 0, 0},
    {"oom", EVENT_ALLOCATE, LAYER_POOL, STATUS_OUT_OF_MEMORY, 0},
    {"segment_alloc", EVENT_ALLOCATE, LAYER_DRIVER, 0, 0},
    {"segment_free", EVENT_FREE, LAYER_DRIVER, 0, 0},
    {"segment_map", EVENT_ALLOCATE, LAYER_DRIVER, 0, EVENT_EXPANDABLE},
    {"segment_unmap", EVENT_FREE, LAYER_DRIVER, 0, EVENT_EXPANDABLE},
};
static const struct action dumped_block = {"block", EVENT_ALLOCATE, LAYER_POOL, 0, 0};
static const struct action dumped_segment = {"segment", EVENT_ALLOCATE, LAYER_DRIVER, 0, 0};
static const struct action dumped_pages = {"segment", EVENT_ALLOCATE, LAYER_DRIVER, 0, EVENT_EXPANDABLE};

struct reading {
    struct fields fields;
    struct snapshot *snapshot;
};

static void reading_close(struct reading *reading)
{
    fields_close(&reading->fields);
}

static struct history *history_of(struct reading *reading, uint32_t device)
{
    struct history *history = map_insert(&reading->snapshot->histories, device, 0);
    if (history)
        history->device = device;
    return history;
}

static uint64_t time_of(const struct fields *fields, const struct pickle_value *dict)
{
    uint64_t microseconds = fields_number_or(fields, dict, "time_us", 0);
    return microseconds <= INT64_MAX / 1000 ? microseconds * 1000 : 0;
}

/** A pool's id is a pair of numbers, which are both 0 for the common pool. */
static uint64_t pool_at(const struct fields *fields, const struct pickle_value *dict, const char *key)
{
    const struct pickle_value *id = pickle_get(&fields->pickle, dict, key);
    uint64_t numbers[2] = {0};
    for (size_t i = 0; id->type == PICKLE_LIST && i < id->count && i < COUNT_OF(numbers); i++) {
        const struct pickle_value *part = pickle_item(&fields->pickle, id, i);
        numbers[i] = part->type == PICKLE_UNSIGNED ? part->number : 0;
    }
    return pool_of(numbers[0], numbers[1]);
}

static struct error *add_extent(struct fields *fields, const struct pickle_value *dict,
                                const struct place *place, struct extent extent, extents *list)
{
    if (extent.size > INT64_MAX || extent.address + extent.size < extent.address)
        return fields_error(fields, place, "", "is too large for an address space");
    TRY(fields_stack(fields, dict, place, &extent.stack));
    TRY_MEMORY(vector_push(list, extent));
    return NULL;
}

/** profile_plot() dresses a profile up as a snapshot: the CPU as one more GPU, and one segment for each. */
static bool is_from_profile(const struct pickle *pickle, const struct pickle_value *event)
{
    if (pickle_get(pickle, event, "category")->type != PICKLE_TEXT)
        return false;
    const struct pickle_value *frames = pickle_get(pickle, event, "frames");
    return frames->type == PICKLE_LIST && frames->count &&
           pickle_text_is(pickle_get(pickle, pickle_item(pickle, frames, 0), "filename"), "none");
}

static struct error *read_event(struct reading *reading, const struct pickle_value *dict,
                                const struct place *place, uint32_t device)
{
    struct fields *fields = &reading->fields;
    const struct pickle_value *name = pickle_get(&fields->pickle, dict, "action");
    if (name->type != PICKLE_TEXT)
        return fields_error(fields, place, "action", "is missing");
    struct history *history = history_of(reading, device);
    TRY_MEMORY(history);

    struct extent extent = {0};
    for (size_t i = 0; i < COUNT_OF(actions) && !extent.action; i++)
        extent.action = pickle_text_is(name, actions[i].name) ? &actions[i] : NULL;
    if (!extent.action)
        return NULL;
    if (extent.action->status) {
        uint64_t free_bytes = fields_number_or(fields, dict, "device_free", UINT64_MAX);
        extent.knows_free = free_bytes <= INT64_MAX;
        extent.address = extent.knows_free ? free_bytes : 0;
    } else {
        TRY(fields_number(fields, dict, place, "addr", &extent.address));
    }
    if (extent.action->layer == LAYER_DRIVER || extent.knows_free)
        extent.pool = pool_at(fields, dict, "pool_id");
    TRY(fields_number(fields, dict, place, "size", &extent.size));
    extent.stream = fields_number_or(fields, dict, "stream", 0);
    extent.time = time_of(fields, dict);
    if (!extent.time && is_from_profile(&fields->pickle, dict))
        return error_format(
            "%s: this is from PyTorch's profile_plot, whose devices and segments are made up; "
            "give the file that the profiler's export_chrome_trace writes",
            fields->path);

    struct snapshot *snapshot = reading->snapshot;
    if (extent.time && (!snapshot->first_time || extent.time < snapshot->first_time))
        snapshot->first_time = extent.time;
    if (extent.time > snapshot->last_time)
        snapshot->last_time = extent.time;
    return add_extent(fields, dict, place, extent, &history->events);
}

static struct error *read_events(struct reading *reading, const struct pickle_value *list, struct place place,
                                 uint32_t device)
{
    for (; place.index < list->count; place.index++) {
        const struct pickle_value *dict;
        TRY(fields_item(&reading->fields, list, &place, PICKLE_DICT, &dict));
        if (dict)
            TRY(read_event(reading, dict, &place, device));
    }
    // What the dump holds would pass for older than the history, though the lost events may have made it.
    struct history *history = map_find(&reading->snapshot->histories, device, 0);
    if (list->cut && history)
        history->segments.count = history->blocks.count = 0;
    return NULL;
}

/** @block comes with the address and size that its place in the segment gives it. */
static struct error *read_block(struct fields *fields, const struct pickle_value *dict,
                                const struct place *place, struct extent block, struct history *history)
{
    // Before PyTorch 2.1, what is known of a block's allocation is first in its `history`.
    const struct pickle_value *allocations, *allocation = NULL;
    struct place first = {place, "history", 0};
    TRY(fields_list(fields, dict, place, "history", &allocations));
    if (allocations->count)
        TRY(fields_item(fields, allocations, &first, PICKLE_DICT, &allocation));
    if (allocation) {
        block.address = fields_number_or(fields, allocation, "addr", block.address);
        block.size = fields_number_or(fields, allocation, "real_size", block.size);
    }
    block.address = fields_number_or(fields, dict, "address", block.address);
    block.size = fields_number_or(fields, dict, "requested_size", block.size);
    return add_extent(fields, allocation ? allocation : dict, allocation ? &first : place, block,
                      &history->blocks);
}

static struct error *read_segment(struct fields *fields, const struct pickle_value *dict,
                                  const struct place *place, struct history *history)
{
    bool expandable = pickle_get(&fields->pickle, dict, "is_expandable")->type == PICKLE_TRUE;
    struct extent segment = {expandable ? &dumped_pages : &dumped_segment,
                             .stream = fields_number_or(fields, dict, "stream", 0),
                             .pool = pool_at(fields, dict, "segment_pool_id")};
    TRY(fields_number(fields, dict, place, "address", &segment.address));
    TRY(fields_number(fields, dict, place, "total_size", &segment.size));
    TRY(add_extent(fields, dict, place, segment, &history->segments));

    const struct pickle_value *blocks;
    TRY(fields_list(fields, dict, place, "blocks", &blocks));
    struct extent block = {&dumped_block, .address = segment.address, .stream = segment.stream};
    for (struct place inner = {place, "blocks", 0}; inner.index < blocks->count; inner.index++) {
        const struct pickle_value *item;
        TRY(fields_item(fields, blocks, &inner, PICKLE_DICT, &item));
        if (!item)
            continue;
        TRY(fields_number(fields, item, &inner, "size", &block.size));
        const struct pickle_value *state = pickle_get(&fields->pickle, item, "state");
        block.awaits_free =
            pickle_text_is(state, "active_pending_free") || pickle_text_is(state, "active_awaiting_free");
        if (!pickle_text_is(state, "inactive"))
            TRY(read_block(fields, item, &inner, block, history));
        block.address += block.size;
    }
    return NULL;
}

static struct error *read_segments(struct reading *reading, const struct pickle_value *list, const char *key,
                                   bool pinned)
{
    struct fields *fields = &reading->fields;
    for (struct place place = {.key = key}; place.index < list->count; place.index++) {
        const struct pickle_value *dict;
        TRY(fields_item(fields, list, &place, PICKLE_DICT, &dict));
        if (!dict)
            continue;
        uint64_t device = fields_number_or(fields, dict, "device", 0);
        if (!pinned && device > DEVICE_MAX)
            return fields_error(fields, &place, "device", "is above 65,535");
        struct history *history = history_of(reading, pinned ? PINNED_HISTORY : (uint32_t)device);
        TRY_MEMORY(history);
        TRY(read_segment(fields, dict, &place, history));
    }
    return NULL;
}

static struct error *read_traces(struct reading *reading, const struct pickle_value *list)
{
    if (list->count > DEVICE_MAX + 1)
        return fields_error(&reading->fields, NULL, "device_traces", "lists more than 65,536 devices");
    for (struct place place = {.key = "device_traces"}; place.index < list->count; place.index++) {
        const struct pickle_value *events;
        TRY(fields_item(&reading->fields, list, &place, PICKLE_LIST, &events));
        if (events)
            TRY(read_events(reading, events, (struct place){&place, "", 0}, (uint32_t)place.index));
    }
    return NULL;
}

static struct error *read_annotations(struct reading *reading, const struct pickle_value *list)
{
    struct fields *fields = &reading->fields;
    for (struct place place = {.key = "external_annotations"}; place.index < list->count; place.index++) {
        const struct pickle_value *dict;
        TRY(fields_item(fields, list, &place, PICKLE_DICT, &dict));
        if (!dict)
            continue;
        const struct pickle_value *stage = pickle_get(&fields->pickle, dict, "stage");
        struct annotation annotation = {.time = time_of(fields, dict),
                                        .starts = pickle_text_is(stage, "START")};
        TRY(fields_text(fields, dict, &place, "name", &annotation.name));
        if (annotation.name && annotation.time && (annotation.starts || pickle_text_is(stage, "END")))
            TRY_MEMORY(vector_push(&reading->snapshot->annotations, annotation));
    }
    return NULL;
}

static struct error *read_dict(struct reading *reading, const struct pickle_value *root)
{
    const struct fields *fields = &reading->fields;
    const struct pickle_value *list;
    TRY(fields_list(fields, root, NULL, "segments", &list));
    TRY(read_segments(reading, list, "segments", false));
    TRY(fields_list(fields, root, NULL, "host_segments", &list));
    TRY(read_segments(reading, list, "host_segments", true));
    TRY(fields_list(fields, root, NULL, "device_traces", &list));
    TRY(read_traces(reading, list));
    TRY(fields_list(fields, root, NULL, "host_traces", &list));
    TRY(read_events(reading, list, (struct place){.key = "host_traces"}, PINNED_HISTORY));
    TRY(fields_list(fields, root, NULL, "external_annotations", &list));
    return read_annotations(reading, list);
}

static bool is_snapshot(const struct pickle *pickle, const struct pickle_value *root)
{
    if (root->type == PICKLE_LIST)
        return !root->count ||
               pickle_get(pickle, pickle_item(pickle, root, 0), "total_size")->type != PICKLE_NONE;
    return pickle_get(pickle, root, "segments")->type != PICKLE_NONE ||
           pickle_get(pickle, root, "device_traces")->type != PICKLE_NONE;
}

struct error *snapshot_read(struct cursor cursor, struct trace *trace, struct snapshot *snapshot)
{
    SCOPED_VALUE(reading_close) struct reading reading = {.snapshot = snapshot};
    TRY(fields_open(&reading.fields, cursor, trace));
    const struct pickle *pickle = &reading.fields.pickle;
    const struct pickle_value *root = &pickle->values.items[pickle->root];

    if (is_snapshot(pickle, root))
        TRY(root->type == PICKLE_LIST ? read_segments(&reading, root, "", false) : read_dict(&reading, root));
    else if (!pickle->cut)
        return error_format(
            "%s: the pickle is not a PyTorch memory snapshot: it has no segments or device_traces",
            cursor.path);
    if (!pickle->cut)
        return NULL;
    if (!snapshot->histories.count)
        return error_format("%s: byte %zu: the pickle is cut short before its first whole segment or event",
                            cursor.path, cursor.size);
    trace->lossy = true;
    return trace_warn(trace, "%s: the pickle is cut short at byte %zu; only what came before that is counted",
                      cursor.path, cursor.size);
}

void snapshot_free(struct snapshot *snapshot)
{
    struct history *histories = snapshot->histories.values;
    for (size_t i = 0; i < snapshot->histories.count; i++) {
        vector_free(&histories[i].events);
        vector_free(&histories[i].segments);
        vector_free(&histories[i].blocks);
    }
    map_free(&snapshot->histories);
    vector_free(&snapshot->annotations);
}
