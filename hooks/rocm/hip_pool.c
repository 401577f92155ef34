/* HIP's stream-ordered pools, which are read after each call that may have changed them. */
#include "hooks/rocm/hip_nodes.h"
#include "hooks/rocm/own.h"
#include "hooks/rocm/rocm_hooks.h"

#define HOOK_LIBRARY hip_runtime

static bool read_pool(struct call *call, hipMemPool_t handle, uint64_t *reserved)
{
    return hip_may_ask(call) &&
           ASK_ABOUT_MEMORY(call, hipMemPoolGetAttribute, handle, hipMemPoolAttrReservedMemCurrent, reserved);
}

// After a failure, a question would hide it: from hipGetLastError, and in HIP 7 from hipExtGetLastError.
int hip_look_at_pools(struct call *call, int status)
{
    if (recorder_times_copies) // The program may just have waited for its copies.
        timing_collect(call);
    if (status)
        return status;
    pools_refresh(call, read_pool, NULL);
    own_compare_pools(call);
    return status;
}

/** A pool that we never saw made is a GPU's default pool, or was imported. */
static struct pool *adopt(struct call *call, hipMemPool_t handle, uint64_t era)
{
    hipMemPool_t candidate;
    for (int ordinal = 0; hip_device(call, ordinal); ordinal++)
        if (ASK(hip_of(call), hipDeviceGetDefaultMemPool, &candidate, ordinal) && candidate == handle)
            call->device = hip_device(call, ordinal);
    return pool_follow(call, handle, GMT_MEMORY_DEVICE, era);
}

/** @handle is NULL for the current pool of the stream's GPU. */
static int allocated(struct call *call, int status, void **address, size_t size, hipMemPool_t handle,
                     uint64_t era)
{
    KEEP_ERRNO;
    hip_note_capture(call, status);
    if (call->flags & GMT_FLAG_CAPTURED)
        hip_keep_captured(call,
                          (struct node_work){NODE_ALLOCATE, .address = (uintptr_t)*address, .size = size});
    call->device = hip_stream_device(call);
    bool may_ask = !status && call->device && hip_may_ask(call);
    if (may_ask && !handle)
        (void)ASK(hip_of(call), hipDeviceGetMemPool, &handle, call->device->ordinal);
    struct pool *pool = pool_find(handle);
    if (may_ask && handle && !pool)
        pool = adopt(call, handle, era);
    if (may_ask)
        pools_refresh(call, read_pool, pool);
    call->owner = (uintptr_t)(pool ? pool->device : call->device);
    if (!pool && !(call->flags & GMT_FLAG_CAPTURED))
        return hip_allocated(call, status, RESULT(status, address), size, GMT_MEMORY_DEVICE);
    own_pool_grew(call, size, pool ? pool->memory : GMT_MEMORY_DEVICE);
    return pool_allocated(call, status, RESULT(status, address), size, pool);
}

static int allocate_async(struct call *call, void **address, size_t size, hipStream_t stream)
{
    uint64_t era = pools_era();
    call_set_stream(call, stream);
    return allocated(call, REAL(call, hipMallocAsync)(address, size, stream), address, size, NULL, era);
}

static int allocate_from_pool(struct call *call, void **address, size_t size, hipMemPool_t pool,
                              hipStream_t stream)
{
    call_set_stream(call, stream);
    int status = REAL(call, hipMallocFromPoolAsync)(address, size, pool, stream);
    return allocated(call, status, address, size, pool, POOL_IS_HELD);
}

static int free_async(struct call *call, void *address, hipStream_t stream)
{
    call_set_stream(call, stream);
    // A free is recorded first, unless asking about a capture now would cost the program its last error.
    bool is_settled = call->stream <= STREAM_LEGACY || hip_may_ask(call);
    if (is_settled) {
        hip_note_capture(call, 0);
        call_freeing(call, (uintptr_t)address);
    }
    int status = REAL(call, hipFreeAsync)(address, stream);
    if (!is_settled) {
        hip_note_capture(call, status);
        call_freeing(call, (uintptr_t)address);
    }
    if (!status && (call->flags & GMT_FLAG_CAPTURED))
        hip_keep_captured(call, (struct node_work){NODE_FREE, .address = (uintptr_t)address});
    return hip_look_at_pools(call, status);
}

static int create_pool(struct call *call, hipMemPool_t *pool, const hipMemPoolProps *properties)
{
    int status = REAL(call, hipMemPoolCreate)(pool, properties);
    if (status)
        return status;
    enum gmt_memory memory = hip_note_location(call, properties->location);
    pool_follow(call, *pool,
                properties->allocType == hipMemAllocationTypeManaged ? GMT_MEMORY_MANAGED : memory,
                POOL_IS_HELD);
    return status;
}

static int trim_pool(struct call *call, hipMemPool_t pool, size_t kept)
{
    return hip_look_at_pools(call, REAL(call, hipMemPoolTrimTo)(pool, kept));
}

static int destroy_pool(struct call *call, hipMemPool_t pool)
{
    pools_ending(call, pool, NULL);
    int status = pools_ended(call, REAL(call, hipMemPoolDestroy)(pool));
    own_pool_destroyed(call);
    return status;
}

static int await(struct call *call, void *stream_or_event)
{
    return hip_look_at_pools(call, REAL(call, hipStreamSynchronize)(stream_or_event));
}

HIP_POOL_HOOKS(DEFINE_HOOK)
