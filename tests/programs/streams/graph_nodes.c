/* Graphs that are built node by node: their shape, and each type's parameters. */
#include "work.h"

static void shape(void)
{
    cudaGraph_t graph = new_graph(), clone;
    cudaGraphNode_t late = add_letter(graph, "c", NULL), early = add_letter(graph, "a", NULL);
    cudaGraphNode_t middle = add_letter(graph, "b", early), from[3], to[3], found;
    CHECK(cudaGraphAddDependencies(graph, &middle, &late, NULL, 1));
    CHECK_STATUS(cudaGraphAddDependencies(graph, &middle, &late, NULL, 1), cudaErrorInvalidValue);
    size_t count = 3;
    CHECK(cudaGraphGetRootNodes(graph, *POISON(from), &count));
    REQUIRE(count == 1 && from[0] == early && !from[1] && !from[2]);
    count = 3;
    CHECK(cudaGraphGetEdges(graph, *POISON(from), *POISON(to), NULL, &count));
    REQUIRE(count == 2 && !from[2] && !to[2]);
    for (int edge = 0; edge < 2; edge++)
        REQUIRE(from[edge] == early ? to[edge] == middle : from[edge] == middle && to[edge] == late);
    CHECK(cudaGraphNodeGetDependentNodes(middle, *POISON(to), NULL, &count));
    REQUIRE(count == 1 && to[0] == late);

    CHECK(cudaGraphClone(POISON(clone), graph));
    CHECK(cudaGraphNodeFindInClone(POISON(found), middle, clone));
    CHECK(cudaGraphNodeGetDependencies(found, from, NULL, &count));
    CHECK(cudaGraphNodeFindInClone(&found, early, clone));
    REQUIRE(found == from[0] && found != early);
    CHECK_STATUS(cudaGraphAddDependencies(graph, &found, &late, NULL, 1), cudaErrorInvalidValue);
    CHECK(cudaGraphDestroyNode(found));
    CHECK_STATUS(cudaGraphNodeFindInClone(&found, early, clone), cudaErrorInvalidValue);
    run_once(clone);
    REQUIRE(ran("bc"));

    cudaGraphExec_t executable;
    cudaGraphInstantiateParams how = {0};
    CHECK(cudaGraphAddDependencies(graph, &late, &early, NULL, 1));
    CHECK_STATUS(cudaGraphInstantiateWithParams(&executable, graph, &how), cudaErrorInvalidValue);
    REQUIRE(how.result_out == cudaGraphInstantiateInvalidStructure);
    CHECK(cudaGraphRemoveDependencies(graph, &late, &early, NULL, 1));
    CHECK_STATUS(cudaGraphRemoveDependencies(graph, &late, &early, NULL, 1), cudaErrorInvalidValue);
    CHECK(cudaGraphDebugDotPrint(graph, "graph.dot", 0));
    run_once(graph);
    REQUIRE(ran("abc"));
}

