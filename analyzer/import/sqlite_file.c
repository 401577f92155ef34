#include "analyzer/import/sqlite_file.h"

#include <sqlite3.h>
#include <sys/stat.h>

#include "analyzer/base/line_reader.h"
#include "analyzer/base/scan.h"
#include "analyzer/base/text.h"

#define VALUE_LIMIT LINE_LENGTH_LIMIT
#define SCHEMA_ENTRY_LIMIT (128u << 10)
#define SCHEMA_STEP_LIMIT 30000  // Instructions of SQLite's machine: over 4,000 tables, indexes and views.
#define NAMES_WITHIN (16u << 20) // How much of a gzipped file is unpacked to find its tables.
#define ALLOWANCE_PER_BYTE 2     // UTF-16 grows as UTF-8, and an added column takes no room.
#define READ_SIZE (1u << 20)
#define HEADER_SIZE 100
#define HEADER_PAGE_SIZE 16
#define HEADER_VERSIONS 18 // Two bytes, which are 1 unless the file wants a write-ahead log.
#define XINFO_HIDDEN 6     // The column of `PRAGMA table_xinfo` that tells a computed one.

DEFINE_SCOPED(sqlite3_free)
DEFINE_SCOPED(sqlite3_finalize)

bool sqlite_file_recognises(const unsigned char *head, size_t size)
{
    return size >= sizeof SQLITE_FILE_MAGIC && memcmp(head, SQLITE_FILE_MAGIC, sizeof SQLITE_FILE_MAGIC) == 0;
}

static struct error *failure(const struct sqlite_file *database)
{
    switch (sqlite3_errcode(database->connection)) {
    case SQLITE_NOMEM:
        return &error_no_memory;
    case SQLITE_TOOBIG:
        return error_format(
            "%s: the database has a value past the limit of %u MiB, or a definition past %u KiB",
            database->path, VALUE_LIMIT >> 20, SCHEMA_ENTRY_LIMIT >> 10);
    case SQLITE_INTERRUPT:
        return error_format(
            "%s: the database has more than 4,000 tables, indexes and views, which is the limit",
            database->path);
    default:
        return error_format("%s: the database cannot be read: %s", database->path,
                            sqlite3_errmsg(database->connection));
    }
}

static size_t page_size(const unsigned char *header)
{
    size_t size = (size_t)header[HEADER_PAGE_SIZE] << 8 | header[HEADER_PAGE_SIZE + 1];
    return size > 1 ? size : UINT16_MAX + 1;
}

static uint64_t size_of(const char *path, const char *suffix)
{
    SCOPED(sqlite3_free) char *name = sqlite3_mprintf("%s%s", path, suffix);
    struct stat status;
    return name && stat(name, &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
}

/**
 * Even read-only, SQLite makes a log and its index beside a file that wants them. An immutable file has
 * neither. Where there is a log to read, exclusive mode keeps the index in memory, and unix-none takes no
 * lock.
 */
static struct error *connect_in_place(struct sqlite_file *database, const char *path)
{
    uint64_t log_size = size_of(path, "-wal");
    database->allowance = ALLOWANCE_PER_BYTE * (size_of(path, "") + log_size);
    database->is_unfinished = size_of(path, "-journal") > 0;

    sqlite3_str *parts = sqlite3_str_new(NULL);
    sqlite3_str_appendall(parts, "file:");
    for (; *path; path++)
        sqlite3_str_appendf(parts, "%%%02x", (unsigned char)*path);
    sqlite3_str_appendall(parts, log_size ? "?vfs=unix-none" : "?immutable=1");
    SCOPED(sqlite3_free) char *address = sqlite3_str_finish(parts);
    TRY_MEMORY(address);
    if (sqlite3_open_v2(address, &database->connection,
                        SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL) ||
        sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL) ||
        sqlite3_exec(database->connection, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL))
        return failure(database);
    return NULL;
}

