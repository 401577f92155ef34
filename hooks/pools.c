#include "hooks/pools.h"

#include <sched.h>

#define POOLS_MAX 16384 // At 32 MiB each, more than a GPU holds. Places that are never used cost no memory.
#define READINGS_MAX 64
#define WAIT_NANOSECONDS 1000000000u
#define TAKEN ((void *)1) // The handle of a place that is being filled or emptied.
#define NO_ERA (POOL_IS_HELD - 1)

static struct pool pools[POOLS_MAX];
static _Atomic unsigned places_used;
static _Atomic uint64_t endings_begun, endings_over;

uint64_t pools_era(void)
{
    uint64_t over = endings_over;
    return over == endings_begun ? over : NO_ERA;
}

struct pool *pool_find(const void *handle)
{
    for (unsigned i = 0; handle && handle != TAKEN && i < places_used; i++)
        if (pools[i].handle == handle)
            return &pools[i];
    return NULL;
}

static bool exchange(struct pool *pool, void *from, void *to)
{
    return atomic_compare_exchange_strong(&pool->handle, &from, to);
}

static bool is_current(uint64_t era)
{
    return era == POOL_IS_HELD || era == endings_begun;
}

// Threads that first meet a pool at the same moment may each give it a place. That only repeats records.
struct pool *pool_follow(const struct call *call, void *handle, enum gmt_memory memory, uint64_t era)
{
    for (unsigned i = 0; handle && !call->silent && is_current(era) && i < POOLS_MAX; i++) {
        struct pool *pool = &pools[i];
        atomic_compare_exchange_strong(&places_used, &(unsigned){i}, i + 1);
        if (!exchange(pool, NULL, TAKEN))
            continue;
        pool->instance = route_of(call)->instance;
        pool->device = call->device;
        pool->memory = memory;
        pool->own_reader = NULL;
        pool->reserved = 0;
        pool->handle = handle;
        if (is_current(era)) // An ending that begins from now on will find it.
            return pool_find(handle);
        exchange(pool, handle, NULL);
    }
    return NULL;
}

static void record(struct call *call, struct pool *pool, const void *handle, uint64_t reserved)
{
    if (atomic_exchange(&pool->reserved, reserved) != reserved)
        call_saw_pool(call, (uintptr_t)handle, pool->device, pool->memory, reserved);
}

/**
 * One thread at a time reads and records, so that no old reading follows a newer one. The others do not wait,
 * and cannot keep that one reading for ever.
 */
static void refresh(struct call *call, pool_reader *read, struct pool *pool)
{
    if (pool->requests++)
        return;
    for (unsigned reading = 0; reading < READINGS_MAX; reading++) {
        unsigned served = pool->requests;
        void *handle = pool->handle;
        uint64_t reserved;
        pool_reader *reader = pool->own_reader;
        reader = reader ? reader : read;
        if (handle && handle != TAKEN && reader && reader(call, handle, &reserved) && pool->handle == handle)
            record(call, pool, handle, reserved);
        if (atomic_fetch_sub(&pool->requests, served) == served)
            return;
    }
    pool->requests = 0;
}

void pools_refresh(struct call *call, pool_reader *read, struct pool *grown)
{
    if (!places_used || call->silent || call->flags & GMT_FLAG_CAPTURED)
        return;
    KEEP_ERRNO;
    call_stop_clock(call);
    for (struct pool *pool = pools; pool < pools + places_used; pool++)
        if ((pool->reserved || pool->requests) && pool != grown && pool->instance == route_of(call)->instance)
            refresh(call, read, pool);
    if (grown)
        refresh(call, read, grown);
}

void pool_refresh(struct call *call, struct pool *pool)
{
    call_stop_clock(call);
    refresh(call, NULL, pool);
}

uint64_t pools_reserved(const struct device *device,
                        bool (*is_same)(const struct device *, const struct device *))
{
    uint64_t total = 0;
    for (const struct pool *pool = pools; pool < pools + places_used; pool++) {
        const struct device *own = pool->reserved && pool->memory == GMT_MEMORY_DEVICE ? pool->device : NULL;
        total += own && is_same(own, device) ? pool->reserved : 0;
    }
    return total;
}

int pool_allocated(struct call *call, int status, uint64_t address, uint64_t size, const struct pool *pool)
{
    if (pool) {
        call->device = pool->device;
        call->pool = (uintptr_t)pool->handle;
        call->flags |= GMT_FLAG_POOLED;
    }
    return call_allocated(call, status, address, size, pool ? pool->memory : GMT_MEMORY_DEVICE);
}

// The end is recorded first, since another thread may get the same handle at once.
void pools_ending(struct call *call, const void *handle, const struct device *device)
{
    KEEP_ERRNO;
    endings_begun++;
    for (struct pool *pool = pools; pool < pools + places_used; pool++) {
        void *held = pool->handle;
        if (!held || held == TAKEN || !(held == handle || (device && pool->device == device)) ||
            !exchange(pool, held, TAKEN))
            continue;
        for (uint64_t start = clock_now(); pool->requests && clock_since(start) < WAIT_NANOSECONDS;)
            sched_yield();
        pool->ended_handle = held;
        pool->ended_reserved = pool->reserved;
        pool->ender = call;
        record(call, pool, held, 0);
    }
}

int pools_ended(struct call *call, int status)
{
    for (struct pool *pool = pools; pool < pools + places_used; pool++) {
        if (pool->ender != call)
            continue;
        pool->ender = NULL;
        if (status)
            record(call, pool, pool->ended_handle, pool->ended_reserved);
        pool->handle = status ? pool->ended_handle : NULL;
    }
    endings_over++;
    return status;
}
