/* The memory of allocation nodes. A block keeps its address while it is allocated or any node names it. */
#include <stdlib.h>

#include "mock/cuda/driver/graph/model.h"
#include "mock/cuda/driver/heap.h"

struct graph_block {
    struct region region;
    size_t references;
    bool live;
    bool will_live; // In the launch that is being planned.
};

/** What a device's graphs hold. They reserve the most that their blocks have taken since the last trim. */
static struct {
    uint64_t live, reserved;
    uint64_t used_mark, reserved_mark; // The two high-water marks, which are reset separately.
} figures[MOCK_MAX_GPUS];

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

/** On a card, graphs take capacity in steps. The caller holds the driver's lock. */
static CUresult reserve(CUdevice device, uint64_t live, bool may_shrink)
{
    uint64_t held = figures[device].reserved, wanted = mock_is_card() ? capacity_whole_steps(live) : live;
    if (wanted <= held && !may_shrink)
        return CUDA_SUCCESS;
    if (wanted < held)
        mock_gpu_give_back(device_gpu(device), held - wanted);
    else if (!capacity_take(device_gpu(device), wanted - held))
        return CUDA_ERROR_OUT_OF_MEMORY;
    figures[device].reserved = wanted;
    if (figures[device].used_mark < wanted)
        figures[device].used_mark = wanted;
    if (figures[device].reserved_mark < wanted)
        figures[device].reserved_mark = wanted;
    return CUDA_SUCCESS;
}

static uint64_t bytes_on_device(const struct graph_block *block)
{
    return block->region.kind == MEMORY_DEVICE ? block->region.size : 0;
}

struct plan {
    uint64_t live[MOCK_MAX_GPUS], peak[MOCK_MAX_GPUS];
    bool is_invalid; // It allocates a block that is live, or frees one that is not.
};

static void forget_plan(UNUSED struct plan *plan, const struct work *work)
{
    work->block->will_live = work->block->live;
}

static void plan_relaunch(struct plan *plan, const struct work *work)
{
    if (work->parameters.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC && work->block->will_live) {
        work->block->will_live = false;
        plan->live[work->block->region.device] -= bytes_on_device(work->block);
    }
}

static void plan_node(struct plan *plan, const struct work *work)
{
    struct graph_block *block = work->block;
    bool allocates = work->parameters.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC;
    uint64_t *live = &plan->live[block->region.device], *peak = &plan->peak[block->region.device];
    if (block->will_live == allocates) {
        plan->is_invalid = true;
        return;
    }
    block->will_live = allocates;
    *live = allocates ? *live + bytes_on_device(block) : *live - bytes_on_device(block);
    *peak = *live > *peak ? *live : *peak;
}

static void plan_graph(struct plan *plan, const struct graph *graph,
                       void (*step)(struct plan *, const struct work *))
{
    for (size_t index = 0; graph->has_memory_nodes && index < graph->order.count; index++) {
        const struct work *work = &graph->order.nodes[index]->work;
        if (work->block)
            step(plan, work);
        else if (work->child_count)
            plan_graph(plan, work->children[0], step);
    }
}

CUresult graph_reserve(const struct graph *graph, bool is_launch)
{
    if (!graph->has_memory_nodes)
        return CUDA_SUCCESS;
    LOCK_SCOPE();
    struct plan plan = {0};
    for (int device = 0; device < MOCK_MAX_GPUS; device++)
        plan.live[device] = figures[device].live;
    plan_graph(&plan, graph, forget_plan);
    if (!is_launch || (graph->flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH))
        plan_graph(&plan, graph, plan_relaunch);
    plan_graph(&plan, graph, plan_node);
    if (is_launch && plan.is_invalid)
        return CUDA_ERROR_INVALID_VALUE;
    for (int device = 0; device < MOCK_MAX_GPUS; device++)
        TRY(reserve(device, plan.peak[device], false));
    return CUDA_SUCCESS;
}

CUresult graph_block_allocate(struct graph_block *block)
{
    LOCK_SCOPE();
    if (block->live)
        return CUDA_ERROR_INVALID_VALUE;
    // Another thread may have launched or trimmed since graph_reserve().
    uint64_t live = figures[block->region.device].live + bytes_on_device(block);
    TRY(reserve(block->region.device, live, false));
    TRY(books_charge(&block->region));
    block->live = true;
    block->references++;
    figures[block->region.device].live = live;
    return CUDA_SUCCESS;
}

CUresult graph_block_free(struct graph_block *block)
{
    LOCK_SCOPE();
    if (!block->live)
        return CUDA_ERROR_INVALID_VALUE;
    block->live = false;
    books_refund(&block->region);
    figures[block->region.device].live -= bytes_on_device(block);
    graph_block_release(block);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGraphMemTrim(CUdevice device)
{
    TRY(device_check(device));
    LOCK_SCOPE();
    return reserve(device, figures[device].live, true);
}

static uint64_t *mark_of(CUdevice device, CUgraphMem_attribute attribute)
{
    return attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH       ? &figures[device].used_mark
           : attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH ? &figures[device].reserved_mark
                                                              : NULL;
}

// What is "used" is what is mapped for graphs, whether or not their blocks are live.
CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, void *value)
{
    TRY(device_check(device));
    if (!value || attribute > CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH)
        return CUDA_ERROR_INVALID_VALUE;
    LOCK_SCOPE();
    const uint64_t *mark = mark_of(device, attribute);
    *(uint64_t *)value = mark ? *mark : figures[device].reserved;
    return CUDA_SUCCESS;
}

CUresult cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, void *value)
{
    TRY(device_check(device));
    uint64_t *mark = mark_of(device, attribute);
    if (!mark || !value || *(const uint64_t *)value)
        return CUDA_ERROR_INVALID_VALUE;
    LOCK_SCOPE();
    *mark = figures[device].reserved;
    return CUDA_SUCCESS;
}
