#include "analyzer/output/sql/schema.h"

#include <ctype.h>

#include "analyzer/base/progress.h"
#include "analyzer/output/sql/tables.h"

#define PROGRESS_STEPS 4096

// clang-format off
#define CALL_COLUMNS \
    "process INTEGER, tid INTEGER, time REAL, duration REAL, api TEXT, device INTEGER, stream INTEGER, " \
    "stack INTEGER, region INTEGER, "

/** A table has one of the two functions. A view has neither, and comes after all that it reads. */
static const struct relation {
    const char *name;
    struct error *(*fill)(struct table *row, const struct filling *filling);
    struct accumulator (*follow)(struct filler *filler);
    const char *definition;
} relations[] = {
    {"trace", fill_trace, NULL,
     "schema INTEGER, exporter TEXT, path TEXT, format TEXT, start_ns INTEGER, events INTEGER, "
     "dropped INTEGER, mock INTEGER, view TEXT"},
    {"processes", fill_processes, NULL,
     "process INTEGER PRIMARY KEY, host TEXT, pid INTEGER, rank INTEGER, command TEXT, time REAL, "
     "finished INTEGER"},
    {"devices", fill_devices, NULL,
     "device INTEGER UNIQUE, host TEXT, name TEXT, uuid TEXT, pci TEXT, capacity INTEGER, "
     "peak_allocated INTEGER, peak_reserved INTEGER, end_allocated INTEGER, end_reserved INTEGER, "
     "peak_step INTEGER, peak_time REAL"},
    {"events", NULL, follow_events,
     "step INTEGER PRIMARY KEY, event TEXT, " CALL_COLUMNS
     "address INTEGER, size INTEGER, memory TEXT, label TEXT, status INTEGER, nested INTEGER, "
     "async INTEGER, captured INTEGER, in_graph INTEGER"},
    {"blocks", NULL, follow_blocks,
     "step INTEGER, end_step INTEGER, time REAL, end_time REAL, ended_by TEXT, process INTEGER, "
     "tid INTEGER, device INTEGER, address INTEGER, size INTEGER, memory TEXT, allocated INTEGER, "
     "reserved INTEGER, stack INTEGER, region INTEGER, label TEXT, origin INTEGER, in_step INTEGER"},
    {"origins", NULL, follow_origins, "origin INTEGER PRIMARY KEY"},
    {"copies", NULL, follow_copies,
     "step INTEGER PRIMARY KEY, " CALL_COLUMNS
     "size INTEGER, direction TEXT, source INTEGER, source_type TEXT, source_device INTEGER, "
     "destination INTEGER, destination_type TEXT, destination_device INTEGER, async INTEGER"},
    {"MM", NULL, follow_copy_table,
     "BeginNs INTEGER, EndNs INTEGER, pid INTEGER, tid INTEGER, Name TEXT, Direction TEXT, SrcType TEXT, "
     "DstType TEXT, Size INTEGER, Async TEXT"},
    {"failures", fill_failures, NULL,
     "step INTEGER PRIMARY KEY, " CALL_COLUMNS
     "size INTEGER, memory TEXT, status INTEGER, recovered INTEGER, oom INTEGER"},
    {"overheads", fill_overheads, NULL,
     "step INTEGER, end_step INTEGER, ended_by TEXT, process INTEGER, device INTEGER, kind TEXT, size INTEGER, "
     "estimated INTEGER, api TEXT, kernel TEXT, stack INTEGER"},
    {"samples", NULL, follow_samples,
     "process INTEGER, thread TEXT, measure TEXT, weight INTEGER, stack INTEGER"},
    {"stacks", fill_stacks, NULL,
     "stack INTEGER PRIMARY KEY, function TEXT, file TEXT, line INTEGER, truncated INTEGER"},
    {"frames", fill_frames, NULL,
     "stack INTEGER, depth INTEGER, function TEXT, file TEXT, line INTEGER, module TEXT, runtime INTEGER, "
     "PRIMARY KEY (stack, depth)"},
    {"regions", fill_regions, NULL,
     "region INTEGER PRIMARY KEY, parent INTEGER, name TEXT, depth INTEGER"},
    {"steps", fill_steps, NULL,
     "process INTEGER, number INTEGER, time REAL, end_time REAL, step INTEGER, end_step INTEGER, "
     "PRIMARY KEY (process, number)"},
    // Filling the others can add to these.
    {"messages", fill_messages, NULL, "kind TEXT, text TEXT"},

    {"allocations", NULL, NULL,
     "SELECT blocks.*, function, file, line FROM blocks LEFT JOIN stacks USING (stack)\n"
     "WHERE CASE (SELECT view FROM trace) WHEN 'reserved' THEN reserved ELSE allocated END"},
    {"live_at_peak", NULL, NULL,
     "SELECT a.* FROM allocations a JOIN devices d ON d.device IS a.device\n"
     "WHERE step <= peak_step AND peak_step < end_step"},
    {"live_at_end", NULL, NULL, "SELECT * FROM allocations WHERE ended_by = 'exit'"},
    {"tensors", NULL, NULL,
     "SELECT a.*, role, o.module, component, operator,\n"
     "  a.step <= peak_step AND peak_step < end_step AS at_peak\n"
     "FROM allocations a JOIN origins o USING (origin) JOIN devices d ON d.device IS a.device\n"
     "WHERE role IS NOT NULL"},
    {"sites", NULL, NULL,
     "SELECT a.device, stack, function, file, line, count(*) AS count, sum(size) AS bytes,\n"
     "  sum(size * (step <= peak_step AND peak_step < end_step)) AS peak_bytes,\n"
     "  sum(size * (ended_by = 'exit')) AS end_bytes\n"
     "FROM allocations a JOIN devices d ON d.device IS a.device GROUP BY a.device, stack"},
    {"memory_over_time", NULL, NULL,
     "SELECT device, step, time, sum(size * allocated) OVER past AS allocated,\n"
     "  sum(size * reserved) OVER past AS reserved\n"
     "FROM (SELECT device, step, time, size, allocated, reserved FROM blocks UNION ALL\n"
     "  SELECT device, end_step, end_time, -size, allocated, reserved FROM blocks)\n"
     "WINDOW past AS (PARTITION BY device ORDER BY step)"},
    {"routes", NULL, NULL,
     "SELECT direction, source_type, destination_type, count(*) AS count, sum(size) AS bytes,\n"
     "  sum(duration) AS duration\n"
     "FROM copies GROUP BY direction, source_type, destination_type"},
    {"region_paths", NULL, NULL,
     "WITH RECURSIVE paths(region, path) AS (SELECT region, name FROM regions WHERE parent IS NULL UNION ALL\n"
     "  SELECT r.region, path || ';' || name FROM paths p JOIN regions r ON r.parent = p.region)\n"
     "SELECT region, path FROM paths"},
};
// clang-format on

