/* The functions for memory, arrays and copies. ../entries.h says what a row is. */
#pragma once

#include "mock/cuda/abi/memory/texture_entries.h"

// clang-format off
#define DRIVER_MEMORY_ENTRIES(ONE, TWO) \
    DRIVER_TEXTURE_ENTRIES(ONE, TWO) \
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
    TWO(cuMemsetD16, _v2, 3020, _ptds, 7000, (CUdeviceptr, unsigned short, size_t)) \
    TWO(cuMemsetD16Async, , 3020, _ptsz, 7000, (CUdeviceptr, unsigned short, size_t, CUstream)) \
    TWO(cuMemsetD2D8, _v2, 3020, _ptds, 7000, (CUdeviceptr, size_t, unsigned char, size_t, size_t)) \
    TWO(cuMemsetD2D8Async, , 3020, _ptsz, 7000, (CUdeviceptr, size_t, unsigned char, size_t, size_t, CUstream)) \
    TWO(cuMemsetD2D16, _v2, 3020, _ptds, 7000, (CUdeviceptr, size_t, unsigned short, size_t, size_t)) \
    TWO(cuMemsetD2D16Async, , 3020, _ptsz, 7000, (CUdeviceptr, size_t, unsigned short, size_t, size_t, CUstream)) \
    TWO(cuMemsetD2D32, _v2, 3020, _ptds, 7000, (CUdeviceptr, size_t, unsigned, size_t, size_t)) \
    TWO(cuMemsetD2D32Async, , 3020, _ptsz, 7000, (CUdeviceptr, size_t, unsigned, size_t, size_t, CUstream)) \
    ONE(cuPointerSetAttribute, , 6000, (const void *, CUpointer_attribute, CUdeviceptr)) \
    ONE(cuMemHostGetFlags, , 2030, (unsigned *, void *)) \
    ONE(cuMemHostRegister, , 4000, (void *, size_t, unsigned)) \
    ONE(cuMemHostRegister, _v2, 6050, (void *, size_t, unsigned)) \
    ONE(cuMemHostUnregister, , 4000, (void *)) \
    ONE(cuMemAdvise, , 8000, (CUdeviceptr, size_t, CUmem_advise, CUdevice)) \
    ONE(cuMemAdvise, _v2, 12020, (CUdeviceptr, size_t, CUmem_advise, CUmemLocation)) \
    TWO(cuMemPrefetchAsync, , 8000, _ptsz, 8000, (CUdeviceptr, size_t, CUdevice, CUstream)) \
    TWO(cuMemPrefetchAsync, _v2, 12020, _ptsz, 12020, (CUdeviceptr, size_t, CUmemLocation, unsigned, CUstream)) \
    TWO(cuMemPrefetchBatchAsync, , 13000, _ptsz, 13000, (CUdeviceptr *, size_t *, size_t, CUmemLocation *, size_t *, size_t, unsigned long long, CUstream)) \
    TWO(cuMemDiscardAndPrefetchBatchAsync, , 13000, _ptsz, 13000, (CUdeviceptr *, size_t *, size_t, CUmemLocation *, size_t *, size_t, unsigned long long, CUstream)) \
    TWO(cuMemDiscardBatchAsync, , 13000, _ptsz, 13000, (CUdeviceptr *, size_t *, size_t, unsigned long long, CUstream)) \
    TWO(cuStreamAttachMemAsync, , 6000, _ptsz, 7000, (CUstream, CUdeviceptr, size_t, unsigned)) \
    ONE(cuMemRangeGetAttribute, , 8000, (void *, size_t, CUmem_range_attribute, CUdeviceptr, size_t)) \
    ONE(cuMemRangeGetAttributes, , 8000, (void **, size_t *, CUmem_range_attribute *, size_t, CUdeviceptr, size_t)) \
    ONE(cuMemGetDefaultMemPool, , 13000, (CUmemoryPool *, CUmemLocation *, CUmemAllocationType)) \
    ONE(cuMemGetMemPool, , 13000, (CUmemoryPool *, CUmemLocation *, CUmemAllocationType)) \
    ONE(cuMemSetMemPool, , 13000, (CUmemLocation *, CUmemAllocationType, CUmemoryPool)) \
    ONE(cuMemPoolSetAccess, , 11020, (CUmemoryPool, const CUmemAccessDesc *, size_t)) \
    ONE(cuMemPoolGetAccess, , 11020, (CUmemAccess_flags *, CUmemoryPool, CUmemLocation *)) \
    ONE(cuMemPoolExportToShareableHandle, , 11020, (void *, CUmemoryPool, CUmemAllocationHandleType, unsigned long long)) \
    ONE(cuMemPoolImportFromShareableHandle, , 11020, (CUmemoryPool *, void *, CUmemAllocationHandleType, unsigned long long)) \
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
    ONE(cuMemGetAccess, , 10020, (unsigned long long *, const CUmemLocation *, CUdeviceptr)) \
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
    ONE(cuArrayCreate, _v2, 3020, (CUarray *, const CUDA_ARRAY_DESCRIPTOR *)) \
    ONE(cuArray3DCreate, _v2, 3020, (CUarray *, const CUDA_ARRAY3D_DESCRIPTOR *)) \
    ONE(cuArrayGetDescriptor, _v2, 3020, (CUDA_ARRAY_DESCRIPTOR *, CUarray)) \
    ONE(cuArray3DGetDescriptor, _v2, 3020, (CUDA_ARRAY3D_DESCRIPTOR *, CUarray)) \
    ONE(cuArrayDestroy, , 2000, (CUarray)) \
    ONE(cuMipmappedArrayCreate, , 5000, (CUmipmappedArray *, const CUDA_ARRAY3D_DESCRIPTOR *, unsigned)) \
    ONE(cuMipmappedArrayGetLevel, , 5000, (CUarray *, CUmipmappedArray, unsigned)) \
    ONE(cuMipmappedArrayDestroy, , 5000, (CUmipmappedArray)) \
    ONE(cuArrayGetPlane, , 11020, (CUarray *, CUarray, unsigned)) \
    ONE(cuArrayGetMemoryRequirements, , 11060, (CUDA_ARRAY_MEMORY_REQUIREMENTS *, CUarray, CUdevice)) \
    ONE(cuMipmappedArrayGetMemoryRequirements, , 11060, (CUDA_ARRAY_MEMORY_REQUIREMENTS *, CUmipmappedArray, CUdevice)) \
    TWO(cuMemcpyHtoA, _v2, 3020, _ptds, 7000, (CUarray, size_t, const void *, size_t)) \
    TWO(cuMemcpyAtoH, _v2, 3020, _ptds, 7000, (void *, CUarray, size_t, size_t)) \
    TWO(cuMemcpyDtoA, _v2, 3020, _ptds, 7000, (CUarray, size_t, CUdeviceptr, size_t)) \
    TWO(cuMemcpyAtoD, _v2, 3020, _ptds, 7000, (CUdeviceptr, CUarray, size_t, size_t)) \
    TWO(cuMemcpyAtoA, _v2, 3020, _ptds, 7000, (CUarray, size_t, CUarray, size_t, size_t)) \
    TWO(cuMemcpyHtoAAsync, _v2, 3020, _ptsz, 7000, (CUarray, size_t, const void *, size_t, CUstream)) \
    TWO(cuMemcpyAtoHAsync, _v2, 3020, _ptsz, 7000, (void *, CUarray, size_t, size_t, CUstream)) \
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
    TWO(cuMemcpy3DBatchAsync, _v2, 13000, _ptsz, 13000, (size_t, CUDA_MEMCPY3D_BATCH_OP *, unsigned long long, CUstream))

