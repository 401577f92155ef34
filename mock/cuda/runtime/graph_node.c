/* The nodes of graphs. Most parameters have the driver's layout; those of kernels and copies are translated.
 */
#include <string.h>

#include "mock/cuda/runtime/copy.h"

#define NEW_NODE cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count

static CUcontext current_context(void)
{
    CUcontext context;
    return legacy_driver.cuCtxGetCurrent(&context) ? NULL : context;
}

static cudaError_t translate_kernel(const cudaKernelNodeParams *given, CUDA_KERNEL_NODE_PARAMS_v2 *result)
{
    if (!given)
        return cudaErrorInvalidValue;
    *result = (CUDA_KERNEL_NODE_PARAMS_v2){0};
    memcpy(result, given, sizeof *given);
    return runtime_function(given->func, &result->func);
}

/** Turn the driver's @kernel, in place, into the runtime's. */
static cudaError_t name_kernel(CUDA_KERNEL_NODE_PARAMS_v2 *kernel)
{
    kernel->func = (CUfunction)runtime_host_function(kernel->func);
    return kernel->func ? cudaSuccess : cudaErrorInvalidDeviceFunction; // The driver was given it directly.
}

static cudaError_t get_kernel(cudaGraphNode_t node, cudaKernelNodeParams *result)
{
    CUDA_KERNEL_NODE_PARAMS_v2 kernel;
    if (!result)
        return cudaErrorInvalidValue;
    TRY(legacy_driver.cuGraphKernelNodeGetParams_v2(node, &kernel));
    TRY(name_kernel(&kernel));
    memcpy(result, &kernel, sizeof *result);
    return cudaSuccess;
}

static cudaError_t translate_line(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                                  CUDA_MEMCPY3D *result)
{
    cudaMemcpy3DParms box = {.srcPtr = {(void *)from, size, size, 1},
                             .dstPtr = {to, size, size, 1},
                             .extent = {size, 1, 1},
                             .kind = kind};
    return copy_to_driver(&box, result);
}

static cudaError_t translate_to_symbol(const void *symbol, const void *from, size_t size, size_t offset,
                                       cudaMemcpyKind kind, CUDA_MEMCPY3D *result)
{
    void *to;
    if (destination_type(kind) == CU_MEMORYTYPE_HOST)
        return cudaErrorInvalidMemcpyDirection;
    TRY(symbol_address(symbol, offset, size, &to));
    return translate_line(to, from, size, kind, result);
}

static cudaError_t translate_from_symbol(void *to, const void *symbol, size_t size, size_t offset,
                                         cudaMemcpyKind kind, CUDA_MEMCPY3D *result)
{
    void *from;
    if (source_type(kind) == CU_MEMORYTYPE_HOST)
        return cudaErrorInvalidMemcpyDirection;
    TRY(symbol_address(symbol, offset, size, &from));
    return translate_line(to, from, size, kind, result);
}

static cudaError_t get_copy(cudaGraphNode_t node, cudaMemcpy3DParms *result)
{
    CUDA_MEMCPY3D box;
    if (!result)
        return cudaErrorInvalidValue;
    TRY(legacy_driver.cuGraphMemcpyNodeGetParams(node, &box));
    *result = copy_from_driver(&box);
    return cudaSuccess;
}

static cudaError_t translate_any(const cudaGraphNodeParams *given, CUgraphNodeParams *result)
{
    if (!given)
        return cudaErrorInvalidValue;
    *result = *given;
    if (given->type == CU_GRAPH_NODE_TYPE_KERNEL)
        return runtime_function(given->kernel.func, &result->kernel.func);
    if (given->type == CU_GRAPH_NODE_TYPE_MEMCPY)
        return copy_to_driver(&given->memcpy.runtime, &result->memcpy.copyParams);
    return cudaSuccess;
}

