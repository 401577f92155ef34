#include "analyzer/write/perfetto.h"

#include <inttypes.h>

#include "analyzer/analysis/folding.h"
#include "analyzer/base/digits.h"
#include "analyzer/base/json.h"
#include "analyzer/base/text.h"
#include "analyzer/model/playback.h"

#define LINUX_PID_LIMIT (1u << 22)
#define NAME_ROOM 64

/** A thread. Perfetto wants its number to be positive and unique, whatever the host. */
struct track {
    uint32_t pid, tid;
    uint64_t busy_until;
};

struct device_tracks {
    uint32_t pid;
    char counter[NAME_ROOM], lifetimes[NAME_ROOM];
};

struct writer {
    struct json json;
    struct trace *trace;
    const struct selection *selection;
    const struct ledger *ledger;
    struct map pids, tracks, devices; // By process; by process and thread; by device.
    struct map taken;                 // By a real pid or tid: the process that has it, plus one.
    uint32_t made_up;                 // How many numbers were.
    struct map sites;                 // By stack: its text.
    VECTOR(uint64_t) spare_ids;       // Each id costs the viewer a track, so those of lifetimes are reused.
    uint64_t id_count;
};

static void writer_free(struct writer *writer)
{
    for (size_t i = 0; i < writer->sites.count; i++)
        free(((char **)writer->sites.values)[i]);
    struct map *maps[] = {&writer->pids, &writer->tracks, &writer->devices, &writer->taken, &writer->sites};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    vector_free(&writer->spare_ids);
}

static void write_microseconds(struct json *json, const char *key, uint64_t nanoseconds)
{
    char text[2 * DIGITS_ROOM], *point = digits_write(text, nanoseconds / 1000);
    *digits_write(point, 1000 + nanoseconds % 1000) = '\0';
    *point = '.';
    json_number(json, key, text);
}

/** Start an event. Its own keys follow, then begin_arguments() and those, and then end_event(). */
static void begin_event(struct writer *writer, const char *phase, const char *name, struct track track,
                        uint64_t time)
{
    struct json *json = &writer->json;
    json_begin_object(json, NULL);
    json_string(json, "ph", phase);
    json_string(json, "name", name);
    json_unsigned(json, "pid", track.pid);
    json_unsigned(json, "tid", track.tid);
    write_microseconds(json, "ts", trace_elapsed(writer->trace, time));
}

static void begin_arguments(struct writer *writer)
{
    json_begin_object(&writer->json, "args");
}

static void end_event(struct writer *writer)
{
    json_end_object(&writer->json);
    json_end_object(&writer->json);
    putc_unlocked('\n', writer->json.file);
}

/** Start one end of a slice that may overlap others. */
static void begin_async(struct writer *writer, const char *phase, const char *name, uint32_t pid,
                        uint64_t time, const char *category, uint64_t id)
{
    begin_event(writer, phase, name, (struct track){.pid = pid, .tid = pid}, time);
    json_string(&writer->json, "cat", category);
    json_begin_object(&writer->json, "id2");
    json_address(&writer->json, "local", id);
    json_end_object(&writer->json);
    begin_arguments(writer);
}

static void write_name(struct writer *writer, const char *kind, struct track track, const char *name)
{
    begin_event(writer, "M", kind, track, 0);
    begin_arguments(writer);
    json_string(&writer->json, "name", name);
    end_event(writer);
}

/** The real pid or tid @wanted, unless another process has it or it is none. */
static struct error *take_number(struct writer *writer, uint32_t process, uint64_t wanted, uint32_t *number)
{
    uint32_t *owner = map_insert(&writer->taken, wanted, 0);
    TRY_MEMORY(owner);
    *owner = *owner ? *owner : process + 1;
    bool usable = wanted && wanted < LINUX_PID_LIMIT && *owner == process + 1;
    *number = usable ? (uint32_t)wanted : LINUX_PID_LIMIT + writer->made_up++;
    return NULL;
}

static struct error *find_pid(struct writer *writer, uint32_t place, uint32_t *pid)
{
    uint32_t *known = map_insert(&writer->pids, place, 0);
    TRY_MEMORY(known);
    if (!*known) {
        const struct process *process = &writer->trace->processes.items[place];
        TRY(take_number(writer, place, (uint64_t)process->pid, known));
        char rank[NAME_ROOM] = "", real[NAME_ROOM] = "", *text;
        if (process->rank != NO_RANK)
            snprintf(rank, sizeof rank, "rank %" PRId64 ": ", process->rank);
        if (process->pid != NO_PID && process->pid != *known)
            snprintf(real, sizeof real, " (pid %" PRId64 ")", process->pid);
        TRY_MEMORY(asprintf(&text, "%s%s%s%s%s", rank, *process->command ? process->command : "process",
                            *process->host ? " on " : "", process->host, real) >= 0);
        write_name(writer, "process_name", (struct track){.pid = *known, .tid = *known}, text);
        free(text);
    }
    *pid = *known;
    return NULL;
}

