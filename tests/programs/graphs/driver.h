/* Nodes by hand, on the first GPU. With LOOKED_UP each function comes from the lookup, as in NVIDIA's
 * runtime. */
#pragma once

#include <cuda.h>

#include "../cuda/common.h"

#ifdef LOOKED_UP
#include "../cuda/open_driver.h"

static inline void *look_up(const char *name, int version)
{
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    const cuuint64_t flags = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
#else
    const cuuint64_t flags = CU_GET_PROC_ADDRESS_DEFAULT;
#endif
    __typeof__(&cuGetProcAddress) ask = driver_symbol("cuGetProcAddress_v2");
    void *function;
    REQUIRE(ask(name, &function, version, flags, NULL) == CUDA_SUCCESS && function);
    return function;
}
#define DRIVER(name) ((__typeof__(&(name)))look_up(#name, CUDA_VERSION))
#else
#define DRIVER(name) name
#endif

static CUcontext context;
static CUstream stream;

static inline void start(void)
{
    CHECK(DRIVER(cuInit)(0));
    CHECK(DRIVER(cuDevicePrimaryCtxRetain)(&context, 0));
    CHECK(DRIVER(cuCtxSetCurrent)(context));
    CHECK(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
}

static inline CUgraph new_graph(void)
{
    CUgraph graph;
    CHECK(DRIVER(cuGraphCreate)(&graph, 0));
    return graph;
}

static inline CUgraphExec instantiate(CUgraph graph, unsigned flags)
{
    CUgraphExec executable;
    CHECK(DRIVER(cuGraphInstantiateWithFlags)(&executable, graph, flags));
    return executable;
}

static inline void launch(CUgraphExec executable)
{
    CHECK(DRIVER(cuGraphLaunch)(executable, stream));
    CHECK(DRIVER(cuStreamSynchronize)(stream));
}

static inline void begin_capture(void)
{
    CHECK(DRIVER(cuStreamBeginCapture)(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
}

static inline CUgraph end_capture(void)
{
    CUgraph graph;
    CHECK(DRIVER(cuStreamEndCapture)(stream, &graph));
    return graph;
}

static inline CUDA_MEM_ALLOC_NODE_PARAMS block_of(size_t size)
{
    return (CUDA_MEM_ALLOC_NODE_PARAMS){.poolProps = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                                      .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}},
                                        .bytesize = size};
}

static inline CUDA_MEMCPY3D copy_of(CUdeviceptr to, CUdeviceptr from, size_t size)
{
    return (CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                           .srcDevice = from,
                           .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                           .dstDevice = to,
                           .WidthInBytes = size,
                           .Height = 1,
                           .Depth = 1};
}

static inline uint64_t graphs_reserve(void)
{
    uint64_t bytes;
    CHECK(DRIVER(cuDeviceGetGraphMemAttribute)(0, CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT, &bytes));
    return bytes;
}
