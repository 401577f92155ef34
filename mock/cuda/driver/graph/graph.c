/* Making, cloning, walking and destroying graphs and their nodes. */
#include <stdlib.h>

#include "mock/cuda/driver/graph/model.h"

CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    if (!graph || flags)
        return CUDA_ERROR_INVALID_VALUE;
    *graph = calloc(1, sizeof **graph);
    if (!*graph)
        return CUDA_ERROR_OUT_OF_MEMORY;
    static atomic_uint last_id;
    (*graph)->id = ++last_id;
    return CUDA_SUCCESS;
}

bool graph_has_nodes(const struct graph *graph, const CUgraphNode *nodes, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (!nodes || !nodes[index] || nodes[index]->graph != graph)
            return false;
    }
    return true;
}

static void free_node(struct node *node)
{
    work_release(&node->work);
    attributes_release(&node->attributes);
    edges_release(&node->dependencies);
    edges_release(&node->dependents);
    free(node);
}

static void remove_node(struct node *node)
{
    for (size_t index = 0; index < node->dependencies.count; index++)
        edges_remove(&node->dependencies.nodes[index]->dependents, node);
    for (size_t index = 0; index < node->dependents.count; index++)
        edges_remove(&node->dependents.nodes[index]->dependencies, node);
    edges_remove(&node->graph->nodes, node);
    free_node(node);
}

CUresult graph_insert(struct graph *graph, struct work *work, const CUgraphNode *after,
                      const CUgraphEdgeData *data, size_t count, struct node **result)
{
    static _Atomic uint64_t last_id;
    struct node *node = malloc(sizeof *node);
    if (!node) {
        work_release(work);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *node = (struct node){.graph = graph, .id = ++last_id, .local_id = graph->next_local_id++, .work = *work};
    CUresult status = edges_append(&graph->nodes, node, NULL);
    for (size_t index = 0; !status && index < count; index++)
        status = graph_connect(after[index], node, data ? &data[index] : NULL);
    if (status) {
        remove_node(node);
        return status;
    }
    graph->has_memory_nodes |= work->block || (work->child_count && work->children[0]->has_memory_nodes);
    *result = node;
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroyNode(CUgraphNode node)
{
    if (!node)
        return CUDA_ERROR_INVALID_VALUE;
    if (node->graph->captures)
        return CUDA_ERROR_ILLEGAL_STATE;
    if (node->graph->has_memory_nodes)
        return CUDA_ERROR_NOT_SUPPORTED;
    remove_node(node);
    return CUDA_SUCCESS;
}

void graph_destroy(struct graph *graph)
{
    for (size_t index = 0; index < graph->nodes.count; index++)
        free_node(graph->nodes.nodes[index]);
    edges_release(&graph->nodes);
    edges_release(&graph->order);
    user_references_release(graph);
    overhead_return(&graph->charge);
    overhead_return(&graph->upload_charge);
    free(graph);
}

CUresult cuGraphDestroy(CUgraph graph)
{
    if (!graph || graph->is_child)
        return CUDA_ERROR_INVALID_VALUE;
    if (graph->captures)
        return CUDA_ERROR_ILLEGAL_STATE;
    graph_destroy(graph);
    return CUDA_SUCCESS;
}

static CUresult fill_clone(const struct graph *graph, struct graph *clone)
{
    LOCK_SCOPE(); // for `twin`: threads may well clone or instantiate one graph at once
    for (size_t index = 0; index < graph->nodes.count; index++) {
        struct node *node = graph->nodes.nodes[index];
        struct work work;
        TRY(work_clone(&node->work, &work));
        TRY(graph_insert(clone, &work, NULL, NULL, 0, &node->twin));
        node->twin->original = node->id;
        node->twin->disabled = node->disabled;
        TRY(attributes_copy(&node->twin->attributes, &node->attributes));
    }
    for (size_t index = 0; index < graph->nodes.count; index++) {
        const struct node *node = graph->nodes.nodes[index];
        for (size_t edge = 0; edge < node->dependencies.count; edge++)
            TRY(graph_connect(node->dependencies.nodes[edge]->twin, node->twin,
                              &node->dependencies.data[edge]));
    }
    return user_references_clone(graph, clone);
}

CUresult graph_clone(const struct graph *graph, struct graph **result)
{
    struct graph *clone;
    TRY(cuGraphCreate(&clone, 0));
    CUresult status = fill_clone(graph, clone);
    if (status)
        graph_destroy(clone);
    else
        *result = clone;
    return status;
}

CUresult cuGraphClone(CUgraph *clone, CUgraph graph)
{
    if (!clone || !graph)
        return CUDA_ERROR_INVALID_VALUE;
    return graph->has_memory_nodes ? CUDA_ERROR_NOT_SUPPORTED : graph_clone(graph, clone);
}

/** Nodes that were added after the cloning have no original, and come last. */
static int compare_original(const void *id, const void *element)
{
    uint64_t wanted = *(const uint64_t *)id, original = (*(const CUgraphNode *)element)->original;
    return !original || wanted < original ? -1 : wanted > original;
}

struct node *graph_find_clone(const struct graph *clone, const struct node *original)
{
    if (!clone || !original || !clone->nodes.count)
        return NULL;
    CUgraphNode *found =
        bsearch(&original->id, clone->nodes.nodes, clone->nodes.count, sizeof(CUgraphNode), compare_original);
    struct node *node = found ? *found : NULL;
    for (size_t index = 0; !node && index < clone->nodes.count; index++) {
        const struct work *work = &clone->nodes.nodes[index]->work;
        for (unsigned child = 0; !node && child < work->child_count; child++)
            node = graph_find_clone(work->children[child], original);
    }
    return node;
}

CUresult cuGraphNodeFindInClone(CUgraphNode *result, CUgraphNode original, CUgraph clone)
{
    struct node *node = graph_find_clone(clone, original);
    if (!result || !node)
        return CUDA_ERROR_INVALID_VALUE;
    *result = node;
    return CUDA_SUCCESS;
}

void graph_clear_visits(const struct graph *graph)
{
    for (size_t index = 0; index < graph->nodes.count; index++) {
        struct node *node = graph->nodes.nodes[index];
        node->visited = node->finished = false;
        node->next_dependency = 0;
        node->twin = NULL;
    }
}

static CUresult enter(struct edges *path, struct node *node)
{
    if (node->visited)
        return node->finished ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    node->visited = true;
    return edges_append(path, node, NULL);
}

// The path is a list, since a captured chain is deeper than any stack.
CUresult graph_visit(const CUgraphNode *nodes, size_t count, struct edges *order)
{
    SCOPED_EDGES(path);
    for (size_t index = 0; index < count; index++) {
        TRY(enter(&path, nodes[index]));
        while (path.count) {
            struct node *node = path.nodes[path.count - 1];
            if (node->next_dependency < node->dependencies.count) {
                TRY(enter(&path, node->dependencies.nodes[node->next_dependency++]));
                continue;
            }
            node->finished = true;
            path.count--;
            if (order)
                TRY(edges_append(order, node, NULL));
        }
    }
    return CUDA_SUCCESS;
}
