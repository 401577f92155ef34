/* The reader of PyTorch memory snapshots. Each file is a process, whose pid is not known. */
#include <sys/param.h>

#include "analyzer/import/torch/history.h"
#include "analyzer/import/torch/page.h"
#include "analyzer/import/torch/skipped.h"
#include "analyzer/trace/reader.h"

#define OPEN_ANNOTATIONS_MAX 64
#define DEVICE_SHIFT 48

typedef VECTOR(struct teller) tellers;

static void tellers_free(tellers *list)
{
    VECTOR_FOR_EACH(teller, list)
        teller_free(teller);
    vector_free(list);
}

static struct error *tell_region(struct store *store, struct event event, enum event_kind kind,
                                 const char *name)
{
    event.kind = kind;
    event.label = name;
    TRY_MEMORY(vector_push(&store->events, event));
    return NULL;
}

/**
 * Annotations name no thread, so they can overlap without nesting. An end closes only its own start: those
 * inside it are opened again, but no more often in all than there are annotations.
 */
static struct error *tell_annotations(struct store *store, const struct snapshot *snapshot,
                                      struct event event)
{
    const char *open[OPEN_ANNOTATIONS_MAX];
    size_t count = 0, reopenings = snapshot->annotations.count;
    VECTOR_FOR_EACH(annotation, &snapshot->annotations) {
        if (annotation->time > snapshot->last_time)
            continue;
        event.time = annotation->time > event.time ? annotation->time : event.time;
        if (annotation->starts && count < COUNT_OF(open)) {
            open[count++] = annotation->name;
            TRY(tell_region(store, event, EVENT_PUSH, annotation->name));
        }
        size_t depth = annotation->starts ? 0 : count;
        while (depth && open[depth - 1] != annotation->name)
            depth--;
        if (!depth)
            continue;
        for (size_t i = count--; i >= depth; i--)
            TRY(tell_region(store, event, EVENT_POP, NULL));
        count = MIN(count, depth - 1 + reopenings);
        for (size_t i = depth - 1; i < count; i++, reopenings--) {
            open[i] = open[i + 1];
            TRY(tell_region(store, event, EVENT_PUSH, open[i]));
        }
    }
    return NULL;
}

static struct error *tell_snapshot(struct store *store, const struct snapshot *snapshot, const char *path,
                                   const char *host)
{
    struct event event = {.device = NO_DEVICE, .time = snapshot->first_time};
    TRY(store_process(store, host, NO_PID, &event.process));

    SCOPED_VALUE(tellers_free) tellers list = {0};
    for (size_t i = 0; i < snapshot->histories.count; i++) {
        struct history *history = (struct history *)snapshot->histories.values + i;
        TRY(skipped_mend(history, store->trace, path));
        struct teller teller = {store, history, .event = event};
        teller.event.memory = history->device == PINNED_HISTORY ? MEMORY_PINNED : MEMORY_DEVICE;
        if (history->device != PINNED_HISTORY)
            TRY(store_device(store, host, history->device, &teller.event.device));
        TRY_MEMORY(vector_push(&list, teller));
    }

    // Events of one instant stay in the order in which they are added.
    VECTOR_FOR_EACH(teller, &list)
        TRY(history_tell_older(teller));
    TRY(tell_annotations(store, snapshot, event));
    VECTOR_FOR_EACH(teller, &list) {
        TRY(history_tell_events(teller));
        if (teller->disagrees)
            TRY(trace_warn(store->trace,
                           "%s: the history does not lead to the dumped segments, so events are missing; "
                           "figures for the end are the dump's",
                           path));
    }
    return NULL;
}

static struct error *read_pickle(struct trace *trace, const char *path, byte_buffer *bytes)
{
    SCOPED(byte_stream_close) struct byte_stream *stream = NULL;
    TRY(byte_stream_open(path, &stream));
    TRY(byte_stream_read_all(stream, bytes));
    return reader_finish_bytes(trace, stream);
}

static struct error *read_snapshot(struct trace *trace, const char *path, struct snapshot *snapshot)
{
    bool is_pickle;
    TRY(reader_head_is(path, pickle_recognises, &is_pickle));
    SCOPED_VALUE(vector_free) byte_buffer bytes = {0};
    TRY(is_pickle ? read_pickle(trace, path, &bytes) : torch_page_read(trace, path, &bytes));
    return snapshot_read((struct cursor){.data = bytes.items, .size = bytes.count, .path = path}, trace,
                         snapshot);
}

/** Whether two devices ever hold one address at once. Histories without times, told in turn, can seem to. */
static struct error *find_shared_address(const struct store *store, bool *found)
{
    SCOPED_VALUE(map_free) struct map holders = MAP_OF(const struct event *);
    VECTOR_FOR_EACH(place, &store->order) {
        const struct event *event = &store->events.items[*place];
        if (event->kind > EVENT_FREE || event->status)
            continue;
        const struct event **holder =
            map_insert(&holders, event->address, (uint64_t)event->process << 32 | event->layer);
        TRY_MEMORY(holder);
        *found |= *holder && (*holder)->device != event->device;
        *holder = event->kind == EVENT_ALLOCATE ? event : NULL;
    }
    return NULL;
}

/** The ledger has one address space for a process. */
static struct error *separate_devices(struct store *store)
{
    bool shared = false;
    TRY(find_shared_address(store, &shared));
    if (!shared)
        return NULL;
    VECTOR_FOR_EACH(event, &store->events) {
        if (event->kind != EVENT_PUSH && event->kind != EVENT_POP && event->kind != EVENT_PROCESS_END &&
            !event->status)
            event->address ^= (uint64_t)event->device << DEVICE_SHIFT;
    }
    return trace_note(store->trace, "two GPUs use the same address, so the top 16 bits of each address "
                                    "are changed to tell the GPUs apart");
}

static struct error *torch_open(struct trace *trace, const char *const *paths, size_t count)
{
    struct store *store;
    TRY(store_create(trace, &store));
    bool several_spaces = false;
    for (size_t i = 0; i < count; i++) {
        SCOPED_VALUE(snapshot_free) struct snapshot snapshot = SNAPSHOT_EMPTY;
        TRY(read_snapshot(trace, paths[i], &snapshot));
        // Nothing says that two files saw the same GPU at the same time, so each stands for a host.
        TRY(tell_snapshot(store, &snapshot, paths[i], count > 1 ? paths[i] : ""));
        several_spaces |= snapshot.histories.count > 1;
        if (snapshot.first_time && (!trace->start || snapshot.first_time < trace->start))
            trace->start = snapshot.first_time;
    }
    if (trace->start)
        trace->capabilities |= HAS_TIMES;
    trace->regions.incidental = true;
    TRY(store_finish(store, STORE_BY_TIME));
    return several_spaces ? separate_devices(store) : NULL;
}

static bool torch_recognises(const char *path, const unsigned char *head, size_t size)
{
    (void)path;
    return pickle_recognises(head, size);
}

const struct reader torch_reader = {
    .format = "PyTorch snapshot",
    .capabilities = HAS_ADDRESSES | HAS_STACKS,
    .owner = "PyTorch",
    .recognises = torch_recognises,
    .open = torch_open,
};

const struct reader torch_page_reader = {
    .format = "PyTorch snapshot",
    .capabilities = HAS_ADDRESSES | HAS_STACKS,
    .owner = "PyTorch",
    .is_derived = true,
    .recognises = torch_page_recognises,
    .open = torch_open,
};
