#include "analyzer/output/sql/tables.h"

static struct error *row_call(struct table *row, const struct filling *filling, const struct event *event)
{
    const char *api;
    TRY(trace_event_api(filling->trace, event, &api));
    row_number(row, event->process);
    row_number(row, event->thread);
    row_time(row, filling, event->time);
    row_seconds(row, event->duration);
    row_text(row, api);
    row_device(row, filling, event->device);
    row_number(row, event->stream);
    row_stack(row, filling, event->stack);
    row_number_if(row, event->region != NO_REGION, event->region);
    return NULL;
}

static void row_memory(struct table *row, enum memory_kind memory)
{
    row_text(row, memory == MEMORY_UNKNOWN ? NULL : memory_kind_name(memory));
}

/** Both views are always there, so that only the device and the kind of memory choose. */
static bool has_step(const struct filter *filter, const struct step *step)
{
    const struct event *event = step->event;
    if (step->block)
        return filter_has_place(filter, step->block);
    return step->selected || (!event_is_listed(event) && event->memory == MEMORY_UNKNOWN &&
                              filter_has_device(filter, event->device));
}

static struct error *add_event(void *state, struct scan *scan, const struct step *step)
{
    struct table *row = &((struct filler *)state)->table;
    struct filling *filling = ((struct filler *)state)->filling;
    const struct event *event = step->event;
    if (!has_step(scan->filter, step))
        return NULL;

    row_number(row, step->number);
    row_text(row, event_kind_name(event->kind));
    TRY(row_call(row, filling, event));
    row_number_if(row, event->address && event->kind != EVENT_OVERHEAD, event->address);
    row_number_if(row, event->size, event->size);
    row_memory(row, event->memory);
    row_text(row, event->label);
    row_number(row, (uint64_t)event->status);
    row_number(row, !!(event->flags & EVENT_NESTED));
    row_number(row, !!(event->flags & EVENT_ASYNC));
    row_number(row, !!(event->flags & EVENT_CAPTURED));
    row_number(row, !!(event->flags & EVENT_IN_GRAPH));
    return row_end(row);
}

struct accumulator follow_events(struct filler *filler)
{
    return (struct accumulator){filler, ON_EVENTS & ~ON_EVENT(EVENT_SAMPLE), .observe = add_event};
}

/** A block's row is written when it leaves, since only then is all of it known. */
static struct error *add_block(void *state, struct scan *scan, const struct step *step)
{
    struct table *row = &((struct filler *)state)->table;
    struct filling *filling = ((struct filler *)state)->filling;
    static const char *const endings[] = {
        [CHANGE_FREED] = "free", [CHANGE_RELEASED] = "release", [CHANGE_ENDED] = "exit"};
    const struct block *block = step->block;
    if (!has_step(scan->filter, step))
        return NULL;

    uint64_t origin;
    TRY(number_origin(filling, block, &origin));
    row_number(row, block->serial);
    row_number(row, step->number);
    row_time(row, filling, block->time);
    row_time(row, filling, step->time);
    row_text(row, endings[step->change]);
    row_number(row, block->process);
    row_number(row, block->thread);
    row_device(row, filling, block->device);
    row_number_if(row, block_pointer(block), block_pointer(block));
    row_number(row, block->size);
    row_memory(row, block->memory);
    row_number(row, !!(block->views & VIEW_BIT(VIEW_ALLOCATED)));
    row_number(row, !!(block->views & VIEW_BIT(VIEW_RESERVED)));
    row_stack(row, filling, block->stack);
    row_number_if(row, block->region != NO_REGION, block->region);
    row_text(row, block->label);
    row_number(row, origin);
    const struct process_iterations *iterations = summary_iterations(&filling->summary, block->process);
    uint64_t iteration = block->woken ? 0 : iterations_number_at(iterations, block->serial);
    row_number_if(row, iteration, iteration);
    return row_end(row);
}

struct accumulator follow_blocks(struct filler *filler)
{
    return (struct accumulator){filler, ON_DEPARTED, .observe = add_block};
}

static void row_side(struct table *row, const struct filling *filling, const struct copy_side *side)
{
    row_number_if(row, side->address, side->address);
    row_text(row, copy_side_name(side));
    row_device(row, filling, side->device);
}

static struct error *add_copy(void *state, struct scan *scan, const struct step *step)
{
    (void)scan;
    struct table *row = &((struct filler *)state)->table;
    struct filling *filling = ((struct filler *)state)->filling;
    const struct event *copy = step->event;
    if (!event_counts(copy))
        return NULL;

    row_number(row, step->number);
    TRY(row_call(row, filling, copy));
    row_number(row, copy->size);
    row_text(row, copy_direction_name(copy));
    row_side(row, filling, &copy->source);
    row_side(row, filling, &copy->destination);
    row_number(row, !!(copy->flags & EVENT_ASYNC));
    return row_end(row);
}

struct accumulator follow_copies(struct filler *filler)
{
    uint64_t wants = filler->filling->summary.copies.count ? ON_EVENT(EVENT_COPY) | ONLY_SELECTED : 0;
    return (struct accumulator){filler, wants, .observe = add_copy};
}

static struct error *add_copy_row(void *context, struct scan *scan, const struct copy_row *copy)
{
    (void)scan;
    struct table *row = context;
    row_number(row, copy->begin);
    row_number(row, copy->end);
    row_number(row, copy->pid);
    row_number(row, copy->thread);
    row_text(row, copy->name);
    row_text(row, copy->direction);
    row_text(row, copy->source);
    row_text(row, copy->destination);
    row_number(row, copy->size);
    row_text(row, copy->async);
    return row_end(row);
}

struct accumulator follow_copy_table(struct filler *filler)
{
    struct filling *filling = filler->filling;
    filling->copy_rows = (struct copy_rows){add_copy_row, .context = &filler->table};
    return filling->summary.copies.count ? copy_rows_accumulator(&filling->copy_rows)
                                         : (struct accumulator){0};
}

struct error *fill_failures(struct table *row, const struct filling *filling)
{
    VECTOR_FOR_EACH(failure, &filling->summary.failures.all) {
        row_number(row, failure->step);
        TRY(row_call(row, filling, &failure->event));
        row_number(row, failure->event.size);
        row_memory(row, failure->event.memory);
        row_number(row, (uint64_t)failure->event.status);
        row_number(row, failure->recovered);
        row_number(row, failure->is_oom);
        TRY(row_end(row));
    }
    return NULL;
}

static struct error *add_sample(void *state, struct scan *scan, const struct step *step)
{
    (void)scan;
    struct table *row = &((struct filler *)state)->table;
    struct filling *filling = ((struct filler *)state)->filling;
    static const char *const measures[MEASURE_COUNT] = {
        [MEASURE_CPU_TIME] = "cpu",
        [MEASURE_WALL_TIME] = "wall",
        [MEASURE_ALLOCATION] = "allocation",
        [MEASURE_DEALLOCATION] = "deallocation",
    };
    const struct event *sample = step->event;
    row_number(row, sample->process);
    row_text(row, sample->label);
    row_text(row, measures[sample->measure]);
    row_number(row, sample->size);
    row_stack(row, filling, sample->stack);
    return row_end(row);
}

struct accumulator follow_samples(struct filler *filler)
{
    uint64_t wants = filler->filling->trace->capabilities & HAS_SAMPLES ? ON_EVENT(EVENT_SAMPLE) : 0;
    return (struct accumulator){filler, wants, .observe = add_sample};
}
