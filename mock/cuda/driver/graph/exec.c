/* Instantiating a graph and launching it. */
#include "mock/cuda/driver/capture.h"
#include "mock/cuda/driver/code.h"
#include "mock/cuda/driver/event.h"
#include "mock/cuda/driver/stream_work.h"

enum {
    ALL_FLAGS = CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH | CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD |
                CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH | CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY
};

static bool calls_host(const struct work *work)
{
    for (unsigned child = 0; child < work->child_count; child++) {
        const struct edges *nodes = &work->children[child]->nodes;
        for (size_t index = 0; index < nodes->count; index++) {
            if (calls_host(&nodes->nodes[index]->work))
                return true;
        }
    }
    return work->parameters.type == CU_GRAPH_NODE_TYPE_HOST;
}

CUresult graph_make_executable(struct graph *graph)
{
    graph->executable = true;
    graph->order.count = 0;
    graph_clear_visits(graph);
    TRY(graph_visit(graph->nodes.nodes, graph->nodes.count, &graph->order));
    for (size_t index = 0; index < graph->nodes.count; index++) {
        const struct work *work = &graph->nodes.nodes[index]->work;
        if (work->parameters.type == CU_GRAPH_NODE_TYPE_CONDITIONAL && calls_host(work))
            return CUDA_ERROR_INVALID_VALUE;
        for (unsigned child = 0; child < work->child_count; child++)
            TRY(graph_make_executable(work->children[child]));
    }
    return CUDA_SUCCESS;
}

/** Half of a graph's own memory: it takes one when it is instantiated, and one when it is first uploaded. */
static CUresult take_room(const struct graph *graph, struct charge *charge)
{
    uint64_t kernels = 0;
    for (size_t index = 0; index < graph->nodes.count; index++)
        kernels += graph->nodes.nodes[index]->work.parameters.type == CU_GRAPH_NODE_TYPE_KERNEL;
    CUcontext context;
    if (context_current(&context))
        return CUDA_SUCCESS;
    return overhead_take(context, OVERHEAD_GRAPH, kernels * mock_costs()->node / 2, charge);
}

static CUresult make_ready(struct graph *graph, bool is_launch)
{
    TRY(graph_reserve(graph, is_launch));
    if (graph->is_uploaded)
        return CUDA_SUCCESS;
    LOCK_SCOPE();
    if (!graph->is_uploaded)
        TRY(take_room(graph, &graph->upload_charge));
    graph->is_uploaded = true;
    return CUDA_SUCCESS;
}

static CUresult upload(CUgraphExec graph, CUstream stream)
{
    CUcontext context;
    TRY(stream_context(stream, &context));
    return graph && graph->executable ? make_ready(graph, false) : CUDA_ERROR_INVALID_VALUE;
}

static CUresult instantiate(CUgraphExec *result, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS *parameters)
{
    if (!parameters)
        return CUDA_ERROR_INVALID_VALUE;
    parameters->hErrNode_out = NULL;
    parameters->result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
    uint64_t flags = parameters->flags;
    if (!result || !graph || flags > ALL_FLAGS ||
        ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH) &&
         (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH)))
        return CUDA_ERROR_INVALID_VALUE;
    struct graph *clone;
    TRY(graph_clone(graph, &clone));
    CUresult status = graph_make_executable(clone);
    status = status ? status : take_room(clone, &clone->charge);
    if (!status && (flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD))
        status = make_ready(clone, false);
    if (status) {
        if (status == CUDA_ERROR_INVALID_VALUE)
            parameters->result_out = CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE;
        graph_destroy(clone);
        return status;
    }
    clone->flags = flags & ~(uint64_t)CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD;
    parameters->result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
    *result = clone;
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithParams(CUgraphExec *result, CUgraph graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS *parameters)
{
    return instantiate(result, graph, parameters);
}

CUresult cuGraphInstantiateWithParams_ptsz(CUgraphExec *result, CUgraph graph,
                                           CUDA_GRAPH_INSTANTIATE_PARAMS *parameters)
{
    return instantiate(result, graph, parameters);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *result, CUgraph graph, unsigned long long flags)
{
    return instantiate(result, graph, &(CUDA_GRAPH_INSTANTIATE_PARAMS){.flags = flags});
}

