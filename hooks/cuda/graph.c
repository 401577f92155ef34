/* CUDA's graphs: how one is read, and the calls that build, instantiate, change and launch them. */
#include "hooks/graph/graph.h"
#include "hooks/boxes.h"
#include "hooks/cuda/overhead.h"

#define HOOK_LIBRARY cuda_driver

ASSERT_VALUE(GRAPH_FREES_ON_LAUNCH, CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH)
ASSERT_VALUE(GRAPH_LAUNCHES_FROM_DEVICE, CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH)

#define DRIVER(call) (route_of(call)->instance)
#define HAS(call, name) (DRIVER(call) && DRIVER(call)->queries[QUERY_##name])

static bool list_nodes(struct call *call, CUgraph graph, CUgraphNode *nodes, size_t *count)
{
    return ASK(DRIVER(call), cuGraphGetNodes, graph, nodes, count);
}

// The older forms of this and of the next fail where an edge has data.
static bool list_dependencies(struct call *call, CUgraphNode node, CUgraphNode *nodes, size_t *count)
{
    if (!HAS(call, cuGraphNodeGetDependencies_v2))
        return ASK(DRIVER(call), cuGraphNodeGetDependencies, node, nodes, count);
    return ASK(DRIVER(call), cuGraphNodeGetDependencies_v2, node, nodes, nodes ? nodes + *count : NULL,
               count);
}

static bool find_captured(struct call *call, CUgraphNode *node)
{
    CUstream stream = (CUstream)call->stream;
    CUstreamCaptureStatus status;
    const CUgraphNode *last;
    const CUgraphEdgeData *edges;
    size_t count = 0;
    bool answered =
        HAS(call, cuStreamGetCaptureInfo_v3)
            ? ASK(DRIVER(call), cuStreamGetCaptureInfo_v3, stream, &status, NULL, NULL, &last, &edges, &count)
            : ASK(DRIVER(call), cuStreamGetCaptureInfo_v2, stream, &status, NULL, NULL, &last, &count);
    if (!answered || status != CU_STREAM_CAPTURE_STATUS_ACTIVE || count != 1)
        return false;
    *node = *last;
    return true;
}

static struct node_work work_of_copy(const CUDA_MEMCPY3D *box)
{
    static const struct memory_types types = {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_ARRAY};
    struct box_end from = END_3D(types, box, src), to = END_3D(types, box, dst);
    return (struct node_work){NODE_COPY, .address = to.address, .source = from.address,
                              .size = box_size(box->WidthInBytes, box->Height, box->Depth),
                              .sides = GMT_SIDES(from.side, to.side)};
}

static bool read_allocation(struct call *call, CUgraphNode node, struct node_work *work)
{
    CUDA_MEM_ALLOC_NODE_PARAMS block;
    *work = (struct node_work){NODE_ALLOCATE, .memory = GMT_MEMORY_PINNED};
    if (!ASK(DRIVER(call), cuGraphMemAllocNodeGetParams, node, &block))
        return false;
    work->address = block.dptr;
    work->size = block.bytesize;
    if (block.poolProps.location.type == CU_MEM_LOCATION_TYPE_DEVICE) {
        work->memory = GMT_MEMORY_DEVICE;
        work->device = cuda_device(call, block.poolProps.location.id);
    }
    return true;
}

static bool read_work(struct call *call, CUgraphNode node, struct node_work *work)
{
    CUgraphNodeType type;
    CUDA_MEMCPY3D box;
    CUdeviceptr address;
    if (!ASK(DRIVER(call), cuGraphNodeGetType, node, &type))
        return false;
    switch (type) {
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
        return read_allocation(call, node, work);
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
        if (!ASK(DRIVER(call), cuGraphMemFreeNodeGetParams, node, &address))
            return false;
        *work = (struct node_work){NODE_FREE, .address = address};
        return true;
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        if (!ASK(DRIVER(call), cuGraphMemcpyNodeGetParams, node, &box))
            return false;
        *work = work_of_copy(&box);
        return true;
    case CU_GRAPH_NODE_TYPE_GRAPH:
        work->type = NODE_CHILD;
        return ASK(DRIVER(call), cuGraphChildGraphNodeGetGraph, node, &work->child);
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
        work->type = NODE_CONDITIONAL;
        return true;
    default:
        return true;
    }
}

