/* A reader turns the files of one format into a trace. To add a format, add a row to READERS. */
#pragma once

#include "analyzer/base/line_reader.h"
#include "analyzer/model/trace.h"

#define READER_HEAD_SIZE 4096
#define READER_CONSOLE_LIMIT (16u << 20) // How much other text may come before the first record.

struct reader {
    const char *format; // Readers of one format share their `open`, and their files can be read together.
    unsigned capabilities;
    const char *owner, *blank_name; // For the fields of struct trace.
    bool refuses_gzip;
    bool is_derived; // Made from other files, so in a folder it is read only if there are no others.

    /**
     * Whether the file that starts with @head, at most READER_HEAD_SIZE bytes with gzip undone, is meant to
     * be of this format. May be NULL.
     */
    bool (*recognises)(const char *path, const unsigned char *head, size_t size);

    /**
     * Whether @line, as a line_reader gives it, can only be of this format. Where no reader recognises a
     * file's head, the first line that one recognises decides. May be NULL.
     */
    bool (*recognises_line)(const char *line);

    /** Fill in @trace and its source from one or more files. The paths live as long as the trace. */
    struct error *(*open)(struct trace *trace, const char *const *paths, size_t count);
};

// clang-format off
#define READERS(X)      \
    X(pack)             \
    X(native)           \
    X(kokkos)           \
    X(torch)            \
    X(torch_page)       \
    X(kineto)           \
    X(rocprof)          \
    X(rocprof_database) \
    X(austin)           \
    X(legion)           \
    /* One row for each format. */
// clang-format on

#define DECLARE_READER(name) extern const struct reader name##_reader;
READERS(DECLARE_READER)

/** Set @result to what @recognises says of the head of the file at @path. */
struct error *reader_head_is(const char *path, bool (*recognises)(const unsigned char *head, size_t size),
                             bool *result);

/** After the last byte: warn if the compressed data ended early. */
struct error *reader_finish_bytes(struct trace *trace, const struct byte_stream *stream);

/** After the last line: return the error that stopped @lines, or warn of what was skipped or cut short. */
struct error *reader_finish_lines(struct trace *trace, struct line_reader *lines);
