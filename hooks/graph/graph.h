/*
 * Graphs, for any vendor. An executable graph is read once, when it is made or updated, and only its
 * allocations, frees and copies are kept. They go to the trace ahead of the next launch, and a launch is then
 * one record. A graph that has none of them leaves no record.
 *
 * A vendor puts a `struct graph_vendor` in its `struct library`, and its hooks call the functions below:
 *
 *     struct graph_use use = graph_using(call, exec);
 *     return graph_launched(&use, REAL(call, cuGraphLaunch)(exec, stream));
 *
 * A call that has GMT_FLAG_CAPTURED needs no more: its node is found when the hook ends. All of these keep
 * errno, do nothing for a silent call, and return @status if they take one.
 */
#pragma once

#include "hooks/gauge.h"
#include "hooks/hook.h"

enum node_type {
    NODE_OTHER, // Such as a kernel.
    NODE_ALLOCATE,
    NODE_FREE,
    NODE_COPY,
    NODE_CHILD,
    NODE_CONDITIONAL,
};

/** What a node does. What does not apply is zero. */
struct node_work {
    enum node_type type;
    enum gmt_memory memory; // Of an allocation.
    struct device *device;  // Of an allocation.
    uint64_t address;       // Of an allocation or a free, or a copy's destination.
    uint64_t source, size;
    unsigned sides; // A GMT_SIDES.
    bool estimated; // The size is a lower bound.
    void *child;    // The graph within a NODE_CHILD.
};

/** Each gives whether the vendor answered. A graph that cannot be read is noted as a blind spot. */
struct graph_vendor {
    // With NULL for @nodes these two store how many there are. Otherwise @count is that number, and not 0.
    bool (*nodes)(struct call *call, void *graph, void **nodes, size_t *count);
    // In the order of the edges. @nodes has room for twice @count, so the rest can take the edges' data.
    bool (*dependencies)(struct call *call, void *node, void **nodes, size_t *count);

    // @work starts as zeros.
    bool (*work)(struct call *call, void *node, struct node_work *work);

    // The node that the call has just added to its stream's capture.
    bool (*captured)(struct call *call, void **node);

    // What all graphs' blocks reserve on @device. Without an answer, each block counts as reserved itself.
    bool (*reserved)(struct call *call, const struct device *device, uint64_t *bytes);

    bool is_gauged; // Whether a graph's own cost is to be taken from the device's figure.

    // If so, its kernels' local memory is told apart by these two, which are as in hooks/cuda/overhead.h.
    bool (*stack_limit)(struct call *call, size_t *bytes);
    uint64_t (*charge_stacks)(struct call *call, size_t before, size_t after, uint64_t rise,
                              const char *name);
};

/* Graphs in the making. These only tell which stack a node's events belong to. */

/** After a call that added the node at @node. It is read only if @status is 0. */
int graph_node_added(struct call *call, int status, void *const *node);

/** In its place, after a call that added @work to a capture whose node cannot be asked for. */
void graph_work_captured(struct call *call, const struct node_work *work);

/** After a call that added a child @node, which holds a clone of @original or that graph itself. */
int graph_child_added(struct call *call, int status, void *const *node, void *original);

/** After a call that added the conditional @node. Its @bodies must stay valid as long as it does. */
void graph_conditional_added(struct call *call, void *node, void *const *bodies, unsigned count);

int graph_cloned(struct call *call, int status, void *const *clone, void *original);

/* Executable graphs. The call needs its `device`, `owner` and `stream`. */

// CUDA and HIP number these alike.
#define GRAPH_FREES_ON_LAUNCH 1u
#define GRAPH_LAUNCHES_FROM_DEVICE 4u

struct graph_use {
    struct gauge gauge;
    void *handle;
    struct executable *executable;
    size_t stack; // The limit beforehand.
    bool has_stack;
    uint64_t block_owner; // The hook may set this: what the launch's blocks die with.
};

/** Just before the real call that instantiates (with NULL), uploads or launches the graph @handle. */
struct graph_use graph_using(struct call *call, void *handle);

/** One of these must follow it, after the real call. */
int graph_instantiated(struct graph_use *use, int status, void *const *handle, void *graph, uint64_t flags);
int graph_uploaded(struct graph_use *use, int status);
int graph_launched(struct graph_use *use, int status);

/** After a call that gave @handle the parameters of @graph. */
int graph_updated(struct call *call, int status, void *handle, void *graph);

/** After a call that succeeded in setting @node of @handle to @work, which is a copy or a child. */
void graph_node_set(struct call *call, void *handle, void *node, const struct node_work *work);

int graph_node_enabled(struct call *call, int status, void *handle, void *node, bool is_enabled);

/** Before the real call. */
void graph_destroying(struct call *call, void *handle);

/** After a call that trimmed what graphs reserve on @device. */
int graph_trimmed(struct call *call, int status, struct device *device);
