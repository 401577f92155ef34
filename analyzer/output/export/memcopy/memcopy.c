#include "analyzer/output/export/memcopy/memcopy.h"

#include "analyzer/base/csv.h"

static const char *const columns[] = {
    "BeginNs", "EndNs", "pid", "tid", "Name", "Direction", "SrcType", "DstType", "Size", "Async",
};

static struct error *visit_row(const struct copy_rows *rows, struct scan *scan, const struct event *copy)
{
    struct trace *trace = scan->trace;
    const char *name;
    TRY(trace_event_api(trace, copy, &name));
    bool by_device = copy->device_end && ((copy->flags & EVENT_ASYNC) || !copy->duration);
    const struct copy_row row = {
        .begin = by_device ? copy->device_begin : copy->time,
        .end = by_device ? copy->device_end : copy->time + copy->duration,
        .pid = (uint64_t)trace->processes.items[copy->process].pid,
        .thread = copy->thread,
        .name = name ? name : "unknown",
        .direction = copy_direction_name(copy),
        .source = copy_side_name(&copy->source),
        .destination = copy_side_name(&copy->destination),
        .size = copy->size,
        .async = copy->flags & EVENT_ASYNC ? "1" : "0",
    };
    return rows->visit(rows->context, scan, &row);
}

static int compare_rows(const void *first, const void *second)
{
    return COMPARE(((const struct event *)first)->row, ((const struct event *)second)->row);
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct copy_rows *rows = state;
    const struct event *copy = step->event;
    if (rows->nested ? copy->status || (copy->flags & EVENT_CAPTURED) : !event_counts(copy))
        return NULL;
    if (!copy->row)
        return visit_row(rows, scan, copy);
    TRY_MEMORY(vector_push(&rows->numbered, *copy));
    return NULL;
}

static struct error *finish(void *state, struct scan *scan)
{
    struct copy_rows *rows = state;
    vector_sort(&rows->numbered, compare_rows);
    VECTOR_FOR_EACH(copy, &rows->numbered)
        TRY(visit_row(rows, scan, copy));
    return NULL;
}

struct accumulator copy_rows_accumulator(struct copy_rows *rows)
{
    return (struct accumulator){rows, ON_EVENT(EVENT_COPY) | ONLY_SELECTED, observe, .finish = finish};
}

void copy_rows_free(struct copy_rows *rows)
{
    vector_free(&rows->numbered);
}

static struct error *write_row(void *context, struct scan *scan, const struct copy_row *row)
{
    struct csv *csv = context;
    csv_unsigned(csv, row->begin);
    csv_unsigned(csv, row->end);
    csv_unsigned(csv, row->pid);
    csv_unsigned(csv, row->thread);
    csv_text(csv, row->name);
    csv_text(csv, row->direction);
    csv_text(csv, row->source);
    csv_text(csv, row->destination);
    csv_unsigned(csv, row->size);
    csv_text(csv, row->async);
    csv_end_row(csv);
    scan->stop = ferror_unlocked(csv->file); // The owner of the file knows why, and says so.
    return NULL;
}

struct error *memcopy_write(const struct export_request *request, FILE *file)
{
    struct csv csv = {.file = file};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        csv_text(&csv, columns[i]);
    csv_end_row(&csv);

    SCOPED_VALUE(copy_rows_free) struct copy_rows rows = {write_row, &csv, .nested = request->nested};
    const struct accumulator accumulator = copy_rows_accumulator(&rows);
    return scan(request->trace, request->filter, &accumulator, 1);
}
