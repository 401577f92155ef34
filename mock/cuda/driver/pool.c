/*
 * Stream-ordered allocation. A pool reserves capacity in steps, keeps it when its blocks are freed, and gives
 * back what is over its threshold when the program next waits. Its blocks outlive every context.
 */
#include "mock/cuda/driver/pool.h"

#include <stdlib.h>

#include "mock/cuda/driver/graph.h"

static struct pool *_Atomic pools; // never freed, so that a stale handle gets an error

static bool reserve(struct pool *pool, uint64_t total)
{
    if (total <= pool->reserved)
        return true;
    if (pool->model.kind == MEMORY_DEVICE &&
        !capacity_take(device_gpu(pool->model.device), total - pool->reserved))
        return false;
    pool->reserved = total;
    pool->most_reserved = total > pool->most_reserved ? total : pool->most_reserved;
    return true;
}

static void trim(struct pool *pool, uint64_t keep)
{
    keep = keep > pool->used ? keep : pool->used;
    if (keep >= pool->reserved || capacity_whole_steps(keep) >= pool->reserved)
        return;
    if (pool->model.kind == MEMORY_DEVICE)
        mock_gpu_give_back(device_gpu(pool->model.device), pool->reserved - capacity_whole_steps(keep));
    pool->reserved = capacity_whole_steps(keep);
}

void pools_release(void)
{
    if (!pools)
        return;
    LOCK_SCOPE();
    for (struct pool *pool = pools; pool; pool = pool->next)
        trim(pool, pool->threshold);
}

CUresult pool_check(const struct pool *pool)
{
    return pool && !pool->destroyed ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemPoolCreate(CUmemoryPool *result, const CUmemPoolProps *properties)
{
    if (!result || !properties || !properties->allocType ||
        properties->allocType > CU_MEM_ALLOCATION_TYPE_MANAGED)
        return CUDA_ERROR_INVALID_VALUE;
    struct region model = {.origin = FROM_POOL};
    bool managed = properties->allocType == CU_MEM_ALLOCATION_TYPE_MANAGED;
    // Managed memory need not prefer a place.
    TRY(managed && !properties->location.type ? driver_check_initialized()
                                              : memory_locate(properties->location, &model));
    if (managed)
        model.kind = MEMORY_MANAGED;
    struct pool *pool = model.holder = malloc(sizeof *pool);
    if (!pool)
        return CUDA_ERROR_OUT_OF_MEMORY;

    LOCK_SCOPE();
    *pool = (struct pool){.model = model,
                          .properties = {.type = properties->allocType,
                                         .requestedHandleTypes = properties->handleTypes,
                                         .location = properties->location},
                          .limit = properties->maxSize ? properties->maxSize : INT64_MAX,
                          .next = pools};
    *rights_at(&pool->rights, &model) = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    pools = pool;
    *result = pool;
    return CUDA_SUCCESS;
}

CUresult cuMemPoolDestroy(CUmemoryPool pool)
{
    LOCK_SCOPE();
    if (pool_check(pool) || pool->is_default)
        return CUDA_ERROR_INVALID_VALUE;
    pool->destroyed = true;
    trim(pool, 0);
    return CUDA_SUCCESS;
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t keep)
{
    LOCK_SCOPE();
    TRY(pool_check(pool));
    trim(pool, keep);
    return CUDA_SUCCESS;
}

static CUresult allocate_now(struct pool *pool, struct region *block)
{
    if (block->size > pool->limit - pool->used)
        return CUDA_ERROR_OUT_OF_MEMORY;
    uint64_t used = pool->used + block->size;
    if (used > pool->reserved && !reserve(pool, capacity_whole_steps(used)) &&
        (mock_is_card() || !reserve(pool, used)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    TRY(memory_allocate(block));
    pool->used = used;
    pool->most_used = used > pool->most_used ? used : pool->most_used;
    return CUDA_SUCCESS;
}

CUresult pool_free(const struct region *region)
{
    struct pool *pool = region->holder;
    LOCK_SCOPE();
    TRY(memory_free(region));
    pool->used -= region->size;
    if (pool->destroyed)
        trim(pool, 0);
    return CUDA_SUCCESS;
}

/** With no @pool, from the current one of the stream's device. */
static CUresult allocate(CUdeviceptr *address, size_t size, struct pool *pool, CUstream stream)
{
    CUcontext context;
    struct graph *graph;
    TRY(stream_context(stream, &context));
    TRY(capture_find(stream, &graph));
    if (!graph)
        TRY(capture_refuse_unsafe());
    LOCK_SCOPE();
    if (!pool)
        TRY(cuDeviceGetMemPool(&pool, context->device));
    if (pool_check(pool) || pool->imported || !address)
        return CUDA_ERROR_INVALID_VALUE;

    struct region block = pool->model;
    block.size = size;
    if (size)
        TRY(graph ? graph_add_allocation(graph, &block) : allocate_now(pool, &block));
    *address = as_address(block.start);
    return CUDA_SUCCESS;
}

static CUresult release(CUdeviceptr address, CUstream stream)
{
    CUcontext context;
    struct graph *graph;
    TRY(stream_context(stream, &context));
    TRY(capture_find(stream, &graph));
    if (!address)
        return CUDA_SUCCESS;
    if (!graph)
        TRY(capture_refuse_unsafe());
    return graph ? graph_add_free(graph, as_pointer(address)) : memory_free_device(as_pointer(address));
}

TWINS(cuMemAllocAsync, _ptsz, (CUdeviceptr * address, size_t size, CUstream stream),
      allocate(address, size, NULL, OR_NULL_STREAM(stream)))
TWINS(cuMemAllocFromPoolAsync, _ptsz,
      (CUdeviceptr * address, size_t size, CUmemoryPool pool, CUstream stream),
      pool ? allocate(address, size, pool, OR_NULL_STREAM(stream)) : CUDA_ERROR_INVALID_VALUE)
TWINS(cuMemFreeAsync, _ptsz, (CUdeviceptr address, CUstream stream), release(address, OR_NULL_STREAM(stream)))
