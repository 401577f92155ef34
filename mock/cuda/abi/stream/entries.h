/* The functions for streams, events and graphs. ../entries.h says what a row is. */
#pragma once

// clang-format off
#define DRIVER_STREAM_ENTRIES(ONE, TWO) \
    ONE(cuCtxRecordEvent, , 12050, (CUcontext, CUevent)) \
    ONE(cuCtxWaitEvent, , 12050, (CUcontext, CUevent)) \
    ONE(cuDeviceGetGraphMemAttribute, , 11040, (CUdevice, CUgraphMem_attribute, void *)) \
    ONE(cuDeviceGraphMemTrim, , 11040, (CUdevice)) \
    ONE(cuDeviceSetGraphMemAttribute, , 11040, (CUdevice, CUgraphMem_attribute, void *)) \
    ONE(cuEventCreate, , 2000, (CUevent *, unsigned)) \
    ONE(cuEventDestroy, _v2, 4000, (CUevent)) \
    ONE(cuEventElapsedTime, , 2000, (float *, CUevent, CUevent)) \
    ONE(cuEventElapsedTime, _v2, 12080, (float *, CUevent, CUevent)) \
    ONE(cuEventQuery, , 2000, (CUevent)) \
    TWO(cuEventRecord, , 2000, _ptsz, 7000, (CUevent, CUstream)) \
    TWO(cuEventRecordWithFlags, , 11010, _ptsz, 11010, (CUevent, CUstream, unsigned)) \
    ONE(cuEventSynchronize, , 2000, (CUevent)) \
    ONE(cuGraphAddBatchMemOpNode, , 11070, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_BATCH_MEM_OP_NODE_PARAMS *)) \
    ONE(cuGraphAddChildGraphNode, , 10000, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t, CUgraph)) \
    ONE(cuGraphAddDependencies, , 10000, (CUgraph, const CUgraphNode *, const CUgraphNode *, size_t)) \
    ONE(cuGraphAddDependencies, _v2, 12030, (CUgraph, const CUgraphNode *, const CUgraphNode *, const CUgraphEdgeData *, size_t)) \
    ONE(cuGraphAddEmptyNode, , 10000, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t)) \
    ONE(cuGraphAddEventRecordNode, , 11010, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t, CUevent)) \
    ONE(cuGraphAddEventWaitNode, , 11010, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t, CUevent)) \
    ONE(cuGraphAddHostNode, , 10000, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_HOST_NODE_PARAMS *)) \
    ONE(cuGraphAddKernelNode, , 10000, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_KERNEL_NODE_PARAMS_v1 *)) \
    ONE(cuGraphAddKernelNode, _v2, 12000, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_KERNEL_NODE_PARAMS_v2 *)) \
    ONE(cuGraphAddMemAllocNode, , 11040, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t, CUDA_MEM_ALLOC_NODE_PARAMS *)) \
    ONE(cuGraphAddMemFreeNode, , 11040, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t, CUdeviceptr)) \
    ONE(cuGraphAddMemcpyNode, , 10000, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_MEMCPY3D *, CUcontext)) \
    ONE(cuGraphAddMemsetNode, , 10000, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_MEMSET_NODE_PARAMS *, CUcontext)) \
    ONE(cuGraphAddNode, , 12020, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t, CUgraphNodeParams *)) \
    ONE(cuGraphAddNode, _v2, 12030, (CUgraphNode *, CUgraph, const CUgraphNode *, const CUgraphEdgeData *, size_t, CUgraphNodeParams *)) \
    ONE(cuGraphBatchMemOpNodeGetParams, , 11070, (CUgraphNode, CUDA_BATCH_MEM_OP_NODE_PARAMS *)) \
    ONE(cuGraphBatchMemOpNodeSetParams, , 11070, (CUgraphNode, const CUDA_BATCH_MEM_OP_NODE_PARAMS *)) \
    ONE(cuGraphChildGraphNodeGetGraph, , 10000, (CUgraphNode, CUgraph *)) \
    ONE(cuGraphClone, , 10000, (CUgraph *, CUgraph)) \
    ONE(cuGraphConditionalHandleCreate, , 12030, (CUgraphConditionalHandle *, CUgraph, CUcontext, unsigned, unsigned)) \
    ONE(cuGraphCreate, , 10000, (CUgraph *, unsigned)) \
    ONE(cuGraphDebugDotPrint, , 11030, (CUgraph, const char *, unsigned)) \
    ONE(cuGraphDestroy, , 10000, (CUgraph)) \
    ONE(cuGraphDestroyNode, , 10000, (CUgraphNode)) \
    ONE(cuGraphEventRecordNodeGetEvent, , 11010, (CUgraphNode, CUevent *)) \
    ONE(cuGraphEventRecordNodeSetEvent, , 11010, (CUgraphNode, CUevent)) \
    ONE(cuGraphEventWaitNodeGetEvent, , 11010, (CUgraphNode, CUevent *)) \
    ONE(cuGraphEventWaitNodeSetEvent, , 11010, (CUgraphNode, CUevent)) \
    ONE(cuGraphExecBatchMemOpNodeSetParams, , 11070, (CUgraphExec, CUgraphNode, const CUDA_BATCH_MEM_OP_NODE_PARAMS *)) \
    ONE(cuGraphExecChildGraphNodeSetParams, , 11010, (CUgraphExec, CUgraphNode, CUgraph)) \
    ONE(cuGraphExecDestroy, , 10000, (CUgraphExec)) \
    ONE(cuGraphExecEventRecordNodeSetEvent, , 11010, (CUgraphExec, CUgraphNode, CUevent)) \
    ONE(cuGraphExecEventWaitNodeSetEvent, , 11010, (CUgraphExec, CUgraphNode, CUevent)) \
    ONE(cuGraphExecGetFlags, , 12000, (CUgraphExec, cuuint64_t *)) \
    ONE(cuGraphExecHostNodeSetParams, , 10020, (CUgraphExec, CUgraphNode, const CUDA_HOST_NODE_PARAMS *)) \
    ONE(cuGraphExecKernelNodeSetParams, , 10010, (CUgraphExec, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS_v1 *)) \
    ONE(cuGraphExecKernelNodeSetParams, _v2, 12000, (CUgraphExec, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS_v2 *)) \
    ONE(cuGraphExecMemcpyNodeSetParams, , 10020, (CUgraphExec, CUgraphNode, const CUDA_MEMCPY3D *, CUcontext)) \
    ONE(cuGraphExecMemsetNodeSetParams, , 10020, (CUgraphExec, CUgraphNode, const CUDA_MEMSET_NODE_PARAMS *, CUcontext)) \
    ONE(cuGraphExecNodeSetParams, , 12020, (CUgraphExec, CUgraphNode, CUgraphNodeParams *)) \
    ONE(cuGraphExecUpdate, , 10020, (CUgraphExec, CUgraph, CUgraphNode *, CUgraphExecUpdateResult *)) \
    ONE(cuGraphExecUpdate, _v2, 12000, (CUgraphExec, CUgraph, CUgraphExecUpdateResultInfo *)) \
    ONE(cuGraphGetEdges, , 10000, (CUgraph, CUgraphNode *, CUgraphNode *, size_t *)) \
    ONE(cuGraphGetEdges, _v2, 12030, (CUgraph, CUgraphNode *, CUgraphNode *, CUgraphEdgeData *, size_t *)) \
    ONE(cuGraphGetNodes, , 10000, (CUgraph, CUgraphNode *, size_t *)) \
    ONE(cuGraphGetRootNodes, , 10000, (CUgraph, CUgraphNode *, size_t *)) \
    ONE(cuGraphHostNodeGetParams, , 10000, (CUgraphNode, CUDA_HOST_NODE_PARAMS *)) \
    ONE(cuGraphHostNodeSetParams, , 10000, (CUgraphNode, const CUDA_HOST_NODE_PARAMS *)) \
    ONE(cuGraphInstantiate, , 10000, (CUgraphExec *, CUgraph, CUgraphNode *, char *, size_t)) \
    ONE(cuGraphInstantiate, _v2, 11000, (CUgraphExec *, CUgraph, CUgraphNode *, char *, size_t)) \
    ONE(cuGraphInstantiateWithFlags, , 11040, (CUgraphExec *, CUgraph, unsigned long long)) \
    TWO(cuGraphInstantiateWithParams, , 12000, _ptsz, 12000, (CUgraphExec *, CUgraph, CUDA_GRAPH_INSTANTIATE_PARAMS *)) \
    ONE(cuGraphKernelNodeCopyAttributes, , 11000, (CUgraphNode, CUgraphNode)) \
    ONE(cuGraphKernelNodeGetAttribute, , 11000, (CUgraphNode, CUkernelNodeAttrID, CUkernelNodeAttrValue *)) \
    ONE(cuGraphKernelNodeGetParams, , 10000, (CUgraphNode, CUDA_KERNEL_NODE_PARAMS_v1 *)) \
    ONE(cuGraphKernelNodeGetParams, _v2, 12000, (CUgraphNode, CUDA_KERNEL_NODE_PARAMS_v2 *)) \
    ONE(cuGraphKernelNodeSetAttribute, , 11000, (CUgraphNode, CUkernelNodeAttrID, const CUkernelNodeAttrValue *)) \
    ONE(cuGraphKernelNodeSetParams, , 10000, (CUgraphNode, const CUDA_KERNEL_NODE_PARAMS_v1 *)) \
    ONE(cuGraphKernelNodeSetParams, _v2, 12000, (CUgraphNode, const CUDA_KERNEL_NODE_PARAMS_v2 *)) \
    TWO(cuGraphLaunch, , 10000, _ptsz, 10000, (CUgraphExec, CUstream)) \
    ONE(cuGraphMemAllocNodeGetParams, , 11040, (CUgraphNode, CUDA_MEM_ALLOC_NODE_PARAMS *)) \
    ONE(cuGraphMemFreeNodeGetParams, , 11040, (CUgraphNode, CUdeviceptr *)) \
    ONE(cuGraphMemcpyNodeGetParams, , 10000, (CUgraphNode, CUDA_MEMCPY3D *)) \
    ONE(cuGraphMemcpyNodeSetParams, , 10000, (CUgraphNode, const CUDA_MEMCPY3D *)) \
    ONE(cuGraphMemsetNodeGetParams, , 10000, (CUgraphNode, CUDA_MEMSET_NODE_PARAMS *)) \
    ONE(cuGraphMemsetNodeSetParams, , 10000, (CUgraphNode, const CUDA_MEMSET_NODE_PARAMS *)) \
    ONE(cuGraphNodeFindInClone, , 10000, (CUgraphNode *, CUgraphNode, CUgraph)) \
    ONE(cuGraphNodeGetDependencies, , 10000, (CUgraphNode, CUgraphNode *, size_t *)) \
    ONE(cuGraphNodeGetDependencies, _v2, 12030, (CUgraphNode, CUgraphNode *, CUgraphEdgeData *, size_t *)) \
    ONE(cuGraphNodeGetDependentNodes, , 10000, (CUgraphNode, CUgraphNode *, size_t *)) \
    ONE(cuGraphNodeGetDependentNodes, _v2, 12030, (CUgraphNode, CUgraphNode *, CUgraphEdgeData *, size_t *)) \
    ONE(cuGraphNodeGetEnabled, , 11060, (CUgraphExec, CUgraphNode, unsigned *)) \
    ONE(cuGraphNodeGetType, , 10000, (CUgraphNode, CUgraphNodeType *)) \
    ONE(cuGraphNodeSetEnabled, , 11060, (CUgraphExec, CUgraphNode, unsigned)) \
    ONE(cuGraphNodeSetParams, , 12020, (CUgraphNode, CUgraphNodeParams *)) \
    ONE(cuGraphReleaseUserObject, , 11030, (CUgraph, CUuserObject, unsigned)) \
    ONE(cuGraphRemoveDependencies, , 10000, (CUgraph, const CUgraphNode *, const CUgraphNode *, size_t)) \
    ONE(cuGraphRemoveDependencies, _v2, 12030, (CUgraph, const CUgraphNode *, const CUgraphNode *, const CUgraphEdgeData *, size_t)) \
    ONE(cuGraphRetainUserObject, , 11030, (CUgraph, CUuserObject, unsigned, unsigned)) \
    TWO(cuGraphUpload, , 11010, _ptsz, 11010, (CUgraphExec, CUstream)) \
    ONE(cuIpcGetEventHandle, , 4010, (CUipcEventHandle *, CUevent)) \
    ONE(cuIpcOpenEventHandle, , 4010, (CUevent *, CUipcEventHandle)) \
    TWO(cuLaunchHostFunc, , 10000, _ptsz, 10000, (CUstream, CUhostFn, void *)) \
    TWO(cuStreamAddCallback, , 5000, _ptsz, 7000, (CUstream, CUstreamCallback, void *, unsigned)) \
    TWO(cuStreamBatchMemOp, , 8000, _ptsz, 8000, (CUstream, unsigned, CUstreamBatchMemOpParams *, unsigned)) \
    TWO(cuStreamBatchMemOp, _v2, 11070, _ptsz, 11070, (CUstream, unsigned, CUstreamBatchMemOpParams *, unsigned)) \
    TWO(cuStreamBeginCapture, , 10000, _ptsz, 10000, (CUstream)) \
    TWO(cuStreamBeginCapture, _v2, 10010, _ptsz, 10010, (CUstream, CUstreamCaptureMode)) \
    TWO(cuStreamBeginCaptureToGraph, , 12030, _ptsz, 12030, (CUstream, CUgraph, const CUgraphNode *, const CUgraphEdgeData *, size_t, CUstreamCaptureMode)) \
    TWO(cuStreamCopyAttributes, , 11000, _ptsz, 11000, (CUstream, CUstream)) \
    ONE(cuStreamCreate, , 2000, (CUstream *, unsigned)) \
    ONE(cuStreamCreateWithPriority, , 5050, (CUstream *, unsigned, int)) \
    ONE(cuStreamDestroy, _v2, 4000, (CUstream)) \
    TWO(cuStreamEndCapture, , 10000, _ptsz, 10000, (CUstream, CUgraph *)) \
    TWO(cuStreamGetAttribute, , 11000, _ptsz, 11000, (CUstream, CUstreamAttrID, CUstreamAttrValue *)) \
    TWO(cuStreamGetCaptureInfo, , 10010, _ptsz, 10010, (CUstream, CUstreamCaptureStatus *, cuuint64_t *)) \
    TWO(cuStreamGetCaptureInfo, _v2, 11030, _ptsz, 11030, (CUstream, CUstreamCaptureStatus *, cuuint64_t *, CUgraph *, const CUgraphNode **, size_t *)) \
    TWO(cuStreamGetCaptureInfo, _v3, 12030, _ptsz, 12030, (CUstream, CUstreamCaptureStatus *, cuuint64_t *, CUgraph *, const CUgraphNode **, const CUgraphEdgeData **, size_t *)) \
    TWO(cuStreamGetCtx, , 9020, _ptsz, 9020, (CUstream, CUcontext *)) \
    TWO(cuStreamGetCtx, _v2, 12050, _ptsz, 12050, (CUstream, CUcontext *, CUgreenCtx *)) \
    TWO(cuStreamGetDevice, , 12080, _ptsz, 12080, (CUstream, CUdevice *)) \
    TWO(cuStreamGetFlags, , 5050, _ptsz, 7000, (CUstream, unsigned *)) \
    TWO(cuStreamGetId, , 12000, _ptsz, 12000, (CUstream, unsigned long long *)) \
    TWO(cuStreamGetPriority, , 5050, _ptsz, 7000, (CUstream, int *)) \
    TWO(cuStreamIsCapturing, , 10000, _ptsz, 10000, (CUstream, CUstreamCaptureStatus *)) \
    TWO(cuStreamQuery, , 2000, _ptsz, 7000, (CUstream)) \
    TWO(cuStreamSetAttribute, , 11000, _ptsz, 11000, (CUstream, CUstreamAttrID, const CUstreamAttrValue *)) \
    TWO(cuStreamSynchronize, , 2000, _ptsz, 7000, (CUstream)) \
    TWO(cuStreamUpdateCaptureDependencies, , 11030, _ptsz, 11030, (CUstream, CUgraphNode *, size_t, unsigned)) \
    TWO(cuStreamUpdateCaptureDependencies, _v2, 12030, _ptsz, 12030, (CUstream, CUgraphNode *, const CUgraphEdgeData *, size_t, unsigned)) \
    TWO(cuStreamWaitEvent, , 3020, _ptsz, 7000, (CUstream, CUevent, unsigned)) \
    TWO(cuStreamWaitValue32, , 8000, _ptsz, 8000, (CUstream, CUdeviceptr, cuuint32_t, unsigned)) \
    TWO(cuStreamWaitValue32, _v2, 11070, _ptsz, 11070, (CUstream, CUdeviceptr, cuuint32_t, unsigned)) \
    TWO(cuStreamWaitValue64, , 9000, _ptsz, 9000, (CUstream, CUdeviceptr, cuuint64_t, unsigned)) \
    TWO(cuStreamWaitValue64, _v2, 11070, _ptsz, 11070, (CUstream, CUdeviceptr, cuuint64_t, unsigned)) \
    TWO(cuStreamWriteValue32, , 8000, _ptsz, 8000, (CUstream, CUdeviceptr, cuuint32_t, unsigned)) \
    TWO(cuStreamWriteValue32, _v2, 11070, _ptsz, 11070, (CUstream, CUdeviceptr, cuuint32_t, unsigned)) \
    TWO(cuStreamWriteValue64, , 9000, _ptsz, 9000, (CUstream, CUdeviceptr, cuuint64_t, unsigned)) \
    TWO(cuStreamWriteValue64, _v2, 11070, _ptsz, 11070, (CUstream, CUdeviceptr, cuuint64_t, unsigned)) \
    ONE(cuThreadExchangeStreamCaptureMode, , 10010, (CUstreamCaptureMode *)) \
    ONE(cuUserObjectCreate, , 11030, (CUuserObject *, void *, CUhostFn, unsigned, unsigned)) \
    ONE(cuUserObjectRelease, , 11030, (CUuserObject, unsigned)) \
    ONE(cuUserObjectRetain, , 11030, (CUuserObject, unsigned))

