#include "analyzer/output/dump/events.h"

#include <inttypes.h>

#include "analyzer/base/json.h"
#include "analyzer/base/text.h"
#include "analyzer/output/region_path.h"
#include "analyzer/output/stack_json.h"
#include "analyzer/query/roles.h"
#include "analyzer/query/scan.h"
#include "analyzer/stacks/operators.h"

/** An event with its references followed. */
struct line {
    const struct event *event;
    const struct process *process;
    int64_t device;             // The index, or negative.
    uint64_t time, device_time; // From the start of the trace.
    const char *api, *label;
    const struct regions *regions;
    struct stack stack;
    const char *role, *module, *operation;
};

struct mark {
    const char *name;
    unsigned flag; // Or 0, and then it is the layer that gives the mark.
    enum layer layer;
};

static const struct mark marks[] = {
    {"nested", .flag = EVENT_NESTED},          {"async", .flag = EVENT_ASYNC},
    {"captured", .flag = EVENT_CAPTURED},      {"imported", .flag = EVENT_IMPORTED},
    {"pooled", .flag = EVENT_POOLED},          {"estimated", .flag = EVENT_ESTIMATED},
    {"registered", .layer = LAYER_REGISTERED}, {"array", .layer = LAYER_ARRAY},
    {"in_graph", .flag = EVENT_IN_GRAPH},
};

static bool has_mark(const struct event *event, const struct mark *mark)
{
    return mark->flag ? event->flags & mark->flag : event->layer == mark->layer;
}

static bool is_about_context(const struct event *event)
{
    return event->kind == EVENT_CONTEXT || event->kind == EVENT_TEARDOWN;
}

static bool is_a_name(const struct event *event)
{
    return event->kind == EVENT_MARK || event->kind == EVENT_LABEL;
}

static bool has_address(const struct event *event)
{
    if (event->kind == EVENT_ALLOCATE)
        return !(event->flags & EVENT_UNPLACED);
    return event->kind != EVENT_COPY && event->kind != EVENT_POOL && event->kind != EVENT_MARK &&
           event->kind != EVENT_OVERHEAD && !is_about_context(event);
}

static bool has_size(const struct event *event)
{
    if (event->kind == EVENT_FREE)
        return (event->flags & EVENT_MATCHED) || event->size;
    return event->kind != EVENT_RETAIN && !is_about_context(event) && !is_a_name(event);
}

static bool names_handle(const struct event *event)
{
    return event->kind == EVENT_MAP || event->kind == EVENT_RETAIN ||
           (event->kind == EVENT_OVERHEAD && event->handle);
}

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
    json_address_if(json, "address", has_address(event), event->address);
    bool overhead = event->kind == EVENT_OVERHEAD;
    if (overhead)
        json_signed(json, "size", event_overhead_bytes(event));
    else if (has_size(event))
        json_unsigned(json, "size", event->size);
    else
        json_null(json, "size");
    json_unsigned_or_null(json, "requested",
                          event_padding(event) ? (int64_t)(event->size - event_padding(event)) : -1);
    json_string(json, "memory", event->memory == MEMORY_UNKNOWN ? NULL : memory_kind_name(event->memory));
    json_string(json, "overhead", overhead ? overhead_kind_name(event_overhead_kind(event)) : NULL);
    json_address_if(json, "handle", names_handle(event) || event->layer == LAYER_HANDLE,
                    names_handle(event) ? event->handle : event->address);
    json_address_if(json, "pool", event->kind == EVENT_POOL, event->handle);
    json_address_if(json, "context", event->owner, event->owner);
    json_address_if(json, "source", copy, event->source.address);
    json_address_if(json, "destination", copy, event->destination.address);
    json_string(json, "direction", copy ? copy_direction_name(event) : NULL);
    json_string(json, "source_type", copy ? copy_side_name(&event->source) : NULL);
    json_string(json, "destination_type", copy ? copy_side_name(&event->destination) : NULL);
}

static bool has_device_times(const struct event *event)
{
    return event->kind == EVENT_COPY && event->device_end;
}

static void json_device_times(struct json *json, const struct line *line)
{
    if (has_device_times(line->event)) {
        json_seconds(json, "device_time", line->device_time);
        json_seconds(json, "device_duration", line->event->device_end - line->event->device_begin);
    } else {
        json_null(json, "device_time");
        json_null(json, "device_duration");
    }
}

static void print_json(FILE *file, const struct line *line)
{
    const struct event *event = line->event;
    struct json json = {.file = file};
    json_begin_object(&json, NULL);
    json_string(&json, "event", event_kind_name(event->kind));
    json_string(&json, "host", line->process->host);
    json_unsigned_or_null(&json, "pid", line->process->pid);
    json_unsigned(&json, "tid", event->thread);
    json_seconds(&json, "time", line->time);
    json_seconds(&json, "duration", event->duration);
    json_string(&json, "api", line->api);
    json_string(&json, "hooked", event->hooked);
    json_unsigned_or_null(&json, "device", line->device);
    json_address(&json, "stream", event->stream);
    json_signed(&json, "status", event->status);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        json_boolean(&json, marks[i].name, has_mark(event, &marks[i]));
    json_subject(&json, line);
    json_device_times(&json, line);
    region_path_write_json(&json, "region", line->regions, event->region);
    json_string(&json, "label", line->label);
    json_string(&json, "role", line->role);
    json_string(&json, "module", line->module);
    json_string(&json, "operator", line->operation);
    stack_json_write(&json, "stack", &line->stack);
    json_end_object(&json);
    fputc('\n', file);
}

