/* Graphs as wholes: their shape, their launch and what they own. The handles are the driver's. */
#include "mock/cuda/runtime/runtime.h"

WITH_CONTEXT(cudaGraphCreate, (cudaGraph_t * graph, unsigned flags), driver->cuGraphCreate(graph, flags))
WITH_CONTEXT(cudaGraphClone, (cudaGraph_t * clone, cudaGraph_t graph), driver->cuGraphClone(clone, graph))
WITH_CONTEXT(cudaGraphDestroy, (cudaGraph_t graph), driver->cuGraphDestroy(graph))
WITH_CONTEXT(cudaGraphDestroyNode, (cudaGraphNode_t node), driver->cuGraphDestroyNode(node))
WITH_CONTEXT(cudaGraphNodeFindInClone, (cudaGraphNode_t * result, cudaGraphNode_t node, cudaGraph_t clone),
             driver->cuGraphNodeFindInClone(result, node, clone))
WITH_CONTEXT(cudaGraphGetNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count),
             driver->cuGraphGetNodes(graph, nodes, count))
WITH_CONTEXT(cudaGraphGetRootNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count),
             driver->cuGraphGetRootNodes(graph, nodes, count))
WITH_CONTEXT(cudaGraphDebugDotPrint, (cudaGraph_t graph, const char *path, unsigned flags),
             driver->cuGraphDebugDotPrint(graph, path, flags))

WITH_CONTEXT(WITH_EDGE_DATA(cudaGraphGetEdges),
             (cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, cudaGraphEdgeData *data,
              size_t *count),
             driver->cuGraphGetEdges_v2(graph, from, to, data, count))
WITH_CONTEXT(WITH_EDGE_DATA(cudaGraphNodeGetDependencies),
             (cudaGraphNode_t node, cudaGraphNode_t *nodes, cudaGraphEdgeData *data, size_t *count),
             driver->cuGraphNodeGetDependencies_v2(node, nodes, data, count))
WITH_CONTEXT(WITH_EDGE_DATA(cudaGraphNodeGetDependentNodes),
             (cudaGraphNode_t node, cudaGraphNode_t *nodes, cudaGraphEdgeData *data, size_t *count),
             driver->cuGraphNodeGetDependentNodes_v2(node, nodes, data, count))
WITH_CONTEXT(WITH_EDGE_DATA(cudaGraphAddDependencies),
             (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
              const cudaGraphEdgeData *data, size_t count),
             driver->cuGraphAddDependencies_v2(graph, from, to, data, count))
WITH_CONTEXT(WITH_EDGE_DATA(cudaGraphRemoveDependencies),
             (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
              const cudaGraphEdgeData *data, size_t count),
             driver->cuGraphRemoveDependencies_v2(graph, from, to, data, count))
#if RUNTIME_MAJOR <= 12
WITH_CONTEXT(cudaGraphGetEdges,
             (cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count),
             driver->cuGraphGetEdges(graph, from, to, count))
WITH_CONTEXT(cudaGraphNodeGetDependencies, (cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count),
             driver->cuGraphNodeGetDependencies(node, nodes, count))
WITH_CONTEXT(cudaGraphNodeGetDependentNodes, (cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count),
             driver->cuGraphNodeGetDependentNodes(node, nodes, count))
WITH_CONTEXT(cudaGraphAddDependencies,
             (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count),
             driver->cuGraphAddDependencies(graph, from, to, count))
WITH_CONTEXT(cudaGraphRemoveDependencies,
             (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count),
             driver->cuGraphRemoveDependencies(graph, from, to, count))
#endif

// In place of flags, CUDA 11 has room for the details of an error, which is left as it is.
WITH_CONTEXT(cudaGraphInstantiate, (cudaGraphExec_t * result, cudaGraph_t graph, unsigned long long flags),
             driver->cuGraphInstantiateWithFlags(result, graph, RUNTIME_MAJOR == 11 ? 0 : flags))
