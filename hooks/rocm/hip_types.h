/* Our declarations of the HIP types that the hooks read or pass on. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef void *hipDeviceptr_t, *hipStream_t, *hipEvent_t, *hipGraph_t, *hipGraphNode_t, *hipGraphExec_t,
    *hipMemPool_t, *hipExternalMemory_t, *hipModule_t, *hipFunction_t;
typedef void *hipArray_t, *hipMipmappedArray_t, *hipMemGenericAllocationHandle_t, hipMemPoolPtrExportData;
typedef const void *hipArray_const_t, *hipMipmappedArray_const_t;
typedef int hipDevice_t, hipMemAllocationHandleType, hipJitOption, hipGraphExecUpdateResult;

typedef struct {
    char bytes[16];
} hipUUID;

typedef struct {
    void *ptr;
    size_t pitch, xsize, ysize;
} hipPitchedPtr;

typedef struct {
    size_t width, height, depth;
} hipExtent;

typedef struct {
    uint32_t x, y, z;
} dim3;

typedef enum {
    hipMemcpyHostToHost,
    hipMemcpyHostToDevice,
    hipMemcpyDeviceToHost,
    hipMemcpyDeviceToDevice,
} hipMemcpyKind;

enum {
    hipErrorNotSupported = 801
};

typedef enum {
    hipStreamCaptureStatusActive = 1
} hipStreamCaptureStatus;

typedef int hipStreamCaptureMode;

typedef enum {
    hipMemPoolAttrReservedMemCurrent = 5
} hipMemPoolAttr;

enum {
    hipMemLocationTypeDevice = 1,
    hipMemAllocationTypeManaged = 2, // New in HIP 7.
};

typedef struct {
    int type, id;
} hipMemLocation;

typedef struct {
    int allocType, handleTypes;
    hipMemLocation location;
} hipMemPoolProps;

typedef union {
    struct {
        unsigned char compressionType;
        hipMemLocation location;
    } before_5_3;
    struct {
        int type, requestedHandleType;
        hipMemLocation location;
    } since_5_3;
} hipMemAllocationProp;

typedef struct {
    char reserved[64];
} hipIpcMemHandle_t;

typedef struct {
    unsigned long long offset, size;
} hipExternalMemoryBufferDesc;

/* Arrays. */

enum {
    hipArrayLayered = 1,
    hipArrayCubemap = 4,
};

typedef enum {
    HIP_AD_FORMAT_UNSIGNED_INT16 = 2,
    HIP_AD_FORMAT_UNSIGNED_INT32 = 3,
    HIP_AD_FORMAT_SIGNED_INT16 = 9,
    HIP_AD_FORMAT_SIGNED_INT32 = 10,
    HIP_AD_FORMAT_HALF = 16,
    HIP_AD_FORMAT_FLOAT = 32,
} hipArray_Format;

typedef struct {
    int x, y, z, w, f;
} hipChannelFormatDesc;

typedef struct {
    size_t Width, Height;
    hipArray_Format Format;
    unsigned NumChannels;
} HIP_ARRAY_DESCRIPTOR;

typedef struct {
    size_t Width, Height, Depth;
    hipArray_Format Format;
    unsigned NumChannels, Flags;
} HIP_ARRAY3D_DESCRIPTOR;

/* Copies that a structure describes. */

typedef struct {
    size_t x, y, z;
} hipPos;

typedef struct {
    hipArray_t srcArray;
    hipPos srcPos;
    hipPitchedPtr srcPtr;
    hipArray_t dstArray;
    hipPos dstPos;
    hipPitchedPtr dstPtr;
    hipExtent extent;
    hipMemcpyKind kind;
} hipMemcpy3DParms;

typedef struct {
    size_t srcXInBytes, srcY;
    int srcMemoryType;
    const void *srcHost, *srcDevice, *srcArray;
    size_t srcPitch;
    size_t dstXInBytes, dstY;
    int dstMemoryType;
    const void *dstHost, *dstDevice, *dstArray;
    size_t dstPitch;
    size_t WidthInBytes, Height;
} hip_Memcpy2D;

/* HIP 6 widened the numbers in this structure, and kept the names of the functions that take it. */
#define HIP_MEMCPY3D_OF(number)                     \
    struct {                                        \
        number srcXInBytes, srcY, srcZ, srcLOD;     \
        int srcMemoryType;                          \
        const void *srcHost, *srcDevice, *srcArray; \
        number srcPitch, srcHeight;                 \
        number dstXInBytes, dstY, dstZ, dstLOD;     \
        int dstMemoryType;                          \
        const void *dstHost, *dstDevice, *dstArray; \
        number dstPitch, dstHeight;                 \
        number WidthInBytes, Height, Depth;         \
    }
typedef HIP_MEMCPY3D_OF(unsigned) HIP_MEMCPY3D;
typedef HIP_MEMCPY3D_OF(size_t) HIP_MEMCPY3D_SINCE_6;

/* New in HIP 7.1. */

typedef struct {
    hipArray_t srcArray;
    hipPos srcPos;
    hipPitchedPtr srcPtr;
    int srcDevice;
    hipArray_t dstArray;
    hipPos dstPos;
    hipPitchedPtr dstPtr;
    int dstDevice;
    hipExtent extent;
} hipMemcpy3DPeerParms;

enum {
    hipMemcpyOperandTypeArray = 2
};

typedef struct {
    int type;
    void *pointer_or_array;
    size_t placement[3];
} hipMemcpy3DOperand;

typedef struct {
    hipMemcpy3DOperand src, dst;
    hipExtent extent;
    int srcAccessOrder;
    unsigned flags;
} hipMemcpy3DBatchOp;

// As of HIP 5.5.
typedef enum {
    hipGraphNodeTypeMemcpy = 1,
    hipGraphNodeTypeGraph = 4,
    hipGraphNodeTypeMemAlloc = 10,
    hipGraphNodeTypeMemFree = 11,
    hipGraphNodeTypeMemcpyFromSymbol = 12,
    hipGraphNodeTypeMemcpyToSymbol = 13,
} hipGraphNodeType;

typedef enum {
    hipGraphMemAttrReservedMemCurrent = 2
} hipGraphMemAttributeType;

typedef struct {
    int allocType, handleTypes; // With `location`, the start of its hipMemPoolProps.
    hipMemLocation location;
    char unread[88];
    size_t bytesize;
    void *dptr;
} hipMemAllocNodeParams;

typedef struct {
    hipGraphNodeType type;
    int reserved0[3];
    union {
        struct {
            int flags, reserved[3];
            hipMemcpy3DParms copyParams;
        } memcpy;
        hipGraph_t graph;
    };
} hipGraphNodeParams;

typedef struct {
    hipGraphNode_t errNode_out;
    unsigned long long flags;
} hipGraphInstantiateParams;
