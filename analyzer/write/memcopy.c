#include "analyzer/write/memcopy.h"

#include "analyzer/base/csv.h"
#include "analyzer/model/playback.h"

static const char *const columns[] = {
    "BeginNs", "EndNs", "pid", "tid", "Name", "Direction", "SrcType", "DstType", "Size", "Async",
};

static struct error *write_row(struct csv *csv, struct trace *trace, const struct event *copy)
{
    const char *name;
    TRY(trace_event_api(trace, copy, &name));

    csv_unsigned(csv, copy->device_end ? copy->device_begin : copy->time);
    csv_unsigned(csv, copy->device_end ? copy->device_end : copy->time + copy->duration);
    csv_unsigned(csv, (uint64_t)trace->processes.items[copy->process].pid);
    csv_unsigned(csv, copy->thread);
    csv_text(csv, name ? name : "unknown");
    csv_text(csv, copy_direction_name(copy));
    csv_text(csv, copy_side_name(&copy->source));
    csv_text(csv, copy_side_name(&copy->destination));
    csv_unsigned(csv, copy->size);
    csv_text(csv, copy->flags & EVENT_ASYNC ? "1" : "0");
    csv_end_row(csv);
    return NULL;
}

static int compare_rows(const void *first, const void *second)
{
    return COMPARE(((const struct event *)first)->row, ((const struct event *)second)->row);
}

struct error *memcopy_write(struct trace *trace, const struct selection *selection, bool nested, FILE *file)
{
    SCOPED(playback_close) struct playback *playback = NULL;
    TRY(playback_open(trace, selection, &playback));

    struct csv csv = {.file = file};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        csv_text(&csv, columns[i]);
    csv_end_row(&csv);

    SCOPED_VALUE(vector_free) VECTOR(struct event) numbered = {0};
    for (const struct step *step; !ferror_unlocked(file) && (step = playback_next(playback));) {
        const struct event *event = step->event;
        bool wanted = nested ? event->status == 0 : event_counts(event);
        if (event->kind != EVENT_COPY || !step->selected || !wanted)
            continue;
        if (event->row)
            TRY_MEMORY(vector_push(&numbered, *event));
        else
            TRY(write_row(&csv, trace, event));
    }
    vector_sort(&numbered, compare_rows);
    VECTOR_FOR_EACH(copy, &numbered)
        TRY(write_row(&csv, trace, copy));
    return playback_finish(playback);
}
