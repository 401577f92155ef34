/*
 * Reading part of a file. No descriptor stays open, so a trace may have more files than a process can hold.
 */
#pragma once

#include <stdint.h>

#include "analyzer/base/error.h"
#include "analyzer/base/vector.h"

/** Read up to @size bytes at @offset. @count gets how many there were. */
struct error *file_read(const char *path, uint64_t offset, size_t size, void *bytes, size_t *count);

/** Whether nothing is at @path, as opposed to something that cannot be read. */
bool file_is_gone(const char *path);

/** The bytes that were last read from some file. All zeros is an empty buffer. */
struct file_buffer {
    const char *path;
    uint64_t offset;
    byte_buffer bytes;
};

/**
 * Point @result at @size bytes at @offset of @path, or at NULL if the file ends sooner. They are valid until
 * the next call. Small reads in a row cost one system call.
 */
struct error *file_buffer_read(struct file_buffer *buffer, const char *path, uint64_t offset, size_t size,
                               const unsigned char **result);

void file_buffer_free(struct file_buffer *buffer);
