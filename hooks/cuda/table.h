/* Every CUDA function that we wrap or call. hooks/hook.h explains the rows, and left_out.h has the rest. */
#pragma once

// clang-format off
#define CUDA_SYNC_TWINS(X, name, traits, ...) \
    X(name, traits, __VA_ARGS__) X(name##_ptds, (traits) | PER_THREAD, __VA_ARGS__)
#define CUDA_STREAM_TWINS(X, name, traits, ...) \
    X(name, (traits) | ASYNC, __VA_ARGS__) X(name##_ptsz, (traits) | ASYNC | PER_THREAD, __VA_ARGS__)

#define CUDA_DRIVER_ALLOCATION_HOOKS(X) \
    X(cuMemAlloc_v2,      ALLOCATES, allocate_device,     CUdeviceptr *, size_t) \
    X(cuMemAllocPitch_v2, ALLOCATES, allocate_pitched,    CUdeviceptr *, size_t *, size_t, size_t, unsigned) \
    X(cuMemAllocManaged,  ALLOCATES, allocate_managed,    CUdeviceptr *, size_t, unsigned) \
    X(cuMemAllocHost_v2,  ALLOCATES | PINS, allocate_host,       void **, size_t) \
    X(cuMemHostAlloc,     ALLOCATES | PINS, allocate_host_flags, void **, size_t, unsigned) \
    X(cuMemFree_v2,       FREES | DEVICE_IF_FAILED, free_device,         CUdeviceptr) \
    X(cuMemFreeHost,      FREES | PINS, free_host,           void *)

#define CUDA_DRIVER_POOL_HOOKS(X) \
    CUDA_STREAM_TWINS(X, cuMemAllocAsync,         ALLOCATES, allocate,      CUdeviceptr *, size_t, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemAllocFromPoolAsync, ALLOCATES, allocate_from, CUdeviceptr *, size_t, CUmemoryPool, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemFreeAsync,          FREES,     free_block,    CUdeviceptr, CUstream) \
    X(cuMemPoolTrimTo,                            MANAGES | RESIZES,   trim,          CUmemoryPool, size_t) \
    X(cuMemPoolDestroy,                           MANAGES | RESIZES,   destroy,       CUmemoryPool)

/* For DEFINE_FORWARDING_HOOK, and the second for DEFINE_VOID_HOOK. */
#define CUDA_DRIVER_WAIT_HOOKS(X) \
    CUDA_STREAM_TWINS(X, cuStreamSynchronize, MANAGES, look_at_pools, CUstream) \
    X(cuEventSynchronize,                     MANAGES, look_at_pools, CUevent) \
    X(cuCtxSynchronize_v2,                    MANAGES, look_at_pools, CUcontext)
#define CUDA_DRIVER_CONTEXT_WAIT_HOOKS(X) \
    X(cuCtxSynchronize, MANAGES, await_context, void)

#define CUDA_DRIVER_VIRTUAL_HOOKS(X) \
    X(cuMemCreate,                    ALLOCATES, create,  CUmemGenericAllocationHandle *, size_t, const CUmemAllocationProp *, unsigned long long) \
    X(cuMemRelease,                   FREES,     release, CUmemGenericAllocationHandle) \
    X(cuMemMap,                       MAPS,      map,     CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle, unsigned long long) \
    X(cuMemUnmap,                     MAPS,      unmap,   CUdeviceptr, size_t) \
    X(cuMemRetainAllocationHandle,    MAPS,      retain,  CUmemGenericAllocationHandle *, void *) \
    X(cuMemExportToShareableHandle,   MAPS,      export,  void *, CUmemGenericAllocationHandle, CUmemAllocationHandleType, unsigned long long) \
    X(cuMemImportFromShareableHandle, MAPS,      import,  CUmemGenericAllocationHandle *, void *, CUmemAllocationHandleType)

#define CUDA_DRIVER_ARRAY_HOOKS(X) \
    X(cuArrayCreate_v2,        ALLOCATES, create_2d,     CUarray *, const CUDA_ARRAY_DESCRIPTOR *) \
    X(cuArray3DCreate_v2,      ALLOCATES, create_3d,     CUarray *, const CUDA_ARRAY3D_DESCRIPTOR *) \
    X(cuMipmappedArrayCreate,  ALLOCATES, create_mipmap, CUmipmappedArray *, const CUDA_ARRAY3D_DESCRIPTOR *, unsigned) \
    X(cuArrayDestroy,          FREES,     destroy,       CUarray) \
    X(cuMipmappedArrayDestroy, FREES,     destroy,       CUmipmappedArray)

#define CUDA_DRIVER_BORROWING_HOOKS(X) \
    X(cuMemHostRegister,                       MAPS | PINS, register_host,   void *, size_t, unsigned) \
    X(cuMemHostRegister_v2,                    MAPS | PINS, register_host,   void *, size_t, unsigned) \
    X(cuMemHostUnregister,                     MAPS | PINS, unregister_host, void *) \
    X(cuIpcGetMemHandle,                       MAPS, export_handle,   CUipcMemHandle *, CUdeviceptr) \
    X(cuIpcOpenMemHandle,                      MAPS, open_handle,     CUdeviceptr *, CUipcMemHandle, unsigned) \
    X(cuIpcOpenMemHandle_v2,                   MAPS, open_handle,     CUdeviceptr *, CUipcMemHandle, unsigned) \
    X(cuIpcCloseMemHandle,                     MAPS, close_handle,    CUdeviceptr) \
    X(cuMemPoolExportPointer,                  MAPS, export_pooled,   CUmemPoolPtrExportData *, CUdeviceptr) \
    X(cuMemPoolImportPointer,                  MAPS, import_pooled,   CUdeviceptr *, CUmemoryPool, CUmemPoolPtrExportData *) \
    X(cuExternalMemoryGetMappedBuffer,         MAPS, map_buffer,      CUdeviceptr *, CUexternalMemory, const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *) \
    X(cuExternalMemoryGetMappedMipmappedArray, MAPS, map_mipmap,      CUmipmappedArray *, CUexternalMemory, const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC *)

#define CUDA_DRIVER_CONTEXT_HOOKS(X) \
    X(cuCtxCreate_v2,               MANAGES | RESIZES, create,                 CUcontext *, unsigned, CUdevice) \
    X(cuCtxCreate_v3,               MANAGES | RESIZES, create_with_affinity,   CUcontext *, CUexecAffinityParam *, int, unsigned, CUdevice) \
    X(cuCtxCreate_v4,               MANAGES | RESIZES, create_with_parameters, CUcontext *, CUctxCreateParams *, unsigned, CUdevice) \
    X(cuCtxDestroy,                 MANAGES | RESIZES, destroy,                CUcontext) \
    X(cuCtxDestroy_v2,              MANAGES | RESIZES, destroy,                CUcontext) \
    X(cuCtxDetach,                  MANAGES | RESIZES, detach,                 CUcontext) \
    X(cuDevicePrimaryCtxRetain,     MANAGES | RESIZES, retain_primary,         CUcontext *, CUdevice) \
    X(cuDevicePrimaryCtxRelease,    MANAGES | RESIZES, release_primary,        CUdevice) \
    X(cuDevicePrimaryCtxRelease_v2, MANAGES | RESIZES, release_primary,        CUdevice) \
    X(cuDevicePrimaryCtxReset,      MANAGES | RESIZES, reset_primary,          CUdevice) \
    X(cuDevicePrimaryCtxReset_v2,   MANAGES | RESIZES, reset_primary,          CUdevice)

#define CUDA_DRIVER_COPY_HOOKS(X) \
    CUDA_SYNC_TWINS(X, cuMemcpy,               COPIES, copy_any,             CUdeviceptr, CUdeviceptr, size_t) \
    CUDA_SYNC_TWINS(X, cuMemcpyHtoD_v2,        COPIES, copy_to_device,       CUdeviceptr, const void *, size_t) \
    CUDA_SYNC_TWINS(X, cuMemcpyDtoH_v2,        COPIES, copy_to_host,         void *, CUdeviceptr, size_t) \
    CUDA_SYNC_TWINS(X, cuMemcpyDtoD_v2,        COPIES, copy_on_device,       CUdeviceptr, CUdeviceptr, size_t) \
    CUDA_SYNC_TWINS(X, cuMemcpyPeer,           COPIES, copy_peer,            CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, size_t) \
    CUDA_STREAM_TWINS(X, cuMemcpyAsync,        COPIES, copy_any_async,       CUdeviceptr, CUdeviceptr, size_t, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemcpyHtoDAsync_v2, COPIES, copy_to_device_async, CUdeviceptr, const void *, size_t, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemcpyDtoHAsync_v2, COPIES, copy_to_host_async,   void *, CUdeviceptr, size_t, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemcpyDtoDAsync_v2, COPIES, copy_on_device_async, CUdeviceptr, CUdeviceptr, size_t, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemcpyPeerAsync,    COPIES, copy_peer_async,      CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, size_t, CUstream)

#define CUDA_DRIVER_SHAPED_COPY_HOOKS(X) \
    CUDA_SYNC_TWINS(X, cuMemcpyHtoA_v2,        COPIES, host_to_array,       CUarray, size_t, const void *, size_t) \
    CUDA_SYNC_TWINS(X, cuMemcpyAtoH_v2,        COPIES, array_to_host,       void *, CUarray, size_t, size_t) \
    CUDA_SYNC_TWINS(X, cuMemcpyDtoA_v2,        COPIES, device_to_array,     CUarray, size_t, CUdeviceptr, size_t) \
    CUDA_SYNC_TWINS(X, cuMemcpyAtoD_v2,        COPIES, array_to_device,     CUdeviceptr, CUarray, size_t, size_t) \
    CUDA_SYNC_TWINS(X, cuMemcpyAtoA_v2,        COPIES, array_to_array,      CUarray, size_t, CUarray, size_t, size_t) \
    CUDA_STREAM_TWINS(X, cuMemcpyHtoAAsync_v2, COPIES, host_to_array_async, CUarray, size_t, const void *, size_t, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemcpyAtoHAsync_v2, COPIES, array_to_host_async, void *, CUarray, size_t, size_t, CUstream) \
    CUDA_SYNC_TWINS(X, cuMemcpy2D_v2,          COPIES, copy_2d,             const CUDA_MEMCPY2D *) \
    CUDA_SYNC_TWINS(X, cuMemcpy2DUnaligned_v2, COPIES, copy_2d,             const CUDA_MEMCPY2D *) \
    CUDA_STREAM_TWINS(X, cuMemcpy2DAsync_v2,   COPIES, copy_2d_async,       const CUDA_MEMCPY2D *, CUstream) \
    CUDA_SYNC_TWINS(X, cuMemcpy3D_v2,          COPIES, copy_3d,             const CUDA_MEMCPY3D *) \
    CUDA_SYNC_TWINS(X, cuMemcpy3DPeer,         COPIES, copy_3d,             const CUDA_MEMCPY3D_PEER *) \
    CUDA_STREAM_TWINS(X, cuMemcpy3DAsync_v2,   COPIES, copy_3d_async,       const CUDA_MEMCPY3D *, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemcpy3DPeerAsync,  COPIES, copy_3d_async,       const CUDA_MEMCPY3D_PEER *, CUstream)

#define CUDA_DRIVER_BATCH_HOOKS(X) \
    CUDA_STREAM_TWINS(X, cuMemcpyBatchAsync,      COPIES, copy_batch_with_index, CUdeviceptr *, CUdeviceptr *, size_t *, size_t, CUmemcpyAttributes *, size_t *, size_t, size_t *, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemcpyBatchAsync_v2,   COPIES, copy_batch,            CUdeviceptr *, CUdeviceptr *, size_t *, size_t, CUmemcpyAttributes *, size_t *, size_t, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemcpy3DBatchAsync,    COPIES, copy_boxes_with_index, size_t, CUDA_MEMCPY3D_BATCH_OP *, size_t *, unsigned long long, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemcpy3DBatchAsync_v2, COPIES, copy_boxes,            size_t, CUDA_MEMCPY3D_BATCH_OP *, unsigned long long, CUstream)

#define CUDA_DRIVER_CODE_HOOKS(X) \
    X(cuModuleLoad,          CHARGES, load_file,            CUmodule *, const char *) \
    X(cuModuleLoadData,      CHARGES, load_image,           CUmodule *, const void *) \
    X(cuModuleLoadFatBinary, CHARGES, load_image,           CUmodule *, const void *) \
    X(cuModuleLoadDataEx,    CHARGES, load_with_options,    CUmodule *, const void *, unsigned, CUjit_option *, void **) \
    X(cuLibraryLoadData,     CHARGES, load_library,         CUlibrary *, const void *, CUjit_option *, void **, unsigned, CUlibraryOption *, void **, unsigned) \
    X(cuLibraryLoadFromFile, CHARGES, load_library,         CUlibrary *, const char *, CUjit_option *, void **, unsigned, CUlibraryOption *, void **, unsigned) \
    X(cuLibraryGetModule,    CHARGES, get_module,           CUmodule *, CUlibrary) \
    X(cuLibraryGetGlobal,    CHARGES, get_library_variable, CUdeviceptr *, size_t *, CUlibrary, const char *) \
    X(cuModuleGetFunction,   CHARGES, get_function,         CUfunction *, CUmodule, const char *) \
    X(cuKernelGetFunction,   CHARGES, get_kernel_function,  CUfunction *, CUkernel) \
    X(cuFuncLoad,            CHARGES, load_function,        CUfunction) \
    X(cuLibraryGetKernel,    CHARGES | DEVICE_IF_FAILED, get_kernel, CUkernel *, CUlibrary, const char *) \
    X(cuModuleUnload,        CHARGES | RESIZES, unload,     CUmodule) \
    X(cuLibraryUnload,       CHARGES | RESIZES, unload,     CUlibrary)

/* For DEFINE_LAUNCH_HOOK. */
#define CUDA_LAUNCH_SHAPE unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned
#define CUDA_DRIVER_LAUNCH_HOOKS(X) \
    CUDA_STREAM_TWINS(X, cuLaunchKernel,            CHARGES, plain,       CUfunction, CUDA_LAUNCH_SHAPE, CUstream, void **, void **) \
    CUDA_STREAM_TWINS(X, cuLaunchCooperativeKernel, CHARGES, cooperative, CUfunction, CUDA_LAUNCH_SHAPE, CUstream, void **) \
    CUDA_STREAM_TWINS(X, cuLaunchKernelEx,          CHARGES, configured,  const CUlaunchConfig *, CUfunction, void **, void **)

#define CUDA_DRIVER_LIMIT_HOOKS(X) \
    X(cuCtxSetLimit, CHARGES, set_limit, CUlimit, size_t)

#define CUDA_DRIVER_STREAM_HOOKS(X) \
    X(cuStreamCreate,             CHARGES, create_stream,        CUstream *, unsigned) \
    X(cuStreamCreateWithPriority, CHARGES, create_with_priority, CUstream *, unsigned, int) \
    X(cuEventCreate,              CHARGES, create_event,         CUevent *, unsigned) \
    X(cuEventDestroy_v2,          CHARGES, destroy_event,        CUevent)

/* Only headers from CUDA 13.2 on declare these. */
#define CUDA_DRIVER_NEWER_HOOKS(X) \
    CUDA_STREAM_TWINS(X, cuMemcpyWithAttributesAsync,   COPIES, copy_one,     CUdeviceptr, CUdeviceptr, size_t, CUmemcpyAttributes *, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemcpy3DWithAttributesAsync, COPIES, copy_one_box, CUDA_MEMCPY3D_BATCH_OP *, unsigned long long, CUstream)

/* For DEFINE_FORWARDING_HOOK. */
#define CUDA_DRIVER_UNSEEN_HOOKS(X) \
    CUDA_STREAM_TWINS(X, cuMemPrefetchAsync,                UNSEEN, pass_on, CUdeviceptr, size_t, CUdevice, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemPrefetchAsync_v2,             UNSEEN, pass_on, CUdeviceptr, size_t, CUmemLocation, unsigned, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemPrefetchBatchAsync,           UNSEEN, pass_on, CUdeviceptr *, size_t *, size_t, CUmemLocation *, size_t *, size_t, unsigned long long, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemDiscardAndPrefetchBatchAsync, UNSEEN, pass_on, CUdeviceptr *, size_t *, size_t, CUmemLocation *, size_t *, size_t, unsigned long long, CUstream) \
    CUDA_STREAM_TWINS(X, cuMemMapArrayAsync,                UNSEEN, pass_on, CUarrayMapInfo *, unsigned, CUstream)

#define CUDA_DRIVER_CAPTURE_HOOKS(X) \
    CUDA_STREAM_TWINS(X, cuStreamBeginCapture_v2,     WATCHES, begin,          CUstream, CUstreamCaptureMode) \
    CUDA_STREAM_TWINS(X, cuStreamBeginCaptureToGraph, WATCHES, begin_in_graph, CUstream, CUgraph, const CUgraphNode *, const CUgraphEdgeData *, size_t, CUstreamCaptureMode) \
    CUDA_STREAM_TWINS(X, cuStreamEndCapture,          WATCHES, end,            CUstream, CUgraph *) \
    X(cuStreamDestroy_v2,                             CHARGES | RESIZES, destroy_stream, CUstream)

#define CUDA_DRIVER_GRAPH_HOOKS(X) \
    X(cuGraphAddMemAllocNode,                           WATCHES, add_allocation,         CUgraphNode *, CUgraph, const CUgraphNode *, size_t, CUDA_MEM_ALLOC_NODE_PARAMS *) \
    X(cuGraphAddMemFreeNode,                            WATCHES, add_free,               CUgraphNode *, CUgraph, const CUgraphNode *, size_t, CUdeviceptr) \
    X(cuGraphAddMemcpyNode,                             WATCHES, add_copy,               CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_MEMCPY3D *, CUcontext) \
    X(cuGraphAddChildGraphNode,                         WATCHES, add_child,              CUgraphNode *, CUgraph, const CUgraphNode *, size_t, CUgraph) \
    X(cuGraphAddNode,                                   WATCHES, add_node,               CUgraphNode *, CUgraph, const CUgraphNode *, size_t, CUgraphNodeParams *) \
    X(cuGraphAddNode_v2,                                WATCHES, add_with_edges,         CUgraphNode *, CUgraph, const CUgraphNode *, const CUgraphEdgeData *, size_t, CUgraphNodeParams *) \
    X(cuGraphClone,                                     WATCHES, clone_graph,            CUgraph *, CUgraph) \
    X(cuGraphInstantiate,                               MANAGES, instantiate_with_log,   CUgraphExec *, CUgraph, CUgraphNode *, char *, size_t) \
    X(cuGraphInstantiate_v2,                            MANAGES, instantiate_with_log,   CUgraphExec *, CUgraph, CUgraphNode *, char *, size_t) \
    X(cuGraphInstantiateWithFlags,                      MANAGES, instantiate_with_flags, CUgraphExec *, CUgraph, unsigned long long) \
    CUDA_STREAM_TWINS(X, cuGraphInstantiateWithParams,  MANAGES, instantiate,            CUgraphExec *, CUgraph, CUDA_GRAPH_INSTANTIATE_PARAMS *) \
    CUDA_STREAM_TWINS(X, cuGraphUpload,                 MANAGES, upload,                 CUgraphExec, CUstream) \
    CUDA_STREAM_TWINS(X, cuGraphLaunch,                 MANAGES, launch,                 CUgraphExec, CUstream) \
    X(cuGraphExecUpdate,                                WATCHES, update_with_node,       CUgraphExec, CUgraph, CUgraphNode *, CUgraphExecUpdateResult *) \
    X(cuGraphExecUpdate_v2,                             WATCHES, update,                 CUgraphExec, CUgraph, CUgraphExecUpdateResultInfo *) \
    X(cuGraphExecMemcpyNodeSetParams,                   WATCHES, set_copy,               CUgraphExec, CUgraphNode, const CUDA_MEMCPY3D *, CUcontext) \
    X(cuGraphExecChildGraphNodeSetParams,               WATCHES, set_child,              CUgraphExec, CUgraphNode, CUgraph) \
    X(cuGraphExecNodeSetParams,                         WATCHES, set_node,               CUgraphExec, CUgraphNode, CUgraphNodeParams *) \
    X(cuGraphNodeSetEnabled,                            WATCHES, enable_node,            CUgraphExec, CUgraphNode, unsigned) \
    X(cuGraphExecDestroy,                               MANAGES | RESIZES, destroy,                CUgraphExec) \
    X(cuDeviceGraphMemTrim,                             MANAGES | RESIZES, trim,                   CUdevice)

#define CUDA_DRIVER_LOOKUP_HOOKS(X) \
    X(cuGetProcAddress,    LOOKS_UP, look_up,             const char *, void **, int, cuuint64_t) \
    X(cuGetProcAddress_v2, LOOKS_UP, look_up_with_status, const char *, void **, int, cuuint64_t, CUdriverProcAddressQueryResult *)

#define CUDA_DRIVER_HOOKS(X) \
    CUDA_DRIVER_CODE_HOOKS(X) CUDA_DRIVER_LAUNCH_HOOKS(X) CUDA_DRIVER_LIMIT_HOOKS(X) CUDA_DRIVER_STREAM_HOOKS(X) \
    CUDA_DRIVER_ALLOCATION_HOOKS(X) CUDA_DRIVER_POOL_HOOKS(X) CUDA_DRIVER_VIRTUAL_HOOKS(X) CUDA_DRIVER_ARRAY_HOOKS(X) \
    CUDA_DRIVER_BORROWING_HOOKS(X) CUDA_DRIVER_CONTEXT_HOOKS(X) CUDA_DRIVER_COPY_HOOKS(X) \
    CUDA_DRIVER_SHAPED_COPY_HOOKS(X) CUDA_DRIVER_BATCH_HOOKS(X) CUDA_DRIVER_UNSEEN_HOOKS(X) CUDA_DRIVER_LOOKUP_HOOKS(X) \
    CUDA_DRIVER_CAPTURE_HOOKS(X) CUDA_DRIVER_GRAPH_HOOKS(X) CUDA_DRIVER_WAIT_HOOKS(X) CUDA_DRIVER_CONTEXT_WAIT_HOOKS(X)

/* None of these initialises the driver, creates a context or waits. */
#define CUDA_DRIVER_QUERIES(X) \
    X(cuCtxGetCurrent,     CUcontext *) \
    X(cuCtxGetDevice,      CUdevice *) \
    X(cuCtxPushCurrent_v2, CUcontext) \
    X(cuCtxPopCurrent_v2,  CUcontext *) \
    X(cuCtxGetLimit,       size_t *, CUlimit) \
    X(cuFuncGetName,       const char **, CUfunction) \
    X(cuFuncGetModule,     CUmodule *, CUfunction) \
    X(cuFuncGetAttribute,  int *, CUfunction_attribute, CUfunction) \
    X(cuKernelGetName,     const char **, CUkernel) \
    X(cuKernelGetLibrary,  CUlibrary *, CUkernel) \
    X(cuKernelGetAttribute, int *, CUfunction_attribute, CUkernel, CUdevice) \
    X(cuMemGetInfo_v2,     size_t *, size_t *) \
    X(cuDeviceGetName,     char *, int, CUdevice) \
    X(cuDeviceGetAttribute, int *, CUdevice_attribute, CUdevice) \
    X(cuDeviceTotalMem_v2, size_t *, CUdevice) \
    X(cuDeviceGetUuid,     CUuuid *, CUdevice) \
    X(cuDeviceGetUuid_v2,  CUuuid *, CUdevice) \
    X(cuDeviceGetPCIBusId, char *, int, CUdevice) \
    X(cuDevicePrimaryCtxGetState,             CUdevice, unsigned *, int *) \
    X(cuStreamIsCapturing,                    CUstream, CUstreamCaptureStatus *) \
    X(cuThreadExchangeStreamCaptureMode,      CUstreamCaptureMode *) \
    X(cuEventCreate,                          CUevent *, unsigned) \
    X(cuEventRecord,                          CUevent, CUstream) \
    X(cuEventElapsedTime,                     float *, CUevent, CUevent) \
    X(cuEventDestroy_v2,                      CUevent) \
    X(cuPointerGetAttributes,                 unsigned, CUpointer_attribute *, void **, CUdeviceptr) \
    X(cuMemPoolGetAttribute,                  CUmemoryPool, CUmemPool_attribute, void *) \
    X(cuGraphGetNodes,                        CUgraph, CUgraphNode *, size_t *) \
    X(cuGraphNodeGetType,                     CUgraphNode, CUgraphNodeType *) \
    X(cuGraphNodeGetDependencies,             CUgraphNode, CUgraphNode *, size_t *) \
    X(cuGraphNodeGetDependencies_v2,          CUgraphNode, CUgraphNode *, CUgraphEdgeData *, size_t *) \
    X(cuGraphMemAllocNodeGetParams,           CUgraphNode, CUDA_MEM_ALLOC_NODE_PARAMS *) \
    X(cuGraphMemFreeNodeGetParams,            CUgraphNode, CUdeviceptr *) \
    X(cuGraphMemcpyNodeGetParams,             CUgraphNode, CUDA_MEMCPY3D *) \
    X(cuGraphChildGraphNodeGetGraph,          CUgraphNode, CUgraph *) \
    X(cuDeviceGetGraphMemAttribute,           CUdevice, CUgraphMem_attribute, void *) \
    X(cuStreamGetCaptureInfo_v2,              CUstream, CUstreamCaptureStatus *, cuuint64_t *, CUgraph *, const CUgraphNode **, size_t *) \
    X(cuStreamGetCaptureInfo_v3,              CUstream, CUstreamCaptureStatus *, cuuint64_t *, CUgraph *, const CUgraphNode **, const CUgraphEdgeData **, size_t *) \
    X(cuMemGetAddressRange_v2,                CUdeviceptr *, size_t *, CUdeviceptr) \
    X(cuMemGetAllocationPropertiesFromHandle, CUmemAllocationProp *, CUmemGenericAllocationHandle) \
    X(cuArray3DGetDescriptor_v2,              CUDA_ARRAY3D_DESCRIPTOR *, CUarray)

/* Of the runtime, only functions whose signature is the same in CUDA 11, 12 and 13. */
#define CUDA_RUNTIME_ALLOCATION_HOOKS(X) \
    X(cudaMalloc,                                 ALLOCATES, allocate_device,     void **, size_t) \
    X(cudaMallocPitch,                            ALLOCATES, allocate_pitched,    void **, size_t *, size_t, size_t) \
    X(cudaMalloc3D,                               ALLOCATES, allocate_box,        struct cudaPitchedPtr *, struct cudaExtent) \
    X(cudaMallocManaged,                          ALLOCATES, allocate_managed,    void **, size_t, unsigned) \
    X(cudaMallocHost,                             ALLOCATES, allocate_host,       void **, size_t) \
    X(cudaHostAlloc,                              ALLOCATES, allocate_host_flags, void **, size_t, unsigned) \
    CUDA_STREAM_TWINS(X, cudaMallocAsync,         ALLOCATES, allocate_async,      void **, size_t, cudaStream_t) \
    CUDA_STREAM_TWINS(X, cudaMallocFromPoolAsync, ALLOCATES, allocate_from_pool,  void **, size_t, cudaMemPool_t, cudaStream_t) \
    X(cudaHostRegister,                           MAPS,      register_host,       void *, size_t, unsigned) \
    X(cudaHostUnregister,                         MAPS,      unregister_host,     void *) \
    X(cudaFree,                                   FREES,     free_any,            void *) \
    X(cudaFreeHost,                               FREES,     free_any,            void *) \
    X(cudaFreeArray,                              FREES,     free_array,          cudaArray_t) \
    X(cudaFreeMipmappedArray,                     FREES,     free_array,          cudaMipmappedArray_t) \
    CUDA_STREAM_TWINS(X, cudaFreeAsync,           FREES,     free_async,          void *, cudaStream_t)

#define CUDA_RUNTIME_COPY_HOOKS(X) \
    CUDA_SYNC_TWINS(X, cudaMemcpy,                  COPIES,         copy,              void *, const void *, size_t, enum cudaMemcpyKind) \
    CUDA_STREAM_TWINS(X, cudaMemcpyAsync,           COPIES,         copy_async,        void *, const void *, size_t, enum cudaMemcpyKind, cudaStream_t) \
    X(cudaMemcpyPeer,                               COPIES,         copy_peer,         void *, int, const void *, int, size_t) \
    X(cudaMemcpyPeerAsync,                          COPIES | ASYNC, copy_peer_async,   void *, int, const void *, int, size_t, cudaStream_t) \
    CUDA_SYNC_TWINS(X, cudaMemcpyToSymbol,          COPIES | TO_SYMBOL,   to_symbol,         const void *, const void *, size_t, size_t, enum cudaMemcpyKind) \
    CUDA_STREAM_TWINS(X, cudaMemcpyToSymbolAsync,   COPIES | TO_SYMBOL,   to_symbol_async,   const void *, const void *, size_t, size_t, enum cudaMemcpyKind, cudaStream_t) \
    CUDA_SYNC_TWINS(X, cudaMemcpyFromSymbol,        COPIES | FROM_SYMBOL, from_symbol,       void *, const void *, size_t, size_t, enum cudaMemcpyKind) \
    CUDA_STREAM_TWINS(X, cudaMemcpyFromSymbolAsync, COPIES | FROM_SYMBOL, from_symbol_async, void *, const void *, size_t, size_t, enum cudaMemcpyKind, cudaStream_t)

/* For DEFINE_FORWARDING_HOOK: the driver call beneath says what these did. */
#define CUDA_RUNTIME_SHAPED_HOOKS(X) \
    X(cudaMallocArray,                               ALLOCATES, array_returned, cudaArray_t *, const struct cudaChannelFormatDesc *, size_t, size_t, unsigned) \
    X(cudaMalloc3DArray,                             ALLOCATES, array_returned, cudaArray_t *, const struct cudaChannelFormatDesc *, struct cudaExtent, unsigned) \
    X(cudaMallocMipmappedArray,                      ALLOCATES, array_returned, cudaMipmappedArray_t *, const struct cudaChannelFormatDesc *, struct cudaExtent, unsigned, unsigned) \
    CUDA_SYNC_TWINS(X, cudaMemcpy2D,                 COPIES,    copy_returned,  void *, size_t, const void *, size_t, size_t, size_t, enum cudaMemcpyKind) \
    CUDA_STREAM_TWINS(X, cudaMemcpy2DAsync,          COPIES,    copy_returned,  void *, size_t, const void *, size_t, size_t, size_t, enum cudaMemcpyKind, cudaStream_t) \
    CUDA_SYNC_TWINS(X, cudaMemcpy2DToArray,          COPIES,    copy_returned,  cudaArray_t, size_t, size_t, const void *, size_t, size_t, size_t, enum cudaMemcpyKind) \
    CUDA_STREAM_TWINS(X, cudaMemcpy2DToArrayAsync,   COPIES,    copy_returned,  cudaArray_t, size_t, size_t, const void *, size_t, size_t, size_t, enum cudaMemcpyKind, cudaStream_t) \
    CUDA_SYNC_TWINS(X, cudaMemcpy2DFromArray,        COPIES,    copy_returned,  void *, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t, enum cudaMemcpyKind) \
    CUDA_STREAM_TWINS(X, cudaMemcpy2DFromArrayAsync, COPIES,    copy_returned,  void *, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t, enum cudaMemcpyKind, cudaStream_t) \
    CUDA_SYNC_TWINS(X, cudaMemcpy2DArrayToArray,     COPIES,    copy_returned,  cudaArray_t, size_t, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t, enum cudaMemcpyKind) \
    CUDA_SYNC_TWINS(X, cudaMemcpy3D,                 COPIES,    copy_returned,  const struct cudaMemcpy3DParms *) \
    CUDA_STREAM_TWINS(X, cudaMemcpy3DAsync,          COPIES,    copy_returned,  const struct cudaMemcpy3DParms *, cudaStream_t) \
    CUDA_SYNC_TWINS(X, cudaMemcpy3DPeer,             COPIES,    copy_returned,  const struct cudaMemcpy3DPeerParms *) \
    CUDA_STREAM_TWINS(X, cudaMemcpy3DPeerAsync,      COPIES,    copy_returned,  const struct cudaMemcpy3DPeerParms *, cudaStream_t)

#define CUDA_RUNTIME_LOOKUP_HOOKS(X) \
    X(cudaGetDriverEntryPoint,               LOOKS_UP, look_up, const char *, void **, unsigned long long, enum cudaDriverEntryPointQueryResult *) \
    X(cudaGetDriverEntryPoint_ptsz,          LOOKS_UP, look_up, const char *, void **, unsigned long long, enum cudaDriverEntryPointQueryResult *) \
    X(cudaGetDriverEntryPointByVersion,      LOOKS_UP, look_up_by_version, const char *, void **, unsigned, unsigned long long, enum cudaDriverEntryPointQueryResult *) \
    X(cudaGetDriverEntryPointByVersion_ptsz, LOOKS_UP, look_up_by_version, const char *, void **, unsigned, unsigned long long, enum cudaDriverEntryPointQueryResult *)

#define CUDA_RUNTIME_HOOKS(X) \
    CUDA_RUNTIME_ALLOCATION_HOOKS(X) CUDA_RUNTIME_COPY_HOOKS(X) CUDA_RUNTIME_SHAPED_HOOKS(X) CUDA_RUNTIME_LOOKUP_HOOKS(X)

#define CUDA_RUNTIME_QUERIES(X) X(cudaGetDevice, int *)
// clang-format on
