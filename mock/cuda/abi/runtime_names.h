/*
 * Every function of NVIDIA's runtimes 12.9 and 13.2 that can fail. One that the mock does not define refuses
 * its calls. The rows are ONE(name) and TWO(name, suffix of the per-thread twin).
 */
#pragma once

// clang-format off
#define RUNTIME_NAMES(ONE, TWO) \
    ONE(__cudaGetKernel) TWO(__cudaLaunchKernel, _ptsz) ONE(__cudaPopCallConfiguration) \
    ONE(__cudaPushCallConfiguration) \
    ONE(cudaArrayGetInfo) \
    ONE(cudaArrayGetMemoryRequirements) ONE(cudaArrayGetPlane) ONE(cudaArrayGetSparseProperties) ONE(cudaChooseDevice) \
    ONE(cudaCreateSurfaceObject) ONE(cudaCreateTextureObject) \
    ONE(cudaCtxResetPersistingL2Cache) ONE(cudaDestroyExternalMemory) ONE(cudaDestroyExternalSemaphore) \
    ONE(cudaDestroySurfaceObject) ONE(cudaDestroyTextureObject) ONE(cudaDeviceCanAccessPeer) \
    ONE(cudaDeviceDisablePeerAccess) ONE(cudaDeviceEnablePeerAccess) ONE(cudaDeviceFlushGPUDirectRDMAWrites) \
    ONE(cudaDeviceGetAttribute) ONE(cudaDeviceGetByPCIBusId) ONE(cudaDeviceGetCacheConfig) \
    ONE(cudaDeviceGetDefaultMemPool) ONE(cudaDeviceGetGraphMemAttribute) ONE(cudaDeviceGetLimit) \
    ONE(cudaDeviceGetMemPool) ONE(cudaDeviceGetNvSciSyncAttributes) ONE(cudaDeviceGetP2PAttribute) \
    ONE(cudaDeviceGetPCIBusId) ONE(cudaDeviceGetSharedMemConfig) ONE(cudaDeviceGetStreamPriorityRange) \
    ONE(cudaDeviceGetTexture1DLinearMaxWidth) ONE(cudaDeviceGraphMemTrim) ONE(cudaDeviceRegisterAsyncNotification) \
    ONE(cudaDeviceReset) ONE(cudaDeviceSetCacheConfig) ONE(cudaDeviceSetGraphMemAttribute) ONE(cudaDeviceSetLimit) \
    ONE(cudaDeviceSetMemPool) ONE(cudaDeviceSetSharedMemConfig) ONE(cudaDeviceSynchronize) \
    ONE(cudaDeviceUnregisterAsyncNotification) ONE(cudaDriverGetVersion) ONE(cudaEGLStreamConsumerAcquireFrame) \
    ONE(cudaEGLStreamConsumerConnect) ONE(cudaEGLStreamConsumerConnectWithFlags) ONE(cudaEGLStreamConsumerDisconnect) \
    ONE(cudaEGLStreamConsumerReleaseFrame) ONE(cudaEGLStreamProducerConnect) ONE(cudaEGLStreamProducerDisconnect) \
    ONE(cudaEGLStreamProducerPresentFrame) ONE(cudaEGLStreamProducerReturnFrame) ONE(cudaEventCreate) \
    ONE(cudaEventCreateFromEGLSync) ONE(cudaEventCreateWithFlags) ONE(cudaEventDestroy) ONE(cudaEventElapsedTime) \
    ONE(cudaEventQuery) TWO(cudaEventRecord, _ptsz) TWO(cudaEventRecordWithFlags, _ptsz) ONE(cudaEventSynchronize) \
    ONE(cudaExternalMemoryGetMappedBuffer) ONE(cudaExternalMemoryGetMappedMipmappedArray) ONE(cudaFree) \
    ONE(cudaFreeArray) TWO(cudaFreeAsync, _ptsz) ONE(cudaFreeHost) ONE(cudaFreeMipmappedArray) \
    ONE(cudaFuncGetAttributes) ONE(cudaFuncGetName) ONE(cudaFuncGetParamInfo) ONE(cudaFuncSetAttribute) \
    ONE(cudaFuncSetCacheConfig) ONE(cudaFuncSetSharedMemConfig) ONE(cudaGLGetDevices) ONE(cudaGLMapBufferObject) \
    ONE(cudaGLMapBufferObjectAsync) ONE(cudaGLRegisterBufferObject) ONE(cudaGLSetBufferObjectMapFlags) \
    ONE(cudaGLSetGLDevice) ONE(cudaGLUnmapBufferObject) ONE(cudaGLUnmapBufferObjectAsync) \
    ONE(cudaGLUnregisterBufferObject) ONE(cudaGetChannelDesc) ONE(cudaGetDevice) ONE(cudaGetDeviceCount) \
    ONE(cudaGetDeviceFlags) ONE(cudaGetDeviceProperties) TWO(cudaGetDriverEntryPoint, _ptsz) \
    TWO(cudaGetDriverEntryPointByVersion, _ptsz) ONE(cudaGetExportTable) ONE(cudaGetFuncBySymbol) ONE(cudaGetKernel) \
    ONE(cudaGetLastError) ONE(cudaGetMipmappedArrayLevel) ONE(cudaGetSurfaceObjectResourceDesc) \
    ONE(cudaGetSymbolAddress) ONE(cudaGetSymbolSize) ONE(cudaGetTextureObjectResourceDesc) \
    ONE(cudaGetTextureObjectResourceViewDesc) ONE(cudaGetTextureObjectTextureDesc) ONE(cudaGraphAddChildGraphNode) \
    ONE(cudaGraphAddDependencies) ONE(cudaGraphAddEmptyNode) ONE(cudaGraphAddEventRecordNode) \
    ONE(cudaGraphAddEventWaitNode) ONE(cudaGraphAddExternalSemaphoresSignalNode) \
    ONE(cudaGraphAddExternalSemaphoresWaitNode) ONE(cudaGraphAddHostNode) ONE(cudaGraphAddKernelNode) \
    ONE(cudaGraphAddMemAllocNode) ONE(cudaGraphAddMemFreeNode) ONE(cudaGraphAddMemcpyNode) \
    ONE(cudaGraphAddMemcpyNode1D) ONE(cudaGraphAddMemcpyNodeFromSymbol) ONE(cudaGraphAddMemcpyNodeToSymbol) \
    ONE(cudaGraphAddMemsetNode) ONE(cudaGraphAddNode) ONE(cudaGraphChildGraphNodeGetGraph) ONE(cudaGraphClone) \
    ONE(cudaGraphConditionalHandleCreate) ONE(cudaGraphCreate) ONE(cudaGraphDebugDotPrint) ONE(cudaGraphDestroy) \
    ONE(cudaGraphDestroyNode) ONE(cudaGraphEventRecordNodeGetEvent) ONE(cudaGraphEventRecordNodeSetEvent) \
    ONE(cudaGraphEventWaitNodeGetEvent) ONE(cudaGraphEventWaitNodeSetEvent) ONE(cudaGraphExecChildGraphNodeSetParams) \
    ONE(cudaGraphExecDestroy) ONE(cudaGraphExecEventRecordNodeSetEvent) ONE(cudaGraphExecEventWaitNodeSetEvent) \
    ONE(cudaGraphExecExternalSemaphoresSignalNodeSetParams) ONE(cudaGraphExecExternalSemaphoresWaitNodeSetParams) \
    ONE(cudaGraphExecGetFlags) ONE(cudaGraphExecHostNodeSetParams) ONE(cudaGraphExecKernelNodeSetParams) \
    ONE(cudaGraphExecMemcpyNodeSetParams) ONE(cudaGraphExecMemcpyNodeSetParams1D) \
    ONE(cudaGraphExecMemcpyNodeSetParamsFromSymbol) ONE(cudaGraphExecMemcpyNodeSetParamsToSymbol) \
    ONE(cudaGraphExecMemsetNodeSetParams) ONE(cudaGraphExecNodeSetParams) ONE(cudaGraphExecUpdate) \
    ONE(cudaGraphExternalSemaphoresSignalNodeGetParams) ONE(cudaGraphExternalSemaphoresSignalNodeSetParams) \
    ONE(cudaGraphExternalSemaphoresWaitNodeGetParams) ONE(cudaGraphExternalSemaphoresWaitNodeSetParams) \
    ONE(cudaGraphGetEdges) ONE(cudaGraphGetNodes) ONE(cudaGraphGetRootNodes) ONE(cudaGraphHostNodeGetParams) \
    ONE(cudaGraphHostNodeSetParams) ONE(cudaGraphInstantiate) ONE(cudaGraphInstantiateWithFlags) \
    TWO(cudaGraphInstantiateWithParams, _ptsz) ONE(cudaGraphKernelNodeCopyAttributes) \
    ONE(cudaGraphKernelNodeGetAttribute) ONE(cudaGraphKernelNodeGetParams) ONE(cudaGraphKernelNodeSetAttribute) \
    ONE(cudaGraphKernelNodeSetParams) TWO(cudaGraphLaunch, _ptsz) ONE(cudaGraphMemAllocNodeGetParams) \
    ONE(cudaGraphMemFreeNodeGetParams) ONE(cudaGraphMemcpyNodeGetParams) ONE(cudaGraphMemcpyNodeSetParams) \
    ONE(cudaGraphMemcpyNodeSetParams1D) ONE(cudaGraphMemcpyNodeSetParamsFromSymbol) \
    ONE(cudaGraphMemcpyNodeSetParamsToSymbol) ONE(cudaGraphMemsetNodeGetParams) ONE(cudaGraphMemsetNodeSetParams) \
    ONE(cudaGraphNodeFindInClone) ONE(cudaGraphNodeGetDependencies) ONE(cudaGraphNodeGetDependentNodes) \
    ONE(cudaGraphNodeGetEnabled) ONE(cudaGraphNodeGetType) ONE(cudaGraphNodeSetEnabled) ONE(cudaGraphNodeSetParams) \
    ONE(cudaGraphReleaseUserObject) ONE(cudaGraphRemoveDependencies) ONE(cudaGraphRetainUserObject) \
    TWO(cudaGraphUpload, _ptsz) ONE(cudaGraphicsEGLRegisterImage) ONE(cudaGraphicsGLRegisterBuffer) \
    ONE(cudaGraphicsGLRegisterImage) ONE(cudaGraphicsMapResources) ONE(cudaGraphicsResourceGetMappedEglFrame) \
    ONE(cudaGraphicsResourceGetMappedMipmappedArray) ONE(cudaGraphicsResourceGetMappedPointer) \
    ONE(cudaGraphicsResourceSetMapFlags) ONE(cudaGraphicsSubResourceGetMappedArray) ONE(cudaGraphicsUnmapResources) \
    ONE(cudaGraphicsUnregisterResource) ONE(cudaGraphicsVDPAURegisterOutputSurface) \
    ONE(cudaGraphicsVDPAURegisterVideoSurface) ONE(cudaHostAlloc) ONE(cudaHostGetDevicePointer) ONE(cudaHostGetFlags) \
    ONE(cudaHostRegister) ONE(cudaHostUnregister) ONE(cudaImportExternalMemory) ONE(cudaImportExternalSemaphore) \
    ONE(cudaInitDevice) ONE(cudaIpcCloseMemHandle) ONE(cudaIpcGetEventHandle) ONE(cudaIpcGetMemHandle) \
    ONE(cudaIpcOpenEventHandle) ONE(cudaIpcOpenMemHandle) ONE(cudaKernelSetAttributeForDevice) \
    TWO(cudaLaunchCooperativeKernel, _ptsz) TWO(cudaLaunchHostFunc, _ptsz) TWO(cudaLaunchKernel, _ptsz) \
    TWO(cudaLaunchKernelExC, _ptsz) ONE(cudaLibraryEnumerateKernels) ONE(cudaLibraryGetGlobal) \
    ONE(cudaLibraryGetKernel) ONE(cudaLibraryGetKernelCount) ONE(cudaLibraryGetManaged) \
    ONE(cudaLibraryGetUnifiedFunction) ONE(cudaLibraryLoadData) ONE(cudaLibraryLoadFromFile) ONE(cudaLibraryUnload) \
    ONE(cudaMalloc) ONE(cudaMalloc3D) ONE(cudaMalloc3DArray) ONE(cudaMallocArray) TWO(cudaMallocAsync, _ptsz) \
    TWO(cudaMallocFromPoolAsync, _ptsz) ONE(cudaMallocHost) ONE(cudaMallocManaged) ONE(cudaMallocMipmappedArray) \
    ONE(cudaMallocPitch) ONE(cudaMemAdvise) ONE(cudaMemGetInfo) ONE(cudaMemPoolCreate) ONE(cudaMemPoolDestroy) \
    ONE(cudaMemPoolExportPointer) ONE(cudaMemPoolExportToShareableHandle) ONE(cudaMemPoolGetAccess) \
    ONE(cudaMemPoolGetAttribute) ONE(cudaMemPoolImportFromShareableHandle) ONE(cudaMemPoolImportPointer) \
    ONE(cudaMemPoolSetAccess) ONE(cudaMemPoolSetAttribute) ONE(cudaMemPoolTrimTo) TWO(cudaMemPrefetchAsync, _ptsz) \
    ONE(cudaMemRangeGetAttribute) ONE(cudaMemRangeGetAttributes) TWO(cudaMemcpy, _ptds) TWO(cudaMemcpy2D, _ptds) \
    TWO(cudaMemcpy2DArrayToArray, _ptds) TWO(cudaMemcpy2DAsync, _ptsz) TWO(cudaMemcpy2DFromArray, _ptds) \
    TWO(cudaMemcpy2DFromArrayAsync, _ptsz) TWO(cudaMemcpy2DToArray, _ptds) TWO(cudaMemcpy2DToArrayAsync, _ptsz) \
    TWO(cudaMemcpy3D, _ptds) TWO(cudaMemcpy3DAsync, _ptsz) TWO(cudaMemcpy3DBatchAsync, _ptsz) \
    TWO(cudaMemcpy3DPeer, _ptds) TWO(cudaMemcpy3DPeerAsync, _ptsz) TWO(cudaMemcpyArrayToArray, _ptds) \
    TWO(cudaMemcpyAsync, _ptsz) TWO(cudaMemcpyBatchAsync, _ptsz) TWO(cudaMemcpyFromArray, _ptds) \
    TWO(cudaMemcpyFromArrayAsync, _ptsz) TWO(cudaMemcpyFromSymbol, _ptds) TWO(cudaMemcpyFromSymbolAsync, _ptsz) \
    ONE(cudaMemcpyPeer) ONE(cudaMemcpyPeerAsync) TWO(cudaMemcpyToArray, _ptds) TWO(cudaMemcpyToArrayAsync, _ptsz) \
    TWO(cudaMemcpyToSymbol, _ptds) TWO(cudaMemcpyToSymbolAsync, _ptsz) TWO(cudaMemset, _ptds) TWO(cudaMemset2D, _ptds) \
    TWO(cudaMemset2DAsync, _ptsz) TWO(cudaMemset3D, _ptds) TWO(cudaMemset3DAsync, _ptsz) TWO(cudaMemsetAsync, _ptsz) \
    ONE(cudaMipmappedArrayGetMemoryRequirements) ONE(cudaMipmappedArrayGetSparseProperties) \
    ONE(cudaOccupancyAvailableDynamicSMemPerBlock) ONE(cudaOccupancyMaxActiveBlocksPerMultiprocessor) \
    ONE(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags) ONE(cudaOccupancyMaxActiveClusters) \
    ONE(cudaOccupancyMaxPotentialClusterSize) ONE(cudaPeekAtLastError) ONE(cudaPointerGetAttributes) \
    ONE(cudaProfilerStart) ONE(cudaProfilerStop) ONE(cudaRuntimeGetVersion) ONE(cudaSetDevice) ONE(cudaSetDeviceFlags) \
    ONE(cudaSetValidDevices) TWO(cudaSignalExternalSemaphoresAsync, _ptsz) TWO(cudaStreamAddCallback, _ptsz) \
    TWO(cudaStreamAttachMemAsync, _ptsz) TWO(cudaStreamBeginCapture, _ptsz) TWO(cudaStreamBeginCaptureToGraph, _ptsz) \
    TWO(cudaStreamCopyAttributes, _ptsz) ONE(cudaStreamCreate) ONE(cudaStreamCreateWithFlags) \
    ONE(cudaStreamCreateWithPriority) ONE(cudaStreamDestroy) TWO(cudaStreamEndCapture, _ptsz) \
    TWO(cudaStreamGetAttribute, _ptsz) TWO(cudaStreamGetCaptureInfo, _ptsz) TWO(cudaStreamGetDevice, _ptsz) \
    TWO(cudaStreamGetFlags, _ptsz) TWO(cudaStreamGetId, _ptsz) TWO(cudaStreamGetPriority, _ptsz) \
    TWO(cudaStreamIsCapturing, _ptsz) TWO(cudaStreamQuery, _ptsz) TWO(cudaStreamSetAttribute, _ptsz) \
    TWO(cudaStreamSynchronize, _ptsz) TWO(cudaStreamUpdateCaptureDependencies, _ptsz) TWO(cudaStreamWaitEvent, _ptsz) \
    ONE(cudaThreadExchangeStreamCaptureMode) ONE(cudaUserObjectCreate) ONE(cudaUserObjectRelease) \
    ONE(cudaUserObjectRetain) ONE(cudaVDPAUGetDevice) ONE(cudaVDPAUSetVDPAUDevice) \
    TWO(cudaWaitExternalSemaphoresAsync, _ptsz)