static struct error *connect_in_memory(struct sqlite_file *database, struct byte_stream *stream, size_t limit)
{
    byte_buffer *bytes = &database->bytes;
    for (size_t count = READ_SIZE; count == READ_SIZE && bytes->count < limit; bytes->count += count) {
        TRY_MEMORY(vector_reserve(bytes, bytes->count + READ_SIZE));
        TRY(byte_stream_read(stream, bytes->items + bytes->count, READ_SIZE, &count));
    }
    // SQLite would fill a page that is cut with zeros, and read rows from it.
    bytes->count -= bytes->count % page_size(bytes->items);
    memset(bytes->items + HEADER_VERSIONS, 1, 2);
    database->allowance = ALLOWANCE_PER_BYTE * bytes->count;
    database->damaged = byte_stream_flaw(stream) ? "the compressed data" : NULL;
    sqlite3_int64 size = (sqlite3_int64)bytes->count;
    if (sqlite3_open_v2(":memory:", &database->connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) ||
        sqlite3_deserialize(database->connection, "main", bytes->items, size, size,
                            SQLITE_DESERIALIZE_READONLY))
        return failure(database);
    return NULL;
}

static int interrupt(void *unused)
{
    (void)unused;
    return 1;
}

/** Up to @limit bytes are unpacked. The connection then has the limits for reading its schema. */
static struct error *connect_to(struct sqlite_file *database, const char *path, size_t limit)
{
    database->path = path;
    SCOPED(byte_stream_close) struct byte_stream *stream = NULL;
    TRY(byte_stream_open(path, &stream));
    byte_buffer *header = &database->bytes;
    TRY_MEMORY(vector_resize(header, HEADER_SIZE));
    TRY(byte_stream_read(stream, header->items, HEADER_SIZE, &header->count));
    bool is_whole = !byte_stream_is_compressed(stream) && size_of(path, "") % page_size(header->items) == 0;
    // SQLite follows links itself, so it cannot open a file that has no name left.
    SCOPED(free) char *resolved = is_whole ? realpath(path, NULL) : NULL;
    TRY(resolved ? connect_in_place(database, resolved) : connect_in_memory(database, stream, limit));

    sqlite3 *connection = database->connection;
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    // Only so does SQLite open a file that is shorter than its header says.
    sqlite3_db_config(connection, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    sqlite3_drop_modules(connection, NULL);
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, SCHEMA_ENTRY_LIMIT);
    sqlite3_progress_handler(connection, SCHEMA_STEP_LIMIT, interrupt, NULL);
    return sqlite3_exec(connection, "PRAGMA cell_size_check = ON", NULL, NULL, NULL) ? failure(database)
                                                                                     : NULL;
}

static int add_name(void *names, int count, char **values, char **columns)
{
    (void)count;
    (void)columns;
    sqlite3_str_appendf(names, " %.100s ", values[0]);
    return 0;
}

static void read_schema(struct sqlite_file *database, sqlite3_str *names)
{
    sqlite3_exec(database->connection, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')",
                 names ? add_name : NULL, names, NULL);
}

char *sqlite_file_names(const char *path)
{
    SCOPED_VALUE(sqlite_file_close) struct sqlite_file database = {0};
    database.error = connect_to(&database, path, NAMES_WITHIN);
    if (database.error)
        return NULL;
    sqlite3_str *parts = sqlite3_str_new(NULL);
    read_schema(&database, parts);
    SCOPED(sqlite3_free) char *names = sqlite3_str_finish(parts);
    return names ? strdup(names) : NULL;
}

struct error *sqlite_file_open(struct sqlite_file *database, const char *path)
{
    TRY(connect_to(database, path, SIZE_MAX));
    read_schema(database, NULL);
    if (sqlite3_errcode(database->connection))
        return failure(database);
    // From here on, the allowance bounds the work.
    sqlite3_progress_handler(database->connection, 0, NULL, NULL);
    sqlite3_limit(database->connection, SQLITE_LIMIT_LENGTH, VALUE_LIMIT);
    return NULL;
}

