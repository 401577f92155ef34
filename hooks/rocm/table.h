/* Every ROCm function that we wrap or call. hooks/hook.h explains the rows. */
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

/* A pool gives memory back when the program waits, which is why the waits are here. */
#define HIP_POOL_HOOKS(X) \
    X(hipMallocAsync,         ALLOCATES | ASYNC, allocate_async,     void **, size_t, hipStream_t) \
    X(hipMallocFromPoolAsync, ALLOCATES | ASYNC, allocate_from_pool, void **, size_t, hipMemPool_t, hipStream_t) \
    X(hipFreeAsync,           FREES | ASYNC,     free_async,         void *, hipStream_t) \
    X(hipMemPoolCreate,       MANAGES,           create_pool,        hipMemPool_t *, const hipMemPoolProps *) \
    X(hipMemPoolTrimTo,       MANAGES,           trim_pool,          hipMemPool_t, size_t) \
    X(hipMemPoolDestroy,      MANAGES,           destroy_pool,       hipMemPool_t) \
    X(hipEventSynchronize,    MANAGES,           await,              hipEvent_t) \
    HIP_TWINS(X, hipStreamSynchronize, MANAGES,  await,              hipStream_t)

#define HIP_DEVICE_HOOKS(X) \
    X(hipDeviceSynchronize, MANAGES, await_device, void) \
    X(hipDeviceReset,       MANAGES, reset_device, void)

#define HIP_VIRTUAL_HOOKS(X) \
    X(hipMemCreate,                    ALLOCATES, create_handle,   hipMemGenericAllocationHandle_t *, size_t, const hipMemAllocationProp *, unsigned long long) \
    X(hipMemRelease,                   FREES,     release_handle,  hipMemGenericAllocationHandle_t) \
    X(hipMemRetainAllocationHandle,    MAPS,      retain_handle,   hipMemGenericAllocationHandle_t *, void *) \
    X(hipMemImportFromShareableHandle, MAPS,      import_handle,   hipMemGenericAllocationHandle_t *, void *, hipMemAllocationHandleType) \
    X(hipMemMap,                       MAPS,      map,             void *, size_t, size_t, hipMemGenericAllocationHandle_t, unsigned long long) \
    X(hipMemUnmap,                     MAPS,      unmap,           void *, size_t)

#define HIP_MAPPING_HOOKS(X) \
    X(hipHostRegister,                 MAPS,      register_host,   void *, size_t, unsigned) \
    X(hipHostUnregister,               MAPS,      unregister_host, void *) \
    X(hipIpcGetMemHandle,              MAPS,      export_shared,   hipIpcMemHandle_t *, void *) \
    X(hipIpcOpenMemHandle,             MAPS,      open_shared,     void **, hipIpcMemHandle_t, unsigned) \
    X(hipIpcCloseMemHandle,            MAPS,      close_shared,    void *) \
    X(hipMemPoolImportPointer,          MAPS | UNVERIFIED, import_pooled, void **, hipMemPool_t, hipMemPoolPtrExportData *) \
    X(hipExternalMemoryGetMappedBuffer, MAPS | UNVERIFIED, map_external,  void **, hipExternalMemory_t, const hipExternalMemoryBufferDesc *)

#define HIP_ARRAY_HOOKS(X) \
    X(hipMallocArray,   ALLOCATES, allocate_2d, hipArray_t *, const hipChannelFormatDesc *, size_t, size_t, unsigned) \
    X(hipMalloc3DArray, ALLOCATES, allocate_3d, hipArray_t *, const hipChannelFormatDesc *, hipExtent, unsigned) \
    X(hipArrayCreate,   ALLOCATES, create_2d,   hipArray_t *, const HIP_ARRAY_DESCRIPTOR *) \
    X(hipArray3DCreate, ALLOCATES, create_3d,   hipArray_t *, const HIP_ARRAY3D_DESCRIPTOR *) \
    X(hipFreeArray,     FREES,     free_array,  hipArray_t) \
    X(hipArrayDestroy,  FREES,     free_array,  hipArray_t) \
    X(hipMallocMipmappedArray,   ALLOCATES | UNVERIFIED, allocate_levels, hipMipmappedArray_t *, const hipChannelFormatDesc *, hipExtent, unsigned, unsigned) \
    X(hipMipmappedArrayCreate,   ALLOCATES | UNVERIFIED, create_levels,   hipMipmappedArray_t *, HIP_ARRAY3D_DESCRIPTOR *, unsigned) \
    X(hipGetMipmappedArrayLevel, MANAGES | UNVERIFIED,   get_level,       hipArray_t *, hipMipmappedArray_const_t, unsigned) \
    X(hipMipmappedArrayGetLevel, MANAGES | UNVERIFIED,   get_level,       hipArray_t *, hipMipmappedArray_t, unsigned) \
    X(hipFreeMipmappedArray,     FREES | UNVERIFIED,     free_array,      hipMipmappedArray_t) \
    X(hipMipmappedArrayDestroy,  FREES | UNVERIFIED,     free_array,      hipMipmappedArray_t)

