/* Every way to make, change and launch a graph through the driver. Captured calls themselves are not
 * expected. */
#include "cases.h"
#include "driver.h"
#include "nodes.h"

#define COPY "copy source=%#llx destination=%#llx size=%d"

static CUdeviceptr from, to;

static void set_up(void)
{
    start();
    CHECK(DRIVER(cuMemAlloc)(&from, 2 * BYTES));
    expect("allocate address=%#llx", from);
    to = from + BYTES;
}

static struct made copied(struct made node, int size)
{
    return REMADE(node, COPY, from, to, size);
}

static void captured(void)
{
    CUdeviceptr block;
    set_up();
    begin_capture();
    CHECK(DRIVER(cuMemAllocAsync)(&block, BYTES, stream));
    struct made allocation = made("allocate address=%#llx size=%d memory=device device=0", block, BYTES);
    CHECK(DRIVER(cuMemcpyDtoDAsync)(block, from, 100, stream));
    struct made first = made(COPY, from, block, 100);
    CHECK(DRIVER(cuMemsetD8Async)(from, 1, 100, stream));
    CHECK(DRIVER(cuMemcpyDtoDAsync)(block, from, 100, stream));
    struct made same_again = made(COPY, from, block, 100);
    CHECK(DRIVER(cuMemFreeAsync)(block, stream));
    struct made release = made("free address=%#llx size=%d", block, BYTES);
    CUgraph graph = end_capture();

    CUgraphExec executable;
    CUDA_GRAPH_INSTANTIATE_PARAMS parameters = {0};
    CHECK(DRIVER(cuGraphInstantiateWithParams)(&executable, graph, &parameters));
    CHECK(DRIVER(cuGraphDestroy)(graph));
    CHECK(DRIVER(cuGraphUpload)(executable, stream));
    for (int round = 0; round < 3; round++) {
        launch(executable);
        RAN(allocation, first, same_again, release);
    }
    CHECK(DRIVER(cuGraphLaunch)(executable, 0));
    RAN(allocation, first, same_again, REMADE(release, "free address=%#llx stream=" NULL_STREAM, block));
    CHECK(DRIVER(cuStreamSynchronize)(0));
    CHECK(DRIVER(cuGraphExecDestroy)(executable));
}

/** The first copy is made first and runs last. */
static void built(void)
{
    set_up();
    CUgraph graph = new_graph();
    CUgraphNode late, nodes[3];
    CUDA_MEMCPY3D box = copy_of(to, from, 7);
    CHECK(DRIVER(cuGraphAddMemcpyNode)(&late, graph, NULL, 0, &box, context));
    struct made last = made(COPY, from, to, 7);
    CUDA_MEM_ALLOC_NODE_PARAMS block = block_of(BYTES);
    CHECK(DRIVER(cuGraphAddMemAllocNode)(&nodes[0], graph, NULL, 0, &block));
    struct made allocation = made("allocate address=%#llx size=%d", block.dptr, BYTES);
    CUgraphNodeParams any = {.type = CU_GRAPH_NODE_TYPE_MEMCPY};
    any.memcpy.copyCtx = context;
    any.memcpy.copyParams = copy_of(block.dptr, from, 16);
    any.memcpy.copyParams.Height = 3;
    any.memcpy.copyParams.srcPitch = any.memcpy.copyParams.dstPitch = 512;
    any.memcpy.copyParams.srcY = 1;
    CHECK(DRIVER(cuGraphAddNode)(&nodes[1], graph, &nodes[0], NULL, 1, &any));
    struct made rows = made(COPY, from + 512, block.dptr, 48);
    CHECK(DRIVER(cuGraphAddMemFreeNode)(&nodes[2], graph, &nodes[1], 1, block.dptr));
    struct made release = made("free address=%#llx", block.dptr);
    CHECK(DRIVER(cuGraphAddDependencies)(graph, &nodes[2], &late, NULL, 1));
    launch(instantiate(graph, 0));
    RAN(allocation, rows, release, last);
}

/** Two nodes that do the same, so that only their order tells whose a clone is. */
static CUgraph twins(int size, CUgraphNode nodes[2], struct made events[2])
{
    CUgraph graph = new_graph();
    CUDA_MEMCPY3D box = copy_of(to, from, size);
    CHECK(DRIVER(cuGraphAddMemcpyNode)(&nodes[0], graph, NULL, 0, &box, context));
    events[0] = made(COPY, from, to, size);
    CHECK(DRIVER(cuGraphAddMemcpyNode)(&nodes[1], graph, nodes, 1, &box, context));
    events[1] = made(COPY, from, to, size);
    return graph;
}

static void clones(void)
{
    CUgraphNode nodes[2], child;
    struct made events[2];
    set_up();
    CUgraph original = twins(10, nodes, events), parent = new_graph(), clone;
    CHECK(DRIVER(cuGraphAddChildGraphNode)(&child, parent, NULL, 0, original));
    CUgraphNodeParams any = {.type = CU_GRAPH_NODE_TYPE_GRAPH};
    any.graph.graph = original;
    CHECK(DRIVER(cuGraphAddNode)(&nodes[0], parent, &child, NULL, 1, &any));
    CHECK(DRIVER(cuGraphDestroy)(original));
    CHECK(DRIVER(cuGraphClone)(&clone, parent));
    CHECK(DRIVER(cuGraphDestroy)(parent));
    launch(instantiate(clone, 0));
    RAN(events[0], events[1], events[0], events[1]);
}

