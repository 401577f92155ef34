/* What programs do with graphs, right and wrong. COUNT in the environment says how often. */
#include "cases.h"
#include "driver.h"

static int rounds(void)
{
    REQUIRE(getenv("COUNT"));
    return (int)strtol(getenv("COUNT"), NULL, 10);
}

static CUdeviceptr allocate(size_t size)
{
    CUdeviceptr block;
    CHECK(cuMemAlloc(&block, size));
    return block;
}

__attribute__((noinline)) static CUdeviceptr capture_block(size_t size)
{
    CUdeviceptr block;
    CHECK(cuMemAllocAsync(&block, size, stream));
    return block;
}

/** Destroying a graph does not free what its last launch allocated. */
static void forgetful(void)
{
    start();
    for (int round = 0; round < rounds(); round++) {
        CUdeviceptr input = allocate(100 * MIB);
        begin_capture();
        capture_block(64 * MIB);
        CUgraph graph = end_capture();
        CUgraphExec executable = instantiate(graph, CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
        CHECK(cuGraphDestroy(graph));
        for (int again = 0; again < 1 + (getenv("RELAUNCH") != NULL); again++)
            if (cuGraphLaunch(executable, stream))
                return;
        CHECK(cuGraphExecDestroy(executable));
        CHECK(cuMemFree(input));
    }
}

/** Each launch reads four words in, and has a scratch block and a result that the next one frees. */
static void server(void)
{
    static int words[4];
    start();
    CUdeviceptr input = allocate(BYTES);
    begin_capture();
    CUdeviceptr scratch = capture_block(8 * MIB);
    for (int index = 0; index < 4; index++)
        CHECK(cuMemcpyHtoDAsync(input + 4 * index, &words[index], 4, stream));
    CUdeviceptr result;
    CHECK(cuMemAllocAsync(&result, 4096, stream));
    CHECK(cuMemFreeAsync(scratch, stream));
    CUgraphExec executable = instantiate(end_capture(), CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
    for (int round = rounds(); round > 0; round--)
        CHECK(cuGraphLaunch(executable, stream));
    CHECK(cuMemFree(result));
    CHECK(cuMemFree(input));
}

static void long_chain(void)
{
    start();
    CUdeviceptr block = allocate(BYTES);
    begin_capture();
    for (int index = rounds(); index > 0; index--)
        CHECK(cuMemcpyDtoDAsync(block, block + 8, 8, stream));
    CUgraphExec executable = instantiate(end_capture(), 0);
    for (int round = 0; round < 10; round++)
        launch(executable);
}

static CUgraph kernels_only(int count)
{
    CUmodule module;
    CUfunction function;
    CHECK(cuModuleLoadData(&module,
                           ".version 8.0\n.target sm_50\n.address_size 64\n.visible .entry idle() { ret; }"));
    CHECK(cuModuleGetFunction(&function, module, "idle"));
    begin_capture();
    for (int index = 0; index < count; index++)
        CHECK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
    return end_capture();
}

static void kernels(void)
{
    start();
    allocate(MIB);
    CUgraph graph = kernels_only(rounds());
    CUgraphExec executable;
    if (cuGraphInstantiateWithFlags(&executable, graph, 0))
        return;
    for (int round = 0; round < 20; round++) {
        CHECK(cuGraphExecUpdate(executable, graph, &(CUgraphExecUpdateResultInfo){0}));
        if (cuGraphLaunch(executable, stream))
            return;
    }
    CHECK(cuGraphExecDestroy(executable));
}

static void upload_too_much(void)
{
    start();
    begin_capture();
    CHECK(cuMemFreeAsync(capture_block(600 * MIB), stream));
    capture_block(500 * MIB);
    capture_block(700 * MIB);
    CHECK_STATUS(cuGraphUpload(instantiate(end_capture(), 0), stream), CUDA_ERROR_OUT_OF_MEMORY);
}

static void run_conditional(int with_copy)
{
    start();
    CUdeviceptr block = allocate(BYTES);
    CUgraph graph = new_graph();
    CUgraphNode node;
    CUgraphNodeParams any = {.type = CU_GRAPH_NODE_TYPE_CONDITIONAL};
    any.conditional =
        (CUDA_CONDITIONAL_NODE_PARAMS){.type = CU_GRAPH_COND_TYPE_IF, .size = 1, .ctx = context};
    CHECK(cuGraphConditionalHandleCreate(&any.conditional.handle, graph, context, 1, 1));
    CHECK(cuGraphAddNode(&node, graph, NULL, NULL, 0, &any));
    CUDA_MEMCPY3D box = copy_of(block, block + 8, 8);
    CUgraph body = any.conditional.phGraph_out[0];
    CHECK(cuGraphAddChildGraphNode(&node, body, NULL, 0, kernels_only(1)));
    if (with_copy)
        CHECK(cuGraphAddMemcpyNode(&node, body, NULL, 0, &box, context));
    launch(instantiate(graph, 0));
}

static void conditional_kernel(void)
{
    run_conditional(0);
}

static void conditional_copy(void)
{
    run_conditional(1);
}

static void device_kernel(void)
{
    start();
    allocate(BYTES);
    launch(instantiate(kernels_only(1), CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH));
}

static void device_copy(void)
{
    start();
    CUdeviceptr block = allocate(BYTES);
    begin_capture();
    CHECK(cuMemcpyDtoDAsync(block, block + 8, 8, stream));
    CHECK(cuGraphUpload(instantiate(end_capture(), CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH), stream));
}

/** Graphs within graphs, deeper than the library follows. */
static void too_deep(void)
{
    start();
    allocate(BYTES);
    begin_capture();
    capture_block(MIB);
    CUgraph graph = end_capture();
    for (int depth = 0; depth < 40; depth++) {
        CUgraphNodeParams any = {.type = CU_GRAPH_NODE_TYPE_GRAPH};
        any.graph = (CUDA_CHILD_GRAPH_NODE_PARAMS){graph, CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE};
        CUgraphNode node;
        CHECK(cuGraphAddNode(&node, graph = new_graph(), NULL, NULL, 0, &any));
    }
    launch(instantiate(graph, 0));
}

static void *build_and_launch(void *number)
{
    CUstream own;
    CUgraph graph;
    CUdeviceptr block;
    CHECK(cuCtxSetCurrent(context));
    CHECK(cuStreamCreate(&own, CU_STREAM_NON_BLOCKING));
    for (int round = 0; round < rounds(); round++) {
        CHECK(cuStreamBeginCapture(own, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
        CHECK(cuMemAllocAsync(&block, 1000 + (size_t) * (int *)number, own));
        CHECK(cuMemFreeAsync(block, own));
        CHECK(cuStreamEndCapture(own, &graph));
        CUgraphExec executable = instantiate(graph, 0);
        CHECK(cuGraphLaunch(executable, own));
        CHECK(cuGraphLaunch(executable, own));
        CHECK(cuGraphExecDestroy(executable));
        CHECK(cuGraphDestroy(graph));
    }
    return NULL;
}

static void threads(void)
{
    start();
    on_threads(build_and_launch);
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {
        CASE(forgetful),        CASE(server),          CASE(long_chain),
        CASE(kernels),          CASE(upload_too_much), CASE(conditional_kernel),
        CASE(conditional_copy), CASE(device_kernel),   CASE(device_copy),
        CASE(too_deep),         CASE(threads),         {0}};
    return run_case(cases, count, words);
}
