/* Calls in which the driver takes memory for itself. Each says what it must be charged. */
#include <cuda_runtime_api.h>

#include "kernels.h"

#define CHARGE(kind, size, name) expect("overhead kind=%s size=%lld name=%s", kind, (long long)(size), name)
#define NAMELESS "null"

/** Leave fewer than @least bytes free. */
static void fill_with_streams(size_t least)
{
    CUstream stream;
    for (size_t free_bytes, total; !cuMemGetInfo(&free_bytes, &total) && free_bytes >= least;) {
        CHECK(cuStreamCreate(&stream, 0));
        CHARGE("stream", STREAM_BYTES, NAMELESS);
    }
}

/** Leave room for a kernel, but not for a module. */
static void fill(void)
{
    size_t free_bytes, total;
    CUdeviceptr block;
    REQUIRE(!cuMemGetInfo(&free_bytes, &total) &&
            !cuMemAlloc(&block, (free_bytes / (2 * MIB) - 1) * 2 * MIB));
    fill_with_streams(MIB);
}

static void modules(void)
{
    use_primary();
    CUmodule module[4];
    CUfunction function;
    FILE *file = fopen("kernels.ptx", "w");
    REQUIRE(file && fputs(ptx, file) >= 0 && !fclose(file));
    CHECK(cuModuleLoad(&module[0], "kernels.ptx"));
    CHARGE("code", MODULE_BYTES, NAMELESS);
    CHECK(cuModuleLoadData(&module[1], ptx));
    CHARGE("code", MODULE_BYTES, NAMELESS);
    CHECK(cuModuleLoadDataEx(&module[2], ptx, 0, NULL, NULL));
    CHARGE("code", MODULE_BYTES, NAMELESS);
    CHECK(cuModuleLoadFatBinary(&module[3], ptx));
    CHARGE("code", MODULE_BYTES, NAMELESS);
    CHECK(cuModuleGetFunction(&function, module[1], "scale"));
    CHARGE("code", KERNEL_BYTES, "scale");
    CHECK(cuModuleGetFunction(&function, module[1], "scale"));
    CHECK(cuFuncLoad(function));
    CHECK(LAUNCH(function, NULL));
    CHECK_STATUS(cuModuleGetFunction(&function, module[1], NULL), CUDA_ERROR_INVALID_VALUE);
    CHECK_STATUS(cuModuleLoad(&module[0], "missing.ptx"), CUDA_ERROR_FILE_NOT_FOUND);
    CHECK(cuModuleUnload(module[1]));
    CHARGE("code", -MODULE_BYTES - KERNEL_BYTES, NAMELESS);
}

static void libraries(void)
{
    use_primary();
    CUlibrary library = new_library(ptx), other;
    CUmodule module;
    CUfunction function;
    CUdeviceptr variable;
    CHECK(cuLibraryGetModule(&module, library));
    CHARGE("code", MODULE_BYTES, NAMELESS);
    CHECK(cuModuleGetFunction(&function, module, "by_name"));
    CHARGE("code", KERNEL_BYTES, "by_name");
    CHECK(cuKernelGetFunction(&function, kernel_of(library, "by_kernel")));
    CHARGE("code", KERNEL_BYTES, "by_kernel");
    CHECK(cuFuncLoad((CUfunction)kernel_of(library, "ahead")));
    CHARGE("code", KERNEL_BYTES, "ahead");
    CHECK(cuLibraryUnload(library));
    CHARGE("code", -MODULE_BYTES - 3 * KERNEL_BYTES, NAMELESS);

    FILE *file = fopen("kernels.ptx", "w");
    REQUIRE(file && fputs(ptx, file) >= 0 && !fclose(file));
    CHECK(cuLibraryLoadFromFile(&other, "kernels.ptx", NULL, NULL, 0, NULL, NULL, 0));
    CHECK(cuLibraryGetGlobal(&variable, NULL, other, "table"));
    CHARGE("code", MODULE_BYTES, NAMELESS);
}

