/*
 * What the nodes of HIP's graphs do. HIP tells that of all but copies: up to 6.4 it answers for a linear one
 * with whatever is in memory, and nothing says which kind a node is. So each copy is kept from the call that
 * made it, until its graph is destroyed.
 */
#pragma once

#include "hooks/graph/graph.h"
#include "hooks/rocm/rocm_hooks.h"

extern const struct graph_vendor hip_graphs;

static inline struct node_work linear_copy(const void *from, const void *to, uint64_t size, unsigned sides)
{
    return (struct node_work){NODE_COPY, .address = (uintptr_t)to, .source = (uintptr_t)from, .size = size,
                              .sides = sides};
}

/** These may flag @call as estimated. */
struct node_work hip_box_copy(struct call *call, const hipMemcpy3DParms *copy);
struct node_work hip_driver_box_copy(struct call *call, const HIP_MEMCPY3D *copy);

/** @node, which is in @graph unless that is NULL, now does @copy. */
void hip_keep_copy(const struct call *call, hipGraph_t graph, hipGraphNode_t node, struct node_work copy);

/** The call has added @work to its stream's capture. */
void hip_keep_captured(struct call *call, struct node_work work);

/** The thread has ended the capture of @graph. */
void hip_capture_ended(struct call *call, hipGraph_t graph);

/** The copies in @clone are those in @original. @holder is the graph whose end they share. */
void hip_keep_cloned(struct call *call, hipGraph_t holder, hipGraph_t clone, hipGraph_t original);

/** Before the real calls that destroy them. */
void hip_forget_node(hipGraphNode_t node);
void hip_forget_graph(struct call *call, hipGraph_t graph);

/** The graph within the child @node, or NULL. */
hipGraph_t hip_child_of(struct call *call, hipGraphNode_t node);
