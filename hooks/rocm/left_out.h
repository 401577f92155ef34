/* The ROCm functions that have to do with memory and that we do not wrap, each with the reason. */
#pragma once

// clang-format off
#define ROCM_LEFT_OUT(X) \
    X(hipMemset, "sets bytes, and copies none") \
    X(hipMemset2D, "sets bytes, and copies none") \
    X(hipMemset2DAsync, "sets bytes, and copies none") \
    X(hipMemset2DAsync_spt, "sets bytes, and copies none") \
    X(hipMemset2D_spt, "sets bytes, and copies none") \
    X(hipMemset3D, "sets bytes, and copies none") \
    X(hipMemset3DAsync, "sets bytes, and copies none") \
    X(hipMemset3DAsync_spt, "sets bytes, and copies none") \
    X(hipMemset3D_spt, "sets bytes, and copies none") \
    X(hipMemsetAsync, "sets bytes, and copies none") \
    X(hipMemsetAsync_spt, "sets bytes, and copies none") \
    X(hipMemsetD16, "sets bytes, and copies none") \
    X(hipMemsetD16Async, "sets bytes, and copies none") \
    X(hipMemsetD32, "sets bytes, and copies none") \
    X(hipMemsetD32Async, "sets bytes, and copies none") \
    X(hipMemsetD8, "sets bytes, and copies none") \
    X(hipMemsetD8Async, "sets bytes, and copies none") \
    X(hipMemset_spt, "sets bytes, and copies none") \
    X(hsa_amd_memory_fill, "sets bytes, and copies none") \
    X(hsa_ext_image_clear, "sets bytes, and copies none") \
    X(hipDeviceGetGraphMemAttribute, "only asks") \
    X(hipDeviceSetGraphMemAttribute, "changes a setting") \
    X(hipDrvGraphAddMemsetNode, "sets bytes, and copies none") \
    X(hipDrvGraphExecMemsetNodeSetParams, "sets bytes, and copies none") \
    X(hipDrvGraphMemcpyNodeGetParams, "only asks") \
    X(hipGraphAddMemsetNode, "sets bytes, and copies none") \
    X(hipGraphExecMemsetNodeSetParams, "sets bytes, and copies none") \
    X(hipGraphKernelNodeCopyAttributes, "changes a setting") \
    X(hipGraphMemAllocNodeGetParams, "only asks") \
    X(hipGraphMemFreeNodeGetParams, "only asks") \
    X(hipGraphMemcpyNodeGetParams, "only asks") \
    X(hipGraphMemsetNodeGetParams, "only asks") \
    X(hipGraphMemsetNodeSetParams, "sets bytes, and copies none") \
    X(hipMemAddressFree, "reserves addresses, and no memory") \
    X(hipMemAddressReserve, "reserves addresses, and no memory") \
    X(hsa_amd_vmem_address_free, "reserves addresses, and no memory") \
    X(hsa_amd_vmem_address_reserve, "reserves addresses, and no memory") \
    X(hsa_amd_vmem_address_reserve_align, "reserves addresses, and no memory") \
    X(hipDevicePrimaryCtxReset, "HIP does not implement it") \
    X(hipMemMapArrayAsync, "HIP does not implement it") \
    X(hsa_amd_memory_migrate, "the HSA runtime does not implement it") \
    X(hsa_memory_deregister, "a hint, which pins nothing") \
    X(hsa_memory_register, "a hint, which pins nothing") \
    X(__hipRegisterManagedVar, "a module's variables are counted with its code") \
    X(__hipRegisterVar, "a module's variables are counted with its code") \
    X(hipGraphicsGLRegisterImage, "the memory is the graphics API's") \
    X(hipGraphicsMapResources, "the memory is the graphics API's") \
    X(hipGraphicsResourceGetMappedPointer, "the memory is the graphics API's") \
    X(hipGraphicsSubResourceGetMappedArray, "the memory is the graphics API's") \
    X(hipGraphicsUnmapResources, "the memory is the graphics API's") \
    X(hipDestroyExternalMemory, "only the buffers mapped from it have addresses, and those are recorded") \
    X(hipImportExternalMemory, "only the buffers mapped from it have addresses, and those are recorded") \
    X(hipMemExportToShareableHandle, "shares memory that is already counted") \
    X(hipMemPoolExportPointer, "shares memory that is already counted") \
    X(hipMemPoolExportToShareableHandle, "shares memory that is already counted") \
    X(hsa_amd_portable_close_dmabuf, "shares memory that is already counted") \
    X(hsa_amd_portable_export_dmabuf, "shares memory that is already counted") \
    X(hsa_amd_vmem_export_shareable_handle, "shares memory that is already counted") \
    X(hipMemPoolImportFromShareableHandle, "opens a pool, whose blocks are recorded as they are imported") \
    X(hipBindTextureToArray, "describes memory that is already counted") \
    X(hipBindTextureToMipmappedArray, "describes memory that is already counted") \
    X(hipTexRefSetArray, "describes memory that is already counted") \
    X(hipTexRefSetMipmapFilterMode, "describes memory that is already counted") \
    X(hipTexRefSetMipmapLevelBias, "describes memory that is already counted") \
    X(hipTexRefSetMipmapLevelClamp, "describes memory that is already counted") \
    X(hipTexRefSetMipmappedArray, "describes memory that is already counted") \
    X(hsa_amd_image_create, "describes memory that is already counted") \
    X(hsa_ext_image_create, "describes memory that is already counted") \
    X(hsa_ext_image_create_with_layout, "describes memory that is already counted") \
    X(hsa_ext_image_destroy, "describes memory that is already counted") \
    X(hipArray3DGetDescriptor, "only asks") \
    X(hipArrayGetDescriptor, "only asks") \
    X(hipArrayGetInfo, "only asks") \
    X(hipCtxGetSharedMemConfig, "only asks") \
    X(hipDeviceGetDefaultMemPool, "only asks") \
    X(hipDeviceGetMemPool, "only asks") \
    X(hipDeviceGetSharedMemConfig, "only asks") \
    X(hipDeviceTotalMem, "only asks") \
    X(hipMemGetAccess, "only asks") \
    X(hipMemGetAddressRange, "only asks") \
    X(hipMemGetAllocationGranularity, "only asks") \
    X(hipMemGetAllocationPropertiesFromHandle, "only asks") \
    X(hipMemGetInfo, "only asks") \
    X(hipMemPoolGetAccess, "only asks") \
    X(hipMemPoolGetAttribute, "only asks") \
    X(hipMemPtrGetInfo, "only asks") \
    X(hipMemRangeGetAttribute, "only asks") \
    X(hipMemRangeGetAttributes, "only asks") \
    X(hipTexRefGetArray, "only asks") \
    X(hipTexRefGetMipMappedArray, "only asks") \
    X(hipTexRefGetMipmapFilterMode, "only asks") \
    X(hipTexRefGetMipmapLevelBias, "only asks") \
    X(hipTexRefGetMipmapLevelClamp, "only asks") \
    X(hsa_amd_agent_iterate_memory_pools, "only asks") \
    X(hsa_amd_agent_memory_pool_get_info, "only asks") \
    X(hsa_amd_image_get_info_max_dim, "only asks") \
    X(hsa_amd_memory_copy_engine_status, "only asks") \
    X(hsa_amd_memory_pool_can_migrate, "only asks") \
    X(hsa_amd_memory_pool_get_info, "only asks") \
    X(hsa_amd_profiling_get_async_copy_time, "only asks") \
    X(hsa_amd_svm_attributes_get, "only asks") \
    X(hsa_amd_vmem_get_access, "only asks") \
    X(hsa_amd_vmem_get_alloc_properties_from_handle, "only asks") \
    X(hsa_ext_image_data_get_info, "only asks") \
    X(hsa_ext_image_data_get_info_with_layout, "only asks") \
    X(hsa_ext_image_get_capability, "only asks") \
    X(hsa_ext_image_get_capability_with_layout, "only asks") \
    X(hipCtxSetSharedMemConfig, "changes a setting") \
    X(hipDeviceSetMemPool, "changes a setting") \
    X(hipDeviceSetSharedMemConfig, "changes a setting") \
    X(hipFuncSetSharedMemConfig, "changes a setting") \
    X(hipMemAdvise, "changes a setting") \
    X(hipMemPoolSetAccess, "changes a setting") \
    X(hipMemPoolSetAttribute, "changes a setting") \
    X(hipMemSetAccess, "changes a setting") \
    X(hipStreamAttachMemAsync, "changes a setting") \
    X(hsa_amd_deregister_deallocation_callback, "changes a setting") \
    X(hsa_amd_profiling_async_copy_enable, "changes a setting") \
    X(hsa_amd_register_deallocation_callback, "changes a setting") \
    X(hsa_amd_svm_attributes_set, "changes a setting") \
    X(hsa_amd_vmem_set_access, "changes a setting") \
    X(hsa_memory_assign_agent, "changes a setting")

