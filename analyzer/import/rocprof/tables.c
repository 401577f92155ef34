/* rocprof's results.db. Each row is turned back into the record of the text trace that it was made from. */
#include <inttypes.h>

#include "analyzer/base/scan.h"
#include "analyzer/base/text.h"
#include "analyzer/import/rocprof/gathered.h"
#include "analyzer/import/sqlite_file.h"

enum column {
    BEGIN,
    END,
    PID,
    THREAD,
    NAME,
    SECTION,
    INDEX,
    ARGUMENTS,
    LANE = INDEX,        // In rocTX.
    PROCESS = ARGUMENTS, // In COPY.
};

/** Where rocprof's timeline draws each table. */
enum section {
    SECTION_RANGES,
    SECTION_COPY,
    SECTION_HIP,
    SECTION_HSA,
};

enum roctx_operation {
    ROCTX_MARK,
    ROCTX_PUSH,
    ROCTX_POP,
};

struct tables {
    struct gathered *gathered;
    struct sqlite_file database;
    enum section section;
    uint64_t calls, skipped;
    bool lacks_pids;
    uint64_t first_pid;
    struct map copiers;     // The pids in COPY.
    bool counts_hsa_copies; // Before 2022, HSA's copies were numbered from 0, apart from its calls.
    VECTOR(char) text;
    VECTOR(struct rocprof_line) pushes;
};

static void tables_free(struct tables *tables)
{
    sqlite_file_close(&tables->database);
    map_free(&tables->copiers);
    vector_free(&tables->text);
    vector_free(&tables->pushes);
}

static struct span span_of(const char *text)
{
    return (struct span){text, text + strlen(text)};
}

static struct error *select_table(struct tables *tables, const char *table, enum section section,
                                  const char *index, const char *last)
{
    const char *const columns[] = {"BeginNs", "EndNs", "pid", "tid", "Name", "?__section", index, last};
    tables->section = section;
    return sqlite_file_select(&tables->database, table, columns, COUNT_OF(columns) - !last);
}

/**
 * Until 2021, `pid` held the table's section, and only a copy named its process. A thread with such a number
 * is that process's first. Any other is taken to be of the first process seen.
 */
static void mend_pid(struct tables *tables, struct rocprof_line *line)
{
    if (line->pid != tables->section || line->pid == line->thread ||
        sqlite_file_text(&tables->database, SECTION))
        return;
    tables->lacks_pids = true;
    if (tables->section == SECTION_COPY) {
        line->pid = sqlite_file_number(&tables->database, PROCESS, &line->pid) ? line->pid : 0;
    } else {
        bool is_first_thread = !tables->first_pid || map_find(&tables->copiers, line->thread, 0);
        line->pid = is_first_thread ? line->thread : tables->first_pid;
    }
    tables->first_pid = tables->first_pid ? tables->first_pid : line->pid;
}

/** Move to the next row that has what all tables share. */
static bool next_row(struct tables *tables, struct rocprof_line *line)
{
    for (struct sqlite_file *database = &tables->database; sqlite_file_next(database); tables->skipped++) {
        *line = (struct rocprof_line){0};
        const char *name = sqlite_file_text(database, NAME);
        // A copy whose call was not traced has the thread -1.
        if (!name || !sqlite_file_number(database, BEGIN, &line->begin) ||
            !sqlite_file_number(database, END, &line->end) ||
            !sqlite_file_number(database, PID, &line->pid) ||
            (!sqlite_file_number(database, THREAD, &line->thread) && tables->section != SECTION_COPY) ||
            (tables->section != SECTION_RANGES && !sqlite_file_number(database, INDEX, &line->id)))
            continue;
        line->name = span_of(name);
        line->end = line->end < line->begin ? line->begin : line->end;
        mend_pid(tables, line);
        return true;
    }
    return false;
}

static struct error *read_copies(struct tables *tables)
{
    TRY(select_table(tables, "COPY", SECTION_COPY, "Index", "?proc-id"));
    for (struct rocprof_line line; next_row(tables, &line);) {
        line.kind = span_starts_with(line.name, "async-copy") ? ROCPROF_ASYNC_COPY : ROCPROF_OPERATION;
        tables->counts_hsa_copies |= line.kind == ROCPROF_ASYNC_COPY && !line.id;
        TRY_MEMORY(map_insert(&tables->copiers, line.pid, 0));
        TRY(rocprof_add_activity(tables->gathered, &line));
    }
    return TAKE(tables->database.error);
}

/**
 * Write @arguments at @out as the trace had them, which takes no more room. rocprof turns "(a=1, b={c=2})"
 * into
 * "( a(1) b({c(2}))", and leaves alone those that a status follows.
 */
static void restore_arguments(const char *arguments, char *out)
{
    const char *text = arguments, *end = arguments + strlen(arguments);
    if (!*text || !scan_prefix(&text, "( ") || end[-1] != ')') {
        stpcpy(out, *arguments ? arguments : "()");
        return;
    }
    *out++ = '(';
    while (text < end - 2) {
        if (scan_prefix(&text, "((nil)")) {
            out = stpcpy(out, "=0");
        } else {
            *out++ = (char)(*text == '(' ? '=' : *text == ')' ? ',' : *text);
            text++;
        }
    }
    stpcpy(out, ")");
}