static void kernels(void)
{
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t first, second, found;
    CUDA_KERNEL_NODE_PARAMS given = {.func = new_kernel(), 1, 2, 3, 4, 5, 6, 7}, got;
    CHECK(cuGraphAddKernelNode(POISON(first), graph, NULL, 0, &given));
    CHECK(cuGraphAddKernelNode(&second, graph, NULL, 0, &given));
    given.gridDimZ = 9;
    CHECK(cuGraphKernelNodeSetParams(second, &given));
    CHECK(cuGraphKernelNodeGetParams(second, POISON(got)));
    REQUIRE(got.func == given.func && got.gridDimZ == 9 && got.blockDimZ == 6 && !got.extra);
    given.blockDimX = 2048;
    CHECK_STATUS(cuGraphKernelNodeSetParams(second, &given), CUDA_ERROR_INVALID_VALUE);
    CHECK_STATUS(cudaGraphHostNodeGetParams(second, &(struct cudaHostNodeParams){0}), cudaErrorInvalidValue);

    cudaKernelNodeAttrValue value = {.cooperative = 1};
    CHECK(cudaGraphKernelNodeSetAttribute(first, cudaKernelNodeAttributeCooperative, &value));
    CHECK(cudaGraphKernelNodeCopyAttributes(second, first));
    CHECK(cudaGraphKernelNodeGetAttribute(second, cudaKernelNodeAttributeCooperative, POISON(value)));
    REQUIRE(value.cooperative == 1);

    cudaGraphEdgeData data = {.from_port = cudaGraphKernelNodePortProgrammatic,
                              .type = cudaGraphDependencyTypeProgrammatic};
    size_t count = 1;
    CHECK(cudaGraphAddDependencies(graph, &first, &second, &data, 1));
    CHECK_STATUS(cudaGraphNodeGetDependencies(second, &found, NULL, &count), cudaErrorLossyQuery);
    CHECK(cudaGraphNodeGetDependencies(second, POISON(found), POISON(data), &count));
    REQUIRE(found == first && data.type == cudaGraphDependencyTypeProgrammatic && data.to_port == 0);
    run_once(graph);
}

static void copies(void)
{
    int *numbers = new_numbers(), rows[2][2] = {{0}}, one = 0;
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t fill, box, line;
    struct cudaMemsetParams filling = {numbers, 16, 0x01020304, 4, 1, 2}, filled;
    CHECK(cudaGraphAddMemsetNode(POISON(fill), graph, NULL, 0, &filling));
    CHECK(cudaGraphMemsetNodeGetParams(fill, POISON(filled)));
    REQUIRE(memcmp(&filled, &filling, sizeof filled) == 0);

    struct cudaGraphNodeParams any = {.type = cudaGraphNodeTypeMemcpy};
    any.memcpy.copyParams = (struct cudaMemcpy3DParms){.srcPtr = {numbers, 16, 16, 2},
                                                       .dstPtr = {rows, 8, 8, 2},
                                                       .extent = {8, 2, 1},
                                                       .kind = cudaMemcpyDeviceToHost};
    CHECK(cudaGraphAddNode(POISON(box), graph, &fill, NULL, 1, &any));
    struct cudaMemcpy3DParms got;
    CHECK(cudaGraphMemcpyNodeGetParams(box, POISON(got)));
    REQUIRE(got.srcPtr.ptr == numbers && got.dstPtr.ptr == rows && got.srcPtr.pitch == 16 && !got.srcArray);
    REQUIRE(got.extent.width == 8 && got.extent.height == 2 && got.kind == cudaMemcpyDeviceToHost);

    CHECK_STATUS(cudaGraphAddMemcpyNode1D(&line, graph, NULL, 0, &one, numbers, 257, cudaMemcpyDeviceToHost),
                 cudaErrorInvalidValue);
    CHECK(cudaGraphAddMemcpyNode1D(POISON(line), graph, &fill, 1, &one, numbers + 1, 4,
                                   cudaMemcpyDeviceToHost));
    CHECK(cudaGraphMemcpyNodeSetParams1D(line, &one, numbers + 4, 4, cudaMemcpyDeviceToHost));
    REQUIRE(count_nodes(graph) == 3 && read_number(numbers) == 0);
    run_once(graph);
    CHECK(cudaDeviceSynchronize());
    REQUIRE(one == 0x01020304 && rows[0][0] == one && rows[1][0] == one && !rows[0][1] && !rows[1][1]);
}