#define HIP_SYMBOL_COPY_HOOKS(X) \
    HIP_TWINS(X, hipMemcpyToSymbol, COPIES | UNVERIFIED, to_symbol, const void *, const void *, size_t, size_t, hipMemcpyKind) \
    HIP_TWINS(X, hipMemcpyToSymbolAsync, COPIES | ASYNC | UNVERIFIED, to_symbol_async, const void *, const void *, size_t, size_t, hipMemcpyKind, hipStream_t) \
    HIP_TWINS(X, hipMemcpyFromSymbol, COPIES | UNVERIFIED, from_symbol, void *, const void *, size_t, size_t, hipMemcpyKind) \
    HIP_TWINS(X, hipMemcpyFromSymbolAsync, COPIES | ASYNC | UNVERIFIED, from_symbol_async, void *, const void *, size_t, size_t, hipMemcpyKind, hipStream_t)

#define HIP_ARRAY_COPY_HOOKS(X) \
    HIP_TWINS(X, hipMemcpy2DToArray, COPIES, rows_to_array, hipArray_t, size_t, size_t, const void *, size_t, size_t, size_t, hipMemcpyKind) \
    HIP_TWINS(X, hipMemcpy2DToArrayAsync, COPIES | ASYNC, rows_to_array_async, hipArray_t, size_t, size_t, const void *, size_t, size_t, size_t, hipMemcpyKind, hipStream_t) \
    HIP_TWINS(X, hipMemcpy2DFromArray, COPIES, rows_from_array, void *, size_t, hipArray_const_t, size_t, size_t, size_t, size_t, hipMemcpyKind) \
    HIP_TWINS(X, hipMemcpy2DFromArrayAsync, COPIES | ASYNC, rows_from_array_async, void *, size_t, hipArray_const_t, size_t, size_t, size_t, size_t, hipMemcpyKind, hipStream_t) \
    HIP_TWINS(X, hipMemcpyFromArray, COPIES, from_array, void *, hipArray_const_t, size_t, size_t, size_t, hipMemcpyKind) \
    X(hipMemcpyToArray, COPIES, to_array, hipArray_t, size_t, size_t, const void *, size_t, hipMemcpyKind) \
    X(hipMemcpyAtoH, COPIES, array_to_host, void *, hipArray_t, size_t, size_t) \
    X(hipMemcpyHtoA, COPIES, host_to_array, hipArray_t, size_t, const void *, size_t)

#define HIP_6_ARRAY_COPY_HOOKS(X) \
    X(hipMemcpyAtoHAsync, COPIES | ASYNC, array_to_host_async, void *, hipArray_t, size_t, size_t, hipStream_t) \
    X(hipMemcpyHtoAAsync, COPIES | ASYNC, host_to_array_async, hipArray_t, size_t, const void *, size_t, hipStream_t) \
    X(hipMemcpyAtoD, COPIES, array_to_device, hipDeviceptr_t, hipArray_t, size_t, size_t) \
    X(hipMemcpyDtoA, COPIES, device_to_array, hipArray_t, size_t, hipDeviceptr_t, size_t) \
    X(hipMemcpyAtoA, COPIES, array_to_array, hipArray_t, size_t, hipArray_t, size_t, size_t) \
    X(hipMemcpy2DArrayToArray, COPIES, rows_between_arrays, hipArray_t, size_t, size_t, hipArray_const_t, size_t, size_t, size_t, size_t, hipMemcpyKind)