static bool read_reserved(struct call *call, const struct device *device, uint64_t *bytes)
{
    return ASK_RELAXED(DRIVER(call), cuThreadExchangeStreamCaptureMode, cuDeviceGetGraphMemAttribute,
                       device->ordinal, CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT, bytes);
}

const struct graph_vendor cuda_graphs = {
    .nodes = list_nodes,
    .dependencies = list_dependencies,
    .work = read_work,
    .captured = find_captured,
    .reserved = read_reserved,
    .is_gauged = true,
    .stack_limit = cuda_stack_limit,
    .charge_stacks = cuda_charge_stacks,
};

/* Building. */

#define NEW_NODE struct call *call, CUgraphNode *node, CUgraph graph, const CUgraphNode *after

static int add_allocation(NEW_NODE, size_t count, CUDA_MEM_ALLOC_NODE_PARAMS *block)
{
    return graph_node_added(call, REAL(call, cuGraphAddMemAllocNode)(node, graph, after, count, block), node);
}

static int add_free(NEW_NODE, size_t count, CUdeviceptr address)
{
    return graph_node_added(call, REAL(call, cuGraphAddMemFreeNode)(node, graph, after, count, address),
                            node);
}

static int add_copy(NEW_NODE, size_t count, const CUDA_MEMCPY3D *box, CUcontext context)
{
    int status = REAL(call, cuGraphAddMemcpyNode)(node, graph, after, count, box, context);
    return graph_node_added(call, status, node);
}

static int add_child(NEW_NODE, size_t count, CUgraph child)
{
    int status = REAL(call, cuGraphAddChildGraphNode)(node, graph, after, count, child);
    return graph_child_added(call, status, node, child);
}

