/* The CUDA memory functions that we do not wrap, and why. Each row is a name and a reason. */
#pragma once

// clang-format off
#define WHY_OLD "Has the 32-bit interface from before CUDA 3.2, which no current header names"
#define WHY_ASKS "Only answers a question"
#define WHY_SETS "Changes a setting, a hint or a right, and no memory comes or goes"
#define WHY_WRITES "Fills, unpacks or discards the contents of memory that exists"
#define WHY_EMPTY "Makes or ends a container. The memory is recorded when it is allocated or mapped"
#define WHY_SHARES "Shares memory that stays counted where it was allocated"
#define WHY_GRAPHICS "Belongs to OpenGL or VDPAU interoperation, whose memory is the graphics library's"
#define WHY_CHANGED "Changed its signature under one name. The driver call beneath it is recorded"
#define WHY_RARE "Is deprecated, or newer than CUDA 13.0. The driver call beneath it is recorded"

#define CUDA_DRIVER_LEFT_OUT(X) \
    X(cuArray3DCreate, WHY_OLD) X(cuArrayCreate, WHY_OLD) X(cuCtxCreate, WHY_OLD) X(cuMemAlloc, WHY_OLD) \
    X(cuMemAllocHost, WHY_OLD) X(cuMemAllocPitch, WHY_OLD) X(cuMemFree, WHY_OLD) X(cuMemcpy2D, WHY_OLD) \
    X(cuMemcpy2DAsync, WHY_OLD) X(cuMemcpy2DUnaligned, WHY_OLD) X(cuMemcpy3D, WHY_OLD) X(cuMemcpy3DAsync, WHY_OLD) \
    X(cuMemcpyAtoA, WHY_OLD) X(cuMemcpyAtoD, WHY_OLD) X(cuMemcpyAtoH, WHY_OLD) X(cuMemcpyAtoHAsync, WHY_OLD) \
    X(cuMemcpyDtoA, WHY_OLD) X(cuMemcpyDtoD, WHY_OLD) X(cuMemcpyDtoDAsync, WHY_OLD) X(cuMemcpyDtoH, WHY_OLD) \
    X(cuMemcpyDtoHAsync, WHY_OLD) X(cuMemcpyHtoA, WHY_OLD) X(cuMemcpyHtoAAsync, WHY_OLD) X(cuMemcpyHtoD, WHY_OLD) \
    X(cuMemcpyHtoDAsync, WHY_OLD) \
    \
    X(cuArray3DGetDescriptor, WHY_ASKS) X(cuArray3DGetDescriptor_v2, WHY_ASKS) X(cuArrayGetDescriptor, WHY_ASKS) \
    X(cuArrayGetDescriptor_v2, WHY_ASKS) X(cuArrayGetMemoryRequirements, WHY_ASKS) X(cuArrayGetPlane, WHY_ASKS) \
    X(cuArrayGetSparseProperties, WHY_ASKS) X(cuDeviceGetDefaultMemPool, WHY_ASKS) X(cuDeviceGetMemPool, WHY_ASKS) \
    X(cuDevicePrimaryCtxGetState, WHY_ASKS) X(cuMemGetAccess, WHY_ASKS) X(cuMemGetAddressRange, WHY_ASKS) \
    X(cuMemGetAddressRange_v2, WHY_ASKS) X(cuMemGetAllocationGranularity, WHY_ASKS) \
    X(cuMemGetAllocationPropertiesFromHandle, WHY_ASKS) X(cuMemGetAttribute, WHY_ASKS) \
    X(cuMemGetAttribute_v2, WHY_ASKS) X(cuMemGetDefaultMemPool, WHY_ASKS) X(cuMemGetInfo, WHY_ASKS) \
    X(cuMemGetInfo_v2, WHY_ASKS) X(cuMemGetMemPool, WHY_ASKS) X(cuMemHostGetDevicePointer, WHY_ASKS) \
    X(cuMemHostGetDevicePointer_v2, WHY_ASKS) X(cuMemHostGetFlags, WHY_ASKS) X(cuMemPoolGetAccess, WHY_ASKS) \
    X(cuMemPoolGetAttribute, WHY_ASKS) X(cuMemRangeGetAttribute, WHY_ASKS) X(cuMemRangeGetAttributes, WHY_ASKS) \
    X(cuMipmappedArrayGetLevel, WHY_ASKS) X(cuMipmappedArrayGetMemoryRequirements, WHY_ASKS) \
    X(cuMipmappedArrayGetSparseProperties, WHY_ASKS) X(cuMulticastGetGranularity, WHY_ASKS) \
    \
    X(cuCtxAttach, WHY_SETS) X(cuDevicePrimaryCtxSetFlags, WHY_SETS) X(cuDevicePrimaryCtxSetFlags_v2, WHY_SETS) \
    X(cuDeviceSetMemPool, WHY_SETS) X(cuMemAdvise, WHY_SETS) X(cuMemAdvise_v2, WHY_SETS) \
    X(cuMemPoolSetAccess, WHY_SETS) X(cuMemPoolSetAttribute, WHY_SETS) X(cuMemSetAccess, WHY_SETS) \
    X(cuMemSetMemPool, WHY_SETS) X(cuStreamAttachMemAsync, WHY_SETS) X(cuStreamAttachMemAsync_ptsz, WHY_SETS) \
    \
    X(cuMemsetD8, WHY_WRITES) X(cuMemsetD8_v2, WHY_WRITES) X(cuMemsetD8_v2_ptds, WHY_WRITES) \
    X(cuMemsetD8Async, WHY_WRITES) X(cuMemsetD8Async_ptsz, WHY_WRITES) X(cuMemsetD16, WHY_WRITES) \
    X(cuMemsetD16_v2, WHY_WRITES) X(cuMemsetD16_v2_ptds, WHY_WRITES) X(cuMemsetD16Async, WHY_WRITES) \
    X(cuMemsetD16Async_ptsz, WHY_WRITES) X(cuMemsetD32, WHY_WRITES) X(cuMemsetD32_v2, WHY_WRITES) \
    X(cuMemsetD32_v2_ptds, WHY_WRITES) X(cuMemsetD32Async, WHY_WRITES) X(cuMemsetD32Async_ptsz, WHY_WRITES) \
    X(cuMemsetD2D8, WHY_WRITES) X(cuMemsetD2D8_v2, WHY_WRITES) X(cuMemsetD2D8_v2_ptds, WHY_WRITES) \
    X(cuMemsetD2D8Async, WHY_WRITES) X(cuMemsetD2D8Async_ptsz, WHY_WRITES) X(cuMemsetD2D16, WHY_WRITES) \
    X(cuMemsetD2D16_v2, WHY_WRITES) X(cuMemsetD2D16_v2_ptds, WHY_WRITES) X(cuMemsetD2D16Async, WHY_WRITES) \
    X(cuMemsetD2D16Async_ptsz, WHY_WRITES) X(cuMemsetD2D32, WHY_WRITES) X(cuMemsetD2D32_v2, WHY_WRITES) \
    X(cuMemsetD2D32_v2_ptds, WHY_WRITES) X(cuMemsetD2D32Async, WHY_WRITES) X(cuMemsetD2D32Async_ptsz, WHY_WRITES) \
    X(cuMemBatchDecompressAsync, WHY_WRITES) X(cuMemBatchDecompressAsync_ptsz, WHY_WRITES) \
    X(cuMemDiscardBatchAsync, WHY_WRITES) X(cuMemDiscardBatchAsync_ptsz, WHY_WRITES) X(cuGraphAddMemsetNode, WHY_WRITES) \
    \
    X(cuDestroyExternalMemory, WHY_EMPTY) X(cuImportExternalMemory, WHY_EMPTY) X(cuMemAddressFree, WHY_EMPTY) \
    X(cuMemAddressReserve, WHY_EMPTY) X(cuMemPoolCreate, WHY_EMPTY) X(cuMemPoolImportFromShareableHandle, WHY_EMPTY) \
    X(cuGreenCtxCreate, WHY_EMPTY) X(cuGreenCtxDestroy, WHY_EMPTY) \
    \
    X(cuMemGetHandleForAddressRange, WHY_SHARES) \
    X(cuMemPoolExportToShareableHandle, WHY_SHARES) X(cuMulticastAddDevice, WHY_SHARES) \
    X(cuMulticastBindAddr, WHY_SHARES) X(cuMulticastBindAddr_v2, WHY_SHARES) X(cuMulticastBindMem, WHY_SHARES) \
    X(cuMulticastBindMem_v2, WHY_SHARES) X(cuMulticastCreate, WHY_SHARES) X(cuMulticastUnbind, WHY_SHARES) \
    \
    X(cuGLCtxCreate, WHY_GRAPHICS) X(cuGLCtxCreate_v2, WHY_GRAPHICS) X(cuVDPAUCtxCreate, WHY_GRAPHICS) \
    X(cuVDPAUCtxCreate_v2, WHY_GRAPHICS) X(cuGLMapBufferObject, WHY_GRAPHICS) \
    X(cuGLMapBufferObjectAsync, WHY_GRAPHICS) X(cuGLMapBufferObjectAsync_v2, WHY_GRAPHICS) \
    X(cuGLMapBufferObjectAsync_v2_ptsz, WHY_GRAPHICS) X(cuGLMapBufferObject_v2, WHY_GRAPHICS) \
    X(cuGLMapBufferObject_v2_ptds, WHY_GRAPHICS) X(cuGLUnmapBufferObject, WHY_GRAPHICS) \
    X(cuGLUnmapBufferObjectAsync, WHY_GRAPHICS) X(cuGraphicsMapResources, WHY_GRAPHICS) \
    X(cuGraphicsMapResources_ptsz, WHY_GRAPHICS) X(cuGraphicsUnmapResources, WHY_GRAPHICS) \
    X(cuGraphicsUnmapResources_ptsz, WHY_GRAPHICS)

