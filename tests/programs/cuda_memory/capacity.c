/* How a card's memory is used up. Each figure is what an H100 gave, with nothing else running on it. */
#include "blocks.h"

static size_t free_bytes(void)
{
    size_t available, total;
    CHECK(cuMemGetInfo(&available, &total));
    return available;
}

static void equal_blocks(void)
{
    static const struct {
        size_t count, size, mib;
    } rows[] = {{8192, 1, 4},      {8192, 513, 8},     {128, 100000, 14},     {128, 300000, 44},
                {128, 600000, 86}, {128, 700000, 128}, {16, MIB, 16},         {16, MIB + 1, 32},
                {16, 2 * MIB, 32}, {16, 3 * MIB, 64},  {16, 2 * MIB + 1, 64}, {16, 100 * MIB + 1, 1632}};
    static char *blocks[8192];
    size_t before = free_bytes();
    for (size_t row = 0; row < COUNT(rows); row++) {
        for (size_t index = 0; index < rows[row].count; index++)
            blocks[index] = device_block(rows[row].size);
        REQUIRE(before - free_bytes() == rows[row].mib * MIB);
        for (size_t index = 0; index < rows[row].count; index++)
            CHECK(cudaFree(blocks[index]));
        REQUIRE(free_bytes() == before);
    }
}

static void mixed_blocks(void)
{
    const size_t sizes[] = {100, MIB / 2, 4096, MIB, 300000, MIB + MIB / 2, 100, 3 * MIB, 100, MIB / 2};
    const size_t mib_with[] = {2, 2, 2, 2, 2, 4, 4, 8, 8, 8}, before = free_bytes();
    char *blocks[COUNT(sizes)];
    for (size_t index = 0; index < COUNT(sizes); index++) {
        blocks[index] = device_block(sizes[index]);
        REQUIRE(before - free_bytes() == mib_with[index] * MIB);
    }
    for (size_t index = COUNT(sizes); index--;) {
        REQUIRE(before - free_bytes() == mib_with[index] * MIB);
        CHECK(cudaFree(blocks[index]));
    }
    REQUIRE(free_bytes() == before);
}

static void last_page(void)
{
    size_t pages = free_bytes() / (2 * MIB);
    CHECK_STATUS(cudaMalloc(&(void *){0}, pages * 2 * MIB), cudaErrorMemoryAllocation);
    CHECK(cudaFree(device_block((pages - 1) * 2 * MIB)));
}

static void array(void)
{
    size_t before = free_bytes();
    CHECK(cuArrayCreate(&(CUarray){0}, &(CUDA_ARRAY_DESCRIPTOR){1000, 1000, CU_AD_FORMAT_FLOAT, 1}));
    REQUIRE(before - free_bytes() == 4 * MIB);
}

static void graph_keeps_its_memory(void)
{
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    void *block;
    uint64_t reserved;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(cudaMallocAsync(&block, 50 * MIB, stream));
    CHECK(cudaFreeAsync(block, stream));
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    size_t before = free_bytes();
    CHECK(cudaGraphLaunch(executable, stream));
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaGraphExecDestroy(executable));
    CHECK(cudaGraphDestroy(graph));
    CHECK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &reserved));
    REQUIRE(reserved == 64 * MIB && before - free_bytes() == reserved);
    CHECK(cudaDeviceGraphMemTrim(0));
    REQUIRE(free_bytes() == before);
}

/** Every thread that the card can hold at once has a stack. */
static void stacks_of_h100(void)
{
    size_t before = free_bytes();
    CHECK(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 8192));
    REQUIRE(before - free_bytes() == 1848 * MIB);
    CHECK(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 1024));
    REQUIRE(free_bytes() == before);
}

/** Prints the GPU's size, and what its first context takes. */
static void context(void)
{
    size_t available, total;
    CHECK(cuMemGetInfo(&available, &total));
    printf("%zu %zu\n", total, total - available);
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {
        CASE(equal_blocks),           CASE(mixed_blocks),   CASE(last_page), CASE(array),
        CASE(graph_keeps_its_memory), CASE(stacks_of_h100), CASE(context),   {0}};
    return run_on_device(cases, count, words);
}