WITH_CONTEXT(cudaGraphInstantiateWithFlags,
             (cudaGraphExec_t * result, cudaGraph_t graph, unsigned long long flags),
             driver->cuGraphInstantiateWithFlags(result, graph, flags))
TWINS(cudaGraphInstantiateWithParams, _ptsz,
      (cudaGraphExec_t * result, cudaGraph_t graph, cudaGraphInstantiateParams *parameters),
      driver->cuGraphInstantiateWithParams(result, graph, parameters))
WITH_CONTEXT(cudaGraphExecGetFlags, (cudaGraphExec_t graph, unsigned long long *flags),
             driver->cuGraphExecGetFlags(graph, (cuuint64_t *)flags))
#if RUNTIME_MAJOR > 11 // CUDA 11's has other parameters, and refuses.
WITH_CONTEXT(cudaGraphExecUpdate,
             (cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *outcome),
             driver->cuGraphExecUpdate_v2(executable, graph, outcome))
#endif
TWINS(cudaGraphUpload, _ptsz, (cudaGraphExec_t graph, cudaStream_t stream),
      driver->cuGraphUpload(graph, stream))
TWINS(cudaGraphLaunch, _ptsz, (cudaGraphExec_t graph, cudaStream_t stream),
      driver->cuGraphLaunch(graph, stream))
WITH_CONTEXT(cudaGraphExecDestroy, (cudaGraphExec_t graph), driver->cuGraphExecDestroy(graph))

WITH_CONTEXT(cudaDeviceGraphMemTrim, (int device), driver->cuDeviceGraphMemTrim(device))
WITH_CONTEXT(cudaDeviceGetGraphMemAttribute, (int device, cudaGraphMemAttributeType attribute, void *value),
             driver->cuDeviceGetGraphMemAttribute(device, attribute, value))
WITH_CONTEXT(cudaDeviceSetGraphMemAttribute, (int device, cudaGraphMemAttributeType attribute, void *value),
             driver->cuDeviceSetGraphMemAttribute(device, attribute, value))

WITH_CONTEXT(cudaUserObjectCreate,
             (cudaUserObject_t * object, void *data, cudaHostFn_t destroy, unsigned count, unsigned flags),
             driver->cuUserObjectCreate(object, data, destroy, count, flags))
WITH_CONTEXT(cudaUserObjectRetain, (cudaUserObject_t object, unsigned count),
             driver->cuUserObjectRetain(object, count))
WITH_CONTEXT(cudaUserObjectRelease, (cudaUserObject_t object, unsigned count),
             driver->cuUserObjectRelease(object, count))
WITH_CONTEXT(cudaGraphRetainUserObject,
             (cudaGraph_t graph, cudaUserObject_t object, unsigned count, unsigned flags),
             driver->cuGraphRetainUserObject(graph, object, count, flags))
WITH_CONTEXT(cudaGraphReleaseUserObject, (cudaGraph_t graph, cudaUserObject_t object, unsigned count),
             driver->cuGraphReleaseUserObject(graph, object, count))

#if RUNTIME_MAJOR >= 13
WITH_CONTEXT(cudaGraphGetId, (cudaGraph_t graph, unsigned *result), driver->cuGraphGetId(graph, result))
WITH_CONTEXT(cudaGraphExecGetId, (cudaGraphExec_t graph, unsigned *result),
             driver->cuGraphExecGetId(graph, result))
WITH_CONTEXT(cudaGraphNodeGetContainingGraph, (cudaGraphNode_t node, cudaGraph_t *result),
             driver->cuGraphNodeGetContainingGraph(node, result))
WITH_CONTEXT(cudaGraphNodeGetLocalId, (cudaGraphNode_t node, unsigned *result),
             driver->cuGraphNodeGetLocalId(node, result))
WITH_CONTEXT(cudaGraphNodeGetToolsId, (cudaGraphNode_t node, unsigned long long *result),
             driver->cuGraphNodeGetToolsId(node, result))
#endif