static void children(void)
{
    cudaGraph_t graph = new_graph(), child = new_graph(), embedded;
    cudaGraphNode_t node, record, wait, empty;
    cudaGraphNode_t letter = add_letter(child, "?", NULL);
    struct cudaHostNodeParams call = {leave_letter, "a"};
    CHECK(cudaGraphHostNodeSetParams(letter, &call));
    CHECK(cudaGraphHostNodeGetParams(letter, POISON(call)));
    REQUIRE(call.fn == leave_letter && strcmp(call.userData, "a") == 0);
    CHECK(cudaGraphAddChildGraphNode(POISON(node), graph, NULL, 0, child));
    CHECK(cudaGraphDestroy(child)); // The node has a clone, which the program may change.
    CHECK(cudaGraphChildGraphNodeGetGraph(node, POISON(embedded)));
    CHECK(cudaGraphGetNodes(embedded, &letter, &(size_t){1}));
    add_letter(embedded, "b", letter);

    cudaEvent_t event = new_event(), got;
    CHECK(cudaGraphAddEventRecordNode(POISON(record), graph, &node, 1, new_event()));
    CHECK(cudaGraphEventRecordNodeSetEvent(record, event));
    CHECK(cudaGraphEventRecordNodeGetEvent(record, POISON(got)));
    REQUIRE(got == event);
    CHECK(cudaGraphAddEventWaitNode(POISON(wait), graph, &record, 1, event));
    CHECK(cudaGraphEventWaitNodeGetEvent(wait, POISON(got)));
    CHECK(cudaGraphAddEmptyNode(POISON(empty), graph, &wait, 1));
    REQUIRE(got == event && type_of(wait) == cudaGraphNodeTypeWaitEvent &&
            type_of(empty) == cudaGraphNodeTypeEmpty);
    add_letter(graph, "c", empty);
    run_once(graph);
    REQUIRE(ran("abc"));
}

static cudaGraph_t *add_conditional(cudaGraph_t graph, enum cudaGraphConditionalNodeType type,
                                    unsigned bodies, unsigned value)
{
    cudaGraphNode_t node;
    struct cudaGraphNodeParams any = {.type = cudaGraphNodeTypeConditional,
                                      .conditional = {.type = type, .size = bodies}};
    CHECK(cudaGraphConditionalHandleCreate(POISON(any.conditional.handle), graph, value,
                                           cudaGraphCondAssignDefault));
    CHECK(cudaGraphAddNode(&node, graph, NULL, NULL, 0, &any));
    return any.conditional.phGraph_out;
}

/** The bodies that run, as a sum: the first adds 1, the second 20 and the third 300. */
static int body_run(enum cudaGraphConditionalNodeType type, unsigned count, unsigned value)
{
    int *numbers = new_numbers();
    cudaGraph_t graph = new_graph(), *bodies = add_conditional(graph, type, count, value);
    cudaGraphNode_t fill;
    for (unsigned body = 0; body < count; body++)
        CHECK(cudaGraphAddMemsetNode(&fill, bodies[body], NULL, 0,
                                     &(struct cudaMemsetParams){numbers + body, 0, body + 1, 4, 1, 1}));
    run_once(graph);
    return read_number(numbers) + read_number(numbers + 1) * 10 + read_number(numbers + 2) * 100;
}

static void conditions(void)
{
    REQUIRE(body_run(cudaGraphCondTypeIf, 1, 0) == 0);
    REQUIRE(body_run(cudaGraphCondTypeIf, 2, 7) == 1);
    REQUIRE(body_run(cudaGraphCondTypeIf, 2, 0) == 20);
    REQUIRE(body_run(cudaGraphCondTypeSwitch, 3, 2) == 300);
    REQUIRE(body_run(cudaGraphCondTypeSwitch, 3, 3) == 0);
    REQUIRE(body_run(cudaGraphCondTypeWhile, 1, 0) == 0);

    cudaGraph_t graph = new_graph();
    add_letter(*add_conditional(graph, cudaGraphCondTypeIf, 1, 0), "a", NULL);
    CHECK_STATUS(cudaGraphInstantiate(&(cudaGraphExec_t){0}, graph, 0), cudaErrorInvalidValue);
}

/** A GPU would never leave this loop. */
static void endless_loop(void)
{
    REQUIRE(body_run(cudaGraphCondTypeWhile, 1, 1) == 1);
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {
        CASE(shape), CASE(kernels), CASE(copies), CASE(children), CASE(conditions), CASE(endless_loop), {0}};
    return run_case(cases, count, words);
}