CUresult cuGraphInstantiate_v2(CUgraphExec *result, CUgraph graph, CUgraphNode *at_fault, char *log,
                               size_t log_size)
{
    if (at_fault)
        *at_fault = NULL;
    if (log && log_size)
        *log = '\0';
    return cuGraphInstantiateWithFlags(result, graph, 0);
}

CUresult cuGraphInstantiate(CUgraphExec *result, CUgraph graph, CUgraphNode *at_fault, char *log,
                            size_t log_size)
{
    return cuGraphInstantiate_v2(result, graph, at_fault, log, log_size);
}

CUresult cuGraphExecGetFlags(CUgraphExec graph, cuuint64_t *flags)
{
    if (!graph || !flags)
        return CUDA_ERROR_INVALID_VALUE;
    *flags = graph->flags;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec graph)
{
    return graph && graph->executable ? cuGraphDestroy(graph) : CUDA_ERROR_INVALID_VALUE;
}

// Only a kernel can change a condition, so a handle needs to hold no more than its value at launch.
CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle *handle, CUgraph graph, CUcontext context,
                                        unsigned value, unsigned flags)
{
    static _Atomic uint64_t last_serial;
    if (!handle || !graph || flags > CU_GRAPH_COND_ASSIGN_DEFAULT)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(context_check(context));
    *handle = ++last_serial << 32 | (flags ? value : 0);
    return CUDA_SUCCESS;
}

/** Which body runs, if it has that many. A loop's runs once: nothing here could end it. */
static unsigned chosen_body(const CUgraphNodeParams *parameters)
{
    uint32_t value = (uint32_t)parameters->conditional.handle;
    return parameters->conditional.type == CU_GRAPH_COND_TYPE_SWITCH ? value : !value;
}

static CUresult run_graph(const struct graph *graph, CUstream stream, CUcontext context);

static CUresult run_work(const struct work *work, CUstream stream, CUcontext context)
{
    const CUgraphNodeParams *parameters = &work->parameters;
    switch (parameters->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
        return context_prepare_launch(
            context, (size_t)parameters->kernel.func->attributes[CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES]);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
    case CU_GRAPH_NODE_TYPE_MEMSET:
        return copy_submit(&work->copy, stream);
    case CU_GRAPH_NODE_TYPE_HOST:
        parameters->host.fn(parameters->host.userData);
        return CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_GRAPH:
        return run_graph(work->children[0], stream, context);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
        event_happen(parameters->eventRecord.event, stream_pace(stream, context));
        return CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
        return graph_block_allocate(work->block);
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
        return graph_block_free(work->block);
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
        return operations_run(&parameters->memOp);
    case CU_GRAPH_NODE_TYPE_CONDITIONAL: {
        unsigned body = chosen_body(parameters);
        return body < work->child_count ? run_graph(work->children[body], stream, context) : CUDA_SUCCESS;
    }
    default: // An empty node, or a wait for what has already happened.
        return CUDA_SUCCESS;
    }
}

static CUresult run_graph(const struct graph *graph, CUstream stream, CUcontext context)
{
    for (size_t index = 0; index < graph->order.count; index++) {
        if (!graph->order.nodes[index]->disabled)
            TRY(run_work(&graph->order.nodes[index]->work, stream, context));
    }
    return CUDA_SUCCESS;
}

static void free_allocations(const struct graph *graph)
{
    for (size_t index = 0; graph->has_memory_nodes && index < graph->nodes.count; index++) {
        const struct work *work = &graph->nodes.nodes[index]->work;
        if (work->parameters.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
            (void)graph_block_free(work->block); // It fails on one that is free already.
        else if (work->child_count)
            free_allocations(work->children[0]);
    }
}

static CUresult launch(CUgraphExec graph, CUstream stream)
{
    CUcontext context;
    TRY(stream_context(stream, &context));
    if (!graph || !graph->executable)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(capture_refuse_stream(stream));
    TRY(make_ready(graph, true));
    if (graph->flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH)
        free_allocations(graph);
    return run_graph(graph, stream, context);
}

TWINS(cuGraphUpload, _ptsz, (CUgraphExec graph, CUstream stream), upload(graph, OR_NULL_STREAM(stream)))
TWINS(cuGraphLaunch, _ptsz, (CUgraphExec graph, CUstream stream), launch(graph, OR_NULL_STREAM(stream)))
