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
#define DRIVER_ENTRIES(ONE, TWO) \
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
    TWO(cuMemsetD32Async, , 3020, _ptsz, 7000, (CUdeviceptr, unsigned, size_t, CUstream))
// clang-format on