static int added(struct call *call, int status, CUgraphNode *node, const CUgraphNodeParams *given)
{
    if (status || given->type == CU_GRAPH_NODE_TYPE_KERNEL)
        return status;
    if (given->type == CU_GRAPH_NODE_TYPE_GRAPH)
        return graph_child_added(call, status, node, given->graph.graph);
    if (given->type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
        graph_conditional_added(call, *node, given->conditional.phGraph_out, given->conditional.size);
    return graph_node_added(call, status, node);
}

static int add_node(NEW_NODE, size_t count, CUgraphNodeParams *given)
{
    return added(call, REAL(call, cuGraphAddNode)(node, graph, after, count, given), node, given);
}

static int add_with_edges(NEW_NODE, const CUgraphEdgeData *edges, size_t count, CUgraphNodeParams *given)
{
    return added(call, REAL(call, cuGraphAddNode_v2)(node, graph, after, edges, count, given), node, given);
}

static int clone_graph(struct call *call, CUgraph *clone, CUgraph original)
{
    return graph_cloned(call, REAL(call, cuGraphClone)(clone, original), clone, original);
}

/* Executable graphs. */

static int instantiate_with_log(struct call *call, CUgraphExec *result, CUgraph graph, CUgraphNode *at_fault,
                                char *log, size_t log_size)
{
    struct graph_use use = graph_using(call, NULL);
    int status = REAL(call, cuGraphInstantiate_v2)(result, graph, at_fault, log, log_size);
    return graph_instantiated(&use, status, result, graph, 0);
}

static int instantiate_with_flags(struct call *call, CUgraphExec *result, CUgraph graph,
                                  unsigned long long flags)
{
    struct graph_use use = graph_using(call, NULL);
    int status = REAL(call, cuGraphInstantiateWithFlags)(result, graph, flags);
    return graph_instantiated(&use, status, result, graph, flags);
}

static int instantiate(struct call *call, CUgraphExec *result, CUgraph graph,
                       CUDA_GRAPH_INSTANTIATE_PARAMS *given)
{
    struct graph_use use = graph_using(call, NULL);
    int status = REAL(call, cuGraphInstantiateWithParams)(result, graph, given);
    return graph_instantiated(&use, status, result, graph, status ? 0 : given->flags);
}

static int upload(struct call *call, CUgraphExec graph, CUstream stream)
{
    call_set_stream(call, stream);
    struct graph_use use = graph_using(call, graph);
    return graph_uploaded(&use, REAL(call, cuGraphUpload)(graph, stream));
}

static int launch(struct call *call, CUgraphExec graph, CUstream stream)
{
    call_set_stream(call, stream);
    struct graph_use use = graph_using(call, graph);
    return graph_launched(&use, REAL(call, cuGraphLaunch)(graph, stream));
}

static int update_with_node(struct call *call, CUgraphExec graph, CUgraph model, CUgraphNode *at_fault,
                            CUgraphExecUpdateResult *result)
{
    return graph_updated(call, REAL(call, cuGraphExecUpdate)(graph, model, at_fault, result), graph, model);
}

static int update(struct call *call, CUgraphExec graph, CUgraph model, CUgraphExecUpdateResultInfo *result)
{
    return graph_updated(call, REAL(call, cuGraphExecUpdate_v2)(graph, model, result), graph, model);
}

static int copy_was_set(struct call *call, int status, CUgraphExec graph, CUgraphNode node,
                        const CUDA_MEMCPY3D *box)
{
    if (!status) {
        struct node_work work = work_of_copy(box);
        graph_node_set(call, graph, node, &work);
    }
    return status;
}

static int child_was_set(struct call *call, int status, CUgraphExec graph, CUgraphNode node, CUgraph child)
{
    if (!status)
        graph_node_set(call, graph, node, &(struct node_work){NODE_CHILD, .child = child});
    return status;
}

static int set_copy(struct call *call, CUgraphExec graph, CUgraphNode node, const CUDA_MEMCPY3D *box,
                    CUcontext context)
{
    int status = REAL(call, cuGraphExecMemcpyNodeSetParams)(graph, node, box, context);
    return copy_was_set(call, status, graph, node, box);
}

static int set_child(struct call *call, CUgraphExec graph, CUgraphNode node, CUgraph child)
{
    int status = REAL(call, cuGraphExecChildGraphNodeSetParams)(graph, node, child);
    return child_was_set(call, status, graph, node, child);
}

static int set_node(struct call *call, CUgraphExec graph, CUgraphNode node, CUgraphNodeParams *given)
{
    int status = REAL(call, cuGraphExecNodeSetParams)(graph, node, given);
    if (!status && given->type == CU_GRAPH_NODE_TYPE_MEMCPY)
        return copy_was_set(call, status, graph, node, &given->memcpy.copyParams);
    if (!status && given->type == CU_GRAPH_NODE_TYPE_GRAPH)
        return child_was_set(call, status, graph, node, given->graph.graph);
    return status;
}

static int enable_node(struct call *call, CUgraphExec graph, CUgraphNode node, unsigned is_enabled)
{
    int status = REAL(call, cuGraphNodeSetEnabled)(graph, node, is_enabled);
    return graph_node_enabled(call, status, graph, node, is_enabled);
}

static int destroy(struct call *call, CUgraphExec graph)
{
    graph_destroying(call, graph);
    return REAL(call, cuGraphExecDestroy)(graph);
}

static int trim(struct call *call, CUdevice ordinal)
{
    int status = REAL(call, cuDeviceGraphMemTrim)(ordinal);
    KEEP_ERRNO;
    return status ? status : graph_trimmed(call, status, cuda_device(call, ordinal));
}

CUDA_DRIVER_GRAPH_HOOKS(DEFINE_HOOK)