#define DRIVER_STREAM_ENTRIES_13_2(ONE, TWO) \
    ONE(cuGraphGetId, , 13010, (CUgraph, unsigned *)) \
    ONE(cuGraphExecGetId, , 13010, (CUgraphExec, unsigned *)) \
    ONE(cuGraphNodeGetContainingGraph, , 13010, (CUgraphNode, CUgraph *)) \
    ONE(cuGraphNodeGetLocalId, , 13010, (CUgraphNode, unsigned *)) \
    ONE(cuGraphNodeGetToolsId, , 13010, (CUgraphNode, unsigned long long *)) \
    ONE(cuGraphNodeGetParams, , 13020, (CUgraphNode, CUgraphNodeParams *)) \
    TWO(cuLaunchHostFunc, _v2, 13010, _ptsz, 13010, (CUstream, CUhostFn, void *, unsigned))

#define RUNTIME_STREAM_ENTRIES(ONE, TWO) \
    ONE(cudaIpcGetEventHandle, (cudaIpcEventHandle_t *, cudaEvent_t)) \
    ONE(cudaIpcOpenEventHandle, (cudaEvent_t *, cudaIpcEventHandle_t)) \
    ONE(cudaStreamCreate, (cudaStream_t *)) \
    ONE(cudaStreamCreateWithFlags, (cudaStream_t *, unsigned)) \
    ONE(cudaStreamCreateWithPriority, (cudaStream_t *, unsigned, int)) \
    TWO(cudaStreamGetPriority, _ptsz, (cudaStream_t, int *)) \
    TWO(cudaStreamGetFlags, _ptsz, (cudaStream_t, unsigned *)) \
    TWO(cudaStreamGetId, _ptsz, (cudaStream_t, unsigned long long *)) \
    TWO(cudaStreamGetDevice, _ptsz, (cudaStream_t, int *)) \
    TWO(cudaStreamCopyAttributes, _ptsz, (cudaStream_t, cudaStream_t)) \
    TWO(cudaStreamGetAttribute, _ptsz, (cudaStream_t, cudaStreamAttrID, cudaStreamAttrValue *)) \
    TWO(cudaStreamSetAttribute, _ptsz, (cudaStream_t, cudaStreamAttrID, const cudaStreamAttrValue *)) \
    ONE(cudaStreamDestroy, (cudaStream_t)) \
    TWO(cudaStreamWaitEvent, _ptsz, (cudaStream_t, cudaEvent_t, unsigned)) \
    TWO(cudaStreamAddCallback, _ptsz, (cudaStream_t, cudaStreamCallback_t, void *, unsigned)) \
    TWO(cudaStreamSynchronize, _ptsz, (cudaStream_t)) \
    TWO(cudaStreamQuery, _ptsz, (cudaStream_t)) \
    TWO(cudaStreamBeginCapture, _ptsz, (cudaStream_t, cudaStreamCaptureMode)) \
    TWO(cudaStreamBeginCaptureToGraph, _ptsz, (cudaStream_t, cudaGraph_t, const cudaGraphNode_t *, const cudaGraphEdgeData *, size_t, cudaStreamCaptureMode)) \
    ONE(cudaThreadExchangeStreamCaptureMode, (cudaStreamCaptureMode *)) \
    TWO(cudaStreamEndCapture, _ptsz, (cudaStream_t, cudaGraph_t *)) \
    TWO(cudaStreamIsCapturing, _ptsz, (cudaStream_t, cudaStreamCaptureStatus *)) \
    ONE(cudaEventCreate, (cudaEvent_t *)) \
    ONE(cudaEventCreateWithFlags, (cudaEvent_t *, unsigned)) \
    TWO(cudaEventRecord, _ptsz, (cudaEvent_t, cudaStream_t)) \
    TWO(cudaEventRecordWithFlags, _ptsz, (cudaEvent_t, cudaStream_t, unsigned)) \
    ONE(cudaEventQuery, (cudaEvent_t)) \
    ONE(cudaEventSynchronize, (cudaEvent_t)) \
    ONE(cudaEventDestroy, (cudaEvent_t)) \
    ONE(cudaEventElapsedTime, (float *, cudaEvent_t, cudaEvent_t)) \
    TWO(cudaLaunchHostFunc, _ptsz, (cudaStream_t, cudaHostFn_t, void *)) \
    ONE(cudaGraphCreate, (cudaGraph_t *, unsigned)) \
    ONE(cudaGraphAddKernelNode, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, const cudaKernelNodeParams *)) \
    ONE(cudaGraphKernelNodeGetParams, (cudaGraphNode_t, cudaKernelNodeParams *)) \
    ONE(cudaGraphKernelNodeSetParams, (cudaGraphNode_t, const cudaKernelNodeParams *)) \
    ONE(cudaGraphKernelNodeCopyAttributes, (cudaGraphNode_t, cudaGraphNode_t)) \
    ONE(cudaGraphKernelNodeGetAttribute, (cudaGraphNode_t, cudaKernelNodeAttrID, cudaKernelNodeAttrValue *)) \
    ONE(cudaGraphKernelNodeSetAttribute, (cudaGraphNode_t, cudaKernelNodeAttrID, const cudaKernelNodeAttrValue *)) \
    ONE(cudaGraphAddMemcpyNode, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, const cudaMemcpy3DParms *)) \
    ONE(cudaGraphAddMemcpyNodeToSymbol, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, const void *, const void *, size_t, size_t, cudaMemcpyKind)) \
    ONE(cudaGraphAddMemcpyNodeFromSymbol, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, void *, const void *, size_t, size_t, cudaMemcpyKind)) \
    ONE(cudaGraphAddMemcpyNode1D, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, void *, const void *, size_t, cudaMemcpyKind)) \
    ONE(cudaGraphMemcpyNodeGetParams, (cudaGraphNode_t, cudaMemcpy3DParms *)) \
    ONE(cudaGraphMemcpyNodeSetParams, (cudaGraphNode_t, const cudaMemcpy3DParms *)) \
    ONE(cudaGraphMemcpyNodeSetParamsToSymbol, (cudaGraphNode_t, const void *, const void *, size_t, size_t, cudaMemcpyKind)) \
    ONE(cudaGraphMemcpyNodeSetParamsFromSymbol, (cudaGraphNode_t, void *, const void *, size_t, size_t, cudaMemcpyKind)) \
    ONE(cudaGraphMemcpyNodeSetParams1D, (cudaGraphNode_t, void *, const void *, size_t, cudaMemcpyKind)) \
    ONE(cudaGraphAddMemsetNode, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, const cudaMemsetParams *)) \
    ONE(cudaGraphMemsetNodeGetParams, (cudaGraphNode_t, cudaMemsetParams *)) \
    ONE(cudaGraphMemsetNodeSetParams, (cudaGraphNode_t, const cudaMemsetParams *)) \
    ONE(cudaGraphAddHostNode, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, const cudaHostNodeParams *)) \
    ONE(cudaGraphHostNodeGetParams, (cudaGraphNode_t, cudaHostNodeParams *)) \
    ONE(cudaGraphHostNodeSetParams, (cudaGraphNode_t, const cudaHostNodeParams *)) \
    ONE(cudaGraphAddChildGraphNode, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, cudaGraph_t)) \
    ONE(cudaGraphChildGraphNodeGetGraph, (cudaGraphNode_t, cudaGraph_t *)) \
    ONE(cudaGraphAddEmptyNode, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t)) \
    ONE(cudaGraphAddEventRecordNode, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, cudaEvent_t)) \
    ONE(cudaGraphEventRecordNodeGetEvent, (cudaGraphNode_t, cudaEvent_t *)) \
    ONE(cudaGraphEventRecordNodeSetEvent, (cudaGraphNode_t, cudaEvent_t)) \
    ONE(cudaGraphAddEventWaitNode, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, cudaEvent_t)) \
    ONE(cudaGraphEventWaitNodeGetEvent, (cudaGraphNode_t, cudaEvent_t *)) \
    ONE(cudaGraphEventWaitNodeSetEvent, (cudaGraphNode_t, cudaEvent_t)) \
    ONE(cudaGraphAddMemAllocNode, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, cudaMemAllocNodeParams *)) \
    ONE(cudaGraphMemAllocNodeGetParams, (cudaGraphNode_t, cudaMemAllocNodeParams *)) \
    ONE(cudaGraphAddMemFreeNode, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, void *)) \
    ONE(cudaGraphMemFreeNodeGetParams, (cudaGraphNode_t, void *)) \
    ONE(cudaDeviceGraphMemTrim, (int)) \
    ONE(cudaDeviceGetGraphMemAttribute, (int, cudaGraphMemAttributeType, void *)) \
    ONE(cudaDeviceSetGraphMemAttribute, (int, cudaGraphMemAttributeType, void *)) \
    ONE(cudaGraphClone, (cudaGraph_t *, cudaGraph_t)) \
    ONE(cudaGraphNodeFindInClone, (cudaGraphNode_t *, cudaGraphNode_t, cudaGraph_t)) \
    ONE(cudaGraphNodeGetType, (cudaGraphNode_t, cudaGraphNodeType *)) \
    ONE(cudaGraphGetNodes, (cudaGraph_t, cudaGraphNode_t *, size_t *)) \
    ONE(cudaGraphGetRootNodes, (cudaGraph_t, cudaGraphNode_t *, size_t *)) \
    ONE(cudaGraphDestroyNode, (cudaGraphNode_t)) \
    ONE(cudaGraphInstantiate, (cudaGraphExec_t *, cudaGraph_t, unsigned long long)) \
    ONE(cudaGraphInstantiateWithFlags, (cudaGraphExec_t *, cudaGraph_t, unsigned long long)) \
    TWO(cudaGraphInstantiateWithParams, _ptsz, (cudaGraphExec_t *, cudaGraph_t, cudaGraphInstantiateParams *)) \
    ONE(cudaGraphExecGetFlags, (cudaGraphExec_t, unsigned long long *)) \
    ONE(cudaGraphExecKernelNodeSetParams, (cudaGraphExec_t, cudaGraphNode_t, const cudaKernelNodeParams *)) \
    ONE(cudaGraphExecMemcpyNodeSetParams, (cudaGraphExec_t, cudaGraphNode_t, const cudaMemcpy3DParms *)) \
    ONE(cudaGraphExecMemcpyNodeSetParamsToSymbol, (cudaGraphExec_t, cudaGraphNode_t, const void *, const void *, size_t, size_t, cudaMemcpyKind)) \
    ONE(cudaGraphExecMemcpyNodeSetParamsFromSymbol, (cudaGraphExec_t, cudaGraphNode_t, void *, const void *, size_t, size_t, cudaMemcpyKind)) \
    ONE(cudaGraphExecMemcpyNodeSetParams1D, (cudaGraphExec_t, cudaGraphNode_t, void *, const void *, size_t, cudaMemcpyKind)) \
    ONE(cudaGraphExecMemsetNodeSetParams, (cudaGraphExec_t, cudaGraphNode_t, const cudaMemsetParams *)) \
    ONE(cudaGraphExecHostNodeSetParams, (cudaGraphExec_t, cudaGraphNode_t, const cudaHostNodeParams *)) \
    ONE(cudaGraphExecChildGraphNodeSetParams, (cudaGraphExec_t, cudaGraphNode_t, cudaGraph_t)) \
    ONE(cudaGraphExecEventRecordNodeSetEvent, (cudaGraphExec_t, cudaGraphNode_t, cudaEvent_t)) \
    ONE(cudaGraphExecEventWaitNodeSetEvent, (cudaGraphExec_t, cudaGraphNode_t, cudaEvent_t)) \
    ONE(cudaGraphNodeSetEnabled, (cudaGraphExec_t, cudaGraphNode_t, unsigned)) \
    ONE(cudaGraphNodeGetEnabled, (cudaGraphExec_t, cudaGraphNode_t, unsigned *)) \
    ONE(cudaGraphExecUpdate, (cudaGraphExec_t, cudaGraph_t, cudaGraphExecUpdateResultInfo *)) \
    TWO(cudaGraphUpload, _ptsz, (cudaGraphExec_t, cudaStream_t)) \
    TWO(cudaGraphLaunch, _ptsz, (cudaGraphExec_t, cudaStream_t)) \
    ONE(cudaGraphExecDestroy, (cudaGraphExec_t)) \
    ONE(cudaGraphDestroy, (cudaGraph_t)) \
    ONE(cudaGraphDebugDotPrint, (cudaGraph_t, const char *, unsigned)) \
    ONE(cudaUserObjectCreate, (cudaUserObject_t *, void *, cudaHostFn_t, unsigned, unsigned)) \
    ONE(cudaUserObjectRetain, (cudaUserObject_t, unsigned)) \
    ONE(cudaUserObjectRelease, (cudaUserObject_t, unsigned)) \
    ONE(cudaGraphRetainUserObject, (cudaGraph_t, cudaUserObject_t, unsigned, unsigned)) \
    ONE(cudaGraphReleaseUserObject, (cudaGraph_t, cudaUserObject_t, unsigned)) \
    ONE(cudaGraphNodeSetParams, (cudaGraphNode_t, cudaGraphNodeParams *)) \
    ONE(cudaGraphExecNodeSetParams, (cudaGraphExec_t, cudaGraphNode_t, cudaGraphNodeParams *)) \
    ONE(cudaGraphConditionalHandleCreate, (cudaGraphConditionalHandle *, cudaGraph_t, unsigned, unsigned)) \
    RUNTIME_STREAM_ENTRIES_OF_MAJOR(ONE, TWO) RUNTIME_STREAM_ENTRIES_13_2(ONE, TWO)

