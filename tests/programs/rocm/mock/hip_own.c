// Programs for which HIP takes memory of its own. Each prints what HIP says is in use when the GPU is
// fullest.
#include "cases.h"
#include "rocm/hip_launches.h"

#define MIB ((size_t)1 << 20)

static size_t free_bytes(void)
{
    size_t available, capacity;
    CHECK(hipMemGetInfo(&available, &capacity));
    return available;
}

static void print_used(void)
{
    size_t available, capacity;
    CHECK(hipMemGetInfo(&available, &capacity));
    printf("%zu\n", capacity - available);
}

/** The device's figure is always read at a failure. */
static void run_out(void)
{
    void *block;
    print_used();
    CHECK_STATUS(hipMalloc(&block, free_bytes() + 2 * MIB), hipErrorOutOfMemory);
}

static void fill_up_but(size_t left)
{
    void *block;
    CHECK(hipMalloc(&block, free_bytes() / (2 * MIB) * 2 * MIB - left));
}

static hipStream_t used_stream(void *block)
{
    hipStream_t stream;
    CHECK(hipStreamCreate(&stream));
    CHECK(hipMemsetAsync(block, 0, 1000, stream));
    CHECK(hipStreamSynchronize(stream));
    return stream;
}

static void streams(void)
{
    void *block;
    hipStream_t stream;
    CHECK(hipMalloc(&block, 2 * MIB));
    for (int i = 0; i < 12; i++)
        used_stream(block);
    for (int i = 0; i < 5; i++) {
        CHECK(hipStreamCreateWithPriority(&stream, 0, 0));
        CHECK(hipStreamDestroy(stream));
    }
    CHECK(hipExtStreamCreateWithCUMask(&stream, 1, (uint32_t[]){1}));
    CHECK(hipStreamDestroy(stream));
    run_out();
}

static void stream_too_many(void)
{
    hipStream_t stream;
    CHECK(hipStreamCreate(&stream));
    fill_up_but(8 * MIB);
    while (hipStreamCreate(&stream) == hipSuccess)
        continue;
}

static void odd_sizes(void)
{
    void *block;
    for (int i = 0; i < 100; i++)
        CHECK(hipMalloc(&block, MIB + 4096));
    run_out();
}

static void scattered(void)
{
    static void *blocks[3200];
    for (int i = 0; i < 3200; i++)
        CHECK(hipMalloc(&blocks[i], 2 * MIB / 32));
    for (int i = 0; i < 3200; i++)
        CHECK(hipFree(i % 32 ? blocks[i] : NULL));
    run_out();
}

static void pools_and_arrays(void)
{
    void *block;
    hipArray_t array;
    hipStream_t stream;
    hipChannelFormatDesc bytes = {8, 0, 0, 0, hipChannelFormatKindUnsigned};
    CHECK(hipStreamCreate(&stream));
    for (int i = 0; i < 30; i++) {
        CHECK(hipMallocAsync(&block, MIB + 4096, stream));
        CHECK(hipMallocArray(&array, &bytes, 1024, 2100, 0));
    }
    CHECK(hipFreeArray(array));
    CHECK(hipFreeAsync(block, stream));
    CHECK(hipStreamSynchronize(stream));
    run_out();
}

static void *block_of_graph(hipStream_t stream, size_t size, unsigned flags, int launches)
{
    void *block;
    hipGraph_t graph;
    hipGraphExec_t executable;
    CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    CHECK(hipMallocAsync(&block, size, stream));
    CHECK(hipStreamEndCapture(stream, &graph));
    CHECK(hipGraphInstantiateWithFlags(&executable, graph, flags));
    for (int i = 0; i < launches; i++) {
        CHECK(hipGraphLaunch(executable, stream));
        CHECK(hipStreamSynchronize(stream));
    }
    return block;
}

static hipStream_t new_stream(void)
{
    hipStream_t stream;
    CHECK(hipStreamCreate(&stream));
    return stream;
}

static void borrow(hipStream_t stream, size_t size)
{
    void *block;
    CHECK(hipMallocAsync(&block, size, stream));
    CHECK(hipFreeAsync(block, stream));
    CHECK(hipStreamSynchronize(stream));
}

static hipMemPool_t default_pool(void)
{
    hipMemPool_t pool;
    CHECK(hipDeviceGetDefaultMemPool(&pool, 0));
    return pool;
}

static void pool_refilled(void)
{
    hipStream_t stream = new_stream();
    for (int i = 0; i < 120; i++) {
        borrow(stream, 128 * MIB);
        CHECK(hipMemPoolTrimTo(default_pool(), 0));
    }
}

static void pool_idle(void)
{
    CHECK(hipMemPoolSetAttribute(default_pool(), hipMemPoolAttrReleaseThreshold, &(uint64_t){UINT64_MAX}));
    borrow(new_stream(), 600 * MIB);
    run_out();
}

static void graph_keeps(void)
{
    block_of_graph(new_stream(), 600 * MIB, 0, 1);
    run_out();
}

static void graph_frees_on_launch(void)
{
    block_of_graph(new_stream(), 100 * MIB, 1, 4);
    run_out();
}

// HIP 7.2 never gives this back to the GPU.
static void graph_is_trimmed(void)
{
    hipStream_t stream = new_stream();
    CHECK(hipFreeAsync(block_of_graph(stream, 100 * MIB, 0, 1), stream));
    CHECK(hipStreamSynchronize(stream));
    CHECK(CALL_NEWER(hipDeviceGraphMemTrim, 0));
    fill_up_but(64 * MIB);
    run_out();
}

static void graph_too_large(void)
{
    hipStream_t stream = new_stream();
    fill_up_but(64 * MIB);
    block_of_graph(stream, 100 * MIB, 0, 1);
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {
        CASE(streams),          CASE(stream_too_many),  CASE(odd_sizes),
        CASE(scattered),        CASE(pools_and_arrays), CASE(pool_refilled),
        CASE(pool_idle),        CASE(graph_keeps),      CASE(graph_frees_on_launch),
        CASE(graph_is_trimmed), CASE(graph_too_large),  {0}};
    return run_case(cases, count, words);
}
