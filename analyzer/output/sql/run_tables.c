#include "analyzer/output/sql/tables.h"
#include "analyzer/query/origin.h"
#include "analyzer/stacks/site.h"

#define SCHEMA_VERSION 1

/** Stacks with the same frames get one number, as they are one site in a report. */
static struct error *number_stacks(struct filling *filling)
{
    struct stacks *stacks = filling->trace->stacks;
    TRY_MEMORY(vector_resize(&filling->stack_numbers, stacks_count(stacks)));
    for (uint32_t id = NO_STACK; id < filling->stack_numbers.count; id++) {
        struct stack stack;
        TRY(stacks_resolve(stacks, id, &stack));
        TRY_MEMORY(stack_intern(&filling->stacks, &stack, &filling->stack_numbers.items[id]));
    }
    return NULL;
}

struct error *filling_start(struct filling *filling, struct trace *trace, const struct filter *filter)
{
    filling->trace = trace;
    filling->origins = MAP_OF(struct origin);
    // After this pass the trace has all of its stacks and regions.
    TRY(summary_build(&filling->summary, filling->trace, filter, (struct moment){.kind = INSTANT_END}));
    return number_stacks(filling);
}

void filling_free(struct filling *filling)
{
    summary_free(&filling->summary);
    map_free(&filling->origins);
    copy_rows_free(&filling->copy_rows);
    interner_free(&filling->stacks);
    vector_free(&filling->stack_numbers);
}

void row_time(struct table *row, const struct filling *filling, uint64_t time)
{
    if (filling->trace->capabilities & HAS_TIMES)
        row_seconds(row, trace_elapsed(filling->trace, time));
    else
        row_null(row);
}

void row_device(struct table *row, const struct filling *filling, int32_t device)
{
    row_number_if(row, device != NO_DEVICE, (uint64_t)trace_device_index(filling->trace, device));
}

void row_stack(struct table *row, const struct filling *filling, uint32_t id)
{
    uint32_t number = id < filling->stack_numbers.count ? filling->stack_numbers.items[id] : NO_STACK;
    row_number_if(row, number != NO_STACK, number);
}

struct error *fill_trace(struct table *row, const struct filling *filling)
{
    const struct trace *trace = filling->trace;
    row_number(row, SCHEMA_VERSION);
    row_text(row, "gpumemtrace " GPUMEMTRACE_VERSION);
    row_text(row, trace->path);
    row_text(row, trace->format);
    row_number_if(row, trace->capabilities & HAS_TIMES, trace->start);
    row_number(row, filling->summary.event_count);
    row_number(row, trace->dropped);
    row_number(row, trace->mock);
    row_text(row, view_name(filling->summary.filter.view));
    return row_end(row);
}

static struct error *add_messages(struct table *row, const char *kind, const trace_messages *messages)
{
    VECTOR_FOR_EACH(message, messages) {
        row_text(row, kind);
        row_text(row, *message);
        TRY(row_end(row));
    }
    return NULL;
}

struct error *fill_messages(struct table *row, const struct filling *filling)
{
    TRY(add_messages(row, "warning", &filling->trace->warnings));
    return add_messages(row, "note", &filling->trace->notes);
}

static const char *unless_empty(const char *text)
{
    return text && *text ? text : NULL;
}

struct error *fill_processes(struct table *row, const struct filling *filling)
{
    VECTOR_FOR_EACH(process, &filling->trace->processes) {
        if (!filter_has_process(&filling->summary.filter, process))
            continue;
        row_number(row, (uint64_t)(process - filling->trace->processes.items));
        row_text(row, unless_empty(process->host));
        row_number_if(row, process->pid != NO_PID, (uint64_t)process->pid);
        row_number_if(row, process->rank != NO_RANK, (uint64_t)process->rank);
        row_text(row, unless_empty(process->command));
        row_time(row, filling, process->start);
        row_number(row, process->finished);
        TRY(row_end(row));
    }
    return NULL;
}

