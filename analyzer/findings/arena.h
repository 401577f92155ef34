/* An opaque arena: a few blocks from one site that hold most of a device, with nothing reported inside. */
#pragma once

#include "analyzer/query/sites.h"

#define ARENA_BLOCKS_MAX 4

struct arena {
    const struct site *site; // NULL if there is no arena.
    const char *framework;   // NULL if the stack shows none that we know.
    const char *
        remedy; // What makes that framework ask the driver for each buffer. NULL if we can see into its pool.
};

/** @plain has the sites of large blocks that no pool reports on. @capacity is 0 if it is unknown. */
struct arena arena_find(const struct sites *plain, uint64_t capacity);
