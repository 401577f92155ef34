/* Adding a node, and reading and changing its parameters. The forms for one type all lead to those for any.
 */
#include <string.h>

#include "mock/cuda/driver/graph/model.h"

#define NEW_NODE CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count

CUresult cuGraphAddNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                           const CUgraphEdgeData *data, size_t count, CUgraphNodeParams *parameters)
{
    if (!node || !graph || !graph_has_nodes(graph, after, count))
        return CUDA_ERROR_INVALID_VALUE;
    struct work work;
    TRY(work_create(parameters, &work));
    LOCK_SCOPE(); // A capture may be adding to the graph.
    return graph_insert(graph, &work, after, data, count, node);
}

CUresult cuGraphAddNode(NEW_NODE, CUgraphNodeParams *parameters)
{
    return cuGraphAddNode_v2(node, graph, after, NULL, count, parameters);
}

static bool is_a(const struct node *node, CUgraphNodeType type)
{
    return node && node->work.parameters.type == type;
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams *parameters)
{
    if (!parameters || !is_a(node, parameters->type))
        return CUDA_ERROR_INVALID_VALUE;
    if (node->work.block || is_a(node, CU_GRAPH_NODE_TYPE_CONDITIONAL))
        return CUDA_ERROR_NOT_SUPPORTED;
    struct work work;
    TRY(work_create(parameters, &work));
    work_release(&node->work);
    node->work = work;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecNodeSetParams(CUgraphExec graph, CUgraphNode original, CUgraphNodeParams *parameters)
{
    struct node *node = graph_find_clone(graph, original);
    if (is_a(node, CU_GRAPH_NODE_TYPE_GRAPH) && parameters && parameters->type == CU_GRAPH_NODE_TYPE_GRAPH) {
        CUgraphExecUpdateResultInfo outcome;
        return cuGraphExecUpdate_v2(node->work.children[0], parameters->graph.graph, &outcome);
    }
    return cuGraphNodeSetParams(node, parameters);
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type)
{
    if (!node || !type)
        return CUDA_ERROR_INVALID_VALUE;
    *type = node->work.parameters.type;
    return CUDA_SUCCESS;
}

/** Fill @any with one type's @parameters, whose place in it is @member. NULL if there are none. */
static CUgraphNodeParams *widen(CUgraphNodeParams *any, size_t member, const void *parameters, size_t size)
{
    if (!parameters)
        return NULL;
    memcpy((char *)any + member, parameters, size);
    return any;
}

/** A kernel's arguments are not kept. A program that reads them back finds zeros, which it may overwrite. */
static void **blank_arguments(void)
{
    enum {
        MOST_ARGUMENTS = 1024,
        MOST_BYTES = 32768
    };
    static void *arguments[MOST_ARGUMENTS];
    static _Alignas(max_align_t) char bytes[MOST_BYTES];
    LOCK_SCOPE();
    memset(bytes, 0, sizeof bytes);
    for (int index = 0; index < MOST_ARGUMENTS; index++)
        arguments[index] = bytes;
    return arguments;
}

CUresult cuGraphNodeGetParams(CUgraphNode node, CUgraphNodeParams *result)
{
    if (!node || !result)
        return CUDA_ERROR_INVALID_VALUE;
    *result = node->work.parameters;
    if (result->type == CU_GRAPH_NODE_TYPE_KERNEL)
        result->kernel.kernelParams = blank_arguments();
    if (result->type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
        result->conditional.phGraph_out = node->work.children;
    return CUDA_SUCCESS;
}

static CUresult narrow(struct node *node, CUgraphNodeType type, size_t member, void *result, size_t size)
{
    CUgraphNodeParams any;
    TRY(cuGraphNodeGetParams(node, &any));
    if (any.type != type || !result)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(result, (const char *)&any + member, size);
    return CUDA_SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression): the arguments are types and parameter
// lists
#define ANY(kind, member, pointer)                                                   \
    widen(&(CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_##kind, .reserved1 = {0}}, \
          offsetof(CUgraphNodeParams, member), pointer, sizeof *(pointer))

/* After the node come the function's other parameters, of which @pointer leads to the node's own. */
#define ADD(name, kind, member, pointer, ...)                                         \
    CUresult name(NEW_NODE, __VA_ARGS__)                                              \
    {                                                                                 \
        return cuGraphAddNode(node, graph, after, count, ANY(kind, member, pointer)); \
    }
#define SET(name, kind, member, pointer, ...)                          \
    CUresult name(CUgraphNode node, __VA_ARGS__)                       \
    {                                                                  \
        return cuGraphNodeSetParams(node, ANY(kind, member, pointer)); \
    }
#define SET_IN_EXEC(name, kind, member, pointer, ...)                             \
    CUresult name(CUgraphExec graph, CUgraphNode node, __VA_ARGS__)               \
    {                                                                             \
        return cuGraphExecNodeSetParams(graph, node, ANY(kind, member, pointer)); \
    }
#define GET(name, kind, member, type)                                                               \
    CUresult name(CUgraphNode node, type *result)                                                   \
    {                                                                                               \
        return narrow(node, CU_GRAPH_NODE_TYPE_##kind, offsetof(CUgraphNodeParams, member), result, \
                      sizeof *result);                                                              \
    }

/** The four functions of a type whose parameters are a structure. Some also name a context, which nothing
 * needs. */
#define FUNCTIONS(Name, suffix, kind, member, type, ...)                                          \
    ADD(cuGraphAdd##Name##Node##suffix, kind, member, given, const type *given, ##__VA_ARGS__)    \
    GET(cuGraph##Name##NodeGetParams##suffix, kind, member, type)                                 \
    SET(cuGraph##Name##NodeSetParams##suffix, kind, member, given, const type *given)             \
    SET_IN_EXEC(cuGraphExec##Name##NodeSetParams##suffix, kind, member, given, const type *given, \
                ##__VA_ARGS__)
FUNCTIONS(Kernel, , KERNEL, kernel, CUDA_KERNEL_NODE_PARAMS_v1)
FUNCTIONS(Kernel, _v2, KERNEL, kernel, CUDA_KERNEL_NODE_PARAMS_v2)
FUNCTIONS(Memcpy, , MEMCPY, memcpy.copyParams, CUDA_MEMCPY3D, UNUSED CUcontext context)
FUNCTIONS(Memset, , MEMSET, memset, CUDA_MEMSET_NODE_PARAMS, UNUSED CUcontext context)
FUNCTIONS(Host, , HOST, host, CUDA_HOST_NODE_PARAMS)
FUNCTIONS(BatchMemOp, , BATCH_MEM_OP, memOp, CUDA_BATCH_MEM_OP_NODE_PARAMS)

#define EVENT_FUNCTIONS(Name, kind)                                            \
    ADD(cuGraphAdd##Name##Node, kind, eventRecord, &event, CUevent event)      \
    GET(cuGraph##Name##NodeGetEvent, kind, eventRecord, CUevent)               \
    SET(cuGraph##Name##NodeSetEvent, kind, eventRecord, &event, CUevent event) \
    SET_IN_EXEC(cuGraphExec##Name##NodeSetEvent, kind, eventRecord, &event, CUevent event)
EVENT_FUNCTIONS(EventRecord, EVENT_RECORD)
EVENT_FUNCTIONS(EventWait, WAIT_EVENT)

ADD(cuGraphAddChildGraphNode, GRAPH, graph, &child, CUgraph child)
GET(cuGraphChildGraphNodeGetGraph, GRAPH, graph, CUgraph)
SET_IN_EXEC(cuGraphExecChildGraphNodeSetParams, GRAPH, graph, &child, CUgraph child)
ADD(cuGraphAddMemFreeNode, MEM_FREE, free, &address, CUdeviceptr address)
GET(cuGraphMemFreeNodeGetParams, MEM_FREE, free, CUdeviceptr)
GET(cuGraphMemAllocNodeGetParams, MEM_ALLOC, alloc, CUDA_MEM_ALLOC_NODE_PARAMS)

CUresult cuGraphAddMemAllocNode(NEW_NODE, CUDA_MEM_ALLOC_NODE_PARAMS *given)
{
    CUgraphNodeParams *any = ANY(MEM_ALLOC, alloc, given);
    TRY(cuGraphAddNode(node, graph, after, count, any));
    given->dptr = any->alloc.dptr;
    return CUDA_SUCCESS;
}
// NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression)

CUresult cuGraphAddEmptyNode(NEW_NODE)
{
    return cuGraphAddNode(node, graph, after, count, &(CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_EMPTY});
}

static bool is_kernel(const struct node *node)
{
    return is_a(node, CU_GRAPH_NODE_TYPE_KERNEL);
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID id, CUkernelNodeAttrValue *value)
{
    return is_kernel(node) ? attributes_get(&node->attributes, id, value) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID id,
                                       const CUkernelNodeAttrValue *value)
{
    return is_kernel(node) ? attributes_set(&node->attributes, id, value) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from)
{
    return is_kernel(to) && is_kernel(from) ? attributes_copy(&to->attributes, &from->attributes)
                                            : CUDA_ERROR_INVALID_VALUE;
}

/** NULL unless it is of a type that can be switched off. */
static struct node *find_switchable(CUgraphExec graph, CUgraphNode original)
{
    struct node *node = graph_find_clone(graph, original);
    return is_kernel(node) || is_a(node, CU_GRAPH_NODE_TYPE_MEMCPY) || is_a(node, CU_GRAPH_NODE_TYPE_MEMSET)
               ? node
               : NULL;
}

CUresult cuGraphNodeSetEnabled(CUgraphExec graph, CUgraphNode original, unsigned enabled)
{
    struct node *node = find_switchable(graph, original);
    if (!node)
        return CUDA_ERROR_INVALID_VALUE;
    node->disabled = !enabled;
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetEnabled(CUgraphExec graph, CUgraphNode original, unsigned *enabled)
{
    const struct node *node = find_switchable(graph, original);
    if (!node || !enabled)
        return CUDA_ERROR_INVALID_VALUE;
    *enabled = !node->disabled;
    return CUDA_SUCCESS;
}
