/*
 * Every function of the mock driver. The rows give the prototypes, the lookup table and the checks against
 * the vendor's header.
 *
 *     ONE(name asked for, suffix of the export, first version, parameters)
 *     TWO(the same three, suffix of the per-thread twin, its first version, parameters)
 *
 * A name comes with all of its versions since CUDA 4, or a lookup would answer with an older signature.
 */
#pragma once

// clang-format off
#define DRIVER_ENTRIES(ONE, TWO) DRIVER_ENTRIES_13_0(ONE, TWO) DRIVER_ENTRIES_13_2(ONE, TWO)

#define DRIVER_ENTRIES_13_2(ONE, TWO) \
    TWO(cuMemcpyWithAttributesAsync, , 13020, _ptsz, 13020, (CUdeviceptr, CUdeviceptr, size_t, CUmemcpyAttributes *, CUstream)) \
    TWO(cuMemcpy3DWithAttributesAsync, , 13020, _ptsz, 13020, (CUDA_MEMCPY3D_BATCH_OP *, unsigned long long, CUstream))

#define DRIVER_ENTRIES_13_0(ONE, TWO) \
    ONE(cuGetProcAddress, , 11030, (const char *, void **, int, cuuint64_t)) \
    ONE(cuGetProcAddress, _v2, 12000, (const char *, void **, int, cuuint64_t, CUdriverProcAddressQueryResult *)) \
    ONE(cuGetExportTable, , 3000, (const void **, const CUuuid *)) \
    ONE(cuGetErrorName, , 6000, (CUresult, const char **)) \
    ONE(cuGetErrorString, , 6000, (CUresult, const char **)) \
    ONE(cuDriverGetVersion, , 2020, (int *)) \
    \
    ONE(cuInit, , 2000, (unsigned)) \
    ONE(cuDeviceGet, , 2000, (CUdevice *, int)) \
    ONE(cuDeviceGetCount, , 2000, (int *)) \
    ONE(cuDeviceGetName, , 2000, (char *, int, CUdevice)) \
    ONE(cuDeviceGetUuid, , 9020, (CUuuid *, CUdevice)) \
    ONE(cuDeviceGetUuid, _v2, 11040, (CUuuid *, CUdevice)) \
    ONE(cuDeviceGetPCIBusId, , 4010, (char *, int, CUdevice)) \
    ONE(cuDeviceTotalMem, _v2, 3020, (size_t *, CUdevice)) \
    ONE(cuDeviceGetAttribute, , 2000, (int *, CUdevice_attribute, CUdevice)) \
    ONE(cuDeviceComputeCapability, , 2000, (int *, int *, CUdevice)) \
    ONE(cuDeviceCanAccessPeer, , 4000, (int *, CUdevice, CUdevice)) \
    \
    ONE(cuDevicePrimaryCtxRetain, , 7000, (CUcontext *, CUdevice)) \
    ONE(cuDevicePrimaryCtxRelease, , 7000, (CUdevice)) \
    ONE(cuDevicePrimaryCtxRelease, _v2, 11000, (CUdevice)) \
    ONE(cuDevicePrimaryCtxReset, , 7000, (CUdevice)) \
    ONE(cuDevicePrimaryCtxReset, _v2, 11000, (CUdevice)) \
    ONE(cuDevicePrimaryCtxGetState, , 7000, (CUdevice, unsigned *, int *)) \
    ONE(cuCtxCreate, _v2, 3020, (CUcontext *, unsigned, CUdevice)) \
    ONE(cuCtxCreate, _v3, 11040, (CUcontext *, CUexecAffinityParam *, int, unsigned, CUdevice)) \
    ONE(cuCtxCreate, _v4, 12050, (CUcontext *, CUctxCreateParams *, unsigned, CUdevice)) \
    ONE(cuCtxDestroy, , 2000, (CUcontext)) \
    ONE(cuCtxDestroy, _v2, 4000, (CUcontext)) \
    ONE(cuCtxAttach, , 2000, (CUcontext *, unsigned)) \
    ONE(cuCtxDetach, , 2000, (CUcontext)) \
    ONE(cuCtxGetCurrent, , 4000, (CUcontext *)) \
    ONE(cuCtxSetCurrent, , 4000, (CUcontext)) \
    ONE(cuCtxPushCurrent, _v2, 4000, (CUcontext)) \
    ONE(cuCtxPopCurrent, _v2, 4000, (CUcontext *)) \
    ONE(cuCtxGetDevice, , 2000, (CUdevice *)) \
    ONE(cuCtxGetDevice, _v2, 13000, (CUdevice *, CUcontext)) \
    ONE(cuCtxSynchronize, , 2000, (void)) \
    ONE(cuCtxSynchronize, _v2, 13000, (CUcontext)) \
    ONE(cuCtxEnablePeerAccess, , 4000, (CUcontext, unsigned)) \
    ONE(cuCtxGetStreamPriorityRange, , 5050, (int *, int *)) \
    \
    ONE(cuStreamCreate, , 2000, (CUstream *, unsigned)) \
    ONE(cuStreamCreateWithPriority, , 5050, (CUstream *, unsigned, int)) \
    ONE(cuStreamDestroy, _v2, 4000, (CUstream)) \
    TWO(cuStreamSynchronize, , 2000, _ptsz, 7000, (CUstream)) \
    TWO(cuStreamQuery, , 2000, _ptsz, 7000, (CUstream)) \
    TWO(cuStreamGetCtx, , 9020, _ptsz, 9020, (CUstream, CUcontext *)) \
    TWO(cuStreamGetCtx, _v2, 12050, _ptsz, 12050, (CUstream, CUcontext *, CUgreenCtx *)) \
    TWO(cuStreamWaitEvent, , 3020, _ptsz, 7000, (CUstream, CUevent, unsigned)) \
    TWO(cuStreamIsCapturing, , 10000, _ptsz, 10000, (CUstream, CUstreamCaptureStatus *)) \
    ONE(cuEventCreate, , 2000, (CUevent *, unsigned)) \
    ONE(cuEventDestroy, _v2, 4000, (CUevent)) \
    TWO(cuEventRecord, , 2000, _ptsz, 7000, (CUevent, CUstream)) \
    ONE(cuEventQuery, , 2000, (CUevent)) \
    ONE(cuEventSynchronize, , 2000, (CUevent)) \
    ONE(cuEventElapsedTime, , 2000, (float *, CUevent, CUevent)) \
    ONE(cuEventElapsedTime, _v2, 12080, (float *, CUevent, CUevent)) \
    \
    ONE(cuModuleLoad, , 2000, (CUmodule *, const char *)) \
    ONE(cuModuleLoadData, , 2000, (CUmodule *, const void *)) \
    ONE(cuModuleLoadDataEx, , 2010, (CUmodule *, const void *, unsigned, CUjit_option *, void **)) \
    ONE(cuModuleLoadFatBinary, , 2000, (CUmodule *, const void *)) \
    ONE(cuModuleUnload, , 2000, (CUmodule)) \
    ONE(cuModuleGetFunction, , 2000, (CUfunction *, CUmodule, const char *)) \
    ONE(cuModuleGetGlobal, _v2, 3020, (CUdeviceptr *, size_t *, CUmodule, const char *)) \
    TWO(cuLaunchKernel, , 4000, _ptsz, 7000, (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, void **, void **)) \
    \
    ONE(cuMemGetInfo, _v2, 3020, (size_t *, size_t *)) \
    ONE(cuMemAlloc, _v2, 3020, (CUdeviceptr *, size_t)) \
    ONE(cuMemAllocPitch, _v2, 3020, (CUdeviceptr *, size_t *, size_t, size_t, unsigned)) \
    ONE(cuMemAllocManaged, , 6000, (CUdeviceptr *, size_t, unsigned)) \
    ONE(cuMemFree, _v2, 3020, (CUdeviceptr)) \
    ONE(cuMemAllocHost, _v2, 3020, (void **, size_t)) \
    ONE(cuMemHostAlloc, , 2020, (void **, size_t, unsigned)) \
    ONE(cuMemFreeHost, , 2000, (void *)) \
    ONE(cuMemHostGetDevicePointer, _v2, 3020, (CUdeviceptr *, void *, unsigned)) \
    ONE(cuMemGetAddressRange, _v2, 3020, (CUdeviceptr *, size_t *, CUdeviceptr)) \
    ONE(cuPointerGetAttribute, , 4000, (void *, CUpointer_attribute, CUdeviceptr)) \
    ONE(cuPointerGetAttributes, , 7000, (unsigned, CUpointer_attribute *, void **, CUdeviceptr)) \
    \
    TWO(cuMemcpy, , 4000, _ptds, 7000, (CUdeviceptr, CUdeviceptr, size_t)) \
    TWO(cuMemcpyHtoD, _v2, 3020, _ptds, 7000, (CUdeviceptr, const void *, size_t)) \
    TWO(cuMemcpyDtoH, _v2, 3020, _ptds, 7000, (void *, CUdeviceptr, size_t)) \
    TWO(cuMemcpyDtoD, _v2, 3020, _ptds, 7000, (CUdeviceptr, CUdeviceptr, size_t)) \
    TWO(cuMemcpyPeer, , 4000, _ptds, 7000, (CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, size_t)) \
    TWO(cuMemcpyAsync, , 4000, _ptsz, 7000, (CUdeviceptr, CUdeviceptr, size_t, CUstream)) \
    TWO(cuMemcpyHtoDAsync, _v2, 3020, _ptsz, 7000, (CUdeviceptr, const void *, size_t, CUstream)) \
    TWO(cuMemcpyDtoHAsync, _v2, 3020, _ptsz, 7000, (void *, CUdeviceptr, size_t, CUstream)) \
    TWO(cuMemcpyDtoDAsync, _v2, 3020, _ptsz, 7000, (CUdeviceptr, CUdeviceptr, size_t, CUstream)) \
    TWO(cuMemcpyPeerAsync, , 4000, _ptsz, 7000, (CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, size_t, CUstream)) \
    TWO(cuMemsetD8, _v2, 3020, _ptds, 7000, (CUdeviceptr, unsigned char, size_t)) \
    TWO(cuMemsetD32, _v2, 3020, _ptds, 7000, (CUdeviceptr, unsigned, size_t)) \
    TWO(cuMemsetD8Async, , 3020, _ptsz, 7000, (CUdeviceptr, unsigned char, size_t, CUstream)) \
    TWO(cuMemsetD32Async, , 3020, _ptsz, 7000, (CUdeviceptr, unsigned, size_t, CUstream)) \
    \
    ONE(cuMemHostRegister, , 4000, (void *, size_t, unsigned)) \
    ONE(cuMemHostRegister, _v2, 6050, (void *, size_t, unsigned)) \
    ONE(cuMemHostUnregister, , 4000, (void *)) \
    ONE(cuMemAdvise, , 8000, (CUdeviceptr, size_t, CUmem_advise, CUdevice)) \
    ONE(cuMemAdvise, _v2, 12020, (CUdeviceptr, size_t, CUmem_advise, CUmemLocation)) \
    TWO(cuMemPrefetchAsync, , 8000, _ptsz, 8000, (CUdeviceptr, size_t, CUdevice, CUstream)) \
    TWO(cuMemPrefetchAsync, _v2, 12020, _ptsz, 12020, (CUdeviceptr, size_t, CUmemLocation, unsigned, CUstream)) \
    \
    ONE(cuDeviceGetDefaultMemPool, , 11020, (CUmemoryPool *, CUdevice)) \
    ONE(cuDeviceGetMemPool, , 11020, (CUmemoryPool *, CUdevice)) \
    ONE(cuDeviceSetMemPool, , 11020, (CUdevice, CUmemoryPool)) \
    ONE(cuMemPoolCreate, , 11020, (CUmemoryPool *, const CUmemPoolProps *)) \
    ONE(cuMemPoolDestroy, , 11020, (CUmemoryPool)) \
    ONE(cuMemPoolTrimTo, , 11020, (CUmemoryPool, size_t)) \
    ONE(cuMemPoolGetAttribute, , 11020, (CUmemoryPool, CUmemPool_attribute, void *)) \
    ONE(cuMemPoolSetAttribute, , 11020, (CUmemoryPool, CUmemPool_attribute, void *)) \
    TWO(cuMemAllocAsync, , 11020, _ptsz, 11020, (CUdeviceptr *, size_t, CUstream)) \
    TWO(cuMemAllocFromPoolAsync, , 11020, _ptsz, 11020, (CUdeviceptr *, size_t, CUmemoryPool, CUstream)) \
    TWO(cuMemFreeAsync, , 11020, _ptsz, 11020, (CUdeviceptr, CUstream)) \
    \
    ONE(cuMemGetAllocationGranularity, , 10020, (size_t *, const CUmemAllocationProp *, CUmemAllocationGranularity_flags)) \
    ONE(cuMemAddressReserve, , 10020, (CUdeviceptr *, size_t, size_t, CUdeviceptr, unsigned long long)) \
    ONE(cuMemAddressFree, , 10020, (CUdeviceptr, size_t)) \
    ONE(cuMemCreate, , 10020, (CUmemGenericAllocationHandle *, size_t, const CUmemAllocationProp *, unsigned long long)) \
    ONE(cuMemRelease, , 10020, (CUmemGenericAllocationHandle)) \
    ONE(cuMemRetainAllocationHandle, , 11000, (CUmemGenericAllocationHandle *, void *)) \
    ONE(cuMemGetAllocationPropertiesFromHandle, , 10020, (CUmemAllocationProp *, CUmemGenericAllocationHandle)) \
    ONE(cuMemMap, , 10020, (CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle, unsigned long long)) \
    ONE(cuMemUnmap, , 10020, (CUdeviceptr, size_t)) \
    ONE(cuMemSetAccess, , 10020, (CUdeviceptr, size_t, const CUmemAccessDesc *, size_t)) \
    \
    ONE(cuIpcGetMemHandle, , 4010, (CUipcMemHandle *, CUdeviceptr)) \
    ONE(cuIpcOpenMemHandle, , 4010, (CUdeviceptr *, CUipcMemHandle, unsigned)) \
    ONE(cuIpcOpenMemHandle, _v2, 11000, (CUdeviceptr *, CUipcMemHandle, unsigned)) \
    ONE(cuIpcCloseMemHandle, , 4010, (CUdeviceptr)) \
    ONE(cuMemPoolExportPointer, , 11020, (CUmemPoolPtrExportData *, CUdeviceptr)) \
    ONE(cuMemPoolImportPointer, , 11020, (CUdeviceptr *, CUmemoryPool, CUmemPoolPtrExportData *)) \
    ONE(cuMemExportToShareableHandle, , 10020, (void *, CUmemGenericAllocationHandle, CUmemAllocationHandleType, unsigned long long)) \
    ONE(cuMemImportFromShareableHandle, , 10020, (CUmemGenericAllocationHandle *, void *, CUmemAllocationHandleType)) \
    ONE(cuImportExternalMemory, , 10000, (CUexternalMemory *, const CUDA_EXTERNAL_MEMORY_HANDLE_DESC *)) \
    ONE(cuExternalMemoryGetMappedBuffer, , 10000, (CUdeviceptr *, CUexternalMemory, const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *)) \
    ONE(cuExternalMemoryGetMappedMipmappedArray, , 10000, (CUmipmappedArray *, CUexternalMemory, const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC *)) \
    ONE(cuDestroyExternalMemory, , 10000, (CUexternalMemory)) \
    \
    ONE(cuArrayCreate, _v2, 3020, (CUarray *, const CUDA_ARRAY_DESCRIPTOR *)) \
    ONE(cuArray3DCreate, _v2, 3020, (CUarray *, const CUDA_ARRAY3D_DESCRIPTOR *)) \
    ONE(cuArrayGetDescriptor, _v2, 3020, (CUDA_ARRAY_DESCRIPTOR *, CUarray)) \
    ONE(cuArray3DGetDescriptor, _v2, 3020, (CUDA_ARRAY3D_DESCRIPTOR *, CUarray)) \
    ONE(cuArrayDestroy, , 2000, (CUarray)) \
    ONE(cuMipmappedArrayCreate, , 5000, (CUmipmappedArray *, const CUDA_ARRAY3D_DESCRIPTOR *, unsigned)) \
    ONE(cuMipmappedArrayGetLevel, , 5000, (CUarray *, CUmipmappedArray, unsigned)) \
    ONE(cuMipmappedArrayDestroy, , 5000, (CUmipmappedArray)) \
    TWO(cuMemcpyHtoA, _v2, 3020, _ptds, 7000, (CUarray, size_t, const void *, size_t)) \
    TWO(cuMemcpyAtoH, _v2, 3020, _ptds, 7000, (void *, CUarray, size_t, size_t)) \
    TWO(cuMemcpyDtoA, _v2, 3020, _ptds, 7000, (CUarray, size_t, CUdeviceptr, size_t)) \
    TWO(cuMemcpyAtoD, _v2, 3020, _ptds, 7000, (CUdeviceptr, CUarray, size_t, size_t)) \
    TWO(cuMemcpyAtoA, _v2, 3020, _ptds, 7000, (CUarray, size_t, CUarray, size_t, size_t)) \
    TWO(cuMemcpyHtoAAsync, _v2, 3020, _ptsz, 7000, (CUarray, size_t, const void *, size_t, CUstream)) \
    TWO(cuMemcpyAtoHAsync, _v2, 3020, _ptsz, 7000, (void *, CUarray, size_t, size_t, CUstream)) \
    \
    TWO(cuMemcpy2D, _v2, 3020, _ptds, 7000, (const CUDA_MEMCPY2D *)) \
    TWO(cuMemcpy2DUnaligned, _v2, 3020, _ptds, 7000, (const CUDA_MEMCPY2D *)) \
    TWO(cuMemcpy2DAsync, _v2, 3020, _ptsz, 7000, (const CUDA_MEMCPY2D *, CUstream)) \
    TWO(cuMemcpy3D, _v2, 3020, _ptds, 7000, (const CUDA_MEMCPY3D *)) \
    TWO(cuMemcpy3DAsync, _v2, 3020, _ptsz, 7000, (const CUDA_MEMCPY3D *, CUstream)) \
    TWO(cuMemcpy3DPeer, , 4000, _ptds, 7000, (const CUDA_MEMCPY3D_PEER *)) \
    TWO(cuMemcpy3DPeerAsync, , 4000, _ptsz, 7000, (const CUDA_MEMCPY3D_PEER *, CUstream)) \
    TWO(cuMemcpyBatchAsync, , 12080, _ptsz, 12080, (CUdeviceptr *, CUdeviceptr *, size_t *, size_t, CUmemcpyAttributes *, size_t *, size_t, size_t *, CUstream)) \
    TWO(cuMemcpyBatchAsync, _v2, 13000, _ptsz, 13000, (CUdeviceptr *, CUdeviceptr *, size_t *, size_t, CUmemcpyAttributes *, size_t *, size_t, CUstream)) \
    TWO(cuMemcpy3DBatchAsync, , 12080, _ptsz, 12080, (size_t, CUDA_MEMCPY3D_BATCH_OP *, size_t *, unsigned long long, CUstream)) \
    TWO(cuMemcpy3DBatchAsync, _v2, 13000, _ptsz, 13000, (size_t, CUDA_MEMCPY3D_BATCH_OP *, unsigned long long, CUstream)) \
    \
    TWO(cuStreamBeginCapture, , 10000, _ptsz, 10000, (CUstream)) \
    TWO(cuStreamBeginCapture, _v2, 10010, _ptsz, 10010, (CUstream, CUstreamCaptureMode)) \
    TWO(cuStreamBeginCaptureToGraph, , 12030, _ptsz, 12030, (CUstream, CUgraph, const CUgraphNode *, const CUgraphEdgeData *, size_t, CUstreamCaptureMode)) \
    TWO(cuStreamEndCapture, , 10000, _ptsz, 10000, (CUstream, CUgraph *)) \
    ONE(cuThreadExchangeStreamCaptureMode, , 10010, (CUstreamCaptureMode *)) \
    ONE(cuGraphCreate, , 10000, (CUgraph *, unsigned)) \
    ONE(cuGraphInstantiateWithFlags, , 11040, (CUgraphExec *, CUgraph, unsigned long long)) \
    TWO(cuGraphLaunch, , 10000, _ptsz, 10000, (CUgraphExec, CUstream)) \
    ONE(cuGraphDestroy, , 10000, (CUgraph)) \
    ONE(cuGraphExecDestroy, , 10000, (CUgraphExec))
// clang-format on
