#include "hooks/rocm/hip_nodes.h"

#include "hooks/graph/model.h"
#include "hooks/rocm/handles.h"

#define DEPTH_MAX 32 // Of graphs within graphs.
#define UNPLACED_MAX 8
#define NODE_TYPE_LINEAR_COPY_BEFORE_5_3 9

static struct handles copy_nodes; // Each with its place in `copies`, from 1.
static struct handles holders;    // The graphs that have any, and that are therefore known to exist.

// Guarded by the tables' lock. An unused place has the next one in its `address`.
static struct pages copies;
static uintptr_t places_used, first_unused;

// Copies that were captured while asking for their nodes would have cost the thread its last error.
static THREAD_LOCAL struct node_work unplaced[UNPLACED_MAX];
static THREAD_LOCAL unsigned unplaced_count;

static struct node_work *copy_at(uintptr_t place)
{
    return (struct node_work *)copies.data + place - 1;
}

static void set_aside(uintptr_t place)
{
    copy_at(place)->address = first_unused;
    first_unused = place;
}

static uintptr_t add_place(hipGraphNode_t node)
{
    uintptr_t place = first_unused;
    if (place)
        first_unused = copy_at(place)->address;
    else if (pages_fit(&copies, places_used + 1, sizeof(struct node_work)))
        place = ++places_used;
    if (!place || handles_add(&copy_nodes, node, place))
        return place;
    set_aside(place);
    return 0;
}

void hip_keep_copy(const struct call *call, hipGraph_t graph, hipGraphNode_t node, struct node_work copy)
{
    KEEP_ERRNO;
    if (call->silent || !tables_lock())
        return;
    uintptr_t place = handles_find(&copy_nodes, node);
    if (place || (place = add_place(node)))
        *copy_at(place) = copy;
    if (!handles_find(&holders, graph))
        handles_add(&holders, graph, 1);
    tables_unlock();
}

static bool find_copy(hipGraphNode_t node, struct node_work *copy)
{
    if (!tables_lock())
        return false;
    uintptr_t place = handles_find(&copy_nodes, node);
    if (place)
        *copy = *copy_at(place);
    tables_unlock();
    return place;
}

void hip_forget_node(hipGraphNode_t node)
{
    KEEP_ERRNO;
    if (!handles_find(&copy_nodes, node) || !tables_lock())
        return;
    uintptr_t place = handles_take(&copy_nodes, node);
    if (place)
        set_aside(place);
    tables_unlock();
}

/** HIP 5.3 began to count from 0, and 5.5 put the nodes that allocate and free where some copies had been. */
static unsigned renumbered(unsigned type, int version)
{
    if (version < HIP_RELEASE(5, 3))
        return type >= NODE_TYPE_LINEAR_COPY_BEFORE_5_3 ? hipGraphNodeTypeMemcpy : type - 1;
    return version < HIP_RELEASE(5, 5) && type >= hipGraphNodeTypeMemAlloc ? hipGraphNodeTypeMemcpy : type;
}

/** What is not known counts as a kernel. */
static enum node_type type_of(struct call *call, hipGraphNode_t node)
{
    hipGraphNodeType type;
    if (!ASK(hip_of(call), hipGraphNodeGetType, node, &type))
        return NODE_OTHER;
    switch (renumbered(type, hip_version(call))) {
    case hipGraphNodeTypeMemcpy:
    case hipGraphNodeTypeMemcpyFromSymbol:
    case hipGraphNodeTypeMemcpyToSymbol:
        return NODE_COPY;
    case hipGraphNodeTypeGraph:
        return NODE_CHILD;
    case hipGraphNodeTypeMemAlloc:
        return NODE_ALLOCATE;
    case hipGraphNodeTypeMemFree:
        return NODE_FREE;
    default:
        return NODE_OTHER;
    }
}

static hipGraphNode_t node_at(const struct pages *nodes, size_t place)
{
    return ((hipGraphNode_t *)nodes->data)[place];
}

// NOLINTBEGIN(misc-no-recursion): to DEPTH_MAX
static void forget_nodes(struct call *call, hipGraph_t graph, unsigned depth)
{
    SCOPED_PAGES(nodes);
    size_t count;
    if (!graph || depth == DEPTH_MAX || !graph_list(call, graph, &nodes, &count))
        return;
    handles_take(&holders, graph);
    for (size_t i = 0; i < count; i++) {
        hip_forget_node(node_at(&nodes, i));
        forget_nodes(call, hip_child_of(call, node_at(&nodes, i)), depth + 1);
    }
}

