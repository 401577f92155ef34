#include "analyzer/base/cursor.h"

#include <inttypes.h>
#include <string.h>

struct error *cursor_error(const struct cursor *cursor, const char *problem)
{
    return error_format("%s: the record at byte %" PRIu64 " %s", cursor->path,
                        cursor->origin + cursor->offset, problem);
}

struct error *cursor_take(struct cursor *cursor, size_t count, const unsigned char **result)
{
    if (count > cursor_left(cursor))
        return cursor_error(cursor, "is cut short");
    // An empty cursor may have no data to point into.
    *result = count ? cursor->data + cursor->offset : (const unsigned char *)"";
    cursor->offset += count;
    return NULL;
}

struct error *cursor_read(struct cursor *cursor, size_t count, void *result)
{
    const unsigned char *bytes = cursor->data;
    TRY(cursor_take(cursor, count, &bytes));
    memcpy(result, bytes, count); // NOLINT(clang-analyzer-core.CallAndMessage): an error is never NULL
    return NULL;
}

bool cursor_line(struct cursor *cursor, const char **line, size_t *length)
{
    if (!cursor_left(cursor))
        return false;
    const unsigned char *start = cursor->data + cursor->offset;
    const unsigned char *end = memchr(start, '\n', cursor_left(cursor));
    if (!end)
        return false;
    *line = (const char *)start;
    *length = (size_t)(end - start);
    cursor->offset += *length + 1;
    return true;
}
