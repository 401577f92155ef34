/*
 * Another tool's SQLite file, which is not trusted. Nothing is written, locked or created, no view, trigger
 * or computed column runs, and the work is in proportion to the file's size.
 *
 *     SCOPED_VALUE(sqlite_file_close) struct sqlite_file database = {0};
 *     TRY(sqlite_file_open(&database, path));
 *     TRY(sqlite_file_select(&database, "HIP", columns, COUNT_OF(columns)));
 *     while (sqlite_file_next(&database))
 *         use(sqlite_file_text(&database, 0));
 *     TRY(TAKE(database.error));
 */
#pragma once

#include <stdint.h>

#include "analyzer/base/error.h"
#include "analyzer/base/vector.h"

#define SQLITE_FILE_MAGIC "SQLite format 3"
#define SQLITE_FILE_COLUMNS_MAX 8

struct sqlite_file {
    struct error *error; // What stopped the reading.
    const char *damaged; // The first table that could not be read to its end.
    bool is_unfinished;  // A journal lies beside it: its writer is at work, or was killed.

    const char *path, *table;
    byte_buffer bytes; // All of it, if it cannot be read in place.
    struct sqlite3 *connection;
    struct sqlite3_stmt *rows;
    int places[SQLITE_FILE_COLUMNS_MAX];
    uint64_t allowance; // How many more bytes its rows may hold.
};

bool sqlite_file_recognises(const unsigned char *head, size_t size);

/** The names of the tables and views that can be made out, each between spaces, from malloc(), or NULL. */
char *sqlite_file_names(const char *path);

/** @path must outlive @database, which starts as all zeros and must be closed even after an error. */
struct error *sqlite_file_open(struct sqlite_file *database, const char *path);
void sqlite_file_close(struct sqlite_file *database);

/**
 * Start on @table, which has no rows if it is missing. From now on a column is its place in @columns. One
 * whose name starts with a question mark may be missing.
 */
struct error *sqlite_file_select(struct sqlite_file *database, const char *table, const char *const *columns,
                                 size_t count);

/** Move to the next row. False means the end, damage, or an error. */
bool sqlite_file_next(struct sqlite_file *database);

/** False means that the value is no whole number from 0 up. */
bool sqlite_file_number(const struct sqlite_file *database, size_t column, uint64_t *result);

/** Valid until the next row. NULL if there is no value. */
const char *sqlite_file_text(const struct sqlite_file *database, size_t column);
