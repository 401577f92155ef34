/* The text at the start of every file, which says whose it is and how its records are laid out. */
#pragma once

#include <limits.h>

#include "preload/preload.h"

struct text {
    size_t size;
    char data[GMT_PREAMBLE_MAX];
};

/** When this process started or forked, and from whom. */
struct birth {
    int pid, parent;
    uint64_t monotonic, realtime;
};

struct birth birth_now(void);

/** Store the lines that all of a process's files share, and the stem of those files' names. */
void preamble_describe_process(struct text *shared, const struct birth *birth, char stem[NAME_MAX]);

void preamble_add(struct text *text, const char *key, const char *value);

void preamble_for_ring(struct text *preamble, const struct text *shared, uint64_t slots);
void preamble_for_segment(struct text *preamble, const struct text *shared, uint64_t number,
                          uint64_t position);
