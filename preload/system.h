/*
 * The kernel, reached without libc's wrappers. Those are cancellation points, and other tools interpose them.
 * These functions may change errno.
 */
#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include "preload/preload.h"

struct plugs {
    int files[3];
    size_t count;
};

struct plugs plugs_insert(void);
void plugs_remove(const struct plugs *plugs);

/** Until the scope ends, whatever is opened stays off the standard streams that the program has closed. */
#define PLUG_CLOSED_STREAMS \
    __attribute__((cleanup(plugs_remove), unused)) const struct plugs closed_streams = plugs_insert()

/** These open close-on-exec, and never as a standard stream that the program has closed. */
int file_open(const char *path, int flags);
int file_open_to_write(const char *path, int flags, mode_t mode);

void file_close(int file);
bool file_status(int file, struct stat *status);
ssize_t file_read(int file, void *buffer, size_t size);

/** Write all of @data at @offset. Returns 0 or an errno. */
int file_write(int file, const void *data, size_t size, uint64_t offset);

/** Read up to @capacity bytes of @path, and return how many. */
size_t file_load(const char *path, char *buffer, size_t capacity);

/** Zeroed private pages, or NULL. */
void *pages_allocate(size_t size);

void sleep_a_millisecond(void);

struct signal_mask {
    uint64_t blocked;
};

/** Block the program's signals and cancellation, so that nothing can jump out while a lock is held. */
struct signal_mask signals_block(void);
void signals_restore(const struct signal_mask *mask);

#define BLOCK_SIGNALS \
    __attribute__((cleanup(signals_restore), unused)) const struct signal_mask signal_mask = signals_block()

/** With signals blocked: take back the SIGXFSZ or SIGPIPE that our own write raised along with @error. */
void signals_discard(int error);