#if RUNTIME_MAJOR <= 12
#define RUNTIME_NAMES_OF_MAJOR(ONE, TWO) \
    ONE(cudaEventElapsedTime_v2) ONE(cudaGetDeviceProperties_v2) ONE(cudaGraphAddDependencies_v2) \
    ONE(cudaGraphAddNode_v2) ONE(cudaGraphGetEdges_v2) ONE(cudaGraphNodeGetDependencies_v2) \
    ONE(cudaGraphNodeGetDependentNodes_v2) ONE(cudaGraphRemoveDependencies_v2) \
    ONE(cudaLaunchCooperativeKernelMultiDevice) ONE(cudaMemAdvise_v2) TWO(cudaMemPrefetchAsync_v2, _ptsz) \
    ONE(cudaSetDoubleForDevice) ONE(cudaSetDoubleForHost) TWO(cudaSignalExternalSemaphoresAsync_v2, _ptsz) \
    TWO(cudaStreamGetCaptureInfo_v2, _ptsz) TWO(cudaStreamGetCaptureInfo_v3, _ptsz) \
    TWO(cudaStreamUpdateCaptureDependencies_v2, _ptsz) ONE(cudaThreadExit) ONE(cudaThreadGetCacheConfig) \
    ONE(cudaThreadGetLimit) ONE(cudaThreadSetCacheConfig) ONE(cudaThreadSetLimit) ONE(cudaThreadSynchronize) \
    TWO(cudaWaitExternalSemaphoresAsync_v2, _ptsz)