static void launches(void)
{
    use_primary();
    CUlibrary library = new_library(ptx);
    CUlaunchConfig shape = {1, 1, 1, 1, 1, 1, 0, NULL, NULL, 0};
    dim3 one = {1, 1, 1};
    for (int round = 0; round < 3; round++) {
        CHECK(LAUNCH(kernel_of(library, "plain"), NULL));
        if (!round)
            CHARGE("code", MODULE_BYTES + KERNEL_BYTES, "plain");
        CHECK(cuLaunchKernelEx(&shape, (CUfunction)kernel_of(library, "configured"), NULL, NULL));
        if (!round)
            CHARGE("code", KERNEL_BYTES, "configured");
        CUfunction together = (CUfunction)kernel_of(library, "together");
        CHECK(cuLaunchCooperativeKernel(together, 1, 1, 1, 1, 1, 1, 0, NULL, NULL));
        if (!round)
            CHARGE("code", KERNEL_BYTES, "together");
        CHECK(cudaLaunchKernel(kernel_of(library, "from_runtime"), one, one, NULL, 0, NULL));
        if (!round)
            CHARGE("code", KERNEL_BYTES, "from_runtime");
    }
    CHECK_STATUS(cuLaunchKernelEx(NULL, (CUfunction)kernel_of(library, "unused"), NULL, NULL),
                 CUDA_ERROR_INVALID_VALUE);
    CHECK_STATUS(LAUNCH(NULL, NULL), CUDA_ERROR_INVALID_HANDLE);
}

static void stacks(void)
{
    use_primary();
    CUlibrary library = new_library(ptx);
    CHECK(LAUNCH(kernel_of(library, "deep"), NULL));
    CHARGE("local_memory", 3 * STACKS_PER_KIB, "deep");
    CHARGE("code", MODULE_BYTES + KERNEL_BYTES, "deep");
    CHECK(LAUNCH(kernel_of(library, "deeper"), NULL));
    CHARGE("local_memory", 2 * STACKS_PER_KIB, "deeper");
    CHARGE("code", KERNEL_BYTES, "deeper");
    CHECK(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 8 * KIB));
    CHARGE("local_memory", 2 * STACKS_PER_KIB, NAMELESS);
    CHECK(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 512));
    CHARGE("local_memory", -7 * STACKS_PER_KIB, NAMELESS);
    CHECK(LAUNCH(kernel_of(library, "deep"), NULL));
    CHARGE("local_memory", 3 * STACKS_PER_KIB, "deep");
}

static void buffers(void)
{
    use_primary();
    size_t usual;
    CHECK(cuCtxGetLimit(&usual, CU_LIMIT_PRINTF_FIFO_SIZE));
    CHECK(cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, usual + 40 * MIB));
    CHARGE("heap", 40 * MIB, NAMELESS);
    CHECK(cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, usual + 10 * MIB));
    CHARGE("heap", -30 * MIB, NAMELESS);
    CHECK(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 500 * MIB));
    CHECK(LAUNCH(kernel_of(new_library(ptx), "plain"), NULL));
    CHARGE("code", MODULE_BYTES + KERNEL_BYTES, "plain");
    CHECK(LAUNCH(kernel_of(new_library(ptx_with_malloc), "grows_lists"), NULL));
    CHARGE("heap", 500 * MIB, "grows_lists");
    CHARGE("code", MODULE_BYTES + KERNEL_BYTES + HEAP_SLACK_BYTES, "grows_lists");
}

static void streams(void)
{
    use_primary();
    CUstream first, second;
    CHECK(cuStreamCreate(&first, 0));
    CHARGE("stream", STREAM_BYTES, NAMELESS);
    CHECK(cuStreamCreateWithPriority(&second, 0, -1));
    CHARGE("stream", STREAM_BYTES, NAMELESS);
    CHECK(cuStreamDestroy(first));
    CHARGE("stream", -STREAM_BYTES, NAMELESS);
    CHECK(cudaStreamCreate(&first));
    CHARGE("stream", STREAM_BYTES, NAMELESS);
}