void sqlite_file_close(struct sqlite_file *database)
{
    sqlite3_finalize(database->rows);
    sqlite3_close(database->connection);
    vector_free(&database->bytes);
    error_destroy(database->error);
}

static bool prepare(struct sqlite_file *database, const char *format, sqlite3_stmt **result)
{
    SCOPED(sqlite3_free) char *text = sqlite3_mprintf(format, database->table);
    return text && sqlite3_prepare_v2(database->connection, text, -1, result, NULL) == SQLITE_OK;
}

/** Leaves no statement if there is no such table. */
static struct error *prepare_rows(struct sqlite_file *database)
{
    SCOPED(sqlite3_finalize) sqlite3_stmt *columns = NULL;
    bool exists = false, is_plain = prepare(database, "PRAGMA table_xinfo(%Q)", &columns);
    for (; is_plain && sqlite3_step(columns) == SQLITE_ROW; exists = true)
        is_plain = !sqlite3_column_int(columns, XINFO_HIDDEN);
    // Every column is taken, so that the allowance counts all that SQLite has to walk over.
    if (is_plain && (!exists || prepare(database, "SELECT * FROM \"%w\" NOT INDEXED", &database->rows)))
        return NULL;
    return error_format("%s: %s is a view or has computed columns, and only plain tables are read",
                        database->path, database->table);
}

static int find_column(sqlite3_stmt *rows, const char *name)
{
    int place = sqlite3_column_count(rows) - 1;
    while (place >= 0 && sqlite3_stricmp(sqlite3_column_name(rows, place), name) != 0)
        place--;
    return place;
}

struct error *sqlite_file_select(struct sqlite_file *database, const char *table, const char *const *columns,
                                 size_t count)
{
    sqlite3_finalize(TAKE(database->rows));
    database->table = table;
    TRY(prepare_rows(database));
    for (size_t i = 0; i < count && database->rows; i++) {
        const char *optional = text_after(columns[i], "?");
        database->places[i] = find_column(database->rows, optional ? optional : columns[i]);
        if (database->places[i] < 0 && !optional)
            return error_format("%s: the table %s has no column %s", database->path, table, columns[i]);
    }
    return NULL;
}

bool sqlite_file_next(struct sqlite_file *database)
{
    int status = database->rows ? sqlite3_step(database->rows) : SQLITE_DONE;
    if (status == SQLITE_CORRUPT)
        database->damaged = database->damaged ? database->damaged : database->table;
    else if (status != SQLITE_ROW && status != SQLITE_DONE)
        database->error = failure(database);
    if (status != SQLITE_ROW)
        return false;

    uint64_t size = 0;
    for (int i = sqlite3_column_count(database->rows); i--; size++) {
        int type = sqlite3_column_type(database->rows, i);
        if (type == SQLITE_TEXT || type == SQLITE_BLOB)
            size += (uint64_t)sqlite3_column_bytes(database->rows, i);
    }
    if (size > database->allowance) {
        database->error =
            error_format("%s: the rows of %s hold more than %d times the file's size, which is the limit",
                         database->path, database->table, ALLOWANCE_PER_BYTE);
        return false;
    }
    database->allowance -= size;
    return true;
}

bool sqlite_file_number(const struct sqlite_file *database, size_t column, uint64_t *result)
{
    int place = database->places[column];
    if (place >= 0 && sqlite3_column_type(database->rows, place) == SQLITE_INTEGER) {
        sqlite3_int64 value = sqlite3_column_int64(database->rows, place);
        *result = (uint64_t)value;
        return value >= 0;
    }
    // A table that was imported from CSV has only text.
    const char *text = sqlite_file_text(database, column);
    return text && scan_number(&text, 10, result) && !*text && *result <= INT64_MAX;
}

const char *sqlite_file_text(const struct sqlite_file *database, size_t column)
{
    int place = database->places[column];
    return place < 0 ? NULL : (const char *)sqlite3_column_text(database->rows, place);
}
