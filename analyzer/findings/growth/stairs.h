/*
 * What a site gained and never gave back: for each level that it has stayed above, the step of the ledger
 * since which it has. A steady site has one stair or none, and one that leaks has as many as there is room
 * for.
 */
#pragma once

#include "analyzer/base/vector.h"
#include <stdint.h>

struct stair {
    uint64_t bytes;
    uint64_t step : 36;
    uint64_t blocks : 28;
};

/** All zeros is empty. Levels and steps both rise. */
struct stairs {
    VECTOR(struct stair) list;
    uint64_t top;     // The level of the last, or 0.
    bool has_fallen;  // A level that had lasted was given back.
    uint64_t spacing; // Once it has been full: a stair that is closer to the one below gives way to the next.
};

/** The lowest level since @floor's step was @floor's. False means no memory. */
bool stairs_note(struct stairs *stairs, struct stair floor);

/** What had been gained for good by the ledger's @step. It is interpolated where stairs were left out. */
uint64_t stairs_level_at(const struct stairs *stairs, uint64_t step);

static inline void stairs_free(struct stairs *stairs)
{
    vector_free(&stairs->list);
}
