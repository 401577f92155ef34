#include "analyzer/trace/file.h"

#include <errno.h>
#include <fcntl.h>

#include "analyzer/base/scoped.h"

// Each process of a trace has a buffer during a replay, and there may be thousands.
#define READ_AHEAD 16384

struct error *file_read(const char *path, uint64_t offset, size_t size, void *bytes, size_t *count)
{
    SCOPED(close) int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return error_errno("%s", path);

    for (*count = 0; *count < size;) {
        ssize_t part = pread(descriptor, (char *)bytes + *count, size - *count, (off_t)(offset + *count));
        if (part < 0 && errno != EINTR)
            return error_errno("%s", path);
        if (part == 0)
            break;
        *count += part > 0 ? (size_t)part : 0;
    }
    return NULL;
}

bool file_is_gone(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

static bool buffer_holds(const struct file_buffer *buffer, const char *path, uint64_t offset, size_t size)
{
    return buffer->path == path && offset >= buffer->offset &&
           offset + size <= buffer->offset + buffer->bytes.count;
}

struct error *file_buffer_read(struct file_buffer *buffer, const char *path, uint64_t offset, size_t size,
                               const unsigned char **result)
{
    if (!buffer_holds(buffer, path, offset, size)) {
        buffer->path = NULL;
        TRY_MEMORY(vector_reserve(&buffer->bytes, size + READ_AHEAD));
        TRY(file_read(path, offset, size + READ_AHEAD, buffer->bytes.items, &buffer->bytes.count));
        buffer->path = path;
        buffer->offset = offset;
    }
    *result =
        buffer_holds(buffer, path, offset, size) ? buffer->bytes.items + (offset - buffer->offset) : NULL;
    return NULL;
}

void file_buffer_free(struct file_buffer *buffer)
{
    vector_free(&buffer->bytes);
    buffer->path = NULL;
}
