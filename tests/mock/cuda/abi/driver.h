/* The part of the CUDA driver API that the mock has, declared without the vendor's SDK. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "tests/mock/cuda/abi/constants.h"
#include "tests/mock/cuda/abi/driver_entries.h"
#include "tests/mock/cuda/abi/structs.h"

#define EXPORT __attribute__((visibility("default")))

#define DEFINE_ERROR(name, runtime_name, value, meaning) name = (value),
#define DEFINE_CONSTANT(name, value) name = (value),
typedef enum {
    CUDA_ERRORS(DEFINE_ERROR)
} CUresult;
enum {
    CUDA_CONSTANTS(DEFINE_CONSTANT)
};

typedef int CUdevice;
typedef unsigned long long CUdeviceptr, CUmemGenericAllocationHandle;
typedef uint64_t cuuint64_t;
typedef unsigned CUdevice_attribute, CUpointer_attribute, CUdriverProcAddressQueryResult, CUjit_option,
    CUstreamCaptureStatus, CUstreamCaptureMode, CUmem_advise, CUmemPool_attribute,
    CUmemAllocationGranularity_flags, CUmemAllocationHandleType;

typedef struct context *CUcontext;
typedef struct green_context *CUgreenCtx;
typedef struct stream *CUstream;
typedef struct event *CUevent;
typedef struct module *CUmodule;
typedef struct function *CUfunction;
typedef struct affinity CUexecAffinityParam;
typedef struct context_parameters CUctxCreateParams;
typedef struct pool *CUmemoryPool;
typedef struct array *CUarray;
typedef struct mipmap *CUmipmappedArray;
typedef struct graph *CUgraph, *CUgraphExec;
typedef struct node *CUgraphNode;
typedef struct edge CUgraphEdgeData;
typedef struct access CUmemAccessDesc;
typedef struct copy_hints CUmemcpyAttributes;
typedef struct external *CUexternalMemory;
typedef struct external_source CUDA_EXTERNAL_MEMORY_HANDLE_DESC;

typedef struct mock_share CUipcMemHandle, CUmemPoolPtrExportData;
typedef struct mock_external_buffer CUDA_EXTERNAL_MEMORY_BUFFER_DESC;
typedef struct mock_external_mipmap CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC;
typedef struct mock_uuid CUuuid;
typedef struct mock_location CUmemLocation;
typedef struct mock_allocation_properties CUmemAllocationProp;
typedef struct mock_pool_properties CUmemPoolProps;
typedef struct mock_array_2d CUDA_ARRAY_DESCRIPTOR;
typedef struct mock_array_3d CUDA_ARRAY3D_DESCRIPTOR;
typedef struct mock_copy_2d CUDA_MEMCPY2D;
typedef struct mock_copy_3d CUDA_MEMCPY3D, CUDA_MEMCPY3D_PEER;
typedef struct mock_batch_copy CUDA_MEMCPY3D_BATCH_OP;

#define CU_STREAM_LEGACY ((CUstream)1)
#define CU_STREAM_PER_THREAD ((CUstream)2)

#define DECLARE_ONE(name, suffix, version, parameters) EXPORT CUresult name##suffix parameters;
#define DECLARE_TWO(name, suffix, version, twin, twin_version, parameters) \
    EXPORT CUresult name##suffix parameters;                               \
    EXPORT CUresult name##suffix##twin parameters;
DRIVER_ENTRIES(DECLARE_ONE, DECLARE_TWO)