#define CUDA_RUNTIME_LEFT_OUT(X) \
    X(cudaMemcpyBatchAsync, WHY_CHANGED) X(cudaMemcpyBatchAsync_ptsz, WHY_CHANGED) \
    X(cudaMemcpy3DBatchAsync, WHY_CHANGED) X(cudaMemcpy3DBatchAsync_ptsz, WHY_CHANGED) \
    \
    X(cudaMemcpyToArray, WHY_RARE) X(cudaMemcpyToArray_ptds, WHY_RARE) X(cudaMemcpyFromArray, WHY_RARE) \
    X(cudaMemcpyFromArray_ptds, WHY_RARE) X(cudaMemcpyArrayToArray, WHY_RARE) X(cudaMemcpyArrayToArray_ptds, WHY_RARE) \
    X(cudaMemcpyToArrayAsync, WHY_RARE) X(cudaMemcpyToArrayAsync_ptsz, WHY_RARE) X(cudaMemcpyFromArrayAsync, WHY_RARE) \
    X(cudaMemcpyFromArrayAsync_ptsz, WHY_RARE) X(cudaMemcpyWithAttributesAsync, WHY_RARE) \
    X(cudaMemcpyWithAttributesAsync_ptsz, WHY_RARE) X(cudaMemcpy3DWithAttributesAsync, WHY_RARE) \
    X(cudaMemcpy3DWithAttributesAsync_ptsz, WHY_RARE)
// clang-format on
