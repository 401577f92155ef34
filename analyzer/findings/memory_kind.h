/*
 * Who holds one kind of memory, on all GPUs together. Pinned memory is in no GPU's figures, and managed
 * memory is mixed into them, so neither would show otherwise.
 */
#pragma once

#include "analyzer/query/scan.h"
#include "analyzer/query/sites.h"

/** What was held of one kind at one moment. */
struct kind_holding {
    tallies held;
    struct sites sites;
    key_groups groups; // Set by memory_kinds_group().
};

struct kind_holders {
    struct map tallies; // By origin.

    // Set when the scan ends.
    struct counters counters;      // In the selected view.
    struct kind_holding peak, end; // Empty unless the filter shows this kind apart.
    bool ends_at_peak;             // The two list the same.
    bool matters;                  // There is enough of it, and the GPUs' own lists do not say the same.
};

struct memory_kinds {
    struct kind_holders pinned, managed;
    struct grouping by;
};

/** Whether pinned and managed memory are looked at by themselves: the filter picks no GPU and no kind. */
static inline bool filter_shows_kinds_apart(const struct filter *filter)
{
    return filter->device == FILTER_ANY &&
           (filter->memory & (MEMORY_ON_GPU | MEMORY_BIT(MEMORY_PINNED))) == MEMORY_ON_GPU;
}

struct accumulator memory_kinds_accumulator(struct memory_kinds *kinds, const struct filter *filter);

/** After the scan: group each list by @by, if that has keys. */
struct error *memory_kinds_group(struct memory_kinds *kinds, struct trace *trace, const struct grouping *by);

void memory_kinds_free(struct memory_kinds *kinds);
