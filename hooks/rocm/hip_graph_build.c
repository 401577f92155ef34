/* Building HIP's graphs, and changing their nodes before and after they are instantiated. */
#include "hooks/rocm/hip_nodes.h"

#define HOOK_LIBRARY hip_runtime

/** What the real call changed: a node of an executable graph, or one of a graph, which may be new. */
struct target {
    hipGraphNode_t node;
    hipGraphExec_t executable;
    hipGraph_t added_to;
};

#define NEW_NODE ((struct target){*node, .added_to = graph})
#define OLD_NODE ((struct target){node, .executable = NULL})
#define EXECUTABLE_NODE ((struct target){node, .executable = executable})

static int copies(struct call *call, struct target target, struct node_work copy)
{
    copy.estimated = call->flags & GMT_FLAG_ESTIMATED;
    if (target.executable)
        graph_node_set(call, target.executable, target.node, &copy);
    else
        hip_keep_copy(call, target.added_to, target.node, copy);
    return target.added_to ? graph_node_added(call, 0, &target.node) : 0;
}

static int holds(struct call *call, struct target target, hipGraph_t child)
{
    KEEP_ERRNO;
    if (target.executable) {
        graph_node_set(call, target.executable, target.node, &(struct node_work){NODE_CHILD, .child = child});
        return 0;
    }
    hip_keep_cloned(call, target.added_to, hip_child_of(call, target.node), child);
    return graph_child_added(call, 0, &target.node, child);
}

static int does(struct call *call, struct target target, const hipGraphNodeParams *work)
{
    if (work->type == hipGraphNodeTypeMemcpy)
        return copies(call, target, hip_box_copy(call, &work->memcpy.copyParams));
    if (work->type == hipGraphNodeTypeGraph)
        return holds(call, target, work->graph);
    return target.added_to ? graph_node_added(call, 0, &target.node) : 0;
}

/*
 * Each kind of node has three functions, whose arguments end alike: one adds it, one sets it in a graph, and
 * one in an executable graph. The rows' bodies are add_KIND, set_KIND and update_KIND.
 */
#define SPREAD(...) __VA_ARGS__
#define ADDS(name, function, parameters, arguments, record, work)                                           \
    static int name(struct call *call, hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, \
                    size_t after_count, SPREAD parameters)                                                  \
    {                                                                                                       \
        int status = REAL(call, function)(node, graph, after, after_count, SPREAD arguments);               \
        return status ? status : record(call, NEW_NODE, work);                                              \
    }
#define SETS(name, function, parameters, arguments, record, work)              \
    static int name(struct call *call, hipGraphNode_t node, SPREAD parameters) \
    {                                                                          \
        int status = REAL(call, function)(node, SPREAD arguments);             \
        return status ? status : record(call, OLD_NODE, work);                 \
    }
#define UPDATES(name, function, parameters, arguments, record, work)                                      \
    static int name(struct call *call, hipGraphExec_t executable, hipGraphNode_t node, SPREAD parameters) \
    {                                                                                                     \
        int status = REAL(call, function)(executable, node, SPREAD arguments);                            \
        return status ? status : record(call, EXECUTABLE_NODE, work);                                     \
    }
#define NODE_KIND(kind, add, set, update, ...) \
    ADDS(add_##kind, add, __VA_ARGS__)         \
    SETS(set_##kind, set, __VA_ARGS__) UPDATES(update_##kind, update, __VA_ARGS__)

// clang-format off
NODE_KIND(line, hipGraphAddMemcpyNode1D, hipGraphMemcpyNodeSetParams1D, hipGraphExecMemcpyNodeSetParams1D,
          (void *to, const void *from, size_t size, hipMemcpyKind kind), (to, from, size, kind),
          copies, linear_copy(from, to, size, sides_of_kind(kind)))

NODE_KIND(to_symbol, hipGraphAddMemcpyNodeToSymbol, hipGraphMemcpyNodeSetParamsToSymbol,
          hipGraphExecMemcpyNodeSetParamsToSymbol,
          (const void *symbol, const void *from, size_t size, size_t offset, hipMemcpyKind kind),
          (symbol, from, size, offset, kind), copies, linear_copy(from, NULL, size, sides_into_device(kind)))

NODE_KIND(from_symbol, hipGraphAddMemcpyNodeFromSymbol, hipGraphMemcpyNodeSetParamsFromSymbol,
          hipGraphExecMemcpyNodeSetParamsFromSymbol,
          (void *to, const void *symbol, size_t size, size_t offset, hipMemcpyKind kind),
          (to, symbol, size, offset, kind), copies, linear_copy(NULL, to, size, sides_out_of_device(kind)))

NODE_KIND(any, hipGraphAddNode, hipGraphNodeSetParams, hipGraphExecNodeSetParams,
          (hipGraphNodeParams *work), (work), does, work)

ADDS(add_box, hipGraphAddMemcpyNode, (const hipMemcpy3DParms *box), (box), copies, hip_box_copy(call, box))
SETS(set_box, hipGraphMemcpyNodeSetParams, (const hipMemcpy3DParms *box), (box), copies, hip_box_copy(call, box))
UPDATES(update_box, hipGraphExecMemcpyNodeSetParams, (hipMemcpy3DParms *box), (box), copies, hip_box_copy(call, box))

ADDS(add_driver_box, hipDrvGraphAddMemcpyNode, (const HIP_MEMCPY3D *box, void *context), (box, context),
     copies, hip_driver_box_copy(call, box))
SETS(set_driver_box, hipDrvGraphMemcpyNodeSetParams, (const HIP_MEMCPY3D *box), (box),
     copies, hip_driver_box_copy(call, box))
UPDATES(update_driver_box, hipDrvGraphExecMemcpyNodeSetParams, (const HIP_MEMCPY3D *box, void *context),
        (box, context), copies, hip_driver_box_copy(call, box))

ADDS(add_child, hipGraphAddChildGraphNode, (hipGraph_t child), (child), holds, child)
UPDATES(update_child, hipGraphExecChildGraphNodeSetParams, (hipGraph_t child), (child), holds, child)
// clang-format on

/** The node allocates or frees @block, and HIP tells which. */
static int add_memory(struct call *call, hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                      size_t after_count, void *block)
{
    int status = REAL(call, hipGraphAddMemFreeNode)(node, graph, after, after_count, block);
    return graph_node_added(call, status, node);
}

static int clone_graph(struct call *call, hipGraph_t *clone, hipGraph_t original)
{
    int status = REAL(call, hipGraphClone)(clone, original);
    if (!status)
        hip_keep_cloned(call, *clone, *clone, original);
    return graph_cloned(call, status, clone, original);
}

static int end_capture(struct call *call, hipStream_t stream, hipGraph_t *graph)
{
    int status = REAL(call, hipStreamEndCapture)(stream, graph);
    hip_capture_ended(call, (hipGraph_t)RESULT(status, graph));
    return status;
}

static int destroy_node(struct call *call, hipGraphNode_t node)
{
    hip_forget_node(node);
    return REAL(call, hipGraphDestroyNode)(node);
}

static int destroy_graph(struct call *call, hipGraph_t graph)
{
    hip_forget_graph(call, graph);
    return REAL(call, hipGraphDestroy)(graph);
}

HIP_NODE_HOOKS(DEFINE_HOOK)
HIP_NEWER_NODE_HOOKS(DEFINE_HOOK)
