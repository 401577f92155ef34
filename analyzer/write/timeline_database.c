#include "analyzer/write/timeline.h"

#include <sqlite3.h>

#include "analyzer/base/digits.h"
#include "analyzer/base/progress.h"
#include "analyzer/base/text.h"

#define PROGRESS_ROWS 256

// The file is hidden until it is whole, so it needs no journal.
static const char schema[] =
    "PRAGMA page_size = 4096; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
    "CREATE TABLE allocs (idx INTEGER PRIMARY KEY, size INTEGER, start_time INTEGER, "
    "end_time INTEGER, callstack TEXT)";

struct call_stack {
    char *text;
    size_t size;
};

struct database {
    const char *name;
    sqlite3 *connection;
    sqlite3_stmt *insert;
    VECTOR(struct call_stack) call_stacks; // By stack id, filled on first use.
};

static void database_close(struct database *database)
{
    sqlite3_finalize(database->insert);
    sqlite3_close(database->connection);
    VECTOR_FOR_EACH(call_stack, &database->call_stacks)
        free(call_stack->text);
    vector_free(&database->call_stacks);
}

static struct error *check(const struct database *database, int status)
{
    if (status == SQLITE_OK || status == SQLITE_DONE)
        return NULL;
    return error_format("%s: cannot write: %s", database->name, sqlite3_errstr(status));
}

static void print_number(FILE *file, const char *before, uint64_t number, const char *after)
{
    char text[DIGITS_ROOM + sizeof "\n() "];
    stpcpy(digits_write(stpcpy(text, before), number), after);
    fputs_unlocked(text, file);
}

static struct error *describe_stack(struct stacks *stacks, uint32_t id, struct call_stack *result)
{
    struct stack stack;
    TRY(stacks_resolve(stacks, id, &stack));

    FILE *file = open_memstream(&result->text, &result->size);
    TRY_MEMORY(file);
    for (size_t i = 0; i < stack.count; i++) {
        const struct frame *frame = stack.frames[i];
        print_number(file, i ? "\n(" : "(", i, ") ");
        text_print_valid(file, frame->file ? frame->file : frame->module ? frame->module : "??");
        print_number(file, ":", frame->line, ":");
        text_print_valid(file, frame->function ? frame->function : "??");
    }
    bool failed = ferror(file);
    TRY_MEMORY(fclose(file) == 0 && !failed);
    return NULL;
}

static struct error *insert_row(struct database *database, struct stacks *stacks,
                                const struct element *element)
{
    struct call_stack *call_stack = &database->call_stacks.items[element->stack];
    if (!call_stack->text)
        TRY(describe_stack(stacks, element->stack, call_stack));

    sqlite3_stmt *insert = database->insert;
    const uint64_t numbers[] = {element->place, element->size, element->first_step, element->last_step};
    int column = 1;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        TRY(check(database, sqlite3_bind_int64(insert, column++, (sqlite3_int64)numbers[i])));
    TRY(check(database, sqlite3_bind_text64(insert, column, call_stack->text, call_stack->size, SQLITE_STATIC,
                                            SQLITE_UTF8)));
    TRY(check(database, sqlite3_step(insert)));
    return check(database, sqlite3_reset(insert));
}

struct error *timeline_write_database(const struct pile *pile, struct stacks *stacks,
                                      const struct output *output)
{
    SCOPED_VALUE(database_close) struct database database = {.name = output_name(output)};
    TRY_MEMORY(vector_resize(&database.call_stacks, stacks_count(stacks)));

    // SQLite would take a relative path that starts with "file:" for a URI.
    SCOPED(free) char *absolute = realpath(output_hidden_path(output), NULL);
    if (!absolute)
        return error_errno("%s: cannot write", database.name);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    TRY(check(&database, sqlite3_open_v2(absolute, &database.connection, flags, NULL)));
    TRY(check(&database, sqlite3_exec(database.connection, schema, NULL, NULL, NULL)));
    TRY(check(&database, sqlite3_prepare_v2(database.connection, "INSERT INTO allocs VALUES (?, ?, ?, ?, ?)",
                                            -1, &database.insert, NULL)));
    SCOPED_VALUE(progress_end) struct progress progress = {.verb = "writing", .path = database.name};
    for (size_t place = 0; place < pile->order.count; place++) {
        if (place % PROGRESS_ROWS == 0)
            progress_update(&progress, place, pile->order.count);
        TRY(insert_row(&database, stacks, &pile->elements.items[pile->order.items[place]]));
    }
    return check(&database, sqlite3_exec(database.connection, "COMMIT", NULL, NULL, NULL));
}
