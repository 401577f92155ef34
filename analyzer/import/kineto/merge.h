/* Takes the earliest from several lists that are each in order. It is a binary heap of their heads. */
#pragma once

#include <stdint.h>

#include "analyzer/base/vector.h"

/** Of those with one time, the one that ends last comes first, and then the lowest list. */
struct head {
    uint64_t time, end;
    size_t list, place;
};

/** The earliest is the first item. */
typedef VECTOR(struct head) merge;

/** After all heads have been pushed. */
void merge_start(merge *heads);

/** After the first has been moved on. */
void merge_settle(merge *heads);

void merge_drop_first(merge *heads);