static struct error *find_track(struct writer *writer, const struct event *event, struct track **result)
{
    struct track *track = *result = map_insert(&writer->tracks, event->process, event->thread);
    TRY_MEMORY(track);
    if (track->pid)
        return NULL;
    TRY(find_pid(writer, event->process, &track->pid));
    TRY(take_number(writer, event->process, event->thread, &track->tid));
    if (track->tid != event->thread) {
        char name[NAME_ROOM];
        snprintf(name, sizeof name, "thread %" PRIu64, event->thread);
        write_name(writer, "thread_name", *track, name);
    }
    return NULL;
}

/** A GPU is shown as a process, since several real ones may share it. */
static struct error *find_device(struct writer *writer, int32_t place, struct device_tracks **result)
{
    struct device_tracks *tracks = *result = map_insert(&writer->devices, (uint32_t)place, 0);
    TRY_MEMORY(tracks);
    if (tracks->pid)
        return NULL;
    char name[NAME_ROOM / 2] = "Outside any GPU";
    if (place != NO_DEVICE)
        snprintf(name, sizeof name, "GPU %u", writer->trace->devices.items[place].index);
    tracks->pid = LINUX_PID_LIMIT + writer->made_up++;
    snprintf(tracks->counter, sizeof tracks->counter, "%s", name);
    snprintf(tracks->lifetimes, sizeof tracks->lifetimes, "%s block", name);
    write_name(writer, "process_name", (struct track){.pid = tracks->pid, .tid = tracks->pid}, name);
    return NULL;
}

/** Only the user's own frames: a whole stack on every event would be most of the file. */
static struct error *describe_stack(struct stacks *stacks, uint32_t id, char **text)
{
    struct stack stack;
    TRY(stacks_resolve(stacks, id, &stack));
    struct folded folded = fold_stack(&stack);
    size_t size;
    FILE *file = open_memstream(text, &size);
    TRY_MEMORY(file);
    for (size_t i = 0; i < folded.count; i++) {
        const struct frame *frame = folded.frames[i];
        fprintf(file, "%s%s", i ? " < " : "", frame->function ? frame->function : "??");
        if (frame->file)
            fprintf(file, " (%s:%" PRIu32 ")", text_file_name(frame->file), frame->line);
    }
    bool failed = ferror(file);
    TRY_MEMORY(fclose(file) == 0 && !failed);
    return NULL;
}

static struct error *write_site(struct writer *writer, uint32_t stack)
{
    char **text = map_insert(&writer->sites, stack, 0);
    TRY_MEMORY(text);
    if (!*text)
        TRY(describe_stack(writer->trace->stacks, stack, text));
    if (**text)
        json_string(&writer->json, "site", *text);
    return NULL;
}

static struct error *write_lifetime(struct writer *writer, const struct device_tracks *tracks,
                                    const struct step *step)
{
    struct block *block = step->block;
    if (step->change == CHANGE_ALLOCATED) {
        block->tag =
            writer->spare_ids.count ? writer->spare_ids.items[--writer->spare_ids.count] : ++writer->id_count;
        begin_async(writer, "b", tracks->lifetimes, tracks->pid, step->time, "block", block->tag);
        json_unsigned(&writer->json, "size", block->size);
        if (block_pointer(block))
            json_address(&writer->json, "address", block_pointer(block));
        TRY(write_site(writer, block->stack));
    } else {
        TRY_MEMORY(vector_push(&writer->spare_ids, block->tag));
        begin_async(writer, "e", tracks->lifetimes, tracks->pid, step->time, "block", block->tag);
        if (block->label)
            json_string(&writer->json, "label", block->label);
        if (step->change == CHANGE_ENDED)
            json_boolean(&writer->json, "live_at_exit", true);
    }
    end_event(writer);
    return NULL;
}

static struct error *write_change(struct writer *writer, const struct step *step)
{
    struct device_tracks *tracks;
    TRY(find_device(writer, step->block->device, &tracks));
    const struct totals *totals = ledger_device_totals(writer->ledger, step->block->device);
    begin_event(writer, "C", tracks->counter, (struct track){.pid = tracks->pid, .tid = tracks->pid},
                step->time);
    begin_arguments(writer);
    for (enum view view = 0; view < VIEW_COUNT; view++)
        if (step->block->views & VIEW_BIT(view))
            json_unsigned(&writer->json, view_name(view), totals->views[view].live);
    end_event(writer);
    return step->selected ? write_lifetime(writer, tracks, step) : NULL;
}