struct error *fill_devices(struct table *row, const struct filling *filling)
{
    static const struct device no_device = {0};
    VECTOR_FOR_EACH(entry, &filling->summary.devices) {
        const struct device *device = entry->device ? entry->device : &no_device;
        const struct counters *views = entry->totals.views;
        row_number_if(row, entry->device, device->index);
        row_text(row, unless_empty(device->host));
        row_text(row, unless_empty(device->name));
        row_text(row, unless_empty(device->uuid));
        row_text(row, unless_empty(device->pci));
        row_number_if(row, device->capacity, device->capacity);
        row_number(row, views[VIEW_ALLOCATED].peak);
        row_number(row, views[VIEW_RESERVED].peak);
        row_number(row, views[VIEW_ALLOCATED].ended);
        row_number(row, views[VIEW_RESERVED].ended);
        row_number(row, views[filling->summary.filter.view].peak_step);
        row_time(row, filling, views[filling->summary.filter.view].peak_time);
        TRY(row_end(row));
    }
    return NULL;
}

typedef struct error *(*stack_visitor)(struct table *row, uint32_t number, const struct stack *stack);

static struct error *visit_stacks(struct table *row, const struct filling *filling, stack_visitor visit)
{
    uint32_t last = NO_STACK;
    for (uint32_t id = NO_STACK; id < filling->stack_numbers.count; id++) {
        if (filling->stack_numbers.items[id] <= last)
            continue;
        struct stack stack;
        TRY(stacks_resolve(filling->trace->stacks, id, &stack));
        TRY(visit(row, ++last, &stack));
    }
    return NULL;
}

static void row_place(struct table *row, const struct frame *frame)
{
    row_text(row, frame->function);
    row_text(row, frame->file);
    row_number_if(row, frame->line, frame->line);
}

static struct error *add_stack(struct table *row, uint32_t number, const struct stack *stack)
{
    row_number(row, number);
    row_place(row, stack->site->lead);
    row_number(row, stack->truncated);
    return row_end(row);
}

struct error *fill_stacks(struct table *row, const struct filling *filling)
{
    return visit_stacks(row, filling, add_stack);
}

static struct error *add_frames(struct table *row, uint32_t number, const struct stack *stack)
{
    for (size_t depth = 0; depth < stack->count; depth++) {
        row_number(row, number);
        row_number(row, depth);
        row_place(row, stack->frames[depth]);
        row_text(row, stack->frames[depth]->module);
        row_number(row, frame_is_runtime(stack->frames[depth]));
        TRY(row_end(row));
    }
    return NULL;
}

struct error *fill_frames(struct table *row, const struct filling *filling)
{
    return visit_stacks(row, filling, add_frames);
}

struct error *fill_regions(struct table *row, const struct filling *filling)
{
    for (uint32_t id = 1; id <= filling->trace->regions.list.count; id++) {
        const struct region *region = regions_get(&filling->trace->regions, id);
        row_number(row, id);
        row_number_if(row, region->parent != NO_REGION, region->parent);
        row_text(row, region->name);
        row_number(row, region->depth);
        TRY(row_end(row));
    }
    return NULL;
}

struct error *fill_steps(struct table *row, const struct filling *filling)
{
    for (size_t process = 0; process < filling->trace->processes.count; process++) {
        const struct process_iterations *found = summary_iterations(&filling->summary, process);
        if (found->count && !found->list.count)
            return trace_note(filling->trace,
                              "the steps of so long a trace are left out; --where 'step=*' keeps them");
        VECTOR_FOR_EACH(iteration, &found->list) {
            row_number(row, process);
            row_number(row, iteration->number);
            row_time(row, filling, iteration->start);
            row_time(row, filling, iteration->end.time);
            row_number(row, iteration->after + 1);
            row_number(row, iteration->end.step + 1);
            TRY(row_end(row));
        }
    }
    return NULL;
}
