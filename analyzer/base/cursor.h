/*
 * The bounds-checked cursor through which bytes from outside are parsed. After an error its place is
 * undefined.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "analyzer/base/error.h"

struct cursor {
    const unsigned char *data;
    size_t size, offset;
    const char *path; // For messages.
    uint64_t origin;  // Where `data` starts in that file.
};

static inline size_t cursor_left(const struct cursor *cursor)
{
    return cursor->size - cursor->offset;
}

/** "PATH: the record at byte N @problem". */
struct error *cursor_error(const struct cursor *cursor, const char *problem)
    __attribute__((returns_nonnull, cold));

/** Point @result at the next @count bytes, and pass them. */
struct error *cursor_take(struct cursor *cursor, size_t count, const unsigned char **result);

/** Copy the next @count bytes. */
struct error *cursor_read(struct cursor *cursor, size_t count, void *result);

/**
 * Take the bytes before the next line feed, and pass it. False means that there is none, and moves nothing.
 */
bool cursor_line(struct cursor *cursor, const char **line, size_t *length);

/** Read an unsigned LEB128 number. */
static inline struct error *cursor_varint(struct cursor *cursor, uint64_t *result)
{
    if (cursor->offset < cursor->size && cursor->data[cursor->offset] < 128) {
        *result = cursor->data[cursor->offset++];
        return NULL;
    }
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->offset < cursor->size; shift += 7) {
        uint64_t byte = cursor->data[cursor->offset++];
        value |= (byte & 127) << shift;
        if (byte < 128) {
            *result = value;
            return NULL;
        }
    }
    *result = 0;
    // A copy keeps the caller's cursor from escaping, so that it can live in registers.
    struct cursor failed = *cursor;
    return cursor_error(&failed, cursor_left(cursor) ? "holds a number that is too long" : "is cut short");
}
