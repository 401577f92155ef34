/*
 * Stream-ordered allocation. A pool gives memory back when the program waits, which we do not see. So every
 * pool that holds any is asked again before an allocation is recorded, lest the two add up to a false peak.
 */
#include <sched.h>

#include "hooks/cuda/cuda_hooks.h"

#define HOOK_LIBRARY cuda_driver

#define POOLS_MAX 256
#define RETIRING ((CUmemoryPool)1)
#define RETIRE_WAIT_NANOSECONDS 1000000000u

static struct pool {
    _Atomic CUmemoryPool handle; // NULL if the place is free.
    struct device *_Atomic device;
    _Atomic enum gmt_memory memory;
    _Atomic uint64_t reserved; // As last recorded.
    _Atomic unsigned requests; // For a new reading. Whoever makes the first serves them all.
} pools[POOLS_MAX];
static _Atomic unsigned places_used;

static struct pool *find(CUmemoryPool handle)
{
    for (unsigned i = 0; handle && i < places_used; i++)
        if (pools[i].handle == handle)
            return &pools[i];
    return NULL;
}

/** NULL if there is no room. */
static struct pool *find_or_add(CUmemoryPool handle)
{
    struct pool *pool = find(handle);
    for (unsigned i = 0; handle && !pool && i < POOLS_MAX; i++) {
        unsigned used = i;
        atomic_compare_exchange_strong(&places_used, &used, i + 1);
        CUmemoryPool holder = NULL;
        if (atomic_compare_exchange_strong(&pools[i].handle, &holder, handle) || holder == handle)
            pool = &pools[i];
    }
    return pool;
}

static void record(struct call *call, struct pool *pool, CUmemoryPool handle, uint64_t reserved)
{
    if (atomic_exchange(&pool->reserved, reserved) != reserved)
        call_saw_pool(call, (uintptr_t)handle, pool->device, pool->memory, reserved);
}

/** In the relaxed mode, the question cannot ruin a capture that is going on. */
static void read_reservation(struct call *call, struct pool *pool)
{
    CUmemoryPool handle = pool->handle;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    uint64_t reserved;
    if (!handle || handle == RETIRING || !ASK_DRIVER(call, cuThreadExchangeStreamCaptureMode, &mode))
        return;
    bool known =
        ASK_DRIVER(call, cuMemPoolGetAttribute, handle, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &reserved);
    (void)ASK_DRIVER(call, cuThreadExchangeStreamCaptureMode, &mode);
    if (known)
        record(call, pool, handle, reserved);
}

/** One thread at a time reads and records, so that no old reading follows a newer one. The others do not
 * wait. */
static void refresh(struct call *call, struct pool *pool)
{
    if (call->silent || pool->requests++)
        return;
    unsigned served;
    do {
        served = pool->requests;
        read_reservation(call, pool);
    } while (atomic_fetch_sub(&pool->requests, served) != served);
}

static void refresh_all_but(struct call *call, const struct pool *spared)
{
    for (unsigned i = 0; i < places_used; i++)
        if (pools[i].reserved && &pools[i] != spared)
            refresh(call, &pools[i]);
}

int cuda_allocated(struct call *call, int status, uint64_t address, uint64_t size, enum gmt_memory memory)
{
    if (!(call->flags & GMT_FLAG_CAPTURED))
        refresh_all_but(call, NULL);
    return call_allocated(call, status, address, size, memory);
}

/** Only the block knows its pool: the stream's device may not be the current one, nor its pool the default.
 */
static struct pool *pool_of_block(struct call *call, CUdeviceptr address)
{
    CUmemoryPool handle = NULL;
    unsigned type = 0, managed = 0;
    int ordinal = -1;
    CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   CU_POINTER_ATTRIBUTE_IS_MANAGED, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    void *values[] = {&handle, &type, &managed, &ordinal};
    if (!ASK_DRIVER(call, cuPointerGetAttributes, COUNT(names), names, values, address))
        return NULL;
    struct pool *pool = find_or_add(handle);
    if (pool) {
        pool->device = ordinal >= 0 ? cuda_device(call, ordinal) : call->device;
        pool->memory = managed                      ? GMT_MEMORY_MANAGED
                       : type == CU_MEMORYTYPE_HOST ? GMT_MEMORY_PINNED
                                                    : GMT_MEMORY_DEVICE;
    }
    return pool;
}

/** A block whose pool cannot be followed counts as reserved itself. @named may be NULL. */
static int allocated(struct call *call, int status, CUdeviceptr address, size_t size, CUmemoryPool named)
{
    bool exists = address && !(call->flags & GMT_FLAG_CAPTURED);
    struct pool *pool = exists ? pool_of_block(call, address) : find(named);
    call->owner = 0; // It outlives every context.
    if (!pool)
        return cuda_allocated(call, status, address, size, GMT_MEMORY_DEVICE);

    call->device = pool->device;
    call->pool = (uintptr_t)pool->handle;
    if (!(call->flags & GMT_FLAG_CAPTURED)) {
        refresh_all_but(call, pool);
        refresh(call, pool);
    }
    call->flags |= GMT_FLAG_POOLED;
    return call_allocated(call, status, address, size, pool->memory);
}

static int allocate(struct call *call, CUdeviceptr *address, size_t size, CUstream stream)
{
    cuda_use_stream(call, stream);
    int status = REAL(call, cuMemAllocAsync)(address, size, stream);
    return allocated(call, status, RESULT(status, address), size, NULL);
}

static int allocate_from(struct call *call, CUdeviceptr *address, size_t size, CUmemoryPool pool,
                         CUstream stream)
{
    cuda_use_stream(call, stream);
    int status = REAL(call, cuMemAllocFromPoolAsync)(address, size, pool, stream);
    return allocated(call, status, RESULT(status, address), size, pool);
}

static int free_block(struct call *call, CUdeviceptr address, CUstream stream)
{
    cuda_use_stream(call, stream);
    call_freeing(call, address);
    return REAL(call, cuMemFreeAsync)(address, stream);
}

static int trim(struct call *call, CUmemoryPool handle, size_t kept)
{
    int status = REAL(call, cuMemPoolTrimTo)(handle, kept);
    struct pool *pool = status ? NULL : find(handle);
    if (pool)
        refresh(call, pool);
    return status;
}

/** See that no thread asks about @pool again, or is still asking: its handle is about to dangle. */
static void retire(struct call *call, struct pool *pool, CUmemoryPool handle)
{
    KEEP_ERRNO;
    pool->handle = RETIRING;
    for (uint64_t start = clock_now(); pool->requests && clock_since(start) < RETIRE_WAIT_NANOSECONDS;)
        sched_yield();
    record(call, pool, handle, 0);
}

static int destroy(struct call *call, CUmemoryPool handle)
{
    // Threads that first met it at the same moment may each have given it a place.
    struct pool *last = NULL;
    for (struct pool *pool; handle != RETIRING && (pool = find(handle)); last = pool) {
        retire(call, pool, handle);
        if (last)
            last->handle = NULL;
    }
    int status = REAL(call, cuMemPoolDestroy)(handle);
    if (last)
        last->handle = status ? handle : NULL;
    if (last && status)
        refresh(call, last);
    return status;
}

CUDA_DRIVER_POOL_HOOKS(DEFINE_HOOK)