static void print_subject(FILE *file, const struct line *line)
{
    const struct event *event = line->event;
    if (has_size(event) && event->kind != EVENT_OVERHEAD)
        fprintf(file, " %" PRIu64 " B", event->size);
    if (event->kind == EVENT_OVERHEAD)
        fprintf(file, " %+" PRId64 " B %s", event_overhead_bytes(event),
                overhead_kind_name(event_overhead_kind(event)));
    else if (event->kind == EVENT_COPY)
        fprintf(file, " %s from %s 0x%" PRIx64 " to %s 0x%" PRIx64, copy_direction_name(event),
                copy_side_name(&event->source), event->source.address, copy_side_name(&event->destination),
                event->destination.address);
    else if (event_is_listed(event))
        fprintf(file, " %s %s0x%" PRIx64, memory_kind_name(event->memory),
                event->layer == LAYER_HANDLE ? "handle " : "", event->address);
    else if (event->kind == EVENT_POOL)
        fprintf(file, " %s reserved by 0x%" PRIx64, memory_kind_name(event->memory), event->handle);
    else if (event->kind != EVENT_MARK)
        fprintf(file, " 0x%" PRIx64, has_address(event) ? event->address : event->owner);
    if (line->label) {
        fputs(" \"", file);
        text_print(file, line->label);
        fputc('"', file);
    }
    if (names_handle(event))
        fprintf(file, ", handle 0x%" PRIx64, event->handle);
    if (line->device >= 0)
        fprintf(file, ", GPU %" PRId64, line->device);
    if (event->stream)
        fprintf(file, ", stream 0x%" PRIx64, event->stream);
    if (event->duration)
        fprintf(file, ", %s", text_duration(event->duration).text);
    if (has_device_times(event))
        fprintf(file, ", %s on the device", text_duration(event->device_end - event->device_begin).text);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (has_mark(event, &marks[i]))
            fprintf(file, ", %s", marks[i].name);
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
    if (!is_a_name(line->event)) {
        text_print(file, line->api ? line->api : "?");
        fputs(": ", file);
    }
    fputs(event_kind_name(line->event->kind), file);
    print_subject(file, line);
    if (line->event->region != NO_REGION) {
        fputs(", in ", file);
        region_path_print(file, line->regions, line->event->region);
    }
    fputc('\n', file);
    for (size_t i = 0; i < line->stack.count; i++)
        print_frame(file, line->stack.frames[i]);
    if (line->stack.truncated)
        fputs("    ...\n", file);
}

/** What is no allocation, free or copy belongs to both views, and to every memory unless it names one. */
static bool is_shown(const struct step *step, const struct filter *filter)
{
    const struct event *event = step->event;
    if (event->kind > EVENT_TEARDOWN && event->kind != EVENT_OVERHEAD && !is_a_name(event))
        return false;
    if (event_is_listed(event) || is_a_name(event))
        return step->selected;
    return filter_has_device(filter, event->device) &&
           (event->memory == MEMORY_UNKNOWN || (filter->memory & MEMORY_BIT(event->memory)));
}

struct printer {
    void (*print)(FILE *file, const struct line *line);
    FILE *file;
};

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    const struct printer *printer = state;
    const struct event *event = step->event;
    struct trace *trace = scan->trace;
    if (!is_shown(step, scan->filter))
        return NULL;
    struct line line = {
        .event = event,
        .process = &trace->processes.items[event->process],
        .device = trace_device_index(trace, event->device),
        .time = trace_elapsed(trace, event->time),
        .label = step->block && step->block->label ? step->block->label : event->label,
        .regions = &trace->regions,
        .role = step->block ? role_name(step->block->role) : NULL,
        .module = step->block ? step->block->module : stacks_place(trace->stacks, event->stack)->module,
        .device_time = has_device_times(event) ? trace_elapsed(trace, event->device_begin) : 0,
    };
    TRY(trace_event_api(trace, event, &line.api));
    TRY(stacks_resolve(trace->stacks, event->stack, &line.stack));
    TRY(stack_operator(trace->stacks, event->stack, &trace->strings, &line.operation));
    printer->print(printer->file, &line);
    scan->stop = ferror(printer->file);
    return NULL;
}

struct error *write_events(struct trace *trace, const struct filter *filter, bool as_json, FILE *file)
{
    struct printer printer = {as_json ? print_json : print_text, file};
    if (as_json)
        TRY(roles_foresee(trace));
    return scan(trace, filter, &(struct accumulator){&printer, ON_EVENTS, .observe = observe}, 1);
}
