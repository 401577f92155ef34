/*
 * Progress of long work, as one line on standard error that is rewritten in place. Nothing is shown unless
 * that is a terminal and the work has taken half a second.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/** Set the first two members, and leave the rest zero. */
struct progress {
    const char *verb, *path; // "reading", say, and a file.
    uint64_t due;
    bool shown;
};

/** It reads the clock, so call it about once a megabyte. */
void progress_update(struct progress *progress, uint64_t done, uint64_t total);

/** Erase the line. */
void progress_end(struct progress *progress);
