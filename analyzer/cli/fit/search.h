/*
 * Which value to try next. The search keeps the largest value that fitted and the smallest that did not, and
 * ends when they are neighbours. It aims by how much room each run had left or lacked, and halves the gap
 * where that misleads.
 */
#pragma once

#include "analyzer/findings/demand.h"

struct attempt {
    uint64_t value;
    bool fits;
    struct demand demand;
};

/** Set the range, and add each attempt. */
struct search {
    uint64_t low, high;
    VECTOR(struct attempt) attempts;
};

/** The largest that fitted, and the smallest that did not. NULL if there is none. */
const struct attempt *search_largest(const struct search *search);
const struct attempt *search_limit(const struct search *search);

/** False if the search is over. */
bool search_next(const struct search *search, uint64_t *value);