static struct error *read_calls(struct tables *tables, const char *table, enum section section)
{
    TRY(select_table(tables, table, section, "Index", "args"));
    for (struct rocprof_line line; next_row(tables, &line);) {
        const char *arguments = sqlite_file_text(&tables->database, ARGUMENTS);
        arguments = arguments ? arguments : "";
        TRY_MEMORY(vector_reserve(&tables->text, strlen(line.name.start) + strlen(arguments) + sizeof "()"));
        restore_arguments(arguments, stpcpy(tables->text.items, line.name.start));

        bool fits = rocprof_parse_call(tables->text.items, &line) && line.kind == ROCPROF_CALL;
        line.has_id = section == SECTION_HIP || !tables->counts_hsa_copies;
        if (fits)
            TRY(rocprof_add_call(tables->gathered, &line, &fits));
        tables->calls += fits;
        tables->skipped += !fits;
    }
    return TAKE(tables->database.error);
}

/** Turn the range @line into its pop, and keep its push. */
static struct error *split_range(struct tables *tables, struct rocprof_line *line)
{
    size_t length = (size_t)(line->name.end - line->name.start);
    const char *name = intern_text(&tables->gathered->store->trace->strings, line->name.start, length);
    TRY_MEMORY(name);
    struct rocprof_line push = *line;
    push.id = ROCTX_PUSH;
    push.end = push.begin;
    push.name = span_of(name);
    TRY_MEMORY(vector_push(&tables->pushes, push));
    line->id = ROCTX_POP;
    line->begin = line->end;
    return NULL;
}

/** A mark lasts 1 ns. A pushed range has its row when it is popped, so the outer of two comes later. */
static struct error *read_ranges(struct tables *tables)
{
    TRY(select_table(tables, "rocTX", SECTION_RANGES, "?__lane", NULL));
    for (struct rocprof_line line; next_row(tables, &line);) {
        // Lane 0 has the ranges that are started and stopped. They need not nest, so they are no regions.
        uint64_t lane;
        if (!(sqlite_file_number(&tables->database, LANE, &lane) ? lane : line.thread))
            continue;
        // Older releases kept the trace's quotes.
        if (line.name.end - line.name.start > 1 && *line.name.start == '"' && line.name.end[-1] == '"')
            line.name = (struct span){line.name.start + 1, line.name.end - 1};
        if (line.end - line.begin > 1)
            TRY(split_range(tables, &line));
        line.end = line.begin;
        TRY(rocprof_add_roctx(tables->gathered, &line));
    }
    for (size_t i = tables->pushes.count; i--;)
        TRY(rocprof_add_roctx(tables->gathered, &tables->pushes.items[i]));
    return TAKE(tables->database.error);
}

static struct error *tell_flaws(const struct tables *tables, const char *path)
{
    struct trace *trace = tables->gathered->store->trace;
    const struct sqlite_file *database = &tables->database;
    if (!tables->calls && (database->damaged || database->is_unfinished || tables->skipped))
        return error_format("%s: the database is cut short or damaged, and none of its calls can be read",
                            path);
    if (!tables->calls)
        return error_format(
            "%s: the database has no HIP or HSA calls, and kernels alone tell nothing of memory; "
            "record with rocprof --hip-trace, and add --roctx-trace for regions",
            path);
    trace->lossy |= database->damaged || database->is_unfinished;
    if (database->damaged)
        TRY(trace_warn(trace,
                       "%s: the database is cut short or damaged in %s; only the rows before that were read",
                       path, database->damaged));
    if (database->is_unfinished)
        TRY(trace_warn(trace, "%s: a journal lies beside it, so rocprof has not finished writing it", path));
    if (tables->lacks_pids && tables->copiers.count > 1)
        TRY(trace_warn(trace,
                       "%s: this release of rocprof gives calls no pid, so those of all but the processes' "
                       "first threads count as process %" PRIu64 "'s",
                       path, tables->first_pid));
    if (tables->skipped)
        TRY(trace_warn(
            trace, "%s: skipped %s", path,
            text_counted(tables->skipped, "row that is no record", "rows that are no records").text));
    return NULL;
}

struct error *rocprof_read_tables(struct gathered *gathered, const char *path)
{
    SCOPED_VALUE(tables_free) struct tables tables = {.gathered = gathered, .copiers = MAP_OF(bool)};
    TRY(sqlite_file_open(&tables.database, path));
    TRY(read_copies(&tables));
    TRY(read_ranges(&tables));
    TRY(read_calls(&tables, "HSA", SECTION_HSA));
    TRY(read_calls(&tables, "HIP", SECTION_HIP));
    return tell_flaws(&tables, path);
}

/** KERN was called A until 2021. */
bool rocprof_has_tables(const char *path)
{
    SCOPED(free) char *names = sqlite_file_names(path);
    return names && (strstr(names, " HIP ") || strstr(names, " HSA ") || strstr(names, " KERN ") ||
                     strstr(names, " rocTX ") || strcmp(names, " A ") == 0);
}
