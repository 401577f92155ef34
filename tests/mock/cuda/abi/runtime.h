/* The part of the CUDA runtime API that the mock has, declared without the vendor's SDK. */
#pragma once

#include "tests/mock/cuda/abi/driver.h"
#include "tests/mock/cuda/abi/runtime_entries.h"

#define DEFINE_RUNTIME_ERROR(name, runtime_name, value, meaning) runtime_name = (value),
enum {
    CUDA_ERRORS(DEFINE_RUNTIME_ERROR) RUNTIME_CONSTANTS(DEFINE_CONSTANT)
};

typedef unsigned cudaError_t, cudaMemcpyKind, cudaDeviceAttr, cudaEntryPointOutcome, cudaStreamCaptureMode;
typedef CUstream cudaStream_t;
typedef CUevent cudaEvent_t;
typedef CUmemoryPool cudaMemPool_t;
typedef CUgraph cudaGraph_t, cudaGraphExec_t;
typedef CUarray cudaArray_t, cudaArray_const_t;
typedef CUmipmappedArray cudaMipmappedArray_t;
typedef struct mock_channels cudaChannelFormatDesc;
typedef struct mock_extent cudaExtent;
typedef struct mock_pitched cudaPitchedPtr;
typedef struct mock_runtime_copy cudaMemcpy3DParms;
typedef struct mock_runtime_peer_copy cudaMemcpy3DPeerParms;
typedef struct mock_dim3 dim3;
typedef struct mock_device_properties cudaDeviceProp;
typedef struct mock_pointer_attributes cudaPointerAttributes;

#if RUNTIME_MAJOR == 12
#define cudaGetDeviceProperties cudaGetDeviceProperties_v2
#endif

#define DECLARE_RUNTIME_ONE(name, parameters) EXPORT cudaError_t name parameters;
#define DECLARE_RUNTIME_TWO(name, twin, parameters) \
    EXPORT cudaError_t name parameters;             \
    EXPORT cudaError_t name##twin parameters;
RUNTIME_ENTRIES(DECLARE_RUNTIME_ONE, DECLARE_RUNTIME_TWO)

EXPORT const char *cudaGetErrorName(cudaError_t error);
EXPORT const char *cudaGetErrorString(cudaError_t error);
