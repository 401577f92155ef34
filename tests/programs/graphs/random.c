/*
 * Usage: graph_random SEED TURNS. Random graphs are built or captured, changed, launched and destroyed. The
 * program keeps no model of them: each copy has a slot of its own, and what arrives there tells what the mock
 * ran.
 */
#include <stdbool.h>

#include "driver.h"

enum {
    GRAPHS = 4,
    NODES_MAX = 9,
    DEPTH_MAX = 2,
    SLOTS = 1000, // More than any graph has nodes.
    SLOT_BYTES = 64,
    BLOCKS_REMEMBERED = 16,
};

enum kind {
    EMPTY,
    COPY,
    ALLOCATE,
    FREE,
    CHILD,
    KINDS
};

/** Graphs of one shape can update each other. Their sizes, and the order in which nodes are made, differ. */
struct shape {
    unsigned seed, depth, first_slot;
    bool allocates;
};

struct plan {
    int count;
    enum kind kinds[NODES_MAX];
    int freed[NODES_MAX];      // The node whose block a free ends.
    unsigned after[NODES_MAX]; // A bit for each earlier node that it depends on.
    struct shape children[NODES_MAX];
    unsigned slots[NODES_MAX];
    bool is_captured;
};

static struct running {
    struct shape shape;
    CUgraph graph;
    CUgraphExec executable;
    CUgraphNode nodes[NODES_MAX];
} graphs[GRAPHS];

static unsigned seed;
static CUdeviceptr ones, slots, blocks[BLOCKS_REMEMBERED];
static CUstream side;

static unsigned below(unsigned limit)
{
    return (unsigned)rand_r(&seed) % limit;
}

static struct plan plan_of(struct shape shape)
{
    unsigned *own = &shape.seed, span = shape.depth ? 10 : 100, is_freed = 0;
    struct plan plan = {.count = 1 + rand_r(own) % NODES_MAX, .is_captured = rand_r(own) % 3 == 0};
    for (int node = 0; node < plan.count; node++) {
        enum kind kind = rand_r(own) % KINDS;
        int block = node - 1;
        while (block >= 0 && (plan.kinds[block] != ALLOCATE || is_freed >> block & 1))
            block--;
        if ((kind == ALLOCATE && !shape.allocates) || (kind == FREE && block < 0) ||
            (kind == CHILD && (shape.depth == DEPTH_MAX || plan.is_captured)))
            kind = COPY;
        plan.kinds[node] = kind;
        plan.after[node] = (unsigned)rand_r(own) & ((1u << node) - 1);
        plan.after[node] &= (unsigned)rand_r(own);
        if (kind == FREE) {
            plan.freed[node] = block;
            plan.after[node] |= 1u << block;
            is_freed |= 1u << block;
        }
        plan.slots[node] = shape.first_slot + (unsigned)node * (shape.depth == DEPTH_MAX ? 1 : span);
        plan.children[node] =
            (struct shape){(unsigned)rand_r(own), shape.depth + 1, plan.slots[node], shape.allocates};
    }
    return plan;
}

static CUDA_MEMCPY3D copy_into(unsigned slot)
{
    return copy_of(slots + (size_t)slot * SLOT_BYTES, ones, 1 + below(SLOT_BYTES));
}

static size_t any_size(void)
{
    return 1 + below(below(4) ? 100000 : 20 * MIB);
}