#define DRIVER_MEMORY_ENTRIES_13_2(ONE, TWO) \
    TWO(cuMemcpyWithAttributesAsync, , 13020, _ptsz, 13020, (CUdeviceptr, CUdeviceptr, size_t, CUmemcpyAttributes *, CUstream)) \
    TWO(cuMemcpy3DWithAttributesAsync, , 13020, _ptsz, 13020, (CUDA_MEMCPY3D_BATCH_OP *, unsigned long long, CUstream))

// CUDA 13 gave some names the parameters of their second forms.
#if defined RUNTIME_MAJOR && RUNTIME_MAJOR <= 12
#define RUNTIME_MEMORY_MAJOR_ENTRIES(ONE, TWO) \
    ONE(cudaMemAdvise, (const void *, size_t, cudaMemoryAdvise, int)) \
    ONE(cudaMemAdvise_v2, (const void *, size_t, cudaMemoryAdvise, cudaMemLocation)) \
    TWO(cudaMemPrefetchAsync, _ptsz, (const void *, size_t, int, cudaStream_t)) \
    TWO(cudaMemPrefetchAsync_v2, _ptsz, (const void *, size_t, cudaMemLocation, unsigned, cudaStream_t)) \
    TWO(cudaMemcpyBatchAsync, _ptsz, (void **, void **, size_t *, size_t, cudaMemcpyAttributes *, size_t *, size_t, size_t *, cudaStream_t)) \
    TWO(cudaMemcpy3DBatchAsync, _ptsz, (size_t, cudaMemcpy3DBatchOp *, size_t *, unsigned long long, cudaStream_t))
