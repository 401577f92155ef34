/* Every ROCm function that we wrap or call, and what we rely on in its types. hooks/hook.h explains the rows.
 */
#pragma once

// clang-format off
#define HIP_ALLOCATION_HOOKS(X) \
    X(hipMalloc,             ALLOCATES, allocate_device,          void **, size_t) \
    X(hipExtMallocWithFlags, ALLOCATES, allocate_device_flags,    void **, size_t, unsigned) \
    X(hipMallocPitch,        ALLOCATES, allocate_pitched,         void **, size_t *, size_t, size_t) \
    X(hipMemAllocPitch,      ALLOCATES, allocate_pitched_element, hipDeviceptr_t *, size_t *, size_t, size_t, unsigned) \
    X(hipMalloc3D,           ALLOCATES, allocate_box,             hipPitchedPtr *, hipExtent) \
    X(hipMallocManaged,      ALLOCATES, allocate_managed,         void **, size_t, unsigned) \
    X(hipHostMalloc,         ALLOCATES, allocate_host_flags,      void **, size_t, unsigned) \
    X(hipHostAlloc,          ALLOCATES, allocate_host_flags,      void **, size_t, unsigned) \
    X(hipMallocHost,         ALLOCATES, allocate_host,            void **, size_t) \
    X(hipMemAllocHost,       ALLOCATES, allocate_host,            void **, size_t) \
    X(hipFree,               FREES,     free_any,                 void *) \
    X(hipHostFree,           FREES,     free_any,                 void *) \
    X(hipFreeHost,           FREES,     free_any,                 void *)

#define HIP_TWINS(X, name, traits, ...) X(name, traits, __VA_ARGS__) X(name##_spt, (traits) | PER_THREAD, __VA_ARGS__)

#define HIP_COPY_HOOKS(X) \
    HIP_TWINS(X, hipMemcpy,      COPIES,         copy,           void *, const void *, size_t, hipMemcpyKind) \
    HIP_TWINS(X, hipMemcpyAsync, COPIES | ASYNC, copy_on_stream, void *, const void *, size_t, hipMemcpyKind, hipStream_t) \
    X(hipMemcpyWithStream, COPIES,         copy_on_stream,       void *, const void *, size_t, hipMemcpyKind, hipStream_t) \
    X(hipMemcpyHtoD,       COPIES,         copy_to_device,       hipDeviceptr_t, void *, size_t) \
    X(hipMemcpyDtoH,       COPIES,         copy_to_host,         void *, hipDeviceptr_t, size_t) \
    X(hipMemcpyDtoD,       COPIES,         copy_on_device,       hipDeviceptr_t, hipDeviceptr_t, size_t) \
    X(hipMemcpyPeer,       COPIES,         copy_peer,            void *, int, const void *, int, size_t) \
    X(hipMemcpyPeerAsync,  COPIES | ASYNC, copy_peer_async,      void *, int, const void *, int, size_t, hipStream_t) \
    X(hipMemcpyHtoDAsync,  COPIES | ASYNC, copy_to_device_async, hipDeviceptr_t, void *, size_t, hipStream_t) \
    X(hipMemcpyDtoHAsync,  COPIES | ASYNC, copy_to_host_async,   void *, hipDeviceptr_t, size_t, hipStream_t) \
    X(hipMemcpyDtoDAsync,  COPIES | ASYNC, copy_on_device_async, hipDeviceptr_t, hipDeviceptr_t, size_t, hipStream_t)

/* Newer than the HIP 5.2 headers. */
#define HIP_LOOKUP_HOOKS(X) \
    X(hipGetProcAddress, LOOKS_UP, look_up, const char *, void **, int, uint64_t, hipDriverProcAddressQueryResult *)

#define HIP_HOOKS(X) HIP_ALLOCATION_HOOKS(X) HIP_COPY_HOOKS(X) HIP_LOOKUP_HOOKS(X)

/* Up to HIP 6 each of these clears the thread's last error, so they are asked only before the real call. */
#define HIP_QUERIES(X) \
    X(hipGetDevice,         int *) \
    X(hipDeviceGetName,     char *, int, hipDevice_t) \
    X(hipDeviceTotalMem,    size_t *, hipDevice_t) \
    X(hipDeviceGetUuid,     hipUUID *, hipDevice_t) \
    X(hipDeviceGetPCIBusId, char *, int, int)