static void join(CUstream waiting, CUstream awaited)
{
    CUevent event;
    CHECK(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
    CHECK(cuEventRecord(event, awaited));
    CHECK(cuStreamWaitEvent(waiting, event, 0));
    CHECK(cuEventDestroy(event));
}

static CUgraph capture(const struct plan *plan, CUgraphNode *nodes)
{
    CUdeviceptr made[NODES_MAX];
    begin_capture();
    join(side, stream);
    for (int node = 0; node < plan->count; node++) {
        CUstream on = plan->after[node] & 1 ? side : stream;
        if (plan->kinds[node] == FREE || plan->after[node] & 2)
            join(on, on == side ? stream : side);
        CUDA_MEMCPY3D box = copy_into(plan->slots[node]);
        if (plan->kinds[node] == COPY)
            CHECK(cuMemcpyDtoDAsync(box.dstDevice, ones, box.WidthInBytes, on));
        else if (plan->kinds[node] == ALLOCATE)
            CHECK(cuMemAllocAsync(&made[node], any_size(), on));
        else if (plan->kinds[node] == FREE)
            CHECK(cuMemFreeAsync(made[plan->freed[node]], on));
        else
            CHECK(cuMemsetD8Async(ones, 1, 1, on));
        if (plan->kinds[node] == ALLOCATE)
            blocks[below(BLOCKS_REMEMBERED)] = made[node];
        const CUgraphNode *last;
        CUstreamCaptureStatus status;
        CHECK(cuStreamGetCaptureInfo(on, &status, NULL, NULL, &last, NULL, &(size_t){0}));
        nodes[node] = *last;
    }
    join(stream, side);
    return end_capture();
}

// NOLINTBEGIN(misc-no-recursion): to DEPTH_MAX
static CUgraph make(struct shape shape, CUgraphNode *nodes);

static void add_node(CUgraph graph, const struct plan *plan, int node, CUgraphNode *nodes, CUdeviceptr *made)
{
    CUDA_MEMCPY3D box = copy_into(plan->slots[node]);
    CUDA_MEM_ALLOC_NODE_PARAMS block = block_of(any_size());
    CUgraphNodeParams child = {.type = CU_GRAPH_NODE_TYPE_GRAPH};
    switch (plan->kinds[node]) {
    case COPY:
        CHECK(cuGraphAddMemcpyNode(&nodes[node], graph, NULL, 0, &box, context));
        break;
    case ALLOCATE:
        CHECK(cuGraphAddMemAllocNode(&nodes[node], graph, NULL, 0, &block));
        blocks[below(BLOCKS_REMEMBERED)] = made[node] = block.dptr;
        break;
    case FREE:
        CHECK(cuGraphAddMemFreeNode(&nodes[node], graph, NULL, 0, made[plan->freed[node]]));
        break;
    case CHILD:
        child.graph.graph = make(plan->children[node], (CUgraphNode[NODES_MAX]){0});
        child.graph.ownership = plan->children[node].allocates; // Or else it is cloned.
        CHECK(cuGraphAddNode(&nodes[node], graph, NULL, NULL, 0, &child));
        if (!child.graph.ownership)
            CHECK(cuGraphDestroy(child.graph.graph));
        break;
    default:
        CHECK(cuGraphAddEmptyNode(&nodes[node], graph, NULL, 0));
    }
}

/** Nodes are made in any order. One last node depends on all, so that an update can pair them nonetheless. */
static CUgraph build(const struct plan *plan, CUgraphNode *nodes)
{
    CUgraph graph = new_graph();
    CUdeviceptr made[NODES_MAX];
    for (unsigned done = 0; done != (1u << plan->count) - 1;) {
        int node = (int)below((unsigned)plan->count);
        if (done >> node & 1 || (plan->kinds[node] == FREE && !(done >> plan->freed[node] & 1)))
            continue;
        add_node(graph, plan, node, nodes, made);
        done |= 1u << node;
    }
    for (int node = 0; node < plan->count; node++)
        for (int earlier = 0; earlier < node; earlier++)
            if (plan->after[node] >> earlier & 1)
                CHECK(cuGraphAddDependencies(graph, &nodes[earlier], &nodes[node], NULL, 1));
    CHECK(cuGraphAddEmptyNode(&(CUgraphNode){0}, graph, nodes, (size_t)plan->count));
    return graph;
}

static CUgraph make(struct shape shape, CUgraphNode *nodes)
{
    struct plan plan = plan_of(shape);
    return plan.is_captured ? capture(&plan, nodes) : build(&plan, nodes);
}
// NOLINTEND(misc-no-recursion)

static void renew(struct running *running)
{
    if (running->executable) {
        CHECK(cuGraphExecDestroy(running->executable));
        CHECK(cuGraphDestroy(running->graph));
    }
    running->shape = (struct shape){.seed = below(1u << 30), .allocates = below(3)};
    running->graph = make(running->shape, running->nodes);
    running->executable =
        instantiate(running->graph, below(3) ? CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH : 0);
}

/** A launch fails if it would allocate a block that is live, or free one that is not. */
static void run(CUgraphExec executable)
{
    CHECK(cuMemsetD8(slots, 0, (size_t)SLOTS * SLOT_BYTES));
    CUresult status = cuGraphLaunch(executable, stream);
    REQUIRE(!status || status == CUDA_ERROR_INVALID_VALUE);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        const char *bytes = (const char *)slots + slot * SLOT_BYTES; // The mock's memory is the host's.
        if (*bytes)
            printf("copied %zu %zu\n", (size_t)bytes, strnlen(bytes, SLOT_BYTES));
    }
}