#else
#define RUNTIME_MEMORY_MAJOR_ENTRIES(ONE, TWO) \
    ONE(cudaMemAdvise, (const void *, size_t, cudaMemoryAdvise, cudaMemLocation)) \
    TWO(cudaMemPrefetchAsync, _ptsz, (const void *, size_t, cudaMemLocation, unsigned, cudaStream_t)) \
    TWO(cudaMemcpyBatchAsync, _ptsz, (void *const *, const void *const *, const size_t *, size_t, cudaMemcpyAttributes *, size_t *, size_t, cudaStream_t)) \
    TWO(cudaMemcpy3DBatchAsync, _ptsz, (size_t, cudaMemcpy3DBatchOp *, unsigned long long, cudaStream_t)) \
    TWO(cudaMemPrefetchBatchAsync, _ptsz, (void **, size_t *, size_t, cudaMemLocation *, size_t *, size_t, unsigned long long, cudaStream_t)) \
    TWO(cudaMemDiscardAndPrefetchBatchAsync, _ptsz, (void **, size_t *, size_t, cudaMemLocation *, size_t *, size_t, unsigned long long, cudaStream_t)) \
    TWO(cudaMemDiscardBatchAsync, _ptsz, (void **, size_t *, size_t, unsigned long long, cudaStream_t)) \
    ONE(cudaMemGetDefaultMemPool, (cudaMemPool_t *, cudaMemLocation *, cudaMemAllocationType)) \
    ONE(cudaMemGetMemPool, (cudaMemPool_t *, cudaMemLocation *, cudaMemAllocationType)) \
    ONE(cudaMemSetMemPool, (cudaMemLocation *, cudaMemAllocationType, cudaMemPool_t))
#endif