#else
#define RUNTIME_NAMES_OF_MAJOR(ONE, TWO) \
    ONE(cudaDevResourceGenerateDesc) ONE(cudaDevSmResourceSplit) \
    ONE(cudaDevSmResourceSplitByCount) ONE(cudaDeviceGetDevResource) ONE(cudaDeviceGetExecutionCtx) \
    ONE(cudaDeviceGetHostAtomicCapabilities) ONE(cudaDeviceGetP2PAtomicCapabilities) ONE(cudaExecutionCtxDestroy) \
    ONE(cudaExecutionCtxGetDevResource) ONE(cudaExecutionCtxGetDevice) ONE(cudaExecutionCtxGetId) \
    ONE(cudaExecutionCtxRecordEvent) ONE(cudaExecutionCtxStreamCreate) ONE(cudaExecutionCtxSynchronize) \
    ONE(cudaExecutionCtxWaitEvent) ONE(cudaFuncGetParamCount) ONE(cudaGraphConditionalHandleCreate_v2) \
    ONE(cudaGraphExecGetId) ONE(cudaGraphGetId) ONE(cudaGraphNodeGetContainingGraph) ONE(cudaGraphNodeGetLocalId) \
    ONE(cudaGraphNodeGetParams) ONE(cudaGraphNodeGetToolsId) ONE(cudaGreenCtxCreate) TWO(cudaLaunchHostFunc_v2, _ptsz) \
    ONE(cudaLogsCurrent) ONE(cudaLogsDumpToFile) ONE(cudaLogsDumpToMemory) ONE(cudaLogsRegisterCallback) \
    ONE(cudaLogsUnregisterCallback) TWO(cudaMemDiscardAndPrefetchBatchAsync, _ptsz) \
    TWO(cudaMemDiscardBatchAsync, _ptsz) ONE(cudaMemGetDefaultMemPool) ONE(cudaMemGetMemPool) \
    TWO(cudaMemPrefetchBatchAsync, _ptsz) ONE(cudaMemSetMemPool) TWO(cudaMemcpy3DWithAttributesAsync, _ptsz) \
    TWO(cudaMemcpyWithAttributesAsync, _ptsz) TWO(cudaStreamGetDevResource, _ptsz)
#endif
// clang-format on
