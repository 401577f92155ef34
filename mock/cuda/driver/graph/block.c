/* The memory of allocation nodes. A block keeps its address while it is allocated or any node names it. */
#include <stdlib.h>

#include "mock/cuda/driver/graph/model.h"
#include "mock/cuda/driver/heap.h"

struct graph_block {
    struct region region;
    size_t references;
    bool live;
};

/** By CUgraphMem_attribute. What is reserved is the most that was in use since the last trim. */
static uint64_t figures[MOCK_MAX_GPUS][CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH + 1];

CUresult graph_block_create(struct region *region, struct graph_block **result)
{
    struct graph_block *block = region->holder = malloc(sizeof *block);
    region->origin = FROM_GRAPH;
    if (!block || !heap_allocate(region)) {
        free(block);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *block = (struct graph_block){.region = *region, .references = 1};
    *result = block;
    return CUDA_SUCCESS;
}

CUresult graph_block_find(const void *start, struct graph_block **result)
{
    struct region region;
    if (!heap_find(start, &region) || region.start != start || region.origin != FROM_GRAPH)
        return CUDA_ERROR_INVALID_VALUE;
    graph_block_retain(*result = region.holder);
    return CUDA_SUCCESS;
}

void graph_block_retain(struct graph_block *block)
{
    LOCK_SCOPE();
    block->references++;
}

void graph_block_release(struct graph_block *block)
{
    LOCK_SCOPE();
    if (--block->references)
        return;
    heap_free(block->region.start);
    free(block);
}

/** On a card, graphs take capacity in steps, and keep it until a trim. The caller holds the driver's lock. */
static CUresult reserve(CUdevice device, uint64_t used, bool may_shrink)
{
    uint64_t *figure = figures[device], *held = &figure[CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT];
    uint64_t wanted = mock_is_card() ? capacity_whole_steps(used) : used;
    if (wanted <= *held && !may_shrink)
        return CUDA_SUCCESS;
    if (mock_is_card() && wanted < *held)
        mock_gpu_give_back(device_gpu(device), *held - wanted);
    else if (mock_is_card() && !capacity_take(device_gpu(device), wanted - *held))
        return CUDA_ERROR_OUT_OF_MEMORY;
    *held = wanted;
    if (figure[CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH] < wanted)
        figure[CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH] = wanted;
    return CUDA_SUCCESS;
}

CUresult graph_block_allocate(struct graph_block *block)
{
    LOCK_SCOPE();
    if (block->live) // An earlier launch allocated it, and nothing has freed it.
        return CUDA_ERROR_INVALID_VALUE;
    uint64_t *figure = figures[block->region.device];
    uint64_t used = figure[CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT] + block->region.size;
    TRY(reserve(block->region.device, used, false));
    TRY(books_charge(&block->region));
    block->live = true;
    block->references++;

    figure[CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT] = used;
    if (figure[CU_GRAPH_MEM_ATTR_USED_MEM_HIGH] < used)
        figure[CU_GRAPH_MEM_ATTR_USED_MEM_HIGH] = used;
    return CUDA_SUCCESS;
}

CUresult graph_block_free(struct graph_block *block)
{
    LOCK_SCOPE();
    if (!block->live)
        return CUDA_ERROR_INVALID_VALUE;
    block->live = false;
    books_refund(&block->region);
    figures[block->region.device][CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT] -= block->region.size;
    graph_block_release(block);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGraphMemTrim(CUdevice device)
{
    TRY(device_check(device));
    LOCK_SCOPE();
    return reserve(device, figures[device][CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT], true);
}

CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, void *value)
{
    TRY(device_check(device));
    if (!value || attribute > CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH)
        return CUDA_ERROR_INVALID_VALUE;
    LOCK_SCOPE();
    *(uint64_t *)value = figures[device][attribute];
    return CUDA_SUCCESS;
}

CUresult cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, void *value)
{
    TRY(device_check(device));
    bool is_high =
        attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH || attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH;
    if (!is_high || !value || *(const uint64_t *)value)
        return CUDA_ERROR_INVALID_VALUE;
    LOCK_SCOPE();
    figures[device][attribute] =
        figures[device][attribute - 1]; // A mark starts again from the current figure.
    return CUDA_SUCCESS;
}
