/*
 * HIP's stream-ordered pools. What a pool reserves comes from its own attribute, which is read after each
 * call that may have changed it. Reading a pool that another thread is destroying would crash, so each has a
 * state.
 */
#include <sched.h>

#include "hooks/rocm/rocm_hooks.h"

#define HOOK_LIBRARY hip_runtime
#define POOLS_MAX 256
#define WAIT_NANOSECONDS 2000000000u

enum state {
    UNUSED,
    IDLE,
    BUSY, // One thread is filling it in or reading it.
    ENDING,
};

static struct pool {
    _Atomic enum state state;
    _Atomic bool stale; // It may have changed since the reading that is under way.
    _Atomic(hipMemPool_t) handle;
    struct instance *_Atomic runtime;
    struct device *_Atomic device;
    _Atomic enum gmt_memory memory;
    const struct call *_Atomic ender;
    uint64_t reserved;
} pools[POOLS_MAX];

static _Atomic size_t pools_used; // No later one has ever been used.

static bool change(struct pool *pool, enum state from, enum state to)
{
    return atomic_compare_exchange_strong(&pool->state, &from, to);
}

static struct pool *find(hipMemPool_t handle)
{
    for (size_t i = 0; handle && i < pools_used; i++)
        if (pools[i].handle == handle)
            return &pools[i];
    return NULL;
}

/** Threads that race may each add the same pool. That only repeats its records. */
static void add(const struct call *call, hipMemPool_t handle, enum gmt_memory memory)
{
    size_t i = 0;
    while (i < POOLS_MAX && !change(&pools[i], UNUSED, BUSY))
        i++;
    if (i == POOLS_MAX) {
        recorder_note(GMT_NOTE_UNSEEN_CALL, call->api->text);
        return;
    }
    pools[i].runtime = hip_of(call);
    pools[i].device = call->device;
    pools[i].memory = memory;
    pools[i].reserved = 0;
    pools[i].handle = handle;
    pools[i].state = IDLE;
    for (size_t used = pools_used; used <= i && !atomic_compare_exchange_weak(&pools_used, &used, i + 1);)
        continue;
}

static void record(struct call *call, struct pool *pool, uint64_t reserved)
{
    if (reserved != pool->reserved)
        call_saw_pool(call, (uintptr_t)pool->handle, pool->device, pool->memory, reserved);
    pool->reserved = reserved;
}

/** If another thread is reading @pool, that one reads it once more. */
static void look_at(struct call *call, struct pool *pool)
{
    pool->stale = true;
    while (pool->stale && change(pool, IDLE, BUSY)) {
        uint64_t reserved;
        pool->stale = false;
        if (ASK(pool->runtime, hipMemPoolGetAttribute, pool->handle, hipMemPoolAttrReservedMemCurrent,
                &reserved))
            record(call, pool, reserved);
        pool->state = IDLE;
    }
}

int hip_look_at_pools(struct call *call, int status)
{
    KEEP_ERRNO;
    if (!pools_used || call->flags & GMT_FLAG_CAPTURED || !hip_may_ask(call))
        return status;
    for (size_t i = 0; i < pools_used; i++)
        if (pools[i].runtime == hip_of(call))
            look_at(call, &pools[i]);
    return status;
}

void hip_pools_ending(struct call *call, hipMemPool_t handle)
{
    KEEP_ERRNO;
    uint64_t deadline = clock_now() + WAIT_NANOSECONDS;
    for (struct pool *pool = pools; hip_of(call) && pool < pools + pools_used; pool++) {
        while ((handle ? pool->handle == handle : pool->handle && pool->device == call->device) &&
               clock_now() < deadline) {
            if (change(pool, IDLE, ENDING))
                pool->ender = call;
            if (pool->state == ENDING)
                break;
            sched_yield();
        }
    }
}

int hip_pools_ended(struct call *call, int status)
{
    for (struct pool *pool = pools; pool < pools + pools_used; pool++) {
        if (pool->ender != call)
            continue;
        pool->ender = NULL;
        if (!status) {
            record(call, pool, 0);
            pool->handle = NULL;
        }
        pool->state = status ? IDLE : UNUSED;
    }
    return status;
}

/** A pool that we never saw made is a GPU's default pool, or was imported. */
static void adopt(struct call *call, hipMemPool_t handle)
{
    hipMemPool_t candidate;
    for (int ordinal = 0; hip_device(call, ordinal); ordinal++)
        if (ASK(hip_of(call), hipDeviceGetDefaultMemPool, &candidate, ordinal) && candidate == handle)
            call->device = hip_device(call, ordinal);
    add(call, handle, GMT_MEMORY_DEVICE);
}

/** @handle is NULL for the current pool of the stream's GPU. */
static int allocated(struct call *call, int status, void **address, size_t size, hipMemPool_t handle)
{
    KEEP_ERRNO;
    hip_note_capture(call, status);
    call->device = hip_stream_device(call);
    if (!status && call->device && hip_may_ask(call)) {
        if (!handle)
            (void)ASK(hip_of(call), hipDeviceGetMemPool, &handle, call->device->ordinal);
        if (handle && !find(handle))
            adopt(call, handle);
    }

    const struct pool *pool = find(handle);
    enum gmt_memory memory = pool ? pool->memory : GMT_MEMORY_DEVICE;
    if (pool)
        call->device = pool->device;
    hip_look_at_pools(call, status);
    call->flags |= GMT_FLAG_POOLED;
    call->pool = (uintptr_t)handle;
    call->owner = (uintptr_t)call->device;
    return call_allocated(call, status, RESULT(status, address), size, memory);
}

static int allocate_async(struct call *call, void **address, size_t size, hipStream_t stream)
{
    call_set_stream(call, stream);
    return allocated(call, REAL(call, hipMallocAsync)(address, size, stream), address, size, NULL);
}

static int allocate_from_pool(struct call *call, void **address, size_t size, hipMemPool_t pool,
                              hipStream_t stream)
{
    call_set_stream(call, stream);
    return allocated(call, REAL(call, hipMallocFromPoolAsync)(address, size, pool, stream), address, size,
                     pool);
}

static int free_async(struct call *call, void *address, hipStream_t stream)
{
    call_set_stream(call, stream);
    // A free is recorded first, unless asking about a capture now would cost the program its last error.
    bool is_settled = call->stream <= HIP_STREAM_LEGACY || hip_may_ask(call);
    if (is_settled) {
        hip_note_capture(call, 0);
        call_freeing(call, (uintptr_t)address);
    }
    int status = REAL(call, hipFreeAsync)(address, stream);
    if (!is_settled) {
        hip_note_capture(call, status);
        call_freeing(call, (uintptr_t)address);
    }
    return hip_look_at_pools(call, status);
}

static int create_pool(struct call *call, hipMemPool_t *pool, const hipMemPoolProps *properties)
{
    int status = REAL(call, hipMemPoolCreate)(pool, properties);
    if (!status && hip_of(call))
        add(call, *pool, hip_note_location(call, properties->location));
    return status;
}

static int trim_pool(struct call *call, hipMemPool_t pool, size_t kept)
{
    return hip_look_at_pools(call, REAL(call, hipMemPoolTrimTo)(pool, kept));
}

static int destroy_pool(struct call *call, hipMemPool_t pool)
{
    if (pool)
        hip_pools_ending(call, pool);
    return hip_pools_ended(call, REAL(call, hipMemPoolDestroy)(pool));
}

static int await(struct call *call, void *stream_or_event)
{
    return hip_look_at_pools(call, REAL(call, hipStreamSynchronize)(stream_or_event));
}

HIP_POOL_HOOKS(DEFINE_HOOK)