// These are held to the vendor's header only where that has them.
#if defined RUNTIME_MAJOR && RUNTIME_MAJOR >= 13 && (!defined CUDART_VERSION || CUDART_VERSION >= 13020)
#define RUNTIME_STREAM_ENTRIES_13_2(ONE, TWO) \
    ONE(cudaGraphGetId, (cudaGraph_t, unsigned *)) \
    ONE(cudaGraphExecGetId, (cudaGraphExec_t, unsigned *)) \
    ONE(cudaGraphNodeGetContainingGraph, (cudaGraphNode_t, cudaGraph_t *)) \
    ONE(cudaGraphNodeGetLocalId, (cudaGraphNode_t, unsigned *)) \
    ONE(cudaGraphNodeGetToolsId, (cudaGraphNode_t, unsigned long long *)) \
    ONE(cudaGraphNodeGetParams, (cudaGraphNode_t, cudaGraphNodeParams *)) \
    TWO(cudaLaunchHostFunc_v2, _ptsz, (cudaStream_t, cudaHostFn_t, void *, unsigned))
#else
#define RUNTIME_STREAM_ENTRIES_13_2(ONE, TWO)
#endif

// CUDA 13 gives the plain names to the forms that take edge data.
#if defined RUNTIME_MAJOR && RUNTIME_MAJOR <= 12
#define WITH_EDGE_DATA(name) name##_v2
#define RUNTIME_STREAM_ENTRIES_OF_MAJOR(ONE, TWO) \
    TWO(cudaStreamGetCaptureInfo_v2, _ptsz, (cudaStream_t, cudaStreamCaptureStatus *, unsigned long long *, cudaGraph_t *, const cudaGraphNode_t **, size_t *)) \
    TWO(cudaStreamGetCaptureInfo_v3, _ptsz, (cudaStream_t, cudaStreamCaptureStatus *, unsigned long long *, cudaGraph_t *, const cudaGraphNode_t **, const cudaGraphEdgeData **, size_t *)) \
    TWO(cudaStreamUpdateCaptureDependencies, _ptsz, (cudaStream_t, cudaGraphNode_t *, size_t, unsigned)) \
    TWO(cudaStreamUpdateCaptureDependencies_v2, _ptsz, (cudaStream_t, cudaGraphNode_t *, const cudaGraphEdgeData *, size_t, unsigned)) \
    ONE(cudaEventElapsedTime_v2, (float *, cudaEvent_t, cudaEvent_t)) \
    ONE(cudaGraphGetEdges, (cudaGraph_t, cudaGraphNode_t *, cudaGraphNode_t *, size_t *)) \
    ONE(cudaGraphGetEdges_v2, (cudaGraph_t, cudaGraphNode_t *, cudaGraphNode_t *, cudaGraphEdgeData *, size_t *)) \
    ONE(cudaGraphNodeGetDependencies, (cudaGraphNode_t, cudaGraphNode_t *, size_t *)) \
    ONE(cudaGraphNodeGetDependencies_v2, (cudaGraphNode_t, cudaGraphNode_t *, cudaGraphEdgeData *, size_t *)) \
    ONE(cudaGraphNodeGetDependentNodes, (cudaGraphNode_t, cudaGraphNode_t *, size_t *)) \
    ONE(cudaGraphNodeGetDependentNodes_v2, (cudaGraphNode_t, cudaGraphNode_t *, cudaGraphEdgeData *, size_t *)) \
    ONE(cudaGraphAddDependencies, (cudaGraph_t, const cudaGraphNode_t *, const cudaGraphNode_t *, size_t)) \
    ONE(cudaGraphAddDependencies_v2, (cudaGraph_t, const cudaGraphNode_t *, const cudaGraphNode_t *, const cudaGraphEdgeData *, size_t)) \
    ONE(cudaGraphRemoveDependencies, (cudaGraph_t, const cudaGraphNode_t *, const cudaGraphNode_t *, size_t)) \
    ONE(cudaGraphRemoveDependencies_v2, (cudaGraph_t, const cudaGraphNode_t *, const cudaGraphNode_t *, const cudaGraphEdgeData *, size_t)) \
    ONE(cudaGraphAddNode, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, cudaGraphNodeParams *)) \
    ONE(cudaGraphAddNode_v2, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, const cudaGraphEdgeData *, size_t, cudaGraphNodeParams *)) \
    TWO(cudaStreamGetCaptureInfo, _ptsz, (cudaStream_t, cudaStreamCaptureStatus *, unsigned long long *))
