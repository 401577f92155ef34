/* The nodes that a program adds to a HIP graph by hand. */
#include "hooks/graph.h"
#include "hooks/rocm/rocm_hooks.h"

#define HOOK_LIBRARY hip_runtime

static int add_node(struct call *call, void *node, void *graph, const void *after, size_t count,
                    void *parameters)
{
    return graph_note_allocation(call, REAL(call, hipGraphAddNode)(node, graph, after, count, parameters),
                            parameters);
}

HIP_GRAPH_HOOKS(DEFINE_HOOK)
