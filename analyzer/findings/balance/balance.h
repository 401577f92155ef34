/*
 * The balance of one GPU at one instant. It covers `device` memory, since managed memory may be anywhere.
 *
 *     owners + contexts + driver + still mapped + neighbours + unexplained = used
 *
 * It is plain data: every stack is resolved, and every list is sorted, largest first.
 */
#pragma once

#include "analyzer/findings/balance/driver_items.h"
#include "analyzer/findings/balance/overheads.h"
#include "analyzer/query/live_set.h"

struct owner {
    const char *name;
    uint64_t bytes;  // Reserved.
    uint64_t cached; // The part of that which its pools hold unused.
    uint64_t allocated;
};

/** What one process has of the GPU. */
struct holder {
    uint32_t process;
    uint64_t reserved, contexts, driver; // The last has no rounding.
};

struct balance {
    bool exists; // Not where the filter leaves out `device` memory, or for what belongs to no GPU.
    VECTOR(struct owner) owners;
    struct context_groups contexts;
    struct driver_items driver;
    VECTOR(struct holder) holders;
    struct lingerings still_mapped, still_mapped_at_exit;
    uint64_t reserved, cached;

    bool has_used; // The device was read at the instant or before it.
    bool carried;  // Something has changed since that reading, so `used` is an estimate.
    uint64_t used, reading_time;
    struct neighbour_share neighbours;
    int64_t unexplained; // Negative where the device counts less than was handed out.
};

/** The sum of the rows, but for the neighbours and what is unexplained. */
static inline uint64_t balance_explained(const struct balance *balance)
{
    return balance->reserved + balance->contexts.bytes + balance->driver.bytes + balance->still_mapped.bytes;
}

static inline uint64_t holder_bytes(const struct holder *holder)
{
    return holder->reserved + holder->contexts + holder->driver;
}

/** @balance starts as all zeros, and must be freed even after an error. */
struct error *balance_build(struct balance *balance, struct trace *trace, int32_t device,
                            const struct instant *instant, const struct occupancy *occupancy);

void balance_free(struct balance *balance);