#define HIP_BOX_COPY_HOOKS(X) \
    HIP_TWINS(X, hipMemcpy2D, COPIES, copy_rows, void *, size_t, const void *, size_t, size_t, size_t, hipMemcpyKind) \
    HIP_TWINS(X, hipMemcpy2DAsync, COPIES | ASYNC, copy_rows_async, void *, size_t, const void *, size_t, size_t, size_t, hipMemcpyKind, hipStream_t) \
    HIP_TWINS(X, hipMemcpy3D, COPIES, copy_box, const hipMemcpy3DParms *) \
    HIP_TWINS(X, hipMemcpy3DAsync, COPIES | ASYNC, copy_box_async, const hipMemcpy3DParms *, hipStream_t) \
    X(hipMemcpyParam2D, COPIES, driver_rows, const hip_Memcpy2D *) \
    X(hipMemcpyParam2DAsync, COPIES | ASYNC, driver_rows_async, const hip_Memcpy2D *, hipStream_t) \
    X(hipDrvMemcpy2DUnaligned, COPIES, driver_rows, const hip_Memcpy2D *) \
    X(hipDrvMemcpy3D, COPIES, driver_box, const HIP_MEMCPY3D *) \
    X(hipDrvMemcpy3DAsync, COPIES | ASYNC, driver_box_async, const HIP_MEMCPY3D *, hipStream_t)

#define HIP_7_COPY_HOOKS(X) \
    X(hipMemcpy3DPeer,       COPIES | UNVERIFIED,         peer_box,       hipMemcpy3DPeerParms *) \
    X(hipMemcpy3DPeerAsync,  COPIES | ASYNC | UNVERIFIED, peer_box_async, hipMemcpy3DPeerParms *, hipStream_t) \
    X(hipMemcpyBatchAsync,   COPIES | ASYNC | UNVERIFIED, copy_batch,     void **, void **, size_t *, size_t, void *, size_t *, size_t, size_t *, hipStream_t) \
    X(hipMemcpy3DBatchAsync, COPIES | ASYNC | UNVERIFIED, copy_box_batch, size_t, hipMemcpy3DBatchOp *, size_t *, unsigned long long, hipStream_t)

/* In place of a body, these have the kind of the memory that HIP takes in them. */
#define HIP_SETUP_HOOKS(X) \
    X(hipStreamCreate,              CHARGES, GMT_OVERHEAD_STREAM, hipStream_t *) \
    X(hipStreamCreateWithFlags,     CHARGES, GMT_OVERHEAD_STREAM, hipStream_t *, unsigned) \
    X(hipStreamCreateWithPriority,  CHARGES, GMT_OVERHEAD_STREAM, hipStream_t *, unsigned, int) \
    X(hipExtStreamCreateWithCUMask, CHARGES, GMT_OVERHEAD_STREAM, hipStream_t *, uint32_t, const uint32_t *) \
    X(hipModuleLoad,                CHARGES, GMT_OVERHEAD_CODE,   hipModule_t *, const char *) \
    X(hipModuleLoadData,            CHARGES, GMT_OVERHEAD_CODE,   hipModule_t *, const void *) \
    X(hipModuleLoadDataEx,          CHARGES, GMT_OVERHEAD_CODE,   hipModule_t *, const void *, unsigned, hipJitOption *, void **)

/* And these have the name that EACH gives to their first parameter, the kernel. */
#define HIP_LAUNCH_HOOKS(X) \
    HIP_TWINS(X, hipLaunchKernel,            CHARGES | WATCHES, u, const void *, dim3, dim3, void **, size_t, hipStream_t) \
    HIP_TWINS(X, hipLaunchCooperativeKernel, CHARGES | WATCHES, u, const void *, dim3, dim3, void **, unsigned, hipStream_t) \
    X(hipExtLaunchKernel,                    CHARGES | WATCHES, r, const void *, dim3, dim3, void **, size_t, hipStream_t, hipEvent_t, hipEvent_t, int) \
    X(hipModuleLaunchKernel,                 CHARGES | WATCHES, p, hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, hipStream_t, void **, void **)

#define HIP_UNSEEN_HOOKS(X) \
    X(hipMemPrefetchAsync, UNSEEN | UNVERIFIED, pass_on, const void *, size_t, int, hipStream_t)

#define HIP_NEWER_UNSEEN_HOOKS(X) \
    X(hipMemPrefetchAsync_v2,  UNSEEN | UNVERIFIED, pass_on, const void *, size_t, hipMemLocation, unsigned, hipStream_t)

