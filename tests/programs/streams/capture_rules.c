/* Capture across streams, into a graph of the program's own, and of each kind of work. */
#include "work.h"

static cudaStream_t origin, side;

static void begin(void)
{
    origin = new_stream();
    side = new_stream();
    CHECK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeRelaxed));
}

static cudaGraph_t end(void)
{
    cudaGraph_t graph;
    CHECK(cudaStreamEndCapture(origin, POISON(graph)));
    return graph;
}

static cudaError_t follow(cudaStream_t waiter, cudaStream_t leader)
{
    cudaEvent_t event = new_event();
    CHECK(cudaEventRecord(event, leader));
    cudaError_t status = cudaStreamWaitEvent(waiter, event, 0);
    CHECK(cudaEventDestroy(event));
    return status;
}

/** 0 if @stream is not being captured. */
static unsigned long long capture_id(cudaStream_t stream)
{
    enum cudaStreamCaptureStatus status, same;
    unsigned long long id;
    CHECK(cudaStreamGetCaptureInfo(stream, POISON(status), POISON(id), NULL, NULL, NULL, NULL));
    CHECK(cudaStreamIsCapturing(stream, POISON(same)));
    REQUIRE(status == same && status <= cudaStreamCaptureStatusActive);
    return status ? id : 0;
}

static void fork_and_join(void)
{
    int *numbers = new_numbers(), given = 5;
    begin();
    CHECK(cudaLaunchHostFunc(origin, leave_letter, "a"));
    REQUIRE(!capture_id(side));
    CHECK(follow(side, origin));
    unsigned long long first = capture_id(origin);
    REQUIRE(first && capture_id(side) == first);
    CHECK(cudaMemcpyAsync(numbers, &given, sizeof given, cudaMemcpyHostToDevice, side));
    CHECK(cuLaunchKernel(new_kernel(), 2, 1, 1, 32, 1, 1, 16, origin, NULL, NULL));
    CHECK(follow(origin, side));
    CHECK(cudaLaunchHostFunc(origin, leave_letter, "b"));
    cudaGraph_t graph = end();
    REQUIRE(!capture_id(origin) && !capture_id(side) && ran("") && read_number(numbers) == 0);

    cudaGraphNode_t nodes[4];
    size_t count = 4;
    CHECK(cudaGraphGetNodes(graph, *POISON(nodes), &count));
    REQUIRE(type_of(nodes[1]) == cudaGraphNodeTypeMemcpy && type_of(nodes[2]) == cudaGraphNodeTypeKernel);
    CUDA_KERNEL_NODE_PARAMS kernel;
    CHECK(cuGraphKernelNodeGetParams(nodes[2], POISON(kernel)));
    REQUIRE(kernel.gridDimX == 2 && kernel.blockDimX == 32 && kernel.sharedMemBytes == 16);
    CHECK(cudaGraphGetEdges(graph, NULL, NULL, NULL, POISON(count)));
    REQUIRE(count == 4); // a diamond
    run_once(graph);
    REQUIRE(ran("ab") && read_number(numbers) == 5);

    CHECK(cudaMemcpyAsync(numbers, &given, 3, cudaMemcpyHostToDevice, side));
    begin();
    REQUIRE(capture_id(origin) != first);
}

static void require_failed_end(cudaError_t wanted)
{
    cudaGraph_t graph;
    CHECK_STATUS(cudaStreamEndCapture(origin, POISON(graph)), wanted);
    REQUIRE(!graph && !capture_id(origin) && !capture_id(side));
}

static void mistakes(void)
{
    cudaGraph_t graph;
    begin();
    CHECK(follow(side, origin));
    CHECK(cudaLaunchHostFunc(side, leave_letter, "a"));
    require_failed_end(cudaErrorStreamCaptureUnjoined);

    begin();
    CHECK(follow(side, origin));
    CHECK_STATUS(cudaStreamEndCapture(side, &graph), cudaErrorStreamCaptureUnmatched);
    require_failed_end(cudaErrorStreamCaptureInvalidated);

    begin();
    CHECK(follow(side, origin));
    CHECK_STATUS(cudaStreamSynchronize(side), cudaErrorStreamCaptureUnsupported);
    require_failed_end(cudaErrorStreamCaptureInvalidated);

    cudaGraph_t inner = new_graph();
    add_letter(inner, "a", NULL);
    cudaGraphExec_t executable = instantiate(inner);
    begin();
    CHECK_STATUS(cudaGraphLaunch(executable, origin), cudaErrorStreamCaptureUnsupported);
    require_failed_end(cudaErrorStreamCaptureInvalidated);

    begin();
    CHECK_STATUS(follow(origin, side), cudaErrorStreamCaptureIsolation);
    require_failed_end(cudaErrorStreamCaptureInvalidated);

    begin();
    CHECK(cudaStreamBeginCapture(side, cudaStreamCaptureModeRelaxed));
    CHECK_STATUS(follow(origin, side), cudaErrorStreamCaptureMerge);
    CHECK_STATUS(cudaStreamEndCapture(side, &graph), cudaErrorStreamCaptureInvalidated);
    require_failed_end(cudaErrorStreamCaptureInvalidated);
}