#define HSA_HOOKS(X) \
    X(hsa_amd_memory_pool_allocate, ALLOCATES, allocate_from_pool, hsa_amd_memory_pool_t, size_t, uint32_t, void **) \
    X(hsa_amd_memory_pool_free,     FREES,     free_any,           void *) \
    X(hsa_memory_allocate,          ALLOCATES, allocate_from_region, hsa_region_t, size_t, void **) \
    X(hsa_memory_free,              FREES,     free_any,           void *) \
    X(hsa_memory_copy,              COPIES,    copy,               void *, const void *, size_t) \
    X(hsa_amd_memory_async_copy, COPIES | ASYNC, copy_async, void *, hsa_agent_t, const void *, hsa_agent_t, size_t, uint32_t, const hsa_signal_t *, hsa_signal_t)

/* Newer than the ROCm 5.2 headers. */
#define HSA_NEWER_HOOKS(X) \
    X(hsa_amd_memory_async_copy_on_engine, COPIES | ASYNC, copy_on_engine, void *, hsa_agent_t, const void *, hsa_agent_t, size_t, uint32_t, const hsa_signal_t *, hsa_signal_t, hsa_amd_sdma_engine_id_t, bool)

#define HSA_QUERIES(X) \
    X(hsa_iterate_agents,                 hsa_status_t (*)(hsa_agent_t, void *), void *) \
    X(hsa_agent_get_info,                 hsa_agent_t, hsa_agent_info_t, void *) \
    X(hsa_amd_agent_iterate_memory_pools, hsa_agent_t, hsa_status_t (*)(hsa_amd_memory_pool_t, void *), void *) \
    X(hsa_amd_memory_pool_get_info,       hsa_amd_memory_pool_t, hsa_amd_memory_pool_info_t, void *)

#define HIP_ABI(SIZE, FIELD, VALUE) \
    SIZE(hipDeviceptr_t, 8) SIZE(hipStream_t, 8) SIZE(hipDevice_t, 4) SIZE(hipUUID, 16) FIELD(hipUUID, bytes, 0, 16) \
    SIZE(hipPitchedPtr, 32) FIELD(hipPitchedPtr, ptr, 0, 8) FIELD(hipPitchedPtr, pitch, 8, 8) \
    SIZE(hipExtent, 24) FIELD(hipExtent, width, 0, 8) FIELD(hipExtent, height, 8, 8) FIELD(hipExtent, depth, 16, 8) \
    VALUE(hipErrorNotSupported, 801) \
    SIZE(hipMemcpyKind, 4) VALUE(hipMemcpyHostToHost, 0) VALUE(hipMemcpyHostToDevice, 1) \
    VALUE(hipMemcpyDeviceToHost, 2) VALUE(hipMemcpyDeviceToDevice, 3)

#define HSA_ABI(SIZE, FIELD, VALUE) \
    SIZE(hsa_agent_t, 8) SIZE(hsa_amd_memory_pool_t, 8) SIZE(hsa_region_t, 8) SIZE(hsa_signal_t, 8) \
    SIZE(hsa_status_t, 4) VALUE(HSA_STATUS_SUCCESS, 0) VALUE(HSA_STATUS_ERROR, 0x1000) \
    SIZE(hsa_device_type_t, 4) VALUE(HSA_DEVICE_TYPE_GPU, 1) \
    VALUE(HSA_AGENT_INFO_NAME, 0) VALUE(HSA_AGENT_INFO_DEVICE, 17) VALUE(HSA_AMD_AGENT_INFO_BDFID, 0xa006) \
    VALUE(HSA_AMD_AGENT_INFO_PRODUCT_NAME, 0xa009) VALUE(HSA_AMD_AGENT_INFO_DOMAIN, 0xa00f) \
    VALUE(HSA_AMD_AGENT_INFO_UUID, 0xa011) VALUE(HSA_AMD_MEMORY_POOL_INFO_SIZE, 2)
// clang-format on