static void updates(void)
{
    CUgraphNode nodes[2], others[2];
    struct made events[2];
    set_up();
    CUgraphExec executable = instantiate(twins(10, nodes, events), 0);
    CUDA_MEMCPY3D box = copy_of(to, from, 20);
    CHECK(DRIVER(cuGraphExecMemcpyNodeSetParams)(executable, nodes[0], &box, context));
    launch(executable);
    RAN(copied(events[0], 20), events[1]);

    CUgraphNodeParams any = {.type = CU_GRAPH_NODE_TYPE_MEMCPY};
    any.memcpy.copyCtx = context;
    any.memcpy.copyParams = copy_of(to, from, 30);
    CHECK(DRIVER(cuGraphExecNodeSetParams)(executable, nodes[1], &any));
    CHECK(DRIVER(cuGraphNodeSetEnabled)(executable, nodes[0], 0));
    launch(executable);
    RAN(copied(events[1], 30));

    CUgraphExecUpdateResultInfo outcome;
    REQUIRE(DRIVER(cuGraphExecUpdate)(executable, new_graph(), &outcome) != CUDA_SUCCESS);
    CHECK(DRIVER(cuGraphExecUpdate)(executable, twins(40, others, events), &outcome));
    launch(executable);
    RAN(events[1]);
    CHECK(DRIVER(cuGraphNodeSetEnabled)(executable, nodes[0], 1));
    launch(executable);
    RAN(events[0], events[1]);
}

static void child_updates(void)
{
    CUgraphNode nodes[2], child;
    struct made events[2];
    set_up();
    CUgraph parent = new_graph();
    CHECK(DRIVER(cuGraphAddChildGraphNode)(&child, parent, NULL, 0, twins(10, nodes, events)));
    CUgraphExec executable = instantiate(parent, 0);
    CHECK(DRIVER(cuGraphExecChildGraphNodeSetParams)(executable, child, twins(20, nodes, events)));
    launch(executable);
    RAN(events[0], events[1]);
    CUgraphNodeParams any = {.type = CU_GRAPH_NODE_TYPE_GRAPH};
    any.graph.graph = twins(30, nodes, events);
    CHECK(DRIVER(cuGraphExecNodeSetParams)(executable, child, &any));
    launch(executable);
    RAN(events[0], events[1]);
}

static void blocks_that_stay(void)
{
    CUgraphNode node;
    start();
    CUgraph graph = new_graph(), freeing = new_graph();
    CUDA_MEM_ALLOC_NODE_PARAMS block = block_of(40 * MIB);
    CHECK(DRIVER(cuGraphAddMemAllocNode)(&node, graph, NULL, 0, &block));
    struct made allocation = made("allocate address=%#llx size=%zu", block.dptr, 40 * MIB);
    struct made on_relaunch = made("free address=%#llx", block.dptr);
    CUgraphExec executable = instantiate(graph, CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
    launch(executable);
    launch(executable);
    RAN(allocation, on_relaunch, allocation);
    CHECK(DRIVER(cuMemFree)(block.dptr));
    expect("free address=%#llx in_graph=false", block.dptr);
    launch(executable);
    RAN(allocation);

    CHECK(DRIVER(cuGraphAddMemFreeNode)(&node, freeing, NULL, 0, block.dptr));
    struct made by_another = made("free address=%#llx", block.dptr);
    CUgraphExec other = instantiate(freeing, 0);
    launch(other);
    launch(executable);
    launch(other);
    RAN(by_another, allocation, by_another);
    printf("reserved %lu\n", graphs_reserve());
    CHECK(DRIVER(cuGraphExecDestroy)(executable));
    CHECK(DRIVER(cuGraphExecDestroy)(other));
    CHECK(DRIVER(cuDeviceGraphMemTrim)(0));
    printf("reserved %lu\n", graphs_reserve());
}

/** What a runtime from before CUDA 12.3 calls. */
static void first_forms(void)
{
#ifdef LOOKED_UP
    CUresult (*add)(CUgraphNode *, CUgraph, CUgraphNode *, size_t, void *) = look_up("cuGraphAddNode", 12020);
    CUresult (*update)(CUgraphExec, CUgraph, CUgraphNode *, int *) = look_up("cuGraphExecUpdate", 11000);
    CUgraphNode nodes[2], at_fault;
    struct made events[2];
    CUgraphExec executable;
    set_up();
    for (int version = 10000; version <= 11000; version += 1000) {
        CUresult (*make)(CUgraphExec *, CUgraph, CUgraphNode *, char *, size_t) =
            look_up("cuGraphInstantiate", version);
        CHECK(make(&executable, twins(10, nodes, events), &at_fault, NULL, 0));
        CHECK(update(executable, twins(20, nodes, events), &at_fault, &(int){0}));
        launch(executable);
        RAN(events[0], events[1]);
    }
    CUgraph graph = new_graph();
    CUgraphNodeParams any = {.type = CU_GRAPH_NODE_TYPE_MEMCPY};
    any.memcpy.copyCtx = context;
    any.memcpy.copyParams = copy_of(to, from, 30);
    CHECK(add(nodes, graph, NULL, 0, &any));
    events[0] = made(COPY, from, to, 30);
    launch(instantiate(graph, 0));
    RAN(events[0]);
#endif
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {
        CASE(captured),         CASE(built),       CASE(clones), CASE(updates), CASE(child_updates),
        CASE(blocks_that_stay), CASE(first_forms), {0}};
    return run_case(cases, count, words);
}
