/* What a program can read and set of a context. The settings are kept, and some limits cost memory. */
#include <string.h>

#include "mock/cuda/driver/driver.h"

enum {
    CONTEXT_API_VERSION = 3020,
    GREATEST_PRIORITY = -5,
    MAX_STACK_BYTES = 512 << 10,
};

static size_t default_printf_bytes(void)
{
    return mock_card()->major == 9 ? (size_t)mock_card()->processors << 16 : 1 << 20;
}

void context_set_defaults(CUcontext context)
{
    static const size_t limits[sizeof context->limits / sizeof *context->limits] = {
        [CU_LIMIT_STACK_SIZE] = DEFAULT_STACK_BYTES, [CU_LIMIT_MALLOC_HEAP_SIZE] = 8 << 20,
        [CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH] = 2,       [CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT] = 2048,
        [CU_LIMIT_MAX_L2_FETCH_GRANULARITY] = 64,
    };
    const struct mock_card *card = mock_card();
    memcpy(context->limits, limits, sizeof limits);
    context->limits[CU_LIMIT_SHMEM_SIZE] = (size_t)card->shared_per_block;
    context->limits[CU_LIMIT_PRINTF_FIFO_SIZE] = default_printf_bytes();
    if (card->major == 9)
        context->limits[CU_LIMIT_PERSISTING_L2_CACHE_SIZE] = (size_t)card->l2_bytes / 16 * 3;
    memset(context->peers, 0, sizeof context->peers);
    context->cache = 0;
}

// Stacks of the default size are part of a context.
CUresult context_resize_stacks(CUcontext context, size_t size)
{
    if (size > MAX_STACK_BYTES)
        return CUDA_ERROR_INVALID_VALUE;
    uint64_t threads = (uint64_t)mock_card()->threads_per_processor * (uint64_t)mock_card()->processors;
    uint64_t extra = mock_costs()->stacks && size > DEFAULT_STACK_BYTES ? size - DEFAULT_STACK_BYTES : 0;
    LOCK_SCOPE();
    TRY(overhead_set(context, OVERHEAD_LOCAL_MEMORY, extra * threads));
    context->limits[CU_LIMIT_STACK_SIZE] = size;
    return CUDA_SUCCESS;
}

static CUresult resize_buffers(CUcontext context, bool has_heap, size_t heap, size_t printf)
{
    const struct mock_costs *costs = mock_costs();
    unsigned __int128 bytes = has_heap && costs->heap ? (unsigned __int128)heap + costs->heap : 0;
    bytes += costs->printf && printf > default_printf_bytes() ? printf - default_printf_bytes() : 0;
    TRY(bytes > UINT64_MAX ? CUDA_ERROR_OUT_OF_MEMORY
                           : overhead_set(context, OVERHEAD_HEAP, (uint64_t)bytes));
    context->has_heap = has_heap;
    context->limits[CU_LIMIT_MALLOC_HEAP_SIZE] = heap;
    context->limits[CU_LIMIT_PRINTF_FIFO_SIZE] = printf;
    return CUDA_SUCCESS;
}

CUresult context_prepare_heap(CUcontext context)
{
    if (context->has_heap)
        return CUDA_SUCCESS;
    LOCK_SCOPE();
    return resize_buffers(context, true, context->limits[CU_LIMIT_MALLOC_HEAP_SIZE],
                          context->limits[CU_LIMIT_PRINTF_FIFO_SIZE]);
}

CUresult context_prepare_launch(CUcontext context, size_t local_bytes)
{
    if (local_bytes) {
        LOCK_SCOPE();
        if (local_bytes > context->limits[CU_LIMIT_STACK_SIZE])
            TRY(context_resize_stacks(context, local_bytes));
    }
    if (context->launched)
        return CUDA_SUCCESS;
    LOCK_SCOPE();
    uint64_t bytes = context->launched ? 0 : mock_gpu(device_gpu(context->device))->kernel_bytes;
    TRY(overhead_set(context, OVERHEAD_CODE, context->overheads[OVERHEAD_CODE] + bytes));
    context->launched = true;
    return CUDA_SUCCESS;
}

