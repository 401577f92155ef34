/* Every CUDA function that we wrap or call, and what we rely on in its types. hooks/hook.h explains the rows.
 */
#pragma once

// clang-format off
#define CUDA_DRIVER_ALLOCATION_HOOKS(X) \
    X(cuMemAlloc_v2,      ALLOCATES, allocate_device,     CUdeviceptr *, size_t) \
    X(cuMemAllocPitch_v2, ALLOCATES, allocate_pitched,    CUdeviceptr *, size_t *, size_t, size_t, unsigned) \
    X(cuMemAllocManaged,  ALLOCATES, allocate_managed,    CUdeviceptr *, size_t, unsigned) \
    X(cuMemAllocHost_v2,  ALLOCATES, allocate_host,       void **, size_t) \
    X(cuMemHostAlloc,     ALLOCATES, allocate_host_flags, void **, size_t, unsigned) \
    X(cuMemFree_v2,       FREES,     free_device,         CUdeviceptr) \
    X(cuMemFreeHost,      FREES,     free_host,           void *)

#define CUDA_SYNC_TWINS(X, name, traits, ...) \
    X(name, traits, __VA_ARGS__) X(name##_ptds, (traits) | PER_THREAD, __VA_ARGS__)
#define CUDA_STREAM_TWINS(X, name, traits, ...) \
    X(name, (traits) | ASYNC, __VA_ARGS__) X(name##_ptsz, (traits) | ASYNC | PER_THREAD, __VA_ARGS__)

#define CUDA_DRIVER_COPY_HOOKS(X) \
    CUDA_SYNC_TWINS(X, cuMemcpy,               COPIES, copy_any,             CUdeviceptr, CUdeviceptr, size_t) \
    CUDA_SYNC_TWINS(X, cuMemcpyHtoD_v2,        COPIES, copy_to_device,       CUdeviceptr, const void *, size_t) \
    CUDA_SYNC_TWINS(X, cuMemcpyDtoH_v2,        COPIES, copy_to_host,         void *, CUdeviceptr, size_t) \
    CUDA_SYNC_TWINS(X, cuMemcpyDtoD_v2,        COPIES, copy_on_device,       CUdeviceptr, CUdeviceptr, size_t) \
    CUDA_STREAM_TWINS(X, cuMemcpyAsync,        COPIES, copy_any_async,       CUdeviceptr, CUdeviceptr, size_t, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemcpyHtoDAsync_v2, COPIES, copy_to_device_async, CUdeviceptr, const void *, size_t, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemcpyDtoHAsync_v2, COPIES, copy_to_host_async,   void *, CUdeviceptr, size_t, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemcpyDtoDAsync_v2, COPIES, copy_on_device_async, CUdeviceptr, CUdeviceptr, size_t, CUstream)

#define CUDA_DRIVER_LOOKUP_HOOKS(X) \
    X(cuGetProcAddress,    LOOKS_UP, look_up,             const char *, void **, int, cuuint64_t) \
    X(cuGetProcAddress_v2, LOOKS_UP, look_up_with_status, const char *, void **, int, cuuint64_t, CUdriverProcAddressQueryResult *)

#define CUDA_DRIVER_HOOKS(X) CUDA_DRIVER_ALLOCATION_HOOKS(X) CUDA_DRIVER_COPY_HOOKS(X) CUDA_DRIVER_LOOKUP_HOOKS(X)

/* None of these initialises the driver, creates a context or waits. */
#define CUDA_DRIVER_QUERIES(X) \
    X(cuCtxGetCurrent,     CUcontext *) \
    X(cuCtxGetDevice,      CUdevice *) \
    X(cuDeviceGetName,     char *, int, CUdevice) \
    X(cuDeviceTotalMem_v2, size_t *, CUdevice) \
    X(cuDeviceGetUuid,     CUuuid *, CUdevice) \
    X(cuDeviceGetUuid_v2,  CUuuid *, CUdevice) \
    X(cuDeviceGetPCIBusId, char *, int, CUdevice)

/* Only functions whose signature is the same in CUDA 11, 12 and 13. */
#define CUDA_RUNTIME_HOOKS(X) \
    X(cudaMalloc,        ALLOCATES, allocate_device,     void **, size_t) \
    X(cudaMallocPitch,   ALLOCATES, allocate_pitched,    void **, size_t *, size_t, size_t) \
    X(cudaMallocManaged, ALLOCATES, allocate_managed,    void **, size_t, unsigned) \
    X(cudaMallocHost,    ALLOCATES, allocate_host,       void **, size_t) \
    X(cudaHostAlloc,     ALLOCATES, allocate_host_flags, void **, size_t, unsigned) \
    X(cudaFree,          FREES,     free_any,            void *) \
    X(cudaFreeHost,      FREES,     free_any,            void *) \
    CUDA_SYNC_TWINS(X, cudaMemcpy,        COPIES, copy,       void *, const void *, size_t, enum cudaMemcpyKind) \
    CUDA_STREAM_TWINS(X, cudaMemcpyAsync, COPIES, copy_async, void *, const void *, size_t, enum cudaMemcpyKind, cudaStream_t) \
    X(cudaGetDriverEntryPoint,               LOOKS_UP, look_up, const char *, void **, unsigned long long, enum cudaDriverEntryPointQueryResult *) \
    X(cudaGetDriverEntryPoint_ptsz,          LOOKS_UP, look_up, const char *, void **, unsigned long long, enum cudaDriverEntryPointQueryResult *) \
    X(cudaGetDriverEntryPointByVersion,      LOOKS_UP, look_up_by_version, const char *, void **, unsigned, unsigned long long, enum cudaDriverEntryPointQueryResult *) \
    X(cudaGetDriverEntryPointByVersion_ptsz, LOOKS_UP, look_up_by_version, const char *, void **, unsigned, unsigned long long, enum cudaDriverEntryPointQueryResult *)

#define CUDA_RUNTIME_QUERIES(X) X(cudaGetDevice, int *)

#define CUDA_ABI(SIZE, FIELD, VALUE) \
    SIZE(CUdeviceptr, 8) SIZE(cuuint64_t, 8) SIZE(CUdevice, 4) SIZE(CUcontext, 8) SIZE(CUstream, 8) SIZE(cudaStream_t, 8) \
    SIZE(CUuuid, 16) FIELD(CUuuid, bytes, 0, 16) \
    VALUE(CUDA_ERROR_NOT_SUPPORTED, 801) VALUE(cudaErrorNotSupported, 801) \
    SIZE(enum cudaMemcpyKind, 4) VALUE(cudaMemcpyHostToHost, 0) VALUE(cudaMemcpyHostToDevice, 1) \
    VALUE(cudaMemcpyDeviceToHost, 2) VALUE(cudaMemcpyDeviceToDevice, 3)
// clang-format on
