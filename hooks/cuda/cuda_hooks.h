/* What the CUDA hooks share: our declarations of NVIDIA's types, and the driver's devices. */
#pragma once

#include "hooks/abi.h"
#include "hooks/cuda/table.h"
#include "hooks/hook.h"

typedef unsigned long long CUdeviceptr;
typedef uint64_t cuuint64_t;
typedef int CUdevice;
typedef void *CUcontext, *CUstream, *cudaStream_t;
typedef int CUdriverProcAddressQueryResult;

typedef struct {
    unsigned char bytes[16];
} CUuuid;

enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
};

enum cudaDriverEntryPointQueryResult {
    cudaDriverEntryPointSuccess,
};

enum {
    CUDA_ERROR_NOT_SUPPORTED = 801,
    cudaErrorNotSupported = 801,
};

ASSERT_ABI(CUDA_ABI)
CUDA_DRIVER_HOOKS(DECLARE_HOOK)
CUDA_RUNTIME_HOOKS(DECLARE_HOOK)

enum {
    CUDA_DRIVER_QUERIES(QUERY_INDEX)
};
enum {
    CUDA_RUNTIME_QUERIES(QUERY_INDEX)
};
CUDA_DRIVER_QUERIES(QUERY_TYPE)
CUDA_RUNTIME_QUERIES(QUERY_TYPE)

extern struct library cuda_driver;

/** Set the device and the owner of @call from the thread's current context in @driver, if it has one. */
void cuda_note_context(struct call *call, struct instance *driver);
