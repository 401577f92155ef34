/* The reader for the library's own traces, which docs/format.md specifies. */
#include "analyzer/trace/read/native.h"

#include <limits.h>

#include <gpumemtrace/names.h>

#include "analyzer/trace/read/blocks.h"
#include "analyzer/trace/read/devices.h"
#include "analyzer/trace/read/ending.h"
#include "analyzer/trace/read/folded.h"
#include "analyzer/trace/read/gaps.h"
#include "analyzer/trace/read/health.h"
#include "analyzer/trace/read/lookahead.h"
#include "analyzer/trace/read/merge.h"
#include "analyzer/trace/read/neighbours.h"
#include "analyzer/trace/read/runs.h"
#include "analyzer/trace/reader.h"
#include "analyzer/trace/symbolize.h"

struct native {
    struct source source;
    struct trace *trace;
    struct schemas schemas;
    recordings recordings; // In the order of trace->processes.
    struct neighbours *neighbours;
};

const recordings *native_recordings(const struct trace *trace)
{
    return &((const struct native *)trace->source)->recordings;
}

static struct error *native_replay(struct source *source, struct replay **result)
{
    struct native *native = (struct native *)source;
    TRY(merge_open(native->trace, &native->recordings, result));
    TRY(neighbours_wrap(native->neighbours, result));
    return lookahead_wrap(&native->recordings, result);
}

struct listing {
    record_visitor visit;
    void *context;
    uint32_t process;
};

static struct error *list_record(void *context, const struct decoder *decoder)
{
    const struct listing *listing = context;
    const struct record_type *type = decoder->type;
    struct field fields[RECORD_FIELDS_MAX];
    for (size_t i = 0; i < type->fields.count; i++) {
        if (i < type->scalar_count) {
            fields[i] = type->fields.items[i];
            fields[i].value = decoder->scalars[1 + i];
        } else {
            fields[i] = decoder->contents.items[i - type->scalar_count];
        }
    }
    return listing->visit(listing->context,
                          &(struct record){type->name, listing->process, fields, type->fields.count});
}

static struct error *native_records(struct source *source, record_visitor visit, void *context)
{
    const struct native *native = (struct native *)source;
    for (uint32_t process = 0; process < native->recordings.count; process++)
        TRY(blocks_visit(&native->recordings.items[process], 0, list_record,
                         &(struct listing){visit, context, process}));
    return NULL;
}

static void native_destroy(struct source *source)
{
    struct native *native = (struct native *)source;
    VECTOR_FOR_EACH(recording, &native->recordings)
        recording_free(recording);
    vector_free(&native->recordings);
    neighbours_free(native->neighbours);
    schemas_free(&native->schemas);
    free(native);
}

/** @places finds a recording, plus one, by its host and instance and then its pid. */
static struct error *file_under_process(struct native *native, struct map *places,
                                        const struct preamble *file)
{
    const char *names[] = {file->host, file->instance};
    uint32_t key;
    TRY_MEMORY(intern_bytes(&native->trace->strings, names, sizeof names, &key));
    size_t *place = map_insert(places, key, file->pid);
    TRY_MEMORY(place);
    if (!*place) {
        TRY_MEMORY(vector_push(&native->recordings, (struct recording){.identity = *file}));
        *place = native->recordings.count;
    }

    struct recording *recording = &native->recordings.items[*place - 1];
    const char *twin = file->is_ring ? recording->ring.path : NULL;
    VECTOR_FOR_EACH(segment, &recording->segments)
        if (!file->is_ring && segment->preamble.segment == file->segment &&
            segment->preamble.is_checkpoint == file->is_checkpoint)
            twin = segment->preamble.path;
    if (twin && strcmp(twin, file->path) == 0)
        return NULL;
    if (twin)
        return trace_warn(native->trace, "%s: left out, since it is a copy of %s", file->path, twin);
    if (file->is_ring)
        recording->ring = *file;
    else
        TRY_MEMORY(vector_push(&recording->segments, (struct segment){.preamble = *file}));
    return NULL;
}