#define RUNTIME_MEMORY_ENTRIES(ONE, TWO) \
    RUNTIME_TEXTURE_ENTRIES(ONE, TWO) \
    RUNTIME_MEMORY_MAJOR_ENTRIES(ONE, TWO) \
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
    TWO(cudaMallocAsync, _ptsz, (void **, size_t, cudaStream_t)) \
    TWO(cudaFreeAsync, _ptsz, (void *, cudaStream_t)) \
    TWO(cudaMallocFromPoolAsync, _ptsz, (void **, size_t, cudaMemPool_t, cudaStream_t)) \
    ONE(cudaDeviceGetDefaultMemPool, (cudaMemPool_t *, int)) \
    ONE(cudaMemPoolTrimTo, (cudaMemPool_t, size_t)) \
    ONE(cudaDeviceGetMemPool, (cudaMemPool_t *, int)) \
    ONE(cudaDeviceSetMemPool, (int, cudaMemPool_t)) \
    ONE(cudaMemPoolCreate, (cudaMemPool_t *, const cudaMemPoolProps *)) \
    ONE(cudaMemPoolDestroy, (cudaMemPool_t)) \
    ONE(cudaMemPoolSetAttribute, (cudaMemPool_t, cudaMemPoolAttr, void *)) \
    ONE(cudaMemPoolGetAttribute, (cudaMemPool_t, cudaMemPoolAttr, void *)) \
    ONE(cudaMemPoolSetAccess, (cudaMemPool_t, const cudaMemAccessDesc *, size_t)) \
    ONE(cudaMemPoolGetAccess, (cudaMemAccessFlags *, cudaMemPool_t, cudaMemLocation *)) \
    ONE(cudaMemPoolExportToShareableHandle, (void *, cudaMemPool_t, cudaMemAllocationHandleType, unsigned)) \
    ONE(cudaMemPoolImportFromShareableHandle, (cudaMemPool_t *, void *, cudaMemAllocationHandleType, unsigned)) \
    ONE(cudaMemPoolExportPointer, (cudaMemPoolPtrExportData *, void *)) \
    ONE(cudaMemPoolImportPointer, (void **, cudaMemPool_t, cudaMemPoolPtrExportData *)) \
    ONE(cudaIpcGetMemHandle, (cudaIpcMemHandle_t *, void *)) \
    ONE(cudaIpcOpenMemHandle, (void **, cudaIpcMemHandle_t, unsigned)) \
    ONE(cudaIpcCloseMemHandle, (void *)) \
    ONE(cudaHostGetFlags, (unsigned *, void *)) \
    ONE(cudaMemRangeGetAttribute, (void *, size_t, cudaMemRangeAttribute, const void *, size_t)) \
    ONE(cudaMemRangeGetAttributes, (void **, size_t *, cudaMemRangeAttribute *, size_t, const void *, size_t)) \
    TWO(cudaStreamAttachMemAsync, _ptsz, (cudaStream_t, void *, size_t, unsigned)) \
    TWO(cudaMemset2D, _ptds, (void *, size_t, int, size_t, size_t)) \
    TWO(cudaMemset2DAsync, _ptsz, (void *, size_t, int, size_t, size_t, cudaStream_t)) \
    TWO(cudaMemset3D, _ptds, (cudaPitchedPtr, int, cudaExtent)) \
    TWO(cudaMemset3DAsync, _ptsz, (cudaPitchedPtr, int, cudaExtent, cudaStream_t)) \
    ONE(cudaMalloc3D, (cudaPitchedPtr *, cudaExtent)) \
    ONE(cudaMallocArray, (cudaArray_t *, const cudaChannelFormatDesc *, size_t, size_t, unsigned)) \
    ONE(cudaMalloc3DArray, (cudaArray_t *, const cudaChannelFormatDesc *, cudaExtent, unsigned)) \
    ONE(cudaMallocMipmappedArray, (cudaMipmappedArray_t *, const cudaChannelFormatDesc *, cudaExtent, unsigned, unsigned)) \
    ONE(cudaFreeArray, (cudaArray_t)) \
    ONE(cudaFreeMipmappedArray, (cudaMipmappedArray_t)) \
    ONE(cudaGetMipmappedArrayLevel, (cudaArray_t *, cudaMipmappedArray_const_t, unsigned)) \
    ONE(cudaGetChannelDesc, (cudaChannelFormatDesc *, cudaArray_const_t)) \
    ONE(cudaArrayGetInfo, (cudaChannelFormatDesc *, cudaExtent *, unsigned *, cudaArray_t)) \
    ONE(cudaArrayGetPlane, (cudaArray_t *, cudaArray_t, unsigned)) \
    ONE(cudaArrayGetMemoryRequirements, (cudaArrayMemoryRequirements *, cudaArray_t, int)) \
    ONE(cudaMipmappedArrayGetMemoryRequirements, (cudaArrayMemoryRequirements *, cudaMipmappedArray_t, int)) \
    ONE(cudaImportExternalMemory, (cudaExternalMemory_t *, const cudaExternalMemoryHandleDesc *)) \
    ONE(cudaExternalMemoryGetMappedBuffer, (void **, cudaExternalMemory_t, const cudaExternalMemoryBufferDesc *)) \
    ONE(cudaExternalMemoryGetMappedMipmappedArray, (cudaMipmappedArray_t *, cudaExternalMemory_t, const cudaExternalMemoryMipmappedArrayDesc *)) \
    ONE(cudaDestroyExternalMemory, (cudaExternalMemory_t)) \
    TWO(cudaMemcpyToArray, _ptds, (cudaArray_t, size_t, size_t, const void *, size_t, cudaMemcpyKind)) \
    TWO(cudaMemcpyToArrayAsync, _ptsz, (cudaArray_t, size_t, size_t, const void *, size_t, cudaMemcpyKind, cudaStream_t)) \
    TWO(cudaMemcpyFromArray, _ptds, (void *, cudaArray_const_t, size_t, size_t, size_t, cudaMemcpyKind)) \
    TWO(cudaMemcpyFromArrayAsync, _ptsz, (void *, cudaArray_const_t, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t)) \
    TWO(cudaMemcpyArrayToArray, _ptds, (cudaArray_t, size_t, size_t, cudaArray_const_t, size_t, size_t, size_t, cudaMemcpyKind)) \
    TWO(cudaMemcpy2DToArray, _ptds, (cudaArray_t, size_t, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind)) \
    TWO(cudaMemcpy2DToArrayAsync, _ptsz, (cudaArray_t, size_t, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t)) \
    TWO(cudaMemcpy2DFromArray, _ptds, (void *, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t, cudaMemcpyKind)) \
    TWO(cudaMemcpy2DFromArrayAsync, _ptsz, (void *, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t)) \
    TWO(cudaMemcpy2DArrayToArray, _ptds, (cudaArray_t, size_t, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t, cudaMemcpyKind)) \
    TWO(cudaMemcpy3D, _ptds, (const cudaMemcpy3DParms *)) \
    TWO(cudaMemcpy3DAsync, _ptsz, (const cudaMemcpy3DParms *, cudaStream_t)) \
    TWO(cudaMemcpy3DPeer, _ptds, (const cudaMemcpy3DPeerParms *)) \
    TWO(cudaMemcpy3DPeerAsync, _ptsz, (const cudaMemcpy3DPeerParms *, cudaStream_t)) \
    ONE(cudaHostRegister, (void *, size_t, unsigned)) \
    ONE(cudaHostUnregister, (void *)) \
    TWO(cudaMemcpy2D, _ptds, (void *, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind)) \
    TWO(cudaMemcpy2DAsync, _ptsz, (void *, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t))
// clang-format on