static void own_graph(void)
{
    cudaGraph_t graph = new_graph(), same;
    cudaGraphNode_t first = add_letter(graph, "a", NULL);
    origin = new_stream();
    CHECK(cudaStreamBeginCaptureToGraph(origin, graph, &first, NULL, 1, cudaStreamCaptureModeGlobal));
    CHECK(cudaLaunchHostFunc(origin, leave_letter, "b"));

    enum cudaStreamCaptureStatus status;
    const cudaGraphNode_t *last;
    const cudaGraphEdgeData *data;
    size_t count;
    CHECK(cudaStreamGetCaptureInfo(origin, &status, NULL, POISON(same), POISON(last), POISON(data),
                                   POISON(count)));
    REQUIRE(same == graph && count == 1 && last[0] != first && data[0].type == 0);
    cudaGraphNode_t added = add_letter(graph, "c", last[0]), before;
    CHECK(cudaStreamUpdateCaptureDependencies(origin, &added, NULL, 1, cudaStreamSetCaptureDependencies));
    CHECK(cudaLaunchHostFunc(origin, leave_letter, "d"));
    CHECK(cudaStreamGetCaptureInfo(origin, &status, NULL, NULL, &last, NULL, NULL));
    CHECK(cudaGraphNodeGetDependencies(last[0], POISON(before), NULL, &count));
    REQUIRE(before == added && end() == graph);
    run_once(graph);
    REQUIRE(ran("abcd"));
}

static void other_work(void)
{
    int *numbers = new_numbers();
    cudaEvent_t outside = new_event(), timer = new_event();
    CHECK(cudaEventRecord(outside, 0));
    begin();
    CHECK(cudaStreamWaitEvent(origin, outside, cudaEventWaitExternal));
    CHECK(cudaLaunchHostFunc(origin, leave_letter, "a"));
    CHECK(cuStreamWriteValue32(origin, (uintptr_t)numbers, 3, 0));
    CHECK(cudaEventRecordWithFlags(timer, origin, cudaEventRecordExternal));
    cudaGraph_t graph = end();
    float time;
    REQUIRE(count_nodes(graph) == 4 && ran("") && read_number(numbers) == 0);
    CHECK_STATUS(cudaEventElapsedTime(&time, outside, timer), cudaErrorInvalidResourceHandle);
    run_once(graph);
    REQUIRE(ran("a") && read_number(numbers) == 3);
    CHECK(cudaEventElapsedTime(&time, outside, timer));
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

/** A step that took quadratic time, or recursed along the chain, would not get through this. */
static void long_chain(void)
{
    enum {
        ROUNDS = 50000
    };
    int calls = 0;
    begin();
    for (int round = 0; round < ROUNDS; round++) {
        CHECK(cudaLaunchHostFunc(origin, count_call, &calls));
        CHECK(follow(side, origin));
        CHECK(cudaLaunchHostFunc(side, count_call, &calls));
        CHECK(follow(origin, side));
    }
    cudaGraph_t graph = end();
    cudaGraphExec_t executable = instantiate(graph);
    cudaGraphExecUpdateResultInfo outcome;
    CHECK(cudaGraphExecUpdate(executable, graph, &outcome));
    CHECK(cudaGraphLaunch(executable, origin));
    CHECK(cudaStreamSynchronize(origin));
    REQUIRE(calls == 2 * ROUNDS);
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {CASE(fork_and_join), CASE(mistakes),   CASE(own_graph),
                                              CASE(other_work),    CASE(long_chain), {0}};
    return run_case(cases, count, words);
}
