/* A launch is checked against the card and the kernel, and nothing is run. */
#include "mock/cuda/driver/code.h"
#include "mock/cuda/driver/graph.h"
#include "mock/refusal.h"

static CUresult check_option(CUfunction function, const CUlaunchConfig *launch,
                             const struct mock_launch_option *option)
{
    if (option->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && option->value.enabled) {
        int blocks = occupancy_blocks(function, (int)volume(launch->block), launch->sharedMemBytes) *
                     mock_card()->processors;
        return volume(launch->grid) > (uint64_t)blocks ? CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE
                                                       : CUDA_SUCCESS;
    }
    if (option->id == CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE && option->value.enabled) {
        mock_refuse("cuLaunchKernelEx of a graph node that the device updates", NULL);
        return CUDA_ERROR_NOT_SUPPORTED;
    }
    return CUDA_SUCCESS;
}

static CUresult check_launch(CUfunction function, const CUlaunchConfig *launch)
{
    if (!launch_shape_is_valid(launch->grid, launch->block) ||
        launch->sharedMemBytes >
            (unsigned)function->attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES])
        return CUDA_ERROR_INVALID_VALUE;
    int threads = (int)volume(launch->block);
    if (threads > function->attributes[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK]) {
        bool lacks_registers =
            threads > occupancy_most_threads(function->attributes[CU_FUNC_ATTRIBUTE_NUM_REGS]);
        return lacks_registers ? CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES : CUDA_ERROR_INVALID_VALUE;
    }
    struct mock_dim3 cluster, grid = launch->grid;
    TRY(occupancy_cluster(function, launch, &cluster));
    if (cluster.x && (grid.x % cluster.x || grid.y % cluster.y || grid.z % cluster.z))
        return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    for (unsigned index = 0; index < launch->numAttrs; index++)
        TRY(check_option(function, launch, &launch->attrs[index]));
    return CUDA_SUCCESS;
}

static CUresult submit(const CUlaunchConfig *launch, CUfunction function, CUstream null_stream)
{
    if (!launch)
        return CUDA_ERROR_INVALID_VALUE;
    CUstream stream = OR_NULL_STREAM(launch->hStream);
    CUcontext context;
    struct graph *graph;
    TRY(stream_context(stream, &context));
    TRY(capture_find(stream, &graph));
    TRY(function_resolve(&function));
    TRY(check_launch(function, launch));
    TRY(kernel_load(function->kernel, context));
    if (function->kernel->library->calls_malloc)
        TRY(context_prepare_heap(context));
    TRY(graph ? graph_add_kernel(graph, function, launch->grid, launch->block, launch->sharedMemBytes)
              : context_prepare_launch(context,
                                       (size_t)function->attributes[CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES]));
    for (unsigned index = 0; index < launch->numAttrs; index++) {
        const struct mock_launch_option *option = &launch->attrs[index];
        if (option->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT ||
            option->id == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT)
            TRY(cuEventRecord(option->value.event, stream));
    }
    return CUDA_SUCCESS;
}

static const struct mock_launch_option cooperative = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.enabled = true}};

#define SHAPE                                                                                                \
    unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, \
        unsigned shared_bytes, CUstream stream
#define LAUNCH_OF_SHAPE(is_cooperative)             \
    (&(CUlaunchConfig){{grid_x, grid_y, grid_z},    \
                       {block_x, block_y, block_z}, \
                       shared_bytes,                \
                       stream,                      \
                       &cooperative,                \
                       is_cooperative})

TWINS(cuLaunchKernel, _ptsz, (CUfunction function, SHAPE, UNUSED void **arguments, UNUSED void **extra),
      submit(LAUNCH_OF_SHAPE(false), function, null_stream))
TWINS(cuLaunchCooperativeKernel, _ptsz, (CUfunction function, SHAPE, UNUSED void **arguments),
      submit(LAUNCH_OF_SHAPE(true), function, null_stream))
TWINS(cuLaunchKernelEx, _ptsz,
      (const CUlaunchConfig *launch, CUfunction function, UNUSED void **arguments, UNUSED void **extra),
      submit(launch, function, null_stream))