#define HIP_GRAPH_HOOKS(X) \
    X(hipGraphInstantiate,          MANAGES, instantiate,       hipGraphExec_t *, hipGraph_t, hipGraphNode_t *, char *, size_t) \
    X(hipGraphInstantiateWithFlags, MANAGES, instantiate_flags, hipGraphExec_t *, hipGraph_t, unsigned long long) \
    HIP_TWINS(X, hipGraphLaunch,    MANAGES | ASYNC, launch,    hipGraphExec_t, hipStream_t) \
    X(hipGraphExecUpdate,           MANAGES, update,            hipGraphExec_t, hipGraph_t, hipGraphNode_t *, hipGraphExecUpdateResult *) \
    X(hipGraphExecDestroy,          MANAGES, destroy,           hipGraphExec_t)

#define HIP_NEWER_GRAPH_HOOKS(X) \
    X(hipGraphInstantiateWithParams, MANAGES, instantiate_with, hipGraphExec_t *, hipGraph_t, hipGraphInstantiateParams *) \
    X(hipGraphNodeSetEnabled,        MANAGES, enable,           hipGraphExec_t, hipGraphNode_t, unsigned) \
    X(hipDeviceGraphMemTrim,         MANAGES, trim,             int)

#define HIP_NEW_NODE hipGraphNode_t *, hipGraph_t, const hipGraphNode_t *, size_t
#define HIP_NODE_KIND(X, kind, add, set, update, ...) \
    X(add,    MANAGES, add_##kind,    HIP_NEW_NODE, __VA_ARGS__) \
    X(set,    MANAGES, set_##kind,    hipGraphNode_t, __VA_ARGS__) \
    X(update, MANAGES, update_##kind, hipGraphExec_t, hipGraphNode_t, __VA_ARGS__)

#define HIP_NODE_HOOKS(X) \
    HIP_NODE_KIND(X, line, hipGraphAddMemcpyNode1D, hipGraphMemcpyNodeSetParams1D, hipGraphExecMemcpyNodeSetParams1D, void *, const void *, size_t, hipMemcpyKind) \
    HIP_NODE_KIND(X, to_symbol, hipGraphAddMemcpyNodeToSymbol, hipGraphMemcpyNodeSetParamsToSymbol, hipGraphExecMemcpyNodeSetParamsToSymbol, const void *, const void *, size_t, size_t, hipMemcpyKind) \
    HIP_NODE_KIND(X, from_symbol, hipGraphAddMemcpyNodeFromSymbol, hipGraphMemcpyNodeSetParamsFromSymbol, hipGraphExecMemcpyNodeSetParamsFromSymbol, void *, const void *, size_t, size_t, hipMemcpyKind) \
    X(hipGraphAddMemcpyNode,               MANAGES, add_box,       HIP_NEW_NODE, const hipMemcpy3DParms *) \
    X(hipGraphMemcpyNodeSetParams,         MANAGES, set_box,       hipGraphNode_t, const hipMemcpy3DParms *) \
    X(hipGraphExecMemcpyNodeSetParams,     MANAGES, update_box,    hipGraphExec_t, hipGraphNode_t, hipMemcpy3DParms *) \
    X(hipGraphAddChildGraphNode,           MANAGES, add_child,     HIP_NEW_NODE, hipGraph_t) \
    X(hipGraphExecChildGraphNodeSetParams, MANAGES, update_child,  hipGraphExec_t, hipGraphNode_t, hipGraph_t) \
    X(hipGraphClone,                       MANAGES, clone_graph,   hipGraph_t *, hipGraph_t) \
    HIP_TWINS(X, hipStreamEndCapture,      MANAGES, end_capture,   hipStream_t, hipGraph_t *) \
    X(hipGraphDestroyNode,                 MANAGES, destroy_node,  hipGraphNode_t) \
    X(hipGraphDestroy,                     MANAGES, destroy_graph, hipGraph_t)

#define HIP_NEWER_NODE_HOOKS(X) \
    X(hipGraphAddNode,                    MANAGES, add_any,           HIP_NEW_NODE, hipGraphNodeParams *) \
    X(hipGraphNodeSetParams,              MANAGES | UNVERIFIED, set_any, hipGraphNode_t, hipGraphNodeParams *) \
    X(hipGraphExecNodeSetParams,          MANAGES, update_any,        hipGraphExec_t, hipGraphNode_t, hipGraphNodeParams *) \
    X(hipDrvGraphAddMemcpyNode,           MANAGES, add_driver_box,    HIP_NEW_NODE, const HIP_MEMCPY3D *, void *) \
    X(hipDrvGraphMemcpyNodeSetParams,     MANAGES, set_driver_box,    hipGraphNode_t, const HIP_MEMCPY3D *) \
    X(hipDrvGraphExecMemcpyNodeSetParams, MANAGES, update_driver_box, hipGraphExec_t, hipGraphNode_t, const HIP_MEMCPY3D *, void *) \
    X(hipGraphAddMemAllocNode,            MANAGES, add_memory,        HIP_NEW_NODE, void *) \
    X(hipGraphAddMemFreeNode,             MANAGES, add_memory,        HIP_NEW_NODE, void *) \
    X(hipDrvGraphAddMemFreeNode,          MANAGES, add_memory,        HIP_NEW_NODE, void *)

#define HIP_LOOKUP_HOOKS(X) \
    X(hipGetProcAddress,     LOOKS_UP,              look_up, const char *, void **, int, uint64_t, int *) \
    X(hipGetProcAddress_spt, LOOKS_UP | UNVERIFIED, look_up, const char *, void **, int, uint64_t, int *) \
    HIP_TWINS(X, hipGetDriverEntryPoint, LOOKS_UP | UNVERIFIED, look_up_entry, const char *, void **, unsigned long long, int *)

/* Those that the HIP 5.2 headers have, apart from some of their per-thread twins. */
#define HIP_5_HOOKS(X) \
    HIP_ALLOCATION_HOOKS(X) HIP_POOL_HOOKS(X) HIP_DEVICE_HOOKS(X) HIP_VIRTUAL_HOOKS(X) HIP_MAPPING_HOOKS(X) HIP_ARRAY_HOOKS(X) \
    HIP_COPY_HOOKS(X) HIP_SYMBOL_COPY_HOOKS(X) HIP_ARRAY_COPY_HOOKS(X) HIP_BOX_COPY_HOOKS(X) HIP_SETUP_HOOKS(X) \
    HIP_LAUNCH_HOOKS(X) HIP_GRAPH_HOOKS(X) HIP_NODE_HOOKS(X) HIP_UNSEEN_HOOKS(X)

#define HIP_HOOKS(X) \
    HIP_5_HOOKS(X) HIP_6_ARRAY_COPY_HOOKS(X) HIP_7_COPY_HOOKS(X) HIP_NEWER_UNSEEN_HOOKS(X) HIP_NEWER_GRAPH_HOOKS(X) \
    HIP_NEWER_NODE_HOOKS(X) HIP_LOOKUP_HOOKS(X)

/* hooks/rocm/hip.c says when these may be asked. */
#define HIP_QUERIES(X) \
    X(hipPeekAtLastError,         void) \
    X(hipGetLastError,            void) \
    X(hipRuntimeGetVersion,       int *) \
    X(hipGetDeviceCount,          int *) \
    X(hipGetDevice,               int *) \
    X(hipDeviceGetName,           char *, int, hipDevice_t) \
    X(hipDeviceTotalMem,          size_t *, hipDevice_t) \
    X(hipDeviceGetUuid,           hipUUID *, hipDevice_t) \
    X(hipDeviceGetPCIBusId,       char *, int, int) \
    X(hipDeviceGetMemPool,        hipMemPool_t *, int) \
    X(hipDeviceGetDefaultMemPool, hipMemPool_t *, int) \
    X(hipMemPoolGetAttribute,     hipMemPool_t, hipMemPoolAttr, void *) \
    X(hipMemGetAddressRange,      hipDeviceptr_t *, size_t *, hipDeviceptr_t) \
    X(hipHostGetDevicePointer,    void **, void *, unsigned) \
    X(hipEventCreateWithFlags,    hipEvent_t *, unsigned) \
    X(hipEventRecord,             hipEvent_t, hipStream_t) \
    X(hipEventElapsedTime,        float *, hipEvent_t, hipEvent_t) \
    X(hipEventDestroy,            hipEvent_t) \
    X(hipThreadExchangeStreamCaptureMode, hipStreamCaptureMode *) \
    X(hipStreamGetCaptureInfo_v2, hipStream_t, hipStreamCaptureStatus *, unsigned long long *, hipGraph_t *, const hipGraphNode_t **, size_t *) \
    X(hipGraphGetNodes,           hipGraph_t, hipGraphNode_t *, size_t *) \
    X(hipGraphNodeGetType,        hipGraphNode_t, hipGraphNodeType *) \
    X(hipGraphNodeGetDependencies,    hipGraphNode_t, hipGraphNode_t *, size_t *) \
    X(hipGraphChildGraphNodeGetGraph, hipGraphNode_t, hipGraph_t *) \
    X(hipStreamIsCapturing,       hipStream_t, hipStreamCaptureStatus *)

/* Newer than the HIP 5.2 headers. */
#define HIP_NEWER_QUERIES(X) \
    X(hipExtGetLastError,            void) \
    X(hipGraphMemAllocNodeGetParams, hipGraphNode_t, hipMemAllocNodeParams *) \
    X(hipGraphMemFreeNodeGetParams,  hipGraphNode_t, void *) \
    X(hipDeviceGetGraphMemAttribute, int, hipGraphMemAttributeType, void *)

/* It returns an ordinal or -1, and never touches the last error. */
#define HIP_ORDINAL_QUERIES(X) X(hipGetStreamDeviceId, hipStream_t)

#define HSA_HOOKS(X) \
    X(hsa_amd_memory_pool_allocate, ALLOCATES, allocate_from_pool, hsa_amd_memory_pool_t, size_t, uint32_t, void **) \
    X(hsa_amd_memory_pool_free,     FREES,     free_any,           void *) \
    X(hsa_memory_allocate,          ALLOCATES, allocate_from_region, hsa_region_t, size_t, void **) \
    X(hsa_memory_free,              FREES,     free_any,           void *) \
    X(hsa_memory_copy,              COPIES,    copy,               void *, const void *, size_t) \
    X(hsa_amd_memory_async_copy, COPIES | ASYNC, copy_async, void *, hsa_agent_t, const void *, hsa_agent_t, size_t, uint32_t, const hsa_signal_t *, hsa_signal_t) \
    X(hsa_amd_memory_async_copy_rect, COPIES | ASYNC, copy_box, const hsa_pitched_ptr_t *, const hsa_dim3_t *, const hsa_pitched_ptr_t *, const hsa_dim3_t *, const hsa_dim3_t *, hsa_agent_t, hsa_amd_copy_direction_t, uint32_t, const hsa_signal_t *, hsa_signal_t)

/* Newer than the ROCm 5.2 headers. */
#define HSA_NEWER_HOOKS(X) \
    X(hsa_amd_memory_async_copy_on_engine, COPIES | ASYNC, copy_on_engine, void *, hsa_agent_t, const void *, hsa_agent_t, size_t, uint32_t, const hsa_signal_t *, hsa_signal_t, hsa_amd_sdma_engine_id_t, bool)

#define HSA_RUNTIME_HOOKS(X) \
    X(hsa_shut_down, MANAGES, shut_down, void)

#define HSA_MAPPING_HOOKS(X) \
    X(hsa_amd_memory_lock,          MAPS, lock,            void *, size_t, hsa_agent_t *, int, void **) \
    X(hsa_amd_memory_lock_to_pool,  MAPS, lock_to_pool,    void *, size_t, hsa_agent_t *, int, hsa_amd_memory_pool_t, uint32_t, void **) \
    X(hsa_amd_memory_unlock,        MAPS, unlock,          void *) \
    X(hsa_amd_ipc_memory_create,    MAPS, export_shared,   void *, size_t, hsa_amd_ipc_memory_t *) \
    X(hsa_amd_ipc_memory_attach,    MAPS, attach,          const hsa_amd_ipc_memory_t *, size_t, uint32_t, const hsa_agent_t *, void **) \
    X(hsa_amd_ipc_memory_detach,    MAPS, detach,          void *) \
    X(hsa_amd_interop_map_buffer,   MAPS, map_graphics,    uint32_t, hsa_agent_t *, int, uint32_t, size_t *, void **, size_t *, const void **) \
    X(hsa_amd_interop_unmap_buffer, MAPS, detach,          void *)

/* New in ROCm 6. */
#define HSA_VIRTUAL_HOOKS(X) \
    X(hsa_amd_vmem_handle_create,           ALLOCATES, create_handle,  hsa_amd_memory_pool_t, size_t, int, uint64_t, hsa_amd_vmem_alloc_handle_t *) \
    X(hsa_amd_vmem_handle_release,          FREES,     release_handle, hsa_amd_vmem_alloc_handle_t) \
    X(hsa_amd_vmem_retain_alloc_handle,     MAPS,      retain_handle,  hsa_amd_vmem_alloc_handle_t *, void *) \
    X(hsa_amd_vmem_import_shareable_handle, MAPS,      import_handle,  int, hsa_amd_vmem_alloc_handle_t *) \
    X(hsa_amd_vmem_map,                     MAPS,      map,            void *, size_t, size_t, hsa_amd_vmem_alloc_handle_t, uint64_t) \
    X(hsa_amd_vmem_unmap,                   MAPS,      unmap,          void *, size_t)

#define HSA_CODE_HOOKS(X) \
    X(hsa_code_object_reader_create_from_memory, CHARGES | WATCHES, open_code,     const void *, size_t, hsa_code_object_reader_t *) \
    X(hsa_code_object_deserialize,               CHARGES | WATCHES, open_old_code, void *, size_t, const char *, hsa_code_object_t *) \
    X(hsa_executable_load_agent_code_object,     CHARGES,           load_code,     hsa_executable_t, hsa_agent_t, hsa_code_object_reader_t, const char *, hsa_loaded_code_object_t *) \
    X(hsa_executable_load_code_object,           CHARGES,           load_old_code, hsa_executable_t, hsa_agent_t, hsa_code_object_t, const char *) \
    X(hsa_executable_destroy,                    CHARGES,           unload_code,   hsa_executable_t)

#define HSA_UNSEEN_HOOKS(X) \
    X(hsa_amd_svm_prefetch_async, UNSEEN, pass_on, void *, size_t, hsa_agent_t, uint32_t, const hsa_signal_t *, hsa_signal_t) \
    X(hsa_ext_image_import,       UNSEEN, pass_on, hsa_agent_t, const void *, size_t, size_t, hsa_ext_image_t, const hsa_ext_image_region_t *) \
    X(hsa_ext_image_export,       UNSEEN, pass_on, hsa_agent_t, hsa_ext_image_t, void *, size_t, size_t, const hsa_ext_image_region_t *) \
    X(hsa_ext_image_copy,         UNSEEN, pass_on, hsa_agent_t, hsa_ext_image_t, const hsa_dim3_t *, hsa_ext_image_t, const hsa_dim3_t *, const hsa_dim3_t *)

#define HSA_7_UNSEEN_HOOKS(X) \
    X(hsa_amd_ais_file_read,  UNSEEN | UNVERIFIED, pass_on, uint64_t, void *, uint64_t, int64_t, uint64_t *, int32_t *) \
    X(hsa_amd_ais_file_write, UNSEEN | UNVERIFIED, pass_on, uint64_t, void *, uint64_t, int64_t, uint64_t *, int32_t *) \
    X(hsa_amd_memory_async_batch_copy, UNSEEN | UNVERIFIED, pass_on, const void *, uint32_t, uint32_t, const hsa_signal_t *)

#define HSA_SIGNAL_HOOKS(X) \
    X(hsa_signal_destroy, MANAGES, destroy_signal, hsa_signal_t)

/* These return a signal's value, not a status. */
#define HSA_VALUE_QUERIES(X) \
    X(hsa_signal_load_scacquire, hsa_signal_t)

#define HSA_QUERIES(X) \
    X(hsa_system_get_info,                hsa_system_info_t, void *) \
    X(hsa_amd_profiling_async_copy_enable,   bool) \
    X(hsa_amd_profiling_get_async_copy_time, hsa_signal_t, hsa_amd_profiling_async_copy_time_t *) \
    X(hsa_iterate_agents,                 hsa_status_t (*)(hsa_agent_t, void *), void *) \
    X(hsa_agent_get_info,                 hsa_agent_t, hsa_agent_info_t, void *) \
    X(hsa_amd_agent_iterate_memory_pools, hsa_agent_t, hsa_status_t (*)(hsa_amd_memory_pool_t, void *), void *) \
    X(hsa_amd_memory_pool_get_info,       hsa_amd_memory_pool_t, hsa_amd_memory_pool_info_t, void *)
// clang-format on