/** A clone lists its nodes in the same order. */
static void keep_cloned(struct call *call, hipGraph_t holder, hipGraph_t clone, hipGraph_t original,
                        unsigned depth)
{
    SCOPED_PAGES(nodes);
    SCOPED_PAGES(old_nodes);
    size_t count, old_count;
    if (!clone || !original || depth == DEPTH_MAX || !graph_list(call, clone, &nodes, &count) ||
        !graph_list(call, original, &old_nodes, &old_count) || count != old_count)
        return;
    for (size_t i = 0; i < count; i++) {
        hipGraphNode_t node = node_at(&nodes, i), old = node_at(&old_nodes, i);
        struct node_work copy;
        if (type_of(call, old) == NODE_COPY && find_copy(old, &copy))
            hip_keep_copy(call, holder, node, copy);
        keep_cloned(call, holder, hip_child_of(call, node), hip_child_of(call, old), depth + 1);
    }
}
// NOLINTEND(misc-no-recursion)

void hip_keep_cloned(struct call *call, hipGraph_t holder, hipGraph_t clone, hipGraph_t original)
{
    KEEP_ERRNO;
    keep_cloned(call, holder, clone, original, 0);
}

// The real call is about to set the last error in any case.
void hip_forget_graph(struct call *call, hipGraph_t graph)
{
    KEEP_ERRNO;
    if (!handles_find(&holders, graph))
        return;
    if (!hip_keeps_errors(hip_of(call)))
        hip_forget_error(call);
    forget_nodes(call, graph, 0);
}

hipGraph_t hip_child_of(struct call *call, hipGraphNode_t node)
{
    hipGraph_t child;
    return type_of(call, node) == NODE_CHILD &&
                   ASK(hip_of(call), hipGraphChildGraphNodeGetGraph, node, &child)
               ? child
               : NULL;
}

void hip_keep_captured(struct call *call, struct node_work work)
{
    KEEP_ERRNO;
    work.estimated = call->flags & GMT_FLAG_ESTIMATED;
    struct capture_progress progress =
        hip_may_ask(call) ? hip_capture_progress(call) : (struct capture_progress){0};
    if (!progress.last)
        graph_work_captured(call, &work);
    if (work.type == NODE_COPY && progress.last)
        hip_keep_copy(call, progress.graph, progress.last, work);
    else if (work.type == NODE_COPY && unplaced_count++ < UNPLACED_MAX)
        unplaced[unplaced_count - 1] = work;
}

static bool is_unknown_copy(struct call *call, hipGraphNode_t node)
{
    return type_of(call, node) == NODE_COPY && !handles_find(&copy_nodes, node);
}

void hip_capture_ended(struct call *call, hipGraph_t graph)
{
    KEEP_ERRNO;
    SCOPED_PAGES(nodes);
    size_t count, unknown = 0, waiting = unplaced_count;
    unplaced_count = 0;
    if (!graph || !waiting || waiting > UNPLACED_MAX || !graph_list(call, graph, &nodes, &count))
        return;
    for (size_t i = 0; i < count; i++)
        unknown += is_unknown_copy(call, node_at(&nodes, i));
    for (size_t i = 0, placed = 0; unknown == waiting && placed < waiting && i < count; i++)
        if (is_unknown_copy(call, node_at(&nodes, i)))
            hip_keep_copy(call, graph, node_at(&nodes, i), unplaced[placed++]);
}

static bool list_nodes(struct call *call, void *graph, void **nodes, size_t *count)
{
    return hip_may_ask(call) && ASK(hip_of(call), hipGraphGetNodes, graph, nodes, count);
}

static bool list_dependencies(struct call *call, void *node, void **nodes, size_t *count)
{
    return ASK(hip_of(call), hipGraphNodeGetDependencies, node, nodes, count);
}

static bool read_work(struct call *call, void *node, struct node_work *work)
{
    hipMemAllocNodeParams block;
    switch (work->type = type_of(call, node)) {
    case NODE_COPY:
        return find_copy(node, work);
    case NODE_CHILD:
        return (work->child = hip_child_of(call, node));
    case NODE_FREE:
        return ASK(hip_of(call), hipGraphMemFreeNodeGetParams, node, &work->address);
    case NODE_ALLOCATE:
        if (!ASK(hip_of(call), hipGraphMemAllocNodeGetParams, node, &block))
            return false;
        work->memory = GMT_MEMORY_DEVICE;
        work->device = hip_device(call, block.location.id);
        work->address = (uintptr_t)block.dptr;
        work->size = block.bytesize;
        return true;
    default:
        return true;
    }
}

static bool find_captured(struct call *call, void **node)
{
    return hip_may_ask(call) && (*node = hip_capture_progress(call).last);
}

static bool read_reserved(struct call *call, const struct device *device, uint64_t *bytes)
{
    return hip_may_ask(call) && ASK_ABOUT_MEMORY(call, hipDeviceGetGraphMemAttribute, device->ordinal,
                                                 hipGraphMemAttrReservedMemCurrent, bytes);
}

const struct graph_vendor hip_graphs = {list_nodes,    list_dependencies, read_work,
                                        find_captured, read_reserved,     .is_gauged = false};
