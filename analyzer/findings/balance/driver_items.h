/* What the driver held for itself at one instant besides contexts, by kind and by the call that took it. */
#pragma once

#include "analyzer/findings/balance/charges.h"
#include "analyzer/query/group_by.h"

/** The charges of one kind that one call took at one site, for one kernel. */
struct driver_item {
    enum overhead_kind kind;
    bool estimated;           // Some of it is.
    const char *api, *kernel; // Either may be NULL.
    uint64_t bytes;
    uint64_t count; // Of calls, or for rounding of blocks. 0 for the pages that small blocks share.
    uint32_t stack_id;
    struct stack stack;
};

struct driver_sum {
    enum overhead_kind kind;
    bool estimated;
    uint64_t bytes;
};

/** All zeros has none. */
struct driver_items {
    VECTOR(struct driver_item) items;            // Largest first, once they are ranked.
    struct driver_sum sums[OVERHEAD_KIND_COUNT]; // Likewise.
    uint64_t bytes;
    struct map places; // In `items`, until they are ranked.
};

/** Add the @charges that were there after @step. */
struct error *driver_items_add_charges(struct driver_items *items, struct trace *trace,
                                       const struct charges *charges, uint64_t step);

/**
 * Add @bytes of rounding, as far as possible under the sites that leave their last page unfilled: those in
 * @blocks, and those of the @slacks that are there after @step.
 */
struct error *driver_items_add_rounding(struct driver_items *items, struct trace *trace,
                                        const tallies *blocks, const struct charges *slacks, uint64_t step,
                                        uint64_t bytes);

void driver_items_rank(struct driver_items *items);

/** The largest of @kind, or NULL. */
const struct driver_item *driver_items_largest(const struct driver_items *items, enum overhead_kind kind);

/** "kernels' local memory", "loaded code"... */
const char *overhead_kind_phrase(enum overhead_kind kind);

/** As trace_event_api(). */
struct error *charge_api(struct trace *trace, const struct charge *charge, const char **result);

/** The short, demangled name of the kernel with @symbol. It is NULL if @symbol is. */
struct error *kernel_name(struct trace *trace, const char *symbol, const char **result);

void driver_items_free(struct driver_items *items);