static void change_node(struct running *running)
{
    struct plan plan = plan_of(running->shape);
    unsigned node = below((unsigned)plan.count);
    CUDA_MEMCPY3D box = copy_into(plan.slots[node]);
    if (plan.kinds[node] == CHILD) {
        CUgraph other = make(plan.children[node], (CUgraphNode[NODES_MAX]){0});
        CHECK(cuGraphExecChildGraphNodeSetParams(running->executable, running->nodes[node], other));
        CHECK(cuGraphDestroy(other));
    } else if (plan.kinds[node] == COPY && below(2)) {
        CHECK(cuGraphExecMemcpyNodeSetParams(running->executable, running->nodes[node], &box, context));
    } else if (plan.kinds[node] == COPY) {
        CHECK(cuGraphNodeSetEnabled(running->executable, running->nodes[node], below(3) == 0));
    }
}

static void update(struct running *running)
{
    CUgraph other = make(running->shape, (CUgraphNode[NODES_MAX]){0});
    CHECK(cuGraphExecUpdate(running->executable, other, &(CUgraphExecUpdateResultInfo){0}));
    CHECK(cuGraphDestroy(other));
}

/** The block may not be live, and then this fails. */
static void free_any(void)
{
    CUdeviceptr block = blocks[below(BLOCKS_REMEMBERED)];
    CUgraph graph = new_graph();
    if (below(2)) {
        (void)(below(2) ? cuMemFree(block) : cuMemFreeAsync(block, stream));
    } else if (!cuGraphAddMemFreeNode(&(CUgraphNode){0}, graph, NULL, 0, block)) {
        CUgraphExec executable = instantiate(graph, 0);
        run(executable);
        CHECK(cuGraphExecDestroy(executable));
    }
    CHECK(cuGraphDestroy(graph));
}

int main(int count, char **words)
{
    REQUIRE(count == 3);
    seed = (unsigned)strtoul(words[1], NULL, 10);
    start();
    CHECK(cuStreamCreate(&side, CU_STREAM_NON_BLOCKING));
    CHECK(cuMemAlloc(&ones, 2 * MIB));
    CHECK(cuMemsetD8(ones, 1, SLOT_BYTES));
    slots = ones + SLOT_BYTES;
    for (long turns = strtol(words[2], NULL, 10); turns > 0; turns--) {
        struct running *running = &graphs[below(GRAPHS)];
        unsigned choice = running->executable ? below(20) : 0;
        if (choice < 1)
            renew(running);
        else if (choice < 9)
            run(running->executable);
        else if (choice < 13)
            change_node(running);
        else if (choice < 15)
            update(running);
        else if (choice < 18)
            free_any();
        else if (choice < 19)
            CHECK(cuGraphUpload(running->executable, stream));
        else
            CHECK(cuDeviceGraphMemTrim(0));
    }
    uint64_t most;
    CHECK(cuDeviceGetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH, &most));
    printf("reserved %lu %lu\n", most + 2 * MIB, graphs_reserve() + 2 * MIB);
    return 0;
}
