/* The files that one run has in a trace folder from this host. */
#pragma once

#include "analyzer/base/error.h"
#include "analyzer/base/intern.h"

/** Set `folder` and `run`, and leave the rest zero. It lasts as long as the process. */
struct inventory {
    const char *folder, *run;
    VECTOR(const char *) paths;
    uint64_t size;

    struct interner names;   // Holds the paths.
    struct interner stems;   // Of every process that was seen.
    VECTOR(uint8_t) answers; // For each of those, whether it is ours.
};

/** List them anew. */
struct error *inventory_take(struct inventory *inventory);