/* Newer than ROCm 6.3. */
#define ROCM_7_LEFT_OUT(X) \
    X(hipMemsetD2D16, "sets bytes, and copies none") \
    X(hipMemsetD2D16Async, "sets bytes, and copies none") \
    X(hipMemsetD2D32, "sets bytes, and copies none") \
    X(hipMemsetD2D32Async, "sets bytes, and copies none") \
    X(hipMemsetD2D8, "sets bytes, and copies none") \
    X(hipMemsetD2D8Async, "sets bytes, and copies none") \
    X(hipStreamBatchMemOp, "sets bytes, and copies none") \
    X(hipGraphAddBatchMemOpNode, "sets bytes, and copies none") \
    X(hipGraphBatchMemOpNodeGetParams, "only asks") \
    X(hipGraphBatchMemOpNodeSetParams, "sets bytes, and copies none") \
    X(hipGraphExecBatchMemOpNodeSetParams, "sets bytes, and copies none") \
    X(hipMemGetHandleForAddressRange, "shares memory that is already counted") \
    X(hsa_amd_portable_export_dmabuf_v2, "shares memory that is already counted") \
    X(hipOccupancyAvailableDynamicSMemPerBlock, "only asks") \
    X(hsa_amd_memory_get_preferred_copy_engine, "only asks") \
    X(hipMemAdvise_v2, "changes a setting") \
    X(hipStreamCopyAttributes, "changes a setting")
// clang-format on