static struct error *write_call_arguments(struct writer *writer, const struct event *event)
{
    struct json *json = &writer->json;
    json_unsigned(json, "size", event->size);
    if (event->device != NO_DEVICE)
        json_unsigned(json, "device", writer->trace->devices.items[event->device].index);
    if (event->stream)
        json_address(json, "stream", event->stream);
    if (event->status)
        json_signed(json, "status", event->status);
    if (event->kind == EVENT_COPY) {
        json_string(json, "direction", copy_direction_name(event));
        json_string(json, "source_type", copy_side_name(&event->source));
        json_string(json, "destination_type", copy_side_name(&event->destination));
    } else if (event->address) {
        json_address(json, "address", event->address);
    }
    TRY(write_site(writer, event->stack));
    end_event(writer);
    return NULL;
}

static void write_instant(struct writer *writer, const char *name, const char *category, struct track track,
                          uint64_t time)
{
    begin_event(writer, "i", name, track, time);
    json_string(&writer->json, "cat", category);
    json_string(&writer->json, "s", "p");
    begin_arguments(writer);
    end_event(writer);
}

static struct error *write_call(struct writer *writer, struct track *track, const struct step *step)
{
    const struct event *event = step->event;
    const char *name, *category = event->status ? "failed" : event_kind_name(event->kind);
    TRY(trace_event_api(writer->trace, event, &name));
    name = name ? name : event_kind_name(event->kind);
    if (event->status && event->kind == EVENT_ALLOCATE)
        write_instant(writer, "Allocation failed", "failure", *track, step->time);

    // A thread's slices must nest, which the copies of a task runtime do not.
    if (event->time < track->busy_until) {
        begin_async(writer, "b", name, track->pid, event->time, category, step->number);
        TRY(write_call_arguments(writer, event));
        begin_async(writer, "e", name, track->pid, event->time + event->duration, category, step->number);
        end_event(writer);
        return NULL;
    }
    track->busy_until = event->time + event->duration;
    begin_event(writer, "X", name, *track, event->time);
    write_microseconds(&writer->json, "dur", event->duration);
    json_string(&writer->json, "cat", category);
    begin_arguments(writer);
    return write_call_arguments(writer, event);
}

static struct error *write_own_step(struct writer *writer, const struct step *step)
{
    const struct event *event = step->event;
    bool is_call =
        event_is_listed(event) && !(event->flags & (EVENT_NESTED | EVENT_CAPTURED | EVENT_INFERRED));
    bool is_region = (event->kind == EVENT_PUSH || event->kind == EVENT_POP) && event->region != NO_REGION;
    if (!is_call && !is_region && event->kind != EVENT_MARK)
        return NULL;

    struct track *track;
    TRY(find_track(writer, event, &track));
    if (is_call)
        return write_call(writer, track, step);
    if (!is_region) {
        write_instant(writer, event->label ? event->label : "", "mark", *track, event->time);
        return NULL;
    }
    const char *name = regions_get(&writer->trace->regions, event->region)->name;
    begin_event(writer, event->kind == EVENT_PUSH ? "B" : "E", name ? name : "", *track, event->time);
    json_string(&writer->json, "cat", "region");
    begin_arguments(writer);
    end_event(writer);
    return NULL;
}

struct error *perfetto_write(struct trace *trace, const struct selection *selection, FILE *file)
{
    SCOPED(playback_close) struct playback *playback = NULL;
    TRY(playback_open(trace, selection, &playback));
    SCOPED_VALUE(writer_free)
    struct writer writer = {
        .json = {.file = file, .style = JSON_COMPACT},
        .trace = trace,
        .selection = selection,
        .ledger = playback_ledger(playback),
        .pids = MAP_OF(uint32_t),
        .tracks = MAP_OF(struct track),
        .devices = MAP_OF(struct device_tracks),
        .taken = MAP_OF(uint32_t),
        .sites = MAP_OF(char *),
    };
    json_begin_object(&writer.json, NULL);
    json_begin_array(&writer.json, "traceEvents");
    for (const struct step *step; !ferror_unlocked(file) && (step = playback_next(playback));) {
        bool wanted = step->block ? selection_has_place(selection, step->block) : step->selected;
        if (wanted && step_is_own(step))
            TRY(write_own_step(&writer, step));
        if (wanted && step->block)
            TRY(write_change(&writer, step));
    }
    json_end_array(&writer.json);
    json_end_object(&writer.json);
    fputc('\n', file);
    return playback_finish(playback);
}
