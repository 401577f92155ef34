/*
 * HIP's executable graphs. After a call that failed nothing is asked, since that would hide the failure from
 * hipGetLastError or hipExtGetLastError.
 */
#include "hooks/rocm/hip_nodes.h"
#include "hooks/rocm/own.h"

#define HOOK_LIBRARY hip_runtime

static struct graph_use begin(struct call *call, hipGraphExec_t executable)
{
    own_expect(call, GMT_OVERHEAD_GRAPH);
    return graph_using(call, executable);
}

static int instantiated(struct graph_use *use, int status, hipGraphExec_t *executable, hipGraph_t graph,
                        uint64_t flags)
{
    own_conclude(use->gauge.call, status);
    return status ? status : graph_instantiated(use, status, executable, graph, flags);
}

static int instantiate(struct call *call, hipGraphExec_t *executable, hipGraph_t graph, hipGraphNode_t *wrong,
                       char *log, size_t log_size)
{
    struct graph_use use = begin(call, NULL);
    int status = REAL(call, hipGraphInstantiate)(executable, graph, wrong, log, log_size);
    return instantiated(&use, status, executable, graph, 0);
}

static int instantiate_flags(struct call *call, hipGraphExec_t *executable, hipGraph_t graph,
                             unsigned long long flags)
{
    struct graph_use use = begin(call, NULL);
    int status = REAL(call, hipGraphInstantiateWithFlags)(executable, graph, flags);
    return instantiated(&use, status, executable, graph, flags);
}

static int instantiate_with(struct call *call, hipGraphExec_t *executable, hipGraph_t graph,
                            hipGraphInstantiateParams *parameters)
{
    struct graph_use use = begin(call, NULL);
    int status = REAL(call, hipGraphInstantiateWithParams)(executable, graph, parameters);
    return instantiated(&use, status, executable, graph, status ? 0 : parameters->flags);
}

static int launch(struct call *call, hipGraphExec_t executable, hipStream_t stream)
{
    call->stream = stream ? (uintptr_t)stream : call->stream;
    struct graph_use use = begin(call, executable);
    int status = REAL(call, hipGraphLaunch)(executable, stream);
    bool ran_out = own_conclude(call, status);
    if (!status) {
        call->device = hip_stream_device(call);
        use.block_owner = (uintptr_t)call->device;
        if (ran_out) // Its pool is still to be read.
            graph_uploaded(&use, status);
        else
            graph_launched(&use, status);
    }
    own_pool_grew(call, 0, GMT_MEMORY_DEVICE);
    return status;
}

static int update(struct call *call, hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t *wrong,
                  hipGraphExecUpdateResult *result)
{
    return graph_updated(call, REAL(call, hipGraphExecUpdate)(executable, graph, wrong, result), executable,
                         graph);
}

static int enable(struct call *call, hipGraphExec_t executable, hipGraphNode_t node, unsigned is_enabled)
{
    int status = REAL(call, hipGraphNodeSetEnabled)(executable, node, is_enabled);
    return graph_node_enabled(call, status, executable, node, is_enabled);
}

static int destroy(struct call *call, hipGraphExec_t executable)
{
    graph_destroying(call, executable);
    return hip_look_at_pools(call, REAL(call, hipGraphExecDestroy)(executable));
}

static int trim(struct call *call, int ordinal)
{
    return hip_look_at_pools(call, REAL(call, hipDeviceGraphMemTrim)(ordinal));
}

HIP_GRAPH_HOOKS(DEFINE_HOOK)
HIP_NEWER_GRAPH_HOOKS(DEFINE_HOOK)
