/* Executable graphs: changing them, their memory, and what they keep alive. */
#include "work.h"

static const size_t size = (size_t)64 << 20;

static int launch_runs(cudaGraphExec_t executable, const char *letters)
{
    CHECK(cudaGraphLaunch(executable, 0));
    return ran(letters);
}

static void updates(void)
{
    cudaGraph_t graph = new_graph(), other = new_graph();
    cudaGraphNode_t first = add_letter(graph, "a", NULL), second = add_letter(graph, "b", first);
    cudaGraphExec_t executable = instantiate(graph);
    CHECK(cudaGraphUpload(executable, 0));
    CHECK(cudaGraphExecHostNodeSetParams(executable, first, &(struct cudaHostNodeParams){leave_letter, "c"}));
    REQUIRE(launch_runs(executable, "cb") && launch_runs(instantiate(graph), "ab"));

    // Nodes pair up by their edges, not by their age.
    cudaGraphExecUpdateResultInfo outcome;
    cudaGraphNode_t late = add_letter(other, "e", NULL), early = add_letter(other, "d", NULL), empty;
    CHECK_STATUS(cudaGraphExecUpdate(executable, other, POISON(outcome)), cudaErrorGraphExecUpdateFailure);
    REQUIRE(outcome.result == cudaGraphExecUpdateErrorTopologyChanged && launch_runs(executable, "cb"));
    CHECK(cudaGraphAddDependencies(other, &early, &late, NULL, 1));
    CHECK(cudaGraphExecUpdate(executable, other, POISON(outcome)));
    REQUIRE(outcome.result == cudaGraphExecUpdateSuccess && !outcome.errorNode && !outcome.errorFromNode);
    CHECK(
        cudaGraphExecHostNodeSetParams(executable, second, &(struct cudaHostNodeParams){leave_letter, "f"}));
    REQUIRE(launch_runs(executable, "df"));

    CHECK(cudaGraphDestroyNode(late));
    CHECK(cudaGraphAddEmptyNode(&empty, other, &early, 1));
    CHECK_STATUS(cudaGraphExecUpdate(executable, other, POISON(outcome)), cudaErrorGraphExecUpdateFailure);
    REQUIRE(outcome.result == cudaGraphExecUpdateErrorNodeTypeChanged && outcome.errorNode == empty);

    cudaGraph_t parent = new_graph(), replacement = new_graph();
    cudaGraphNode_t child;
    CHECK(cudaGraphAddChildGraphNode(&child, parent, NULL, 0, graph));
    executable = instantiate(parent);
    CHECK_STATUS(cudaGraphExecChildGraphNodeSetParams(executable, child, other),
                 cudaErrorGraphExecUpdateFailure);
    add_letter(replacement, "h", add_letter(replacement, "g", NULL));
    CHECK(cudaGraphExecChildGraphNodeSetParams(executable, child, replacement));
    REQUIRE(launch_runs(executable, "gh"));
}

static void switches(void)
{
    int *numbers = new_numbers();
    unsigned enabled;
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t fill;
    CHECK(cudaGraphAddMemsetNode(&fill, graph, NULL, 0, &(struct cudaMemsetParams){numbers, 0, 8, 4, 1, 1}));
    cudaGraphNode_t letter = add_letter(graph, "a", fill);
    cudaGraphExec_t executable = instantiate(graph);
    CHECK_STATUS(cudaGraphNodeSetEnabled(executable, letter, 0), cudaErrorInvalidValue);
    CHECK(cudaGraphNodeSetEnabled(executable, fill, 0));
    CHECK(cudaGraphExecUpdate(executable, graph, &(cudaGraphExecUpdateResultInfo){0}));
    CHECK(cudaGraphNodeGetEnabled(executable, fill, POISON(enabled)));
    REQUIRE(!enabled && launch_runs(executable, "a") && read_number(numbers) == 0);
    CHECK(cudaGraphNodeSetEnabled(executable, fill, 1));
    REQUIRE(launch_runs(executable, "a") && read_number(numbers) == 8);
}

static uint64_t figure(enum cudaGraphMemAttributeType attribute)
{
    uint64_t value;
    CHECK(cudaDeviceGetGraphMemAttribute(0, attribute, POISON(value)));
    return value;
}