// Each takes 2 KiB, so a page holds 1,024.
static void events(void)
{
    use_primary();
    static CUevent event[2048];
    for (int i = 0; i < 2048; i++) {
        CHECK(cuEventCreate(&event[i], 0));
        if (i % 1024 == 0)
            CHARGE("event", 2 * MIB, NAMELESS);
    }
    for (int i = 0; i < 1000; i++)
        CHECK(cuEventDestroy(event[0]) || cuEventCreate(&event[0], 0));
    for (int i = 0; i < 1024; i++)
        CHECK(cuEventDestroy(event[i]));
    CHARGE("event", -2 * MIB, NAMELESS);
}

static void pinned(void)
{
    use_primary();
    void *block, *own = malloc(512 * MIB);
    CHECK(cuMemAllocHost(&block, MIB));
    CHECK(cuMemHostAlloc(&block, 2048 * MIB, 0));
    CHARGE("other", 4 * MIB, NAMELESS);
    CHECK(cuMemFreeHost(block));
    CHARGE("other", -4 * MIB, NAMELESS);
    CHECK(cuMemHostRegister(own, 512 * MIB, 0));
    CHARGE("other", MIB, NAMELESS);
    CHECK(cuMemHostUnregister(own));
    CHARGE("other", -MIB, NAMELESS);
    free(own);
}

static void reloaded(void)
{
    use_primary();
    CUkernel last = NULL;
    int reused = 0;
    for (int round = 0; round < 20; round++) {
        CUlibrary library = new_library(ptx);
        CUkernel kernel = kernel_of(library, "again");
        reused += kernel == last;
        last = kernel;
        CHECK(LAUNCH(kernel, NULL));
        CHARGE("code", MODULE_BYTES + KERNEL_BYTES, "again");
        CHECK(cuLibraryUnload(library));
        CHARGE("code", -MODULE_BYTES - KERNEL_BYTES, NAMELESS);
    }
    REQUIRE(reused);
}

static void contexts(void)
{
    CUcontext primary = use_primary(), second;
    CUlibrary library = new_library(ptx);
    CUkernel kernel = kernel_of(library, "shared");
    CHECK(LAUNCH(kernel, NULL));
    CHARGE("code", MODULE_BYTES + KERNEL_BYTES, "shared");
    CHECK(cuCtxCreate(&second, NULL, 0, 0));
    CHECK(LAUNCH(kernel, NULL));
    CHARGE("code", MODULE_BYTES + KERNEL_BYTES, "shared");
    CHECK(LAUNCH(kernel, NULL));
    CHECK(cuCtxDestroy(second));

    CHECK(cuDevicePrimaryCtxReset(0));
    REQUIRE(use_primary() == primary);
    CHECK(LAUNCH(kernel, NULL));
    CHARGE("code", MODULE_BYTES + KERNEL_BYTES, "shared");
    CHECK(cuLibraryUnload(library));
    CHARGE("code", -MODULE_BYTES - KERNEL_BYTES, NAMELESS);
}

static void captured(void)
{
    use_primary();
    CUstream stream;
    CUgraph graph;
    CUkernel kernel = kernel_of(new_library(ptx), "deep");
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    CHARGE("stream", STREAM_BYTES, NAMELESS);
    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK(LAUNCH(kernel, stream));
    CHECK(cuStreamEndCapture(stream, &graph));
    CHECK(LAUNCH(kernel, stream));
    CHARGE("local_memory", 3 * STACKS_PER_KIB, "deep");
}

