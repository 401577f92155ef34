/* Programs that fill a GPU with the driver's own memory. Each ends with status 1 if it runs out. */
#include "kernels.h"

#define SESSIONS 12
#define FOREVER 60000

static const char templated_ptx[] =
    ".version 8.0\n.target sm_80\n.address_size 64\n"
    ".visible .entry _ZN4heat5solveIfEEvPT_i() { .local .align 16 .b8 __local_depot0[9216]; ret; }\n";

static void must(CUresult status)
{
    if (status == CUDA_ERROR_OUT_OF_MEMORY)
        exit(1);
    REQUIRE(!status);
}

static CUdeviceptr take(size_t size)
{
    CUdeviceptr block;
    must(cuMemAlloc(&block, size));
    return block;
}

static void work(void)
{
    must(cuMemFree(take(64 * MIB)));
}

static void take_all_but(size_t left)
{
    size_t free_bytes, total;
    must(cuMemGetInfo(&free_bytes, &total));
    take((free_bytes - left) / (2 * MIB) * (2 * MIB));
}

static void open_session(void)
{
    CUcontext context;
    must(cuInit(0));
    must(cuCtxCreate(&context, NULL, 0, 0));
}

static CUstream open_stream(void)
{
    CUstream stream;
    must(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

static void load_plugin(void)
{
    CUmodule module;
    CUfunction function;
    must(cuModuleLoadData(&module, ptx));
    must(cuModuleGetFunction(&function, module, "plugin"));
}

static void solve(void)
{
    must(LAUNCH(kernel_of(new_library(templated_ptx), "_ZN4heat5solveIfEEvPT_i"), NULL));
}

static CUgraph capture(void)
{
    CUkernel kernel = numbered_kernel(new_library(ptx), 0);
    CUstream stream = open_stream();
    CUgraph graph;
    must(LAUNCH(kernel, stream));
    must(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    for (int node = 0; node < 4; node++)
        must(LAUNCH(kernel, stream));
    must(cuStreamEndCapture(stream, &graph));
    return graph;
}

static void instantiate(CUgraph graph)
{
    CUgraphExec executable;
    must(cuGraphInstantiate(&executable, graph, 0));
}

static void everything(void)
{
    use_primary();
    for (int i = 0; i < 100; i++)
        take(2 * MIB + 1);
    for (int i = 0; i < 1000; i++)
        take(700 * KIB);
    CUlibrary library = new_library(ptx);
    for (int i = 0; i < 50; i++)
        must(LAUNCH(numbered_kernel(library, i), NULL));
    instantiate(capture());
    solve();
    work();
}

static void late_kernel(void)
{
    use_primary();
    must(cuMemFree(take(1024 * MIB)));
    take(100 * MIB);
    solve();
}

static void sessions(void)
{
    for (int i = 0; i < SESSIONS; i++) {
        open_session();
        work();
    }
}

static void idle_sessions(void)
{
    for (int i = 0; i < SESSIONS; i++)
        open_session();
}

static void endless_sessions(void)
{
    for (int i = 0; i < FOREVER; i++) {
        open_session();
        work();
    }
}

static void stream_for_each_request(void)
{
    use_primary();
    for (int i = 0; i < 40; i++) {
        open_stream();
        work();
    }
}

static void module_for_each_request(void)
{
    use_primary();
    for (int i = 0; i < 40; i++) {
        load_plugin();
        work();
    }
}

static void graph_for_each_request(void)
{
    use_primary();
    CUgraph graph = capture();
    for (int i = 0; i < 40; i++) {
        instantiate(graph);
        work();
    }
}

static void set_up_and_serve(void)
{
    use_primary();
    CUgraph graph = capture();
    for (int i = 0; i < 32; i++) {
        open_stream();
        load_plugin();
        instantiate(graph);
    }
    for (int i = 0; i < 40; i++) {
        CUstream stream = open_stream();
        work();
        must(cuStreamDestroy(stream));
    }
}

static void long_service(void)
{
    late_kernel();
    must(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 1024));
    for (int i = 0; i < FOREVER; i++) {
        CUstream stream = open_stream();
        work();
        must(cuStreamDestroy(stream));
    }
}

static void full_at_launch(void)
{
    use_primary();
    take_all_but(1024 * MIB);
    solve();
}

static void full_at_load(void)
{
    use_primary();
    take_all_but(2 * MIB);
    for (int i = 0; i < 2; i++)
        load_plugin();
}

static void full_at_context(void)
{
    use_primary();
    take_all_but(100 * MIB);
    open_session();
}

static void full_at_stream(void)
{
    use_primary();
    take_all_but(2 * MIB);
    for (int i = 0; i < FOREVER; i++)
        open_stream();
}

static void full_at_graph(void)
{
    use_primary();
    CUgraph graph = capture();
    take_all_but(2 * MIB);
    for (int i = 0; i < FOREVER; i++)
        instantiate(graph);
}

static void full_after_kernel(void)
{
    use_primary();
    solve();
    take(6144 * MIB);
}

static void full_of_pages(void)
{
    use_primary();
    for (int i = 0; i < FOREVER; i++)
        take(MIB + 1);
}

static void launch_again(void)
{
    use_primary();
    CUkernel kernel = kernel_of(new_library(templated_ptx), "_ZN4heat5solveIfEEvPT_i");
    CUdeviceptr cache = take(7168 * MIB);
    REQUIRE(LAUNCH(kernel, NULL) == CUDA_ERROR_OUT_OF_MEMORY);
    must(cuMemFree(cache));
    must(LAUNCH(kernel, NULL));
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {
        CASE(everything),
        CASE(late_kernel),
        CASE(sessions),
        CASE(idle_sessions),
        CASE(endless_sessions),
        CASE(stream_for_each_request),
        CASE(module_for_each_request),
        CASE(graph_for_each_request),
        CASE(set_up_and_serve),
        CASE(long_service),
        CASE(full_at_launch),
        CASE(full_at_load),
        CASE(full_at_context),
        CASE(full_at_stream),
        CASE(full_at_graph),
        CASE(full_after_kernel),
        CASE(full_of_pages),
        CASE(launch_again),
        {0},
    };
    return run_case(cases, count, words);
}
