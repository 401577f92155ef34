#include "analyzer/trace/read/spans.h"

#include "analyzer/base/text.h"

/** What a marker or a recording says of its launch. */
struct sighting {
    const char *path, *run, *launch, *host, *boot;
    uint64_t monotonic, realtime, end;
    bool alive;
};

/** One boot's clock. Its latest sighting ties it to the wall clock, for all of its launches alike. */
struct boot {
    uint64_t monotonic, shift;
    const char *host; // Any one of its containers' names.
};

struct collector {
    struct spans *spans;
    struct trace *trace;
    struct map boots;
};

static void collector_free(struct collector *collector)
{
    map_free(&collector->boots);
}

const char *folder_of(struct trace *trace, const char *path)
{
    size_t length = (size_t)(text_file_name(path) - path);
    return length ? intern_text(&trace->strings, path, length > 1 ? length - 1 : 1)
                  : intern_string(&trace->strings, ".");
}

static struct error *add_sighting(struct collector *collector, struct sighting seen, struct span **result)
{
    struct interner *strings = &collector->trace->strings;
    const char *folder = folder_of(collector->trace, seen.path), *clock = clock_name(seen.boot, seen.host);
    struct boot *boot = map_insert(&collector->boots, (uintptr_t)clock, 0);
    TRY_MEMORY(folder && boot);
    if (seen.monotonic >= boot->monotonic)
        *boot = (struct boot){seen.monotonic, seen.realtime - seen.monotonic, seen.host};

    // A launcher can carry a launch to other hosts, and each has its own clock.
    const char *names[] = {folder, seen.run, seen.launch, clock};
    uint32_t key;
    TRY_MEMORY(intern_bytes(strings, names, sizeof names, &key));
    struct span *span = map_insert(&collector->spans->found, key, 0);
    TRY_MEMORY(span);
    if (!span->folder) {
        *span = (struct span){folder, seen.run, seen.host, clock, .start = UINT64_MAX};
        TRY(launch_parse(strings, seen.launch, &span->launch));
    }
    span->start = seen.monotonic < span->start ? seen.monotonic : span->start;
    span->end = seen.end > span->end ? seen.end : span->end;
    span->alive |= seen.alive;
    *result = span;
    return NULL;
}

static struct error *add_sightings(struct collector *collector, const recordings *all)
{
    struct spans *spans = collector->spans;
    struct span *span = NULL;
    VECTOR_FOR_EACH(marker, &spans->markers) {
        TRY(add_sighting(collector,
                         (struct sighting){marker->path, marker->run, marker->launch, marker->host,
                                           marker->boot, marker->monotonic, marker->realtime, marker->end,
                                           marker->command.state == COMMAND_RUNNING},
                         &span));
        span->marker = marker;
    }
    VECTOR_FOR_EACH(recording, all) {
        const struct preamble *file = &recording->identity;
        TRY(add_sighting(collector,
                         (struct sighting){file->path, file->run, file->launch, file->host, file->boot,
                                           file->monotonic, file->realtime, recording->last_time,
                                           recording->alive && !recording->finished},
                         &span));
        TRY_MEMORY(vector_push(&spans->places, (uint32_t)(span - (struct span *)spans->found.values)));
    }
    return NULL;
}

static uint64_t *shift_of(const struct collector *collector, const struct span *span)
{
    struct boot *boot = map_find(&collector->boots, (uintptr_t)span->clock, 0);
    return &boot->shift;
}

static int compare_sequences(const void *left_item, const void *right_item)
{
    const struct span *left = *(struct span *const *)left_item, *right = *(struct span *const *)right_item;
    int order = strcmp(left->folder, right->folder);
    return order ? order
                 : COMPARE(left->marker ? left->marker->sequence : 0,
                           right->marker ? right->marker->sequence : 0);
}

/** Where a boot's wall clock puts a run before one whose marker it found in the folder, the clock is wrong.
 */
static void follow_sequences(struct collector *collector)
{
    vector_sort(&collector->spans->sorted, compare_sequences);
    const struct span *last = NULL;
    VECTOR_FOR_EACH(entry, &collector->spans->sorted) {
        const struct span *span = *entry;
        if (!span->marker)
            continue;
        if (last && last->folder == span->folder && last->marker->sequence < span->marker->sequence &&
            last->clock != span->clock && last->run != span->run) {
            uint64_t *shift = shift_of(collector, span), last_shift = *shift_of(collector, last);
            bool rebooted = last->host == span->host && span->start + *shift <= last->end + last_shift;
            if (rebooted || span->end + *shift < last->start + last_shift)
                *shift = last->end + last_shift + 1 - span->start;
        }
        last = span;
    }
}

static int compare_starts(const void *left_item, const void *right_item)
{
    const struct span *left = *(struct span *const *)left_item, *right = *(struct span *const *)right_item;
    return left->start != right->start ? COMPARE(left->start, right->start) : COMPARE(left, right);
}

struct error *spans_collect(struct spans *spans, struct trace *trace, const recordings *all)
{
    spans->found = MAP_OF(struct span);
    VECTOR_FOR_EACH(folder, &trace->folders)
        TRY(markers_read(trace, *folder, &spans->markers));
    SCOPED_VALUE(collector_free) struct collector collector = {spans, trace, MAP_OF(struct boot)};
    TRY(add_sightings(&collector, all));
    for (size_t i = 0; i < spans->found.count; i++)
        TRY_MEMORY(vector_push(&spans->sorted, (struct span *)spans->found.values + i));

    follow_sequences(&collector);
    VECTOR_FOR_EACH(span, &spans->sorted) {
        const struct boot *boot = map_find(&collector.boots, (uintptr_t)(*span)->clock, 0);
        (*span)->machine = boot->host;
        (*span)->start += boot->shift;
        (*span)->end += boot->shift;
    }
    vector_sort(&spans->sorted, compare_starts);
    return NULL;
}

void spans_free(struct spans *spans)
{
    vector_free(&spans->markers);
    map_free(&spans->found);
    vector_free(&spans->sorted);
    vector_free(&spans->places);
}
