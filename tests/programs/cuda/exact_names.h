/* For programs that call each version and twin of a driver function by its exported name. Needs CUDA 13. */
#pragma once

#define CUDA_ENABLE_DEPRECATED
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>

#include "common.h"

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define SYNC(name) name##_ptds
#define ASYNC(name) name##_ptsz
#else
#define SYNC(name) name
#define ASYNC(name) name
#endif

/** Call @function, and expect one event of it that has the given keys. */
#define CALL(function, arguments, event, format, ...) \
    (CHECK(function arguments), expect(event " hooked=%s " format, EXPORTED(function), __VA_ARGS__))

static inline CUdeviceptr allocate(size_t size)
{
    CUdeviceptr block;
    CALL(cuMemAlloc_v2, (&block, size), "allocate", "address=%#llx size=%zu pooled=false", block, size);
    return block;
}

static inline void release(CUdeviceptr block)
{
    CALL(cuMemFree_v2, (block), "free", "address=%#llx", block);
}

static inline CUcontext use_primary(CUdevice device)
{
    CUcontext context;
    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));
    return context;
}

static inline CUstream new_stream(void)
{
    CUstream stream;
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}