#else
#define WITH_EDGE_DATA(name) name
#define RUNTIME_STREAM_ENTRIES_OF_MAJOR(ONE, TWO) \
    TWO(cudaStreamGetCaptureInfo, _ptsz, (cudaStream_t, cudaStreamCaptureStatus *, unsigned long long *, cudaGraph_t *, const cudaGraphNode_t **, const cudaGraphEdgeData **, size_t *)) \
    TWO(cudaStreamUpdateCaptureDependencies, _ptsz, (cudaStream_t, cudaGraphNode_t *, const cudaGraphEdgeData *, size_t, unsigned)) \
    ONE(cudaGraphGetEdges, (cudaGraph_t, cudaGraphNode_t *, cudaGraphNode_t *, cudaGraphEdgeData *, size_t *)) \
    ONE(cudaGraphNodeGetDependencies, (cudaGraphNode_t, cudaGraphNode_t *, cudaGraphEdgeData *, size_t *)) \
    ONE(cudaGraphNodeGetDependentNodes, (cudaGraphNode_t, cudaGraphNode_t *, cudaGraphEdgeData *, size_t *)) \
    ONE(cudaGraphAddDependencies, (cudaGraph_t, const cudaGraphNode_t *, const cudaGraphNode_t *, const cudaGraphEdgeData *, size_t)) \
    ONE(cudaGraphRemoveDependencies, (cudaGraph_t, const cudaGraphNode_t *, const cudaGraphNode_t *, const cudaGraphEdgeData *, size_t)) \
    ONE(cudaGraphAddNode, (cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, const cudaGraphEdgeData *, size_t, cudaGraphNodeParams *))
#endif
// clang-format on