/** The stacks stay when the graph that needed them goes. */
static void in_a_graph(void)
{
    use_primary();
    CUstream stream;
    CUgraph graph;
    CUgraphExec executable;
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    CHARGE("stream", STREAM_BYTES, NAMELESS);
    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK(LAUNCH(kernel_of(new_library(ptx), "deep"), stream));
    CHECK(cuStreamEndCapture(stream, &graph));
    CHECK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    CHARGE("graph", NODE_BYTES / 2, NAMELESS);
    CHECK(cuGraphLaunch(executable, stream));
    CHARGE("local_memory", 3 * STACKS_PER_KIB, NAMELESS);
    CHARGE("graph", NODE_BYTES / 2, NAMELESS);
    CHECK(cuGraphExecDestroy(executable));
    CHARGE("graph", -NODE_BYTES, NAMELESS);
}

static void no_room(void)
{
    use_primary();
    CUlibrary library = new_library(ptx);
    CUmodule module;
    CUstream stream;
    CUevent event;
    CHECK(cuLibraryGetModule(&module, library));
    CHARGE("code", MODULE_BYTES, NAMELESS);
    fill();
    CHECK_STATUS(LAUNCH(kernel_of(library, "deep"), NULL), CUDA_ERROR_OUT_OF_MEMORY);
    last_call.status = 0; // Its code did fit.
    CHARGE("code", KERNEL_BYTES, "deep");
    last_call.status = CUDA_ERROR_OUT_OF_MEMORY;
    CHARGE("local_memory", 3 * STACKS_PER_KIB, "deep");
    CHECK_STATUS(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2 * KIB), CUDA_ERROR_OUT_OF_MEMORY);
    CHARGE("local_memory", STACKS_PER_KIB, NAMELESS);

    fill_with_streams(STREAM_BYTES);
    CHECK_STATUS(cuStreamCreate(&stream, 0), CUDA_ERROR_OUT_OF_MEMORY);
    CHARGE("stream", 0, NAMELESS);
    CHECK_STATUS(cuEventCreate(&event, 0), CUDA_ERROR_OUT_OF_MEMORY);
    CHARGE("event", 0, NAMELESS);
    CHECK_STATUS(cuModuleLoadData(&module, ptx), CUDA_ERROR_OUT_OF_MEMORY);
    CHARGE("code", 0, NAMELESS);
    CHECK_STATUS(LAUNCH(kernel_of(new_library(ptx), "late"), NULL), CUDA_ERROR_OUT_OF_MEMORY);
    CHARGE("code", 0, "late");
}

// Its code is in the current context, but not in the stream's.
static void seen_kernel_fails(void)
{
    CUcontext primary = use_primary(), other;
    CUkernel kernel = kernel_of(new_library(ptx), "plain");
    CUstream stream;
    CHECK(cuCtxCreate(&other, NULL, 0, 0));
    CHECK(cuStreamCreate(&stream, 0));
    CHARGE("stream", STREAM_BYTES, NAMELESS);
    CHECK(cuCtxSetCurrent(primary));
    CHECK(LAUNCH(kernel, NULL));
    CHARGE("code", MODULE_BYTES + KERNEL_BYTES, "plain");
    fill();
    CHECK_STATUS(LAUNCH(kernel, stream), CUDA_ERROR_OUT_OF_MEMORY);
    CHARGE("code", 0, "plain");
}

static void no_room_for_a_context(void)
{
    use_primary();
    fill();
    CUcontext context;
    CHECK_STATUS(cuCtxCreate(&context, NULL, 0, 0), CUDA_ERROR_OUT_OF_MEMORY);
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {CASE(modules),
                                              CASE(libraries),
                                              CASE(launches),
                                              CASE(stacks),
                                              CASE(buffers),
                                              CASE(streams),
                                              CASE(events),
                                              CASE(pinned),
                                              CASE(reloaded),
                                              CASE(contexts),
                                              CASE(captured),
                                              CASE(in_a_graph),
                                              CASE(no_room),
                                              CASE(seen_kernel_fails),
                                              CASE(no_room_for_a_context),
                                              {0}};
    return run_case(cases, count, words);
}