static bool is_view(const struct relation *relation)
{
    return !relation->fill && !relation->follow;
}

struct error *schema_create(struct database *database)
{
    for (const struct relation *relation = relations; relation < relations + COUNT_OF(relations);
         relation++) {
        sqlite3_str *text = sqlite3_str_new(database->connection);
        sqlite3_str_appendf(text, is_view(relation) ? "CREATE VIEW %s AS\n%s" : "CREATE TABLE %s (%s",
                            relation->name, relation->definition);
        if (relation->follow == follow_origins)
            describe_origins(text);
        sqlite3_str_appendall(text, is_view(relation) ? "" : ")");
        char *statement = sqlite3_str_finish(text);
        TRY_MEMORY(statement);
        struct error *error = database_execute(database, statement);
        sqlite3_free(statement);
        TRY(error);
    }
    return NULL;
}

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static bool mentions(const char *text, const char *name)
{
    for (const char *found = text; (found = strcasestr(found, name)); found++)
        if ((found == text || !is_in_word(found[-1])) && !is_in_word(found[strlen(name)]))
            return true;
    return false;
}

/**
 * It goes by the words of @query, which can only err towards too many. SQLite's authorizer can err the other
 * way: it is not told of a table whose only part in a query is a join's USING.
 */
static void find_wanted(const char *query, bool wanted[COUNT_OF(relations)])
{
    for (size_t i = COUNT_OF(relations); i--;) {
        wanted[i] = !query || mentions(query, relations[i].name);
        for (size_t view = i + 1; view < COUNT_OF(relations); view++)
            wanted[i] |= wanted[view] && is_view(&relations[view]) &&
                         mentions(relations[view].definition, relations[i].name);
    }
}

/** Only the tables that are wanted are open. */
struct tables {
    struct filling filling;
    struct filler fillers[COUNT_OF(relations)];
    struct progress progress;
};

static void tables_close(struct tables *tables)
{
    progress_end(&tables->progress);
    for (size_t i = 0; i < COUNT_OF(relations); i++)
        table_close(&tables->fillers[i].table);
    filling_free(&tables->filling);
}

static struct error *show_progress(void *state, struct scan *scan, const struct step *step)
{
    struct tables *tables = state;
    if (step->number % PROGRESS_STEPS == 0 && tables->filling.summary.event_count)
        progress_update(&tables->progress, scan->event_count, tables->filling.summary.event_count);
    return NULL;
}

static struct error *follow_steps(struct tables *tables, const struct filter *filter)
{
    struct accumulator accumulators[COUNT_OF(relations) + 1];
    size_t count = 0;
    uint64_t wants = 0;
    for (size_t i = 0; i < COUNT_OF(relations); i++) {
        if (!relations[i].follow || !tables->fillers[i].filling)
            continue;
        accumulators[count] = relations[i].follow(&tables->fillers[i]);
        wants |= accumulators[count++].wants;
    }
    accumulators[count++] = (struct accumulator){tables, ON_EVENTS, .observe = show_progress};
    return wants ? scan(tables->filling.trace, filter, accumulators, count) : NULL;
}

struct error *schema_fill(struct database *database, struct trace *trace, const struct filter *filter,
                          const char *query)
{
    bool wanted[COUNT_OF(relations)];
    find_wanted(query, wanted);

    SCOPED_VALUE(tables_close)
    struct tables tables = {.progress = {.verb = "filling the tables from", .path = trace->path}};
    summary_list_iterations(&tables.filling.summary, trace);
    if (query && (mentions(query, "steps") || mentions(query, "in_step")))
        tables.filling.summary.iterations.list_limit = 0;
    TRY(filling_start(&tables.filling, trace, filter));
    TRY(database_execute(database, "BEGIN"));
    for (size_t i = 0; i < COUNT_OF(relations); i++) {
        if (!wanted[i] || is_view(&relations[i]))
            continue;
        tables.fillers[i].filling = &tables.filling;
        TRY(table_open(&tables.fillers[i].table, database, relations[i].name));
    }
    TRY(follow_steps(&tables, filter));
    for (size_t i = 0; i < COUNT_OF(relations); i++)
        if (wanted[i] && relations[i].fill)
            TRY(relations[i].fill(&tables.fillers[i].table, &tables.filling));
    return database_execute(database, "COMMIT");
}

void schema_print_names(FILE *file)
{
    for (size_t i = 0; i < COUNT_OF(relations); i++)
        fprintf(file, "%s%s", i ? ", " : "", relations[i].name);
}
