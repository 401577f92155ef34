/* A reader turns the files of one format into a trace. To add a format, add a row to READERS. */
#pragma once

#include "analyzer/model/trace.h"

#define READER_HEAD_SIZE 4096

struct reader {
    const char *format;
    unsigned capabilities;

    /** Whether the file that starts with @head, at most READER_HEAD_SIZE bytes, is meant to be of this
     * format. */
    bool (*recognises)(const char *path, const unsigned char *head, size_t size);

    /** Fill in @trace and its source from one or more files. The paths live as long as the trace. */
    struct error *(*open)(struct trace *trace, const char *const *paths, size_t count);
};

#define READERS(X) X(native)

#define DECLARE_READER(name) extern const struct reader name##_reader;
READERS(DECLARE_READER)
