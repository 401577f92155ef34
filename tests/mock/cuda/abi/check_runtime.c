/* The mock runtime's constants, layouts and prototypes are those of the vendor's headers. */
#define CUDA_ENABLE_DEPRECATED
#include <cuda_runtime_api.h>

#define RUNTIME_MAJOR (CUDART_VERSION / 1000)
#include "tests/mock/cuda/abi/check.h"
#include "tests/mock/cuda/abi/runtime_entries.h"

typedef enum cudaMemcpyKind cudaMemcpyKind;
typedef enum cudaDeviceAttr cudaDeviceAttr;
typedef enum cudaDriverEntryPointQueryResult cudaEntryPointOutcome;
typedef enum cudaStreamCaptureMode cudaStreamCaptureMode;
typedef struct cudaChannelFormatDesc cudaChannelFormatDesc;
typedef struct cudaExtent cudaExtent;
typedef struct cudaPitchedPtr cudaPitchedPtr;
typedef struct cudaMemcpy3DParms cudaMemcpy3DParms;
typedef struct cudaMemcpy3DPeerParms cudaMemcpy3DPeerParms;
typedef struct cudaDeviceProp cudaDeviceProp;
typedef struct cudaPointerAttributes cudaPointerAttributes;

#define CHECK_ERROR(name, runtime_name, value, meaning) SAME_VALUE(runtime_name, value)
CUDA_ERRORS(CHECK_ERROR)
RUNTIME_CONSTANTS(SAME_VALUE)

SAME_SIZE(mock_dim3, dim3)
SAME_FIELD(mock_pointer_attributes, cudaPointerAttributes, type)
SAME_FIELD(mock_pointer_attributes, cudaPointerAttributes, device)
SAME_FIELD(mock_pointer_attributes, cudaPointerAttributes, devicePointer)
SAME_FIELD(mock_pointer_attributes, cudaPointerAttributes, hostPointer)

SAME_SIZE(mock_channels, cudaChannelFormatDesc)
SAME_FIELD(mock_channels, cudaChannelFormatDesc, f)
SAME_SIZE(mock_extent, cudaExtent)
SAME_FIELD(mock_pitched, cudaPitchedPtr, pitch)
SAME_FIELD(mock_pitched, cudaPitchedPtr, ysize)
SAME_FIELD(mock_runtime_copy, cudaMemcpy3DParms, kind)
// clang-format off
#define SAME_BOX(ours, theirs) \
    SAME_SIZE(ours, theirs) SAME_FIELD(ours, theirs, srcPos) SAME_FIELD(ours, theirs, srcPtr) \
    SAME_FIELD(ours, theirs, dstPos) SAME_FIELD(ours, theirs, dstPtr) SAME_FIELD(ours, theirs, extent)
// clang-format on
SAME_BOX(mock_runtime_copy, cudaMemcpy3DParms)
SAME_BOX(mock_runtime_peer_copy, cudaMemcpy3DPeerParms)

#define PROPERTY(field) SAME_FIELD(mock_device_properties, cudaDeviceProp, field)
SAME_SIZE(mock_device_properties, cudaDeviceProp)
PROPERTY(name)
PROPERTY(uuid)
PROPERTY(totalGlobalMem)
PROPERTY(sharedMemPerBlock)
PROPERTY(regsPerBlock)
PROPERTY(warpSize)
PROPERTY(memPitch)
PROPERTY(maxThreadsPerBlock)
PROPERTY(maxThreadsDim)
PROPERTY(maxGridSize)
PROPERTY(major)
PROPERTY(minor)
PROPERTY(multiProcessorCount)

#define CHECK_ONE(name, parameters) SAME_TYPE(cudaError_t parameters, __typeof__(name), #name)
#define CHECK_TWO(name, twin, parameters) CHECK_ONE(name, parameters)
RUNTIME_ENTRIES(CHECK_ONE, CHECK_TWO)