static cudaError_t add_any(NEW_NODE, const cudaGraphEdgeData *data, cudaGraphNodeParams *given)
{
    CUgraphNodeParams any;
    TRY(translate_any(given, &any));
    TRY(legacy_driver.cuGraphAddNode_v2(node, graph, after, data, count, &any));
    if (any.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC || any.type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
        *given = any; // These have outputs.
    return cudaSuccess;
}

#if RUNTIME_MAJOR >= 13
static cudaError_t get_any(cudaGraphNode_t node, cudaGraphNodeParams *result)
{
    TRY(legacy_driver.cuGraphNodeGetParams(node, result));
    if (result->type == CU_GRAPH_NODE_TYPE_MEMCPY)
        return get_copy(node, &result->memcpy.runtime);
    return result->type == CU_GRAPH_NODE_TYPE_KERNEL ? name_kernel(&result->kernel) : cudaSuccess;
}

WITH_CONTEXT(cudaGraphNodeGetParams, (cudaGraphNode_t node, cudaGraphNodeParams *result),
             get_any(node, result))
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists
/** Make the driver's @call once @translation has filled in `own`, which is of @type. */
#define TRANSLATED(type, translation, call) \
    ({                                      \
        type own;                           \
        cudaError_t failure = translation;  \
        failure ? failure : driver->call;   \
    })
// NOLINTEND(bugprone-macro-parentheses)

#define KERNEL(call) TRANSLATED(CUDA_KERNEL_NODE_PARAMS_v2, translate_kernel(given, &own), call)
WITH_CONTEXT(cudaGraphAddKernelNode, (NEW_NODE, const cudaKernelNodeParams *given),
             KERNEL(cuGraphAddKernelNode_v2(node, graph, after, count, &own)))
WITH_CONTEXT(cudaGraphKernelNodeGetParams, (cudaGraphNode_t node, cudaKernelNodeParams *result),
             get_kernel(node, result))
WITH_CONTEXT(cudaGraphKernelNodeSetParams, (cudaGraphNode_t node, const cudaKernelNodeParams *given),
             KERNEL(cuGraphKernelNodeSetParams_v2(node, &own)))
WITH_CONTEXT(cudaGraphExecKernelNodeSetParams,
             (cudaGraphExec_t graph, cudaGraphNode_t node, const cudaKernelNodeParams *given),
             KERNEL(cuGraphExecKernelNodeSetParams_v2(graph, node, &own)))
WITH_CONTEXT(cudaGraphKernelNodeGetAttribute,
             (cudaGraphNode_t node, cudaKernelNodeAttrID id, cudaKernelNodeAttrValue *value),
             driver->cuGraphKernelNodeGetAttribute(node, id, value))
WITH_CONTEXT(cudaGraphKernelNodeSetAttribute,
             (cudaGraphNode_t node, cudaKernelNodeAttrID id, const cudaKernelNodeAttrValue *value),
             driver->cuGraphKernelNodeSetAttribute(node, id, value))
WITH_CONTEXT(cudaGraphKernelNodeCopyAttributes, (cudaGraphNode_t to, cudaGraphNode_t from),
             driver->cuGraphKernelNodeCopyAttributes(to, from))

/** The three functions for one way to describe a copy, whose parameters come last. */
#define COPY_FUNCTIONS(Form, translation, ...)                                                         \
    WITH_CONTEXT(cudaGraphAddMemcpyNode##Form, (NEW_NODE, __VA_ARGS__),                                \
                 TRANSLATED(CUDA_MEMCPY3D, translation,                                                \
                            cuGraphAddMemcpyNode(node, graph, after, count, &own, current_context()))) \
    WITH_CONTEXT(cudaGraphMemcpyNodeSetParams##Form, (cudaGraphNode_t node, __VA_ARGS__),              \
                 TRANSLATED(CUDA_MEMCPY3D, translation, cuGraphMemcpyNodeSetParams(node, &own)))       \
    WITH_CONTEXT(cudaGraphExecMemcpyNodeSetParams##Form,                                               \
                 (cudaGraphExec_t graph, cudaGraphNode_t node, __VA_ARGS__),                           \
                 TRANSLATED(CUDA_MEMCPY3D, translation,                                                \
                            cuGraphExecMemcpyNodeSetParams(graph, node, &own, current_context())))
COPY_FUNCTIONS(, copy_to_driver(box, &own), const cudaMemcpy3DParms *box)
COPY_FUNCTIONS(1D, translate_line(to, from, size, kind, &own), void *to, const void *from, size_t size,
               cudaMemcpyKind kind)
COPY_FUNCTIONS(ToSymbol, translate_to_symbol(symbol, from, size, offset, kind, &own), const void *symbol,
               const void *from, size_t size, size_t offset, cudaMemcpyKind kind)
COPY_FUNCTIONS(FromSymbol, translate_from_symbol(to, symbol, size, offset, kind, &own), void *to,
               const void *symbol, size_t size, size_t offset, cudaMemcpyKind kind)
WITH_CONTEXT(cudaGraphMemcpyNodeGetParams, (cudaGraphNode_t node, cudaMemcpy3DParms *result),
             get_copy(node, result))

WITH_CONTEXT(WITH_EDGE_DATA(cudaGraphAddNode),
             (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after,
              const cudaGraphEdgeData *data, size_t count, cudaGraphNodeParams *given),
             add_any(node, graph, after, count, data, given))
#if RUNTIME_MAJOR <= 12
WITH_CONTEXT(cudaGraphAddNode, (NEW_NODE, cudaGraphNodeParams *given),
             add_any(node, graph, after, count, NULL, given))
#endif
#define ANY(call) TRANSLATED(CUgraphNodeParams, translate_any(given, &own), call)
WITH_CONTEXT(cudaGraphNodeSetParams, (cudaGraphNode_t node, cudaGraphNodeParams *given),
             ANY(cuGraphNodeSetParams(node, &own)))
WITH_CONTEXT(cudaGraphExecNodeSetParams,
             (cudaGraphExec_t graph, cudaGraphNode_t node, cudaGraphNodeParams *given),
             ANY(cuGraphExecNodeSetParams(graph, node, &own)))
WITH_CONTEXT(cudaGraphNodeGetType, (cudaGraphNode_t node, cudaGraphNodeType *type),
             driver->cuGraphNodeGetType(node, type))
WITH_CONTEXT(cudaGraphNodeSetEnabled, (cudaGraphExec_t graph, cudaGraphNode_t node, unsigned enabled),
             driver->cuGraphNodeSetEnabled(graph, node, enabled))
WITH_CONTEXT(cudaGraphNodeGetEnabled, (cudaGraphExec_t graph, cudaGraphNode_t node, unsigned *enabled),
             driver->cuGraphNodeGetEnabled(graph, node, enabled))

WITH_CONTEXT(cudaGraphAddMemsetNode, (NEW_NODE, const cudaMemsetParams *given),
             driver->cuGraphAddMemsetNode(node, graph, after, count, given, current_context()))
WITH_CONTEXT(cudaGraphMemsetNodeGetParams, (cudaGraphNode_t node, cudaMemsetParams *result),
             driver->cuGraphMemsetNodeGetParams(node, result))
WITH_CONTEXT(cudaGraphMemsetNodeSetParams, (cudaGraphNode_t node, const cudaMemsetParams *given),
             driver->cuGraphMemsetNodeSetParams(node, given))
WITH_CONTEXT(cudaGraphExecMemsetNodeSetParams,
             (cudaGraphExec_t graph, cudaGraphNode_t node, const cudaMemsetParams *given),
             driver->cuGraphExecMemsetNodeSetParams(graph, node, given, current_context()))

WITH_CONTEXT(cudaGraphAddHostNode, (NEW_NODE, const cudaHostNodeParams *given),
             driver->cuGraphAddHostNode(node, graph, after, count, given))
WITH_CONTEXT(cudaGraphHostNodeGetParams, (cudaGraphNode_t node, cudaHostNodeParams *result),
             driver->cuGraphHostNodeGetParams(node, result))
WITH_CONTEXT(cudaGraphHostNodeSetParams, (cudaGraphNode_t node, const cudaHostNodeParams *given),
             driver->cuGraphHostNodeSetParams(node, given))
WITH_CONTEXT(cudaGraphExecHostNodeSetParams,
             (cudaGraphExec_t graph, cudaGraphNode_t node, const cudaHostNodeParams *given),
             driver->cuGraphExecHostNodeSetParams(graph, node, given))

WITH_CONTEXT(cudaGraphAddEventRecordNode, (NEW_NODE, cudaEvent_t event),
             driver->cuGraphAddEventRecordNode(node, graph, after, count, event))
WITH_CONTEXT(cudaGraphEventRecordNodeGetEvent, (cudaGraphNode_t node, cudaEvent_t *event),
             driver->cuGraphEventRecordNodeGetEvent(node, event))
WITH_CONTEXT(cudaGraphEventRecordNodeSetEvent, (cudaGraphNode_t node, cudaEvent_t event),
             driver->cuGraphEventRecordNodeSetEvent(node, event))
WITH_CONTEXT(cudaGraphExecEventRecordNodeSetEvent,
             (cudaGraphExec_t graph, cudaGraphNode_t node, cudaEvent_t event),
             driver->cuGraphExecEventRecordNodeSetEvent(graph, node, event))

WITH_CONTEXT(cudaGraphAddEventWaitNode, (NEW_NODE, cudaEvent_t event),
             driver->cuGraphAddEventWaitNode(node, graph, after, count, event))
WITH_CONTEXT(cudaGraphEventWaitNodeGetEvent, (cudaGraphNode_t node, cudaEvent_t *event),
             driver->cuGraphEventWaitNodeGetEvent(node, event))
WITH_CONTEXT(cudaGraphEventWaitNodeSetEvent, (cudaGraphNode_t node, cudaEvent_t event),
             driver->cuGraphEventWaitNodeSetEvent(node, event))
WITH_CONTEXT(cudaGraphExecEventWaitNodeSetEvent,
             (cudaGraphExec_t graph, cudaGraphNode_t node, cudaEvent_t event),
             driver->cuGraphExecEventWaitNodeSetEvent(graph, node, event))

WITH_CONTEXT(cudaGraphAddEmptyNode, (NEW_NODE), driver->cuGraphAddEmptyNode(node, graph, after, count))
WITH_CONTEXT(cudaGraphAddChildGraphNode, (NEW_NODE, cudaGraph_t child),
             driver->cuGraphAddChildGraphNode(node, graph, after, count, child))
WITH_CONTEXT(cudaGraphChildGraphNodeGetGraph, (cudaGraphNode_t node, cudaGraph_t *child),
             driver->cuGraphChildGraphNodeGetGraph(node, child))
WITH_CONTEXT(cudaGraphExecChildGraphNodeSetParams,
             (cudaGraphExec_t graph, cudaGraphNode_t node, cudaGraph_t child),
             driver->cuGraphExecChildGraphNodeSetParams(graph, node, child))
WITH_CONTEXT(cudaGraphConditionalHandleCreate,
             (cudaGraphConditionalHandle * handle, cudaGraph_t graph, unsigned value, unsigned flags),
             driver->cuGraphConditionalHandleCreate((CUgraphConditionalHandle *)handle, graph,
                                                    current_context(), value, flags))

WITH_CONTEXT(cudaGraphAddMemAllocNode, (NEW_NODE, cudaMemAllocNodeParams *given),
             driver->cuGraphAddMemAllocNode(node, graph, after, count, given))
WITH_CONTEXT(cudaGraphMemAllocNodeGetParams, (cudaGraphNode_t node, cudaMemAllocNodeParams *result),
             driver->cuGraphMemAllocNodeGetParams(node, result))
WITH_CONTEXT(cudaGraphAddMemFreeNode, (NEW_NODE, void *start),
             driver->cuGraphAddMemFreeNode(node, graph, after, count, as_address(start)))
WITH_CONTEXT(cudaGraphMemFreeNodeGetParams, (cudaGraphNode_t node, void *start),
             driver->cuGraphMemFreeNodeGetParams(node, start))
