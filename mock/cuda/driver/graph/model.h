/*
 * A graph is nodes, each with some work, and edges. An executable graph is a clone that knows in which order
 * to run. As with NVIDIA's driver, the program must keep two threads out of one graph, except in a capture.
 */
#pragma once

#include "mock/cuda/driver/graph.h"

/** A list of nodes, each with the data of the edge to it. All zeros is empty. */
struct edges {
    struct node **nodes;
    CUgraphEdgeData *data;
    size_t count, capacity;
};

/** @data may be NULL, for the default, here and below. */
CUresult edges_append(struct edges *edges, struct node *node, const CUgraphEdgeData *data);
/** Append those that are not there yet. */
CUresult edges_merge(struct edges *edges, const CUgraphNode *nodes, const CUgraphEdgeData *data,
                     size_t count);
void edges_remove(struct edges *edges, const struct node *node);
bool edges_have_data(const struct edges *edges);
void edges_release(struct edges *edges);
/** Declare an empty list that is released when the enclosing block ends. */
#define SCOPED_EDGES(name) __attribute__((cleanup(edges_release))) struct edges name = {0}

/** What a node does. It owns, or holds a reference to, all that it points to. */
struct work {
    CUgraphNodeParams parameters;
    struct copy copy;          // of a copy or a fill
    struct graph_block *block; // of an allocation or a free
    struct graph **children;   // a child graph, or the bodies of a conditional
    unsigned child_count;
};

/** Check the program's @parameters, and fill in those that are outputs. On failure there is nothing to
 * release. */
CUresult work_create(CUgraphNodeParams *parameters, struct work *result);
CUresult work_clone(const struct work *work, struct work *result);
void work_release(struct work *work);

struct node {
    struct graph *graph;
    uint64_t id, original; // the latter is the id of the node that it is a clone of
    unsigned local_id;
    struct work work;
    struct attributes attributes;
    struct edges dependencies, dependents;
    bool disabled;

    // For the walk that is going on
    bool visited, finished;
    size_t next_dependency;
    struct node *twin;
};

struct graph {
    unsigned id, next_local_id;
    struct edges nodes; // oldest first, and so in a clone by their originals
    struct edges order; // of running, in an executable graph
    bool executable, is_child;
    bool has_memory_nodes;    // here or in a child
    unsigned long long flags; // of an executable graph
    int captures;             // that are adding to it
    struct user_reference *user_references;
    struct charge charge, upload_charge; // of an executable graph
    _Atomic bool is_uploaded;
};

/** Add a node that comes @after @count others. Takes @work over, even if it fails. */
CUresult graph_insert(struct graph *graph, struct work *work, const CUgraphNode *after,
                      const CUgraphEdgeData *data, size_t count, struct node **result);
CUresult graph_connect(struct node *from, struct node *to, const CUgraphEdgeData *data);
bool graph_has_nodes(const struct graph *graph, const CUgraphNode *nodes, size_t count);
CUresult graph_clone(const struct graph *graph, struct graph **result);
/** The node of @clone, or of a graph within it, that was made from @original; or NULL. */
struct node *graph_find_clone(const struct graph *clone, const struct node *original);
void graph_destroy(struct graph *graph);

void graph_clear_visits(const struct graph *graph);
/**
 * Visit @nodes and all that they depend on. If there is an @order, append each to it after its dependencies.
 * Fails on a cycle.
 */
CUresult graph_visit(const CUgraphNode *nodes, size_t count, struct edges *order);
/** Put @graph, and those within it, in order. */
CUresult graph_make_executable(struct graph *graph);

/** Find an address for @region. The caller holds the one reference. */
CUresult graph_block_create(struct region *region, struct graph_block **result);
/** Take a reference to the block at @start. */
CUresult graph_block_find(const void *start, struct graph_block **result);
void graph_block_retain(struct graph_block *block);
void graph_block_release(struct graph_block *block);
/** Take the capacity that a run of @graph needs. A launch that cannot run to its end does nothing. */
CUresult graph_reserve(const struct graph *graph, bool is_launch);
CUresult graph_block_allocate(struct graph_block *block);

CUresult user_references_clone(const struct graph *graph, struct graph *clone);
void user_references_release(struct graph *graph);