static void *add_allocation(cudaGraph_t graph, cudaGraphNode_t *node, size_t after)
{
    struct cudaMemAllocNodeParams wanted = {.poolProps = {.allocType = cudaMemAllocationTypePinned,
                                                          .location = {cudaMemLocationTypeDevice, 0}},
                                            .bytesize = size},
                                  got;
    cudaGraphNode_t before = after ? *node : NULL;
    CHECK(cudaGraphAddMemAllocNode(POISON(*node), graph, &before, after, &wanted));
    CHECK(cudaGraphMemAllocNodeGetParams(*node, POISON(got)));
    REQUIRE(wanted.dptr && got.dptr == wanted.dptr && got.bytesize == size);
    return wanted.dptr;
}

static void memory(void)
{
    cudaGraph_t graph = new_graph(), clone;
    cudaGraphNode_t node, freeing;
    void *brief = add_allocation(graph, &node, 0), *got;
    CHECK(cudaGraphAddMemFreeNode(POISON(freeing), graph, &node, 1, brief));
    CHECK(cudaGraphMemFreeNodeGetParams(freeing, POISON(got)));
    void *kept = add_allocation(graph, &freeing, 1);
    REQUIRE(got == brief && figure(cudaGraphMemAttrUsedMemHigh) == 0);
    CHECK_STATUS(cudaGraphClone(&clone, graph), cudaErrorNotSupported);

    cudaGraphExec_t executable = instantiate(graph);
    CHECK(cudaGraphLaunch(executable, 0));
    REQUIRE(figure(cudaGraphMemAttrUsedMemCurrent) == size && figure(cudaGraphMemAttrUsedMemHigh) == size);
    CHECK_STATUS(cudaGraphLaunch(executable, 0), cudaErrorInvalidValue);
    CHECK(cudaFree(kept));
    CHECK(cudaGraphExecDestroy(executable));

    unsigned long long flags;
    CHECK(cudaGraphInstantiateWithFlags(POISON(executable), graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
    CHECK(cudaGraphExecGetFlags(executable, POISON(flags)));
    REQUIRE(flags == cudaGraphInstantiateFlagAutoFreeOnLaunch);
    CHECK(cudaGraphLaunch(executable, 0));
    CHECK(cudaGraphLaunch(executable, 0));
    CHECK(cudaGraphExecDestroy(executable));
    CHECK(cudaGraphDestroy(graph));
    CHECK(cudaMemset(kept, 0, 4)); // An allocation outlives its graph.
    CHECK(cudaFree(kept));

    REQUIRE(figure(cudaGraphMemAttrReservedMemCurrent) >= size);
    CHECK(cudaDeviceGraphMemTrim(0));
    REQUIRE(figure(cudaGraphMemAttrReservedMemCurrent) == 0 &&
            figure(cudaGraphMemAttrReservedMemHigh) >= size);
    CHECK_STATUS(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, &(uint64_t){1}),
                 cudaErrorInvalidValue);
    CHECK(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, &(uint64_t){0}));
    REQUIRE(figure(cudaGraphMemAttrReservedMemHigh) == 0);

    // An address is free again. The two may have been one, as their lives did not overlap.
    got = add_allocation(new_graph(), &node, 0);
    REQUIRE(got == kept || got == brief);
}

static void user_objects(void)
{
    cudaGraph_t graph = new_graph();
    cudaUserObject_t object;
    CHECK(cudaUserObjectCreate(POISON(object), "z", leave_letter, 1, cudaUserObjectNoDestructorSync));
    CHECK(cudaUserObjectRetain(object, 2));
    CHECK(cudaGraphRetainUserObject(graph, object, 2, cudaGraphUserObjectMove));
    CHECK(cudaGraphRetainUserObject(graph, object, 1, 0));
    CHECK(cudaUserObjectRelease(object, 1));
    CHECK(cudaGraphReleaseUserObject(graph, object, 2));
    cudaGraphExec_t executable = instantiate(graph);
    CHECK(cudaGraphDestroy(graph));
    REQUIRE(ran(""));
    CHECK(cudaGraphExecDestroy(executable));
    REQUIRE(ran("z"));
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {
        CASE(updates), CASE(switches), CASE(memory), CASE(user_objects), {0}};
    return run_case(cases, count, words);
}
