/* The part of the CUDA runtime API that the mock has, declared without the vendor's SDK. */
#pragma once

#include "mock/cuda/abi/driver.h"

enum {
    RUNTIME_ERRORS(DEFINE_ERROR) RUNTIME_CONSTANTS(DEFINE_CONSTANT)
};

#if RUNTIME_MAJOR <= 12
#define cudaGetDeviceProperties cudaGetDeviceProperties_v2
#endif

#define DECLARE_RUNTIME_ONE(name, parameters) EXPORT cudaError_t name parameters;
#define DECLARE_RUNTIME_TWO(name, twin, parameters) \
    EXPORT cudaError_t name parameters;             \
    EXPORT cudaError_t name##twin parameters;
RUNTIME_ENTRIES(DECLARE_RUNTIME_ONE, DECLARE_RUNTIME_TWO)

EXPORT const char *cudaGetErrorName(cudaError_t error);
EXPORT const char *cudaGetErrorString(cudaError_t error);

// No header that the checks use declares these.
EXPORT cudaError_t cudaProfilerStart(void);
EXPORT cudaError_t cudaProfilerStop(void);
#if RUNTIME_MAJOR <= 12
EXPORT cudaError_t cudaGetDeviceProperties_11(cudaDeviceProp *, int) __asm__("cudaGetDeviceProperties");
EXPORT cudaError_t cudaThreadExit(void);
EXPORT cudaError_t cudaThreadSynchronize(void);
EXPORT cudaError_t cudaThreadGetLimit(size_t *, cudaLimit);
EXPORT cudaError_t cudaThreadSetLimit(cudaLimit, size_t);
EXPORT cudaError_t cudaThreadGetCacheConfig(cudaFuncCache *);
EXPORT cudaError_t cudaThreadSetCacheConfig(cudaFuncCache);
#else
EXPORT cudaError_t cudaFuncGetParamCount(const void *, size_t *);
#endif
