/*
 * Our declarations of NVIDIA's types. A structure stops after the last field that we read, unless it is
 * passed by value or in an array. layout.h holds them to the vendor's headers.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef unsigned long long CUdeviceptr, CUmemGenericAllocationHandle;
typedef uint64_t cuuint64_t;
typedef int CUdevice;
typedef void *CUcontext, *CUstream, *CUarray, *CUmipmappedArray, *CUmemoryPool, *CUexternalMemory, *CUgraph,
    *CUgraphExec, *CUgraphNode, *CUevent;
typedef void *CUmodule, *CUlibrary, *CUfunction, *CUkernel;
typedef int CUlimit, CUfunction_attribute, CUjit_option, CUlibraryOption;
typedef void *cudaStream_t, *cudaMemPool_t, *cudaArray_t, *cudaArray_const_t, *cudaMipmappedArray_t;
typedef int CUdriverProcAddressQueryResult, CUstreamCaptureStatus, CUstreamCaptureMode, CUmemPool_attribute,
    CUpointer_attribute, CUdevice_attribute, CUgraphNodeType, CUgraphMem_attribute, CUmemAllocationHandleType;

// These are only passed on.
typedef void CUgraphEdgeData, CUgraphExecUpdateResult, CUgraphExecUpdateResultInfo, CUexecAffinityParam,
    CUctxCreateParams, CUmemcpyAttributes, CUmemPoolPtrExportData, CUarrayMapInfo,
    CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC;
struct cudaChannelFormatDesc;
struct cudaMemcpy3DParms;
struct cudaMemcpy3DPeerParms;

enum {
    CUDA_ERROR_OUT_OF_MEMORY = 2,
    CUDA_ERROR_NOT_SUPPORTED = 801,
    cudaErrorNotSupported = 801,

    CU_MEMORYTYPE_HOST = 1,
    CU_MEMORYTYPE_DEVICE = 2,
    CU_MEMORYTYPE_ARRAY = 3,
    CU_MEM_LOCATION_TYPE_DEVICE = 1,
    CU_MEMCPY_OPERAND_TYPE_ARRAY = 2,
    CU_STREAM_CAPTURE_STATUS_NONE = 0,
    CU_STREAM_CAPTURE_MODE_RELAXED = 2,
    CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR = 1,
    CU_MEM_HANDLE_TYPE_FABRIC = 8,
    CU_IPC_HANDLE_SIZE = 64, // Also of a fabric handle, and of what names a pool's block.
    CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT = 5,

    CU_LIMIT_STACK_SIZE = 0,
    CU_LIMIT_PRINTF_FIFO_SIZE = 1,
    CU_LIMIT_MALLOC_HEAP_SIZE = 2,
    CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,

    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    CU_DEVICE_ATTRIBUTE_INTEGRATED = 18,
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39,
    CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
    CU_POINTER_ATTRIBUTE_IS_MANAGED = 8,
    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9,
    CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE = 17,

    CU_STREAM_CAPTURE_STATUS_ACTIVE = 1,
    CU_GRAPH_NODE_TYPE_KERNEL = 0,
    CU_GRAPH_NODE_TYPE_MEMCPY = 1,
    CU_GRAPH_NODE_TYPE_GRAPH = 4,
    CU_GRAPH_NODE_TYPE_MEM_ALLOC = 10,
    CU_GRAPH_NODE_TYPE_MEM_FREE = 11,
    CU_GRAPH_NODE_TYPE_CONDITIONAL = 13,
    CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT = 2,
    CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH = 1,
    CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH = 4,

    CUDA_ARRAY3D_LAYERED = 0x01,
    CUDA_ARRAY3D_CUBEMAP = 0x04,
    CUDA_ARRAY3D_SPARSE = 0x40,
    CUDA_ARRAY3D_DEFERRED_MAPPING = 0x80,

    CU_AD_FORMAT_UNSIGNED_INT8 = 0x01,
    CU_AD_FORMAT_UNSIGNED_INT16 = 0x02,
    CU_AD_FORMAT_UNSIGNED_INT32 = 0x03,
    CU_AD_FORMAT_SIGNED_INT8 = 0x08,
    CU_AD_FORMAT_SIGNED_INT16 = 0x09,
    CU_AD_FORMAT_SIGNED_INT32 = 0x0a,
    CU_AD_FORMAT_HALF = 0x10,
    CU_AD_FORMAT_FLOAT = 0x20,
    CU_AD_FORMAT_BC1_UNORM = 0x91,
    CU_AD_FORMAT_BC1_UNORM_SRGB = 0x92,
    CU_AD_FORMAT_BC4_UNORM = 0x97,
    CU_AD_FORMAT_BC4_SNORM = 0x98,
    CU_AD_FORMAT_UNORM_INT8X1 = 0xc0,
    CU_AD_FORMAT_UNORM_INT16X1 = 0xc3,
    CU_AD_FORMAT_UNORM_INT16X4 = 0xc5,
    CU_AD_FORMAT_SNORM_INT16X1 = 0xc9,
    CU_AD_FORMAT_SNORM_INT16X4 = 0xcb,
};

enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
};

enum cudaDriverEntryPointQueryResult {
    cudaDriverEntryPointSuccess,
};

typedef struct {
    unsigned char bytes[16];
} CUuuid;

typedef struct {
    char reserved[64];
} CUipcMemHandle;

typedef struct {
    unsigned unread[7];
    CUstream hStream;
} CUlaunchConfig;

typedef struct {
    unsigned type;
    int id;
} CUmemLocation;

typedef struct {
    unsigned type, requestedHandleTypes;
    CUmemLocation location;
    uint64_t unread[2]; // The driver fills these too.
} CUmemAllocationProp;

typedef struct {
    unsigned long long offset, size;
} CUDA_EXTERNAL_MEMORY_BUFFER_DESC;

typedef struct {
    size_t Width, Height;
    unsigned Format, NumChannels;
} CUDA_ARRAY_DESCRIPTOR;

typedef struct {
    size_t Width, Height, Depth;
    unsigned Format, NumChannels, Flags;
} CUDA_ARRAY3D_DESCRIPTOR;

typedef struct {
    size_t srcXInBytes, srcY;
    unsigned srcMemoryType;
    const void *srcHost;
    CUdeviceptr srcDevice;
    CUarray srcArray;
    size_t srcPitch;
    size_t dstXInBytes, dstY;
    unsigned dstMemoryType;
    void *dstHost;
    CUdeviceptr dstDevice;
    CUarray dstArray;
    size_t dstPitch;
    size_t WidthInBytes, Height;
} CUDA_MEMCPY2D;

typedef struct {
    size_t srcXInBytes, srcY, srcZ, srcLOD;
    unsigned srcMemoryType;
    const void *srcHost;
    CUdeviceptr srcDevice;
    CUarray srcArray;
    CUcontext srcContext;
    size_t srcPitch, srcHeight;
    size_t dstXInBytes, dstY, dstZ, dstLOD;
    unsigned dstMemoryType;
    void *dstHost;
    CUdeviceptr dstDevice;
    CUarray dstArray;
    CUcontext dstContext;
    size_t dstPitch, dstHeight;
    size_t WidthInBytes, Height, Depth;
} CUDA_MEMCPY3D, CUDA_MEMCPY3D_PEER;

typedef struct {
    struct {
        unsigned allocType, handleTypes;
        CUmemLocation location;
        uint64_t unread[9];
    } poolProps;
    const void *accessDescs;
    size_t accessDescCount, bytesize;
    CUdeviceptr dptr;
} CUDA_MEM_ALLOC_NODE_PARAMS;

typedef struct {
    CUgraphNodeType type;
    int unread[3];
    union {
        struct {
            uint64_t unread[2];
            CUDA_MEMCPY3D copyParams;
        } memcpy;
        struct {
            CUgraph graph;
        } graph;
        struct {
            uint64_t handle;
            unsigned type, size;
            CUgraph *phGraph_out;
        } conditional;
    };
} CUgraphNodeParams;

typedef struct {
    cuuint64_t flags;
} CUDA_GRAPH_INSTANTIATE_PARAMS;

typedef struct {
    unsigned type;
    union {
        struct {
            CUdeviceptr ptr;
            uint64_t unread[3];
        } ptr;
        struct {
            CUarray array;
        } array;
    } op;
} CUmemcpy3DOperand;

struct cudaExtent {
    size_t width, height, depth;
};

struct cudaPitchedPtr {
    void *ptr;
    size_t pitch;
};

typedef struct {
    CUmemcpy3DOperand src, dst;
    struct cudaExtent extent;
    unsigned srcAccessOrder, flags;
} CUDA_MEMCPY3D_BATCH_OP;
