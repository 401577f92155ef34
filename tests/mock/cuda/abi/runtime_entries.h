/*
 * The public functions of the mock runtime that return an error code.
 *
 *     ONE(name, parameters)
 *     TWO(name, suffix of the per-thread twin, parameters)
 */
#pragma once

// clang-format off
#define RUNTIME_ENTRIES(ONE, TWO) \
    ONE(cudaGetLastError, (void)) \
    ONE(cudaPeekAtLastError, (void)) \
    ONE(cudaDriverGetVersion, (int *)) \
    ONE(cudaRuntimeGetVersion, (int *)) \
    TWO(cudaGetDriverEntryPoint, _ptsz, (const char *, void **, unsigned long long, cudaEntryPointOutcome *)) \
    TWO(cudaGetDriverEntryPointByVersion, _ptsz, (const char *, void **, unsigned, unsigned long long, cudaEntryPointOutcome *)) \
    \
    ONE(cudaGetDeviceCount, (int *)) \
    ONE(cudaGetDevice, (int *)) \
    ONE(cudaSetDevice, (int)) \
    ONE(cudaGetDeviceProperties, (cudaDeviceProp *, int)) \
    ONE(cudaDeviceGetAttribute, (int *, cudaDeviceAttr, int)) \
    ONE(cudaDeviceGetPCIBusId, (char *, int, int)) \
    ONE(cudaDeviceCanAccessPeer, (int *, int, int)) \
    ONE(cudaDeviceEnablePeerAccess, (int, unsigned)) \
    ONE(cudaDeviceSynchronize, (void)) \
    ONE(cudaDeviceReset, (void)) \
    \
    ONE(cudaStreamCreate, (cudaStream_t *)) \
    ONE(cudaStreamCreateWithFlags, (cudaStream_t *, unsigned)) \
    ONE(cudaStreamCreateWithPriority, (cudaStream_t *, unsigned, int)) \
    ONE(cudaStreamDestroy, (cudaStream_t)) \
    TWO(cudaStreamSynchronize, _ptsz, (cudaStream_t)) \
    TWO(cudaStreamQuery, _ptsz, (cudaStream_t)) \
    TWO(cudaStreamWaitEvent, _ptsz, (cudaStream_t, cudaEvent_t, unsigned)) \
    ONE(cudaEventCreate, (cudaEvent_t *)) \
    ONE(cudaEventCreateWithFlags, (cudaEvent_t *, unsigned)) \
    ONE(cudaEventDestroy, (cudaEvent_t)) \
    TWO(cudaEventRecord, _ptsz, (cudaEvent_t, cudaStream_t)) \
    ONE(cudaEventQuery, (cudaEvent_t)) \
    ONE(cudaEventSynchronize, (cudaEvent_t)) \
    ONE(cudaEventElapsedTime, (float *, cudaEvent_t, cudaEvent_t)) \
    TWO(cudaLaunchKernel, _ptsz, (const void *, dim3, dim3, void **, size_t, cudaStream_t)) \
    \
    ONE(cudaMemGetInfo, (size_t *, size_t *)) \
    ONE(cudaMalloc, (void **, size_t)) \
    ONE(cudaMallocPitch, (void **, size_t *, size_t, size_t)) \
    ONE(cudaMallocManaged, (void **, size_t, unsigned)) \
    ONE(cudaFree, (void *)) \
    ONE(cudaMallocHost, (void **, size_t)) \
    ONE(cudaHostAlloc, (void **, size_t, unsigned)) \
    ONE(cudaFreeHost, (void *)) \
    ONE(cudaHostGetDevicePointer, (void **, void *, unsigned)) \
    ONE(cudaPointerGetAttributes, (cudaPointerAttributes *, const void *)) \
    ONE(cudaGetSymbolAddress, (void **, const void *)) \
    ONE(cudaGetSymbolSize, (size_t *, const void *)) \
    \
    TWO(cudaMemcpy, _ptds, (void *, const void *, size_t, cudaMemcpyKind)) \
    TWO(cudaMemcpyAsync, _ptsz, (void *, const void *, size_t, cudaMemcpyKind, cudaStream_t)) \
    ONE(cudaMemcpyPeer, (void *, int, const void *, int, size_t)) \
    ONE(cudaMemcpyPeerAsync, (void *, int, const void *, int, size_t, cudaStream_t)) \
    TWO(cudaMemcpyToSymbol, _ptds, (const void *, const void *, size_t, size_t, cudaMemcpyKind)) \
    TWO(cudaMemcpyFromSymbol, _ptds, (void *, const void *, size_t, size_t, cudaMemcpyKind)) \
    TWO(cudaMemcpyToSymbolAsync, _ptsz, (const void *, const void *, size_t, size_t, cudaMemcpyKind, cudaStream_t)) \
    TWO(cudaMemcpyFromSymbolAsync, _ptsz, (void *, const void *, size_t, size_t, cudaMemcpyKind, cudaStream_t)) \
    TWO(cudaMemset, _ptds, (void *, int, size_t)) \
    TWO(cudaMemsetAsync, _ptsz, (void *, int, size_t, cudaStream_t)) \
    \
    TWO(cudaMallocAsync, _ptsz, (void **, size_t, cudaStream_t)) \
    TWO(cudaFreeAsync, _ptsz, (void *, cudaStream_t)) \
    TWO(cudaMallocFromPoolAsync, _ptsz, (void **, size_t, cudaMemPool_t, cudaStream_t)) \
    ONE(cudaDeviceGetDefaultMemPool, (cudaMemPool_t *, int)) \
    ONE(cudaMemPoolTrimTo, (cudaMemPool_t, size_t)) \
    \
    TWO(cudaStreamBeginCapture, _ptsz, (cudaStream_t, cudaStreamCaptureMode)) \
    TWO(cudaStreamEndCapture, _ptsz, (cudaStream_t, cudaGraph_t *)) \
    ONE(cudaGraphInstantiate, (cudaGraphExec_t *, cudaGraph_t, unsigned long long)) \
    TWO(cudaGraphLaunch, _ptsz, (cudaGraphExec_t, cudaStream_t)) \
    ONE(cudaGraphDestroy, (cudaGraph_t)) \
    ONE(cudaGraphExecDestroy, (cudaGraphExec_t)) \
    \
    ONE(cudaMalloc3D, (cudaPitchedPtr *, cudaExtent)) \
    ONE(cudaMallocArray, (cudaArray_t *, const cudaChannelFormatDesc *, size_t, size_t, unsigned)) \
    ONE(cudaMalloc3DArray, (cudaArray_t *, const cudaChannelFormatDesc *, cudaExtent, unsigned)) \
    ONE(cudaMallocMipmappedArray, (cudaMipmappedArray_t *, const cudaChannelFormatDesc *, cudaExtent, unsigned, unsigned)) \
    ONE(cudaFreeArray, (cudaArray_t)) \
    ONE(cudaFreeMipmappedArray, (cudaMipmappedArray_t)) \
    TWO(cudaMemcpy2DToArray, _ptds, (cudaArray_t, size_t, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind)) \
    TWO(cudaMemcpy2DToArrayAsync, _ptsz, (cudaArray_t, size_t, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t)) \
    TWO(cudaMemcpy2DFromArray, _ptds, (void *, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t, cudaMemcpyKind)) \
    TWO(cudaMemcpy2DFromArrayAsync, _ptsz, (void *, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t)) \
    TWO(cudaMemcpy2DArrayToArray, _ptds, (cudaArray_t, size_t, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t, cudaMemcpyKind)) \
    TWO(cudaMemcpy3D, _ptds, (const cudaMemcpy3DParms *)) \
    TWO(cudaMemcpy3DAsync, _ptsz, (const cudaMemcpy3DParms *, cudaStream_t)) \
    TWO(cudaMemcpy3DPeer, _ptds, (const cudaMemcpy3DPeerParms *)) \
    TWO(cudaMemcpy3DPeerAsync, _ptsz, (const cudaMemcpy3DPeerParms *, cudaStream_t)) \
    \
    ONE(cudaHostRegister, (void *, size_t, unsigned)) \
    ONE(cudaHostUnregister, (void *)) \
    TWO(cudaMemcpy2D, _ptds, (void *, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind)) \
    TWO(cudaMemcpy2DAsync, _ptsz, (void *, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t))
// clang-format on
