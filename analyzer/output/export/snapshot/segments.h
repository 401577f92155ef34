/* The `segments` of a snapshot: what a device holds at the end, with every block inside a segment. */
#pragma once

#include "analyzer/base/vector.h"
#include "analyzer/model/holds.h"
#include "analyzer/output/export/snapshot/pickler.h"
#include "analyzer/query/filter.h"

/** A block, with the address that the snapshot gives it. */
struct piece {
    uint64_t address, size;
    uint32_t list; // Its device's place in `device_traces`.
    uint32_t stack;
    unsigned views;
    bool expandable;
    bool placeless; // Its address is made up.
    struct tenant tenant;
};

typedef VECTOR(struct piece) pieces;

/** Write @key with the two numbers of @pool, if that is a private one. */
void pool_write(struct pickler *pickler, const char *key, uint64_t pool);

/** Append the segments that hold @all to the list in hand. This sorts and changes them. */
void segments_write(struct pickler *pickler, pieces *all);