/** A ring that has gone since it was listed has left its records in the process's first segment. */
static struct error *read_listed(struct native *native, const char *path, struct preamble *file)
{
    struct interner *strings = &native->trace->strings;
    struct error *error = preamble_read(path, strings, &native->schemas, file);
    if (!error || !gmt_has_suffix(path, ".ring") || !file_is_gone(path))
        return error;
    error_destroy(error);
    char first[PATH_MAX + sizeof GMT_FIRST_SEGMENT];
    snprintf(first, sizeof first, "%.*s" GMT_FIRST_SEGMENT, (int)(strlen(path) - strlen(".ring")), path);
    TRY_MEMORY(path = intern_string(strings, first));
    return preamble_read(path, strings, &native->schemas, file);
}

static struct error *gather_files(struct native *native, const char *const *paths, size_t count)
{
    struct trace *trace = native->trace;
    SCOPED_VALUE(map_free) struct map places = MAP_OF(size_t);
    SCOPED(error_destroy) struct error *first_error = NULL;
    for (size_t i = 0; i < count; i++) {
        struct preamble file;
        SCOPED(error_destroy) struct error *error = read_listed(native, paths[i], &file);
        if (!error) {
            TRY(file_under_process(native, &places, &file));
        } else if (!file_is_gone(paths[i])) {
            trace->lossy = true;
            TRY(trace_warn(trace, "%s; the file is left out", error->message));
        }
        if (!first_error)
            first_error = TAKE(error);
    }
    return native->recordings.count ? NULL : TAKE(first_error);
}

static int compare_recordings(const void *left_item, const void *right_item)
{
    const struct preamble *left = &((const struct recording *)left_item)->identity;
    const struct preamble *right = &((const struct recording *)right_item)->identity;
    int order = strverscmp(left->host, right->host);
    if (!order)
        order = COMPARE((int64_t)left->rank, (int64_t)right->rank);
    if (!order)
        order = COMPARE(left->monotonic, right->monotonic);
    if (!order)
        order = COMPARE(left->pid, right->pid);
    return order ? order : strcmp(left->instance, right->instance);
}

static struct error *list_processes(struct trace *trace, const recordings *all)
{
    trace->has_overheads = true;
    VECTOR_FOR_EACH(recording, all) {
        const struct preamble *identity = &recording->identity;
        trace->has_overheads &= identity->schema->ids[RECORD_overhead] != 0;
        struct process process = {
            .host = identity->host,
            .command = identity->command,
            .command_is_chosen = *identity->arguments,
            .pid = (int64_t)identity->pid,
            .parent = (int64_t)identity->parent,
            .rank = (int64_t)identity->rank,
            .start = identity->monotonic + recording->clock_shift,
            .ending = ending_of(recording),
            .finished = ending_is_orderly(recording),
            .running = recording->alive && !recording->finished,
        };
        TRY_MEMORY(vector_push(&trace->processes, process));
    }
    return NULL;
}

static struct error *native_open(struct trace *trace, const char *const *paths, size_t count)
{
    struct native *native = calloc(1, sizeof *native);
    TRY_MEMORY(native);
    native->source = (struct source){native_replay, native_records, native_destroy};
    native->trace = trace;
    trace->source = &native->source;

    recordings *all = &native->recordings;
    TRY(gather_files(native, paths, count));
    VECTOR_FOR_EACH(recording, all)
        TRY(recording_index(recording, trace, &native->schemas));
    TRY(runs_keep_latest(trace, all));
    vector_sort(all, compare_recordings);
    TRY(runs_align_clocks(trace, all));
    TRY(devices_identify(trace, all));
    TRY(list_processes(trace, all));
    TRY(neighbours_read(trace, all, &native->neighbours));
    TRY(health_report(trace, all));
    TRY(gaps_find(trace, all));
    TRY(folded_report(trace, all));
    TRY(symbolize_on_demand(trace, paths, count));
    VECTOR_FOR_EACH(recording, all)
        TRY(pools_start(recording, trace));
    return NULL;
}

/** The name counts too, so that a file whose first bytes are damaged is reported and not passed over. */
static bool native_recognises(const char *path, const unsigned char *head, size_t size)
{
    const char *suffix = strrchr(path, '.');
    return (size >= strlen(GMT_MAGIC) && memcmp(head, GMT_MAGIC, strlen(GMT_MAGIC)) == 0) ||
           (suffix && (strcmp(suffix, ".segment") == 0 || strcmp(suffix, ".ring") == 0));
}

const struct reader native_reader = {
    .format = "gpumemtrace",
    .capabilities = HAS_ADDRESSES | HAS_TIMES | HAS_STACKS | HAS_COPIES,
    .refuses_gzip = true,
    .recognises = native_recognises,
    .open = native_open,
};
