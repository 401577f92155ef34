/*
 * The fields of cudaDeviceProp that follow totalGlobalMem, in order, and the attributes that they repeat:
 * ONE(type, field, attribute), and for arrays TWO(field, attributes) and THREE(field, attributes).
 */
#pragma once

#if RUNTIME_MAJOR <= 12
#define IN_12(...) __VA_ARGS__
#define IN_13(...)
#else
#define IN_12(...)
#define IN_13(...) __VA_ARGS__
#endif

// clang-format off
#define DEVICE_PROPERTIES(ONE, TWO, THREE) \
    ONE(size_t, sharedMemPerBlock, MAX_SHARED_MEMORY_PER_BLOCK) \
    ONE(int, regsPerBlock, MAX_REGISTERS_PER_BLOCK) \
    ONE(int, warpSize, WARP_SIZE) \
    ONE(size_t, memPitch, MAX_PITCH) \
    ONE(int, maxThreadsPerBlock, MAX_THREADS_PER_BLOCK) \
    THREE(maxThreadsDim, MAX_BLOCK_DIM_X, MAX_BLOCK_DIM_Y, MAX_BLOCK_DIM_Z) \
    THREE(maxGridSize, MAX_GRID_DIM_X, MAX_GRID_DIM_Y, MAX_GRID_DIM_Z) \
    IN_12(ONE(int, clockRate, CLOCK_RATE)) \
    ONE(size_t, totalConstMem, TOTAL_CONSTANT_MEMORY) \
    ONE(int, major, COMPUTE_CAPABILITY_MAJOR) \
    ONE(int, minor, COMPUTE_CAPABILITY_MINOR) \
    ONE(size_t, textureAlignment, TEXTURE_ALIGNMENT) \
    ONE(size_t, texturePitchAlignment, TEXTURE_PITCH_ALIGNMENT) \
    IN_12(ONE(int, deviceOverlap, GPU_OVERLAP)) \
    ONE(int, multiProcessorCount, MULTIPROCESSOR_COUNT) \
    IN_12(ONE(int, kernelExecTimeoutEnabled, KERNEL_EXEC_TIMEOUT)) \
    ONE(int, integrated, INTEGRATED) \
    ONE(int, canMapHostMemory, CAN_MAP_HOST_MEMORY) \
    IN_12(ONE(int, computeMode, COMPUTE_MODE)) \
    ONE(int, maxTexture1D, MAXIMUM_TEXTURE1D_WIDTH) \
    ONE(int, maxTexture1DMipmap, MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH) \
    IN_12(ONE(int, maxTexture1DLinear, MAXIMUM_TEXTURE1D_LINEAR_WIDTH)) \
    TWO(maxTexture2D, MAXIMUM_TEXTURE2D_WIDTH, MAXIMUM_TEXTURE2D_HEIGHT) \
    TWO(maxTexture2DMipmap, MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH, MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT) \
    THREE(maxTexture2DLinear, MAXIMUM_TEXTURE2D_LINEAR_WIDTH, MAXIMUM_TEXTURE2D_LINEAR_HEIGHT, MAXIMUM_TEXTURE2D_LINEAR_PITCH) \
    TWO(maxTexture2DGather, MAXIMUM_TEXTURE2D_GATHER_WIDTH, MAXIMUM_TEXTURE2D_GATHER_HEIGHT) \
    THREE(maxTexture3D, MAXIMUM_TEXTURE3D_WIDTH, MAXIMUM_TEXTURE3D_HEIGHT, MAXIMUM_TEXTURE3D_DEPTH) \
    THREE(maxTexture3DAlt, MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE, MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE, MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE) \
    ONE(int, maxTextureCubemap, MAXIMUM_TEXTURECUBEMAP_WIDTH) \
    TWO(maxTexture1DLayered, MAXIMUM_TEXTURE1D_LAYERED_WIDTH, MAXIMUM_TEXTURE1D_LAYERED_LAYERS) \
    THREE(maxTexture2DLayered, MAXIMUM_TEXTURE2D_LAYERED_WIDTH, MAXIMUM_TEXTURE2D_LAYERED_HEIGHT, MAXIMUM_TEXTURE2D_LAYERED_LAYERS) \
    TWO(maxTextureCubemapLayered, MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH, MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS) \
    ONE(int, maxSurface1D, MAXIMUM_SURFACE1D_WIDTH) \
    TWO(maxSurface2D, MAXIMUM_SURFACE2D_WIDTH, MAXIMUM_SURFACE2D_HEIGHT) \
    THREE(maxSurface3D, MAXIMUM_SURFACE3D_WIDTH, MAXIMUM_SURFACE3D_HEIGHT, MAXIMUM_SURFACE3D_DEPTH) \
    TWO(maxSurface1DLayered, MAXIMUM_SURFACE1D_LAYERED_WIDTH, MAXIMUM_SURFACE1D_LAYERED_LAYERS) \
    THREE(maxSurface2DLayered, MAXIMUM_SURFACE2D_LAYERED_WIDTH, MAXIMUM_SURFACE2D_LAYERED_HEIGHT, MAXIMUM_SURFACE2D_LAYERED_LAYERS) \
    ONE(int, maxSurfaceCubemap, MAXIMUM_SURFACECUBEMAP_WIDTH) \
    TWO(maxSurfaceCubemapLayered, MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH, MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS) \
    ONE(size_t, surfaceAlignment, SURFACE_ALIGNMENT) \
    ONE(int, concurrentKernels, CONCURRENT_KERNELS) \
    ONE(int, ECCEnabled, ECC_ENABLED) \
    ONE(int, pciBusID, PCI_BUS_ID) \
    ONE(int, pciDeviceID, PCI_DEVICE_ID) \
    ONE(int, pciDomainID, PCI_DOMAIN_ID) \
    ONE(int, tccDriver, TCC_DRIVER) \
    ONE(int, asyncEngineCount, ASYNC_ENGINE_COUNT) \
    ONE(int, unifiedAddressing, UNIFIED_ADDRESSING) \
    IN_12(ONE(int, memoryClockRate, MEMORY_CLOCK_RATE)) \
    ONE(int, memoryBusWidth, GLOBAL_MEMORY_BUS_WIDTH) \
    ONE(int, l2CacheSize, L2_CACHE_SIZE) \
    ONE(int, persistingL2CacheMaxSize, MAX_PERSISTING_L2_CACHE_SIZE) \
    ONE(int, maxThreadsPerMultiProcessor, MAX_THREADS_PER_MULTIPROCESSOR) \
    ONE(int, streamPrioritiesSupported, STREAM_PRIORITIES_SUPPORTED) \
    ONE(int, globalL1CacheSupported, GLOBAL_L1_CACHE_SUPPORTED) \
    ONE(int, localL1CacheSupported, LOCAL_L1_CACHE_SUPPORTED) \
    ONE(size_t, sharedMemPerMultiprocessor, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) \
    ONE(int, regsPerMultiprocessor, MAX_REGISTERS_PER_MULTIPROCESSOR) \
    ONE(int, managedMemory, MANAGED_MEMORY) \
    ONE(int, isMultiGpuBoard, MULTI_GPU_BOARD) \
    ONE(int, multiGpuBoardGroupID, MULTI_GPU_BOARD_GROUP_ID) \
    ONE(int, hostNativeAtomicSupported, HOST_NATIVE_ATOMIC_SUPPORTED) \
    IN_12(ONE(int, singleToDoublePrecisionPerfRatio, SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO)) \
    ONE(int, pageableMemoryAccess, PAGEABLE_MEMORY_ACCESS) \
    ONE(int, concurrentManagedAccess, CONCURRENT_MANAGED_ACCESS) \
    ONE(int, computePreemptionSupported, COMPUTE_PREEMPTION_SUPPORTED) \
    ONE(int, canUseHostPointerForRegisteredMem, CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM) \
    ONE(int, cooperativeLaunch, COOPERATIVE_LAUNCH) \
    IN_12(ONE(int, cooperativeMultiDeviceLaunch, COOPERATIVE_MULTI_DEVICE_LAUNCH)) \
    ONE(size_t, sharedMemPerBlockOptin, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) \
    ONE(int, pageableMemoryAccessUsesHostPageTables, PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES) \
    ONE(int, directManagedMemAccessFromHost, DIRECT_MANAGED_MEM_ACCESS_FROM_HOST) \
    ONE(int, maxBlocksPerMultiProcessor, MAX_BLOCKS_PER_MULTIPROCESSOR) \
    ONE(int, accessPolicyMaxWindowSize, MAX_ACCESS_POLICY_WINDOW_SIZE) \
    ONE(size_t, reservedSharedMemPerBlock, RESERVED_SHARED_MEMORY_PER_BLOCK) \
    ONE(int, hostRegisterSupported, HOST_REGISTER_SUPPORTED) \
    ONE(int, sparseCudaArraySupported, SPARSE_CUDA_ARRAY_SUPPORTED) \
    ONE(int, hostRegisterReadOnlySupported, READ_ONLY_HOST_REGISTER_SUPPORTED) \
    ONE(int, timelineSemaphoreInteropSupported, TIMELINE_SEMAPHORE_INTEROP_SUPPORTED) \
    ONE(int, memoryPoolsSupported, MEMORY_POOLS_SUPPORTED) \
    ONE(int, gpuDirectRDMASupported, GPU_DIRECT_RDMA_SUPPORTED) \
    ONE(unsigned, gpuDirectRDMAFlushWritesOptions, GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS) \
    ONE(int, gpuDirectRDMAWritesOrdering, GPU_DIRECT_RDMA_WRITES_ORDERING) \
    ONE(unsigned, memoryPoolSupportedHandleTypes, MEMPOOL_SUPPORTED_HANDLE_TYPES) \
    ONE(int, deferredMappingCudaArraySupported, DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED) \
    ONE(int, ipcEventSupported, IPC_EVENT_SUPPORTED) \
    ONE(int, clusterLaunch, CLUSTER_LAUNCH) \
    ONE(int, unifiedFunctionPointers, UNIFIED_FUNCTION_POINTERS) \
    IN_13(ONE(int, deviceNumaConfig, NUMA_CONFIG)) \
    IN_13(ONE(int, deviceNumaId, NUMA_ID)) \
    IN_13(ONE(int, mpsEnabled, MPS_ENABLED)) \
    IN_13(ONE(int, hostNumaId, HOST_NUMA_ID)) \
    IN_13(ONE(unsigned, gpuPciDeviceID, GPU_PCI_DEVICE_ID)) \
    IN_13(ONE(unsigned, gpuPciSubsystemID, GPU_PCI_SUBSYSTEM_ID)) \
    IN_13(ONE(int, hostNumaMultinodeIpcSupported, HOST_NUMA_MULTINODE_IPC_SUPPORTED))
// clang-format on
