/* The traces of rocprof and roctracer: a text file for each kind of record, all kinds in one, or a database.
 */
#include "analyzer/import/rocprof/gathered.h"
#include "analyzer/import/sqlite_file.h"
#include "analyzer/trace/reader.h"

static void forget_file(struct gathered *gathered)
{
    map_free(&gathered->counts);
    map_free(&gathered->devices);
    map_free(&gathered->capturing);
    map_free(&gathered->elements);
}

static void gathered_free(struct gathered *gathered)
{
    forget_file(gathered);
    vector_free(&gathered->calls);
    vector_free(&gathered->intervals);
    for (size_t i = 0; i < RUNTIME_COUNT; i++)
        map_free(&gathered->activities[i]);
    map_free(&gathered->agents);
}

/** A large copy can have several records. Together they last from the first to the last. */
struct error *rocprof_add_activity(struct gathered *gathered, const struct rocprof_line *line)
{
    bool is_hip = line->kind == ROCPROF_OPERATION;
    if (is_hip && span_starts_with(line->name, "Marker"))
        return NULL;
    struct gathered_activity *activity =
        map_insert(&gathered->activities[is_hip ? RUNTIME_HIP : RUNTIME_HSA], line->pid, line->id);
    TRY_MEMORY(activity);
    if (!activity->end || line->begin < activity->begin)
        activity->begin = line->begin;
    if (line->end > activity->end)
        activity->end = line->end;

    activity->is_copy |= !is_hip || span_starts_with(line->name, "hcMemcpy") ||
                         (span_starts_with(line->name, "Copy") && !span_contains(line->name, "("));
    // DeviceToDevice tells nothing: some releases say that of every copy with pinned memory.
    if (is_hip && span_contains(line->name, "HostToDevice")) {
        activity->source = MEMORY_HOST;
        activity->destination = MEMORY_DEVICE;
    } else if (is_hip && span_contains(line->name, "DeviceToHost")) {
        activity->source = MEMORY_DEVICE;
        activity->destination = MEMORY_HOST;
    }
    return NULL;
}

/** Each process lists its CPUs and then its GPUs. @gpus counts those since the last CPU. */
static struct error *add_agent(struct gathered *gathered, const struct rocprof_line *line, int32_t *gpus)
{
    int32_t *number = map_insert(&gathered->agents, line->id, 0);
    TRY_MEMORY(number);
    *number = span_starts_with(line->name, "gpu") ? *gpus : NO_DEVICE;
    *gpus = *number + 1;
    return NULL;
}

static struct error *read_lines(struct gathered *gathered, const char *path)
{
    SCOPED_VALUE(line_reader_close) struct line_reader lines = {0};
    TRY(line_reader_open(&lines, path));
    for (int32_t gpus = 0; line_reader_next(&lines);) {
        struct rocprof_line line;
        bool fits = rocprof_parse_line(lines.text, &line);
        if (fits && line.kind == ROCPROF_CALL)
            TRY(rocprof_add_call(gathered, &line, &fits));
        else if (fits && line.kind == ROCPROF_ROCTX)
            TRY(rocprof_add_roctx(gathered, &line));
        else if (fits && line.kind == ROCPROF_AGENT)
            TRY(add_agent(gathered, &line, &gpus));
        else if (fits && line.kind != ROCPROF_START)
            TRY(rocprof_add_activity(gathered, &line));
        if (!fits)
            line_reader_skip(&lines);
    }
    return reader_finish_lines(gathered->store->trace, &lines);
}

static struct error *read_file(struct gathered *gathered, const char *path)
{
    forget_file(gathered);
    gathered->file++;
    bool is_database;
    TRY(reader_head_is(path, sqlite_file_recognises, &is_database));
    return is_database ? rocprof_read_tables(gathered, path) : read_lines(gathered, path);
}

static struct error *rocprof_open(struct trace *trace, const char *const *paths, size_t count)
{
    SCOPED_VALUE(gathered_free)
    struct gathered gathered = {
        .activities = {MAP_OF(struct gathered_activity), MAP_OF(struct gathered_activity)},
        .agents = MAP_OF(int32_t),
        .counts = MAP_OF(uint64_t),
        .devices = MAP_OF(uint32_t),
        .capturing = MAP_OF(bool),
        .elements = MAP_OF(uint64_t),
    };
    TRY(store_create(trace, &gathered.store));
    for (size_t i = 0; i < count; i++)
        TRY(read_file(&gathered, paths[i]));
    TRY(rocprof_join(&gathered));
    trace->start = store_first_time(gathered.store);
    VECTOR_FOR_EACH(process, &trace->processes)
        process->start = trace->start;
    return store_finish(gathered.store, STORE_BY_TIME);
}

static bool rocprof_recognises_line(const char *text)
{
    struct rocprof_line line;
    return rocprof_parse_line(text, &line) && line.kind != ROCPROF_START;
}

static bool rocprof_recognises_database(const char *path, const unsigned char *head, size_t size)
{
    return sqlite_file_recognises(head, size) && rocprof_has_tables(path);
}

const struct reader rocprof_reader = {
    .format = "rocprof",
    .capabilities = HAS_ADDRESSES | HAS_TIMES | HAS_COPIES,
    .recognises_line = rocprof_recognises_line,
    .open = rocprof_open,
};

const struct reader rocprof_database_reader = {
    .format = "rocprof",
    .capabilities = HAS_ADDRESSES | HAS_TIMES | HAS_COPIES,
    .is_derived = true,
    .recognises = rocprof_recognises_database,
    .open = rocprof_open,
};