CUresult context_check_flags(unsigned flags)
{
    bool valid = flags <= CU_CTX_FLAGS_MASK && __builtin_popcount(flags & CU_CTX_SCHED_MASK) <= 1;
    return valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/** Define a function that does @action to the current `context`, under the lock, if its arguments are @valid.
 */
#define OF_CONTEXT(name, parameters, valid, action) \
    CUresult name parameters                        \
    {                                               \
        CUcontext context;                          \
        TRY(context_current(&context));             \
        if (!(valid))                               \
            return CUDA_ERROR_INVALID_VALUE;        \
        LOCK_SCOPE();                               \
        (void)(action);                             \
        return CUDA_SUCCESS;                        \
    }

// clang-format off
OF_CONTEXT(cuCtxGetFlags, (unsigned *flags), flags, *flags = context->flags)
OF_CONTEXT(cuCtxSetFlags, (unsigned flags), !context_check_flags(flags), context->flags = flags)
OF_CONTEXT(cuCtxGetCacheConfig, (CUfunc_cache *cache), cache, *cache = context->cache)
OF_CONTEXT(cuCtxSetCacheConfig, (CUfunc_cache cache), cache <= CU_FUNC_CACHE_PREFER_EQUAL, context->cache = cache)
// Every card in the table has banks of one size.
OF_CONTEXT(cuCtxGetSharedMemConfig, (CUsharedconfig *banks), banks, *banks = CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE)
OF_CONTEXT(cuCtxSetSharedMemConfig, (CUsharedconfig banks), banks <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE, 0)
OF_CONTEXT(cuCtxResetPersistingL2Cache, (void), true, 0)
OF_CONTEXT(cuProfilerStart, (void), true, 0)
OF_CONTEXT(cuProfilerStop, (void), true, 0)

static CUresult find_limit(CUlimit limit, size_t **result)
// clang-format on
{
    CUcontext context;
    TRY(context_current(&context));
    if (limit >= sizeof context->limits / sizeof *context->limits)
        return CUDA_ERROR_INVALID_VALUE;
    if (limit == CU_LIMIT_CIG_SHMEM_FALLBACK_ENABLED ||
        (limit == CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH && mock_card()->major >= 9))
        return CUDA_ERROR_UNSUPPORTED_LIMIT;
    *result = &context->limits[limit];
    return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit)
{
    size_t *kept;
    TRY(find_limit(limit, &kept));
    if (!value)
        return CUDA_ERROR_INVALID_VALUE;
    LOCK_SCOPE();
    *value = *kept;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    size_t *kept;
    TRY(find_limit(limit, &kept));
    if (limit == CU_LIMIT_SHMEM_SIZE || limit == CU_LIMIT_CIG_ENABLED) // These can only be read.
        return CUDA_ERROR_INVALID_VALUE;
    CUcontext context;
    TRY(context_current(&context));
    LOCK_SCOPE();
    if (limit == CU_LIMIT_STACK_SIZE)
        return context_resize_stacks(context, value);
    if (limit == CU_LIMIT_PRINTF_FIFO_SIZE)
        return resize_buffers(context, context->has_heap, context->limits[CU_LIMIT_MALLOC_HEAP_SIZE], value);
    if (limit == CU_LIMIT_MALLOC_HEAP_SIZE)
        return resize_buffers(context, context->has_heap, value, context->limits[CU_LIMIT_PRINTF_FIFO_SIZE]);
    *kept = value;
    return CUDA_SUCCESS;
}

static CUresult check_query(CUcontext *context, const void *result)
{
    TRY(*context ? context_check(*context) : context_current(context));
    return result ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id)
{
    TRY(check_query(&context, id));
    *id = context->id;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned *version)
{
    TRY(check_query(&context, version));
    *version = CONTEXT_API_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest)
{
    CUcontext context;
    TRY(context_current(&context));
    if (least)
        *least = 0;
    if (greatest)
        *greatest = GREATEST_PRIORITY;
    return CUDA_SUCCESS;
}

static CUresult set_peer_access(CUcontext peer, bool enable)
{
    CUcontext context;
    int can;
    TRY(context_current(&context));
    TRY(context_check(peer));
    TRY(cuDeviceCanAccessPeer(&can, context->device, peer->device));
    if (enable && !can)
        return peer->device == context->device ? CUDA_ERROR_INVALID_DEVICE
                                               : CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
    LOCK_SCOPE();
    if ((context->peers[peer->device] == peer->id) == enable)
        return enable ? CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED : CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
    context->peers[peer->device] = enable ? peer->id : 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags)
{
    return flags ? CUDA_ERROR_INVALID_VALUE : set_peer_access(peer, true);
}

CUresult cuCtxDisablePeerAccess(CUcontext peer)
{
    return set_peer_access(peer, false);
}
