#include "analyzer/write/events.h"

#include <inttypes.h>

#include "analyzer/base/json.h"
#include "analyzer/base/text.h"
#include "analyzer/model/playback.h"
#include "analyzer/write/stack_json.h"

/** An event with its references followed. */
struct line {
    const struct event *event;
    const struct process *process;
    int64_t device; // The index, or negative.
    uint64_t time;  // From the start of the trace.
    const char *api;
    struct stack stack;
    bool has_size; // A free of an unknown address has none.
};

static void json_address_if(struct json *json, const char *key, bool known, uint64_t address)
{
    if (known)
        json_address(json, key, address);
    else
        json_null(json, key);
}

static void json_subject(struct json *json, const struct line *line)
{
    const struct event *event = line->event;
    bool copy = event->kind == EVENT_COPY;
    json_address_if(json, "address", !copy, event->address);
    if (line->has_size)
        json_unsigned(json, "size", event->size);
    else
        json_null(json, "size");
    json_string(json, "memory", event->memory == MEMORY_UNKNOWN ? NULL : memory_kind_name(event->memory));
    json_address_if(json, "source", copy, event->source.address);
    json_address_if(json, "destination", copy, event->destination.address);
    json_string(json, "direction", copy ? copy_direction_name(event) : NULL);
    json_string(json, "source_type", copy ? copy_side_name(&event->source) : NULL);
    json_string(json, "destination_type", copy ? copy_side_name(&event->destination) : NULL);
}

static void print_json(FILE *file, const struct line *line)
{
    const struct event *event = line->event;
    struct json json = {.file = file};
    json_begin_object(&json, NULL);
    json_string(&json, "event", event_kind_name(event->kind));
    json_string(&json, "host", line->process->host);
    json_signed(&json, "pid", line->process->pid);
    json_unsigned(&json, "tid", event->thread);
    json_seconds(&json, "time", line->time);
    json_seconds(&json, "duration", event->duration);
    json_string(&json, "api", line->api);
    json_string(&json, "hooked", event->hooked);
    json_unsigned_or_null(&json, "device", line->device);
    json_address(&json, "stream", event->stream);
    json_signed(&json, "status", event->status);
    json_boolean(&json, "nested", event->flags & EVENT_NESTED);
    json_boolean(&json, "async", event->flags & EVENT_ASYNC);
    json_boolean(&json, "captured", event->flags & EVENT_CAPTURED);
    json_boolean(&json, "imported", event->flags & EVENT_IMPORTED);
    json_subject(&json, line);
    stack_json_write(&json, "stack", &line->stack);
    json_end_object(&json);
    fputc('\n', file);
}

static void print_subject(FILE *file, const struct line *line)
{
    const struct event *event = line->event;
    if (line->has_size)
        fprintf(file, " %" PRIu64 " B", event->size);
    if (event->kind == EVENT_COPY)
        fprintf(file, " %s from %s 0x%" PRIx64 " to %s 0x%" PRIx64, copy_direction_name(event),
                copy_side_name(&event->source), event->source.address, copy_side_name(&event->destination),
                event->destination.address);
    else
        fprintf(file, " %s 0x%" PRIx64, memory_kind_name(event->memory), event->address);
    if (line->device >= 0)
        fprintf(file, ", GPU %" PRId64, line->device);
    if (event->stream)
        fprintf(file, ", stream 0x%" PRIx64, event->stream);
    if (event->duration)
        fprintf(file, ", %s", text_duration(event->duration).text);
    if (event->flags & EVENT_ASYNC)
        fputs(", async", file);
    if (event->flags & EVENT_NESTED)
        fputs(", nested", file);
    if (event->flags & EVENT_CAPTURED)
        fputs(", captured", file);
    if (event->flags & EVENT_IMPORTED)
        fputs(", imported", file);
    if (event->status)
        fprintf(file, ", FAILED with status %" PRId64, event->status);
}

static void print_frame(FILE *file, const struct frame *frame)
{
    fputs("    ", file);
    text_print(file, frame->function ? frame->function : "?");
    if (frame->file || frame->module) {
        fputs("  ", file);
        text_print(file, frame->file ? frame->file : text_file_name(frame->module));
    }
    if (frame->file && frame->line)
        fprintf(file, ":%" PRIu32, frame->line);
    fputc('\n', file);
}

static void print_text(FILE *file, const struct line *line)
{
    fprintf(file, "%.6f ", (double)line->time / 1e9);
    text_print(file, line->process->host);
    fprintf(file, ":%" PRId64 ":%" PRIu64 " ", line->process->pid, line->event->thread);
    text_print(file, line->api ? line->api : "?");
    fprintf(file, ": %s", event_kind_name(line->event->kind));
    print_subject(file, line);
    fputc('\n', file);
    for (size_t i = 0; i < line->stack.count; i++)
        print_frame(file, line->stack.frames[i]);
    if (line->stack.truncated)
        fputs("    ...\n", file);
}

struct error *write_events(struct trace *trace, const struct selection *selection, bool as_json, FILE *file)
{
    SCOPED(playback_close) struct playback *playback = NULL;
    TRY(playback_open(trace, selection, &playback));
    for (const struct step *step; !ferror(file) && (step = playback_next(playback));) {
        const struct event *event = step->event;
        if (!step->selected || !step_is_own(step) || !event_is_listed(event))
            continue;
        struct line line = {
            .event = event,
            .process = &trace->processes.items[event->process],
            .device = event->device == NO_DEVICE ? -1 : (int64_t)trace->devices.items[event->device].index,
            .time = trace_elapsed(trace, event->time),
            .has_size = event->kind != EVENT_FREE || (event->flags & EVENT_MATCHED) || event->size,
        };
        TRY(trace_event_api(trace, event, &line.api));
        TRY(stacks_resolve(trace->stacks, event->stack, &line.stack));
        (as_json ? print_json : print_text)(file, &line);
    }
    return playback_finish(playback);
}
