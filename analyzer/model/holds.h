/*
 * What keeps a pool's unused memory from a request: each segment serves one stream and one private pool, and
 * a freed block may wait for another stream. None of this changes a total.
 */
#pragma once

#include "analyzer/model/ledger.h"

#define STREAM_DEFAULT 1 // As calls name it.

/* A private pool is PyTorch's two numbers for it, which may be unknown and 0 if a capture filled it. */
#define POOL_OF_GRAPH (UINT64_C(1) << 63)

static inline uint64_t pool_of(uint64_t first, uint64_t second)
{
    return (first & INT32_MAX) << 32 | (second & UINT32_MAX);
}

static inline uint32_t pool_number(uint64_t pool, int which)
{
    return which ? (uint32_t)pool : (uint32_t)(pool >> 32) & INT32_MAX;
}

/** PyTorch uses the first number for a pool that a graph makes for itself. */
static inline bool pool_is_graphs(uint64_t pool)
{
    return pool >> 32;
}

/** A pool that has a number is the same whether or not a capture fills it. */
static inline uint64_t pool_identity(uint64_t pool)
{
    return pool == POOL_OF_GRAPH ? pool : pool & ~POOL_OF_GRAPH;
}

/** Whom a segment serves. All zeros is the usual: the default stream, and the common pool. */
struct tenant {
    uint64_t stream, pool;
};

struct wait {
    uint64_t address, size;
    uint64_t stream;       // 0 if it is not known.
    uint64_t since, until; // Steps. The second is UINT64_MAX while it lasts.
    uint32_t process;
    uint32_t stack; // Of the block's allocation.
    int32_t device;
    uint8_t memory;
};

/** That of @segment, which is live or has just departed. */
struct tenant ledger_tenant(const struct ledger *ledger, const struct block *segment);

/** That of the segment at @pointer. */
struct error *ledger_tenant_at(const struct ledger *ledger, uint32_t process, uint64_t pointer,
                               struct tenant *result);

/** The wait that @step has ended, or NULL. */
const struct wait *ledger_wait_ended(const struct ledger *ledger, const struct step *step);

/** The latest wait at each address, ended or not. Those of a process that is over stay as they were. */
const struct wait *ledger_waits(const struct ledger *ledger, size_t *count);

/** For the ledger: take the step of an EVENT_HOLD, an EVENT_WAIT or an EVENT_READY. */
struct error *holds_apply(struct ledger *ledger, const struct step *step);
