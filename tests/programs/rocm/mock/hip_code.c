// Loads tables.hip, which is compiled into the file $CODE: as a module, and as hipcc's programs do.
#include "cases.h"
#include "rocm/hip_launches.h"

#define MIB ((size_t)1 << 20)
#define ONE ((dim3){1, 1, 1})

static _Alignas(4096) char code[MIB];
static char kernel, table; // The host's stand-ins.
static int offset;
static void *arguments[] = {&offset};

static void read_code(void)
{
    FILE *file = fopen(getenv("CODE"), "r");
    REQUIRE(file && fread(code, 1, sizeof code, file) > 0 && fclose(file) == 0);
}

static void register_code(void)
{
    static struct {
        unsigned magic, version;
        void *code, *unused;
    } wrapper = {0x48495046, 1, code, NULL};
    void *binary = ((void *(*)(void *))dlsym(RTLD_DEFAULT, "__hipRegisterFatBinary"))(&wrapper);
    CALL_NEWER(__hipRegisterFunction, binary, &kernel, "mark", "mark", -1, NULL, NULL, NULL, NULL, NULL);
    CALL_NEWER(__hipRegisterVar, binary, &table, "table", "table", 0, 40 * MIB, 0, 0);
}

static void fill_up(void)
{
    void *block;
    size_t available, capacity;
    CHECK(hipMemGetInfo(&available, &capacity));
    CHECK(hipMalloc(&block, available - 32 * MIB));
}

static void run_out(void)
{
    void *block;
    size_t available, capacity;
    CHECK(hipMemGetInfo(&available, &capacity));
    printf("%zu\n", capacity - available);
    CHECK_STATUS(hipMalloc(&block, available + 2 * MIB), hipErrorOutOfMemory);
}

static void loads(void)
{
    hipModule_t module;
    hipFunction_t function;
    register_code();
    CHECK(hipLaunchKernel(&kernel, ONE, ONE, arguments, 0, NULL));
    CHECK(hipExtLaunchKernel(&kernel, ONE, ONE, arguments, 0, NULL, NULL, NULL, 0));
    CHECK(CALL_NEWER(hipLaunchKernel_spt, &kernel, ONE, ONE, arguments, (size_t)0, NULL));
    // The mock has no cooperative queues.
    REQUIRE(hipLaunchCooperativeKernel(&kernel, ONE, ONE, arguments, 0, NULL));
    REQUIRE(CALL_NEWER(hipLaunchCooperativeKernel_spt, &kernel, ONE, ONE, arguments, 0, NULL));

    CHECK(hipModuleLoadDataEx(&module, code, 0, NULL, NULL));
    CHECK(hipModuleUnload(module));
    CHECK(hipModuleLoad(&module, getenv("CODE")));
    CHECK(hipModuleLoadData(&module, code));
    CHECK(hipModuleGetFunction(&function, module, "mark"));
    CHECK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
    CHECK(hipDeviceSynchronize());
    run_out();
}

static void module_too_large(void)
{
    hipModule_t module;
    fill_up();
    REQUIRE(hipModuleLoadData(&module, code));
}

static void kernel_too_large(void)
{
    register_code();
    fill_up();
    REQUIRE(hipLaunchKernel(&kernel, ONE, ONE, arguments, 0, NULL));
}

static void graph_of_symbols(void)
{
    hipGraph_t graph;
    hipGraphNode_t in, out;
    struct buffer source = allocate_pinned(100), result = allocate_pinned(100), variable = {NULL, "device"};
    char *from = memset(source.address, 1, 100), *to = memset(result.address, 0, 100);
    register_code();
    CHECK(hipGraphCreate(&graph, 0));
    CHECK(hipGraphAddMemcpyNodeToSymbol(&in, graph, NULL, 0, &table, from, 9, 0, hipMemcpyHostToDevice));
    struct node up = node_made(in, "hipGraphAddMemcpyNodeToSymbol", variable, source, 9);
    CHECK(hipGraphAddMemcpyNodeFromSymbol(&out, graph, &in, 1, to, &table, 8, 0, hipMemcpyDeviceToHost));
    struct node down = node_made(out, "hipGraphAddMemcpyNodeFromSymbol", result, variable, 8);
    LAUNCH(instantiate(graph), NULL, up, down);
    REQUIRE(strlen(to) == 8);
    if (hip_release() == 502) // It refuses to change such nodes.
        return;
    CHECK(hipGraphMemcpyNodeSetParamsToSymbol(in, &table, from, up.size = 20, 0, hipMemcpyHostToDevice));
    CHECK(hipGraphMemcpyNodeSetParamsFromSymbol(out, to, &table, down.size = 30, 0, hipMemcpyDeviceToHost));
    hipGraphExec_t executable = instantiate(graph);
    LAUNCH(executable, NULL, up, down);
    REQUIRE(strlen(to) == 20);
    CHECK(hipGraphExecMemcpyNodeSetParamsToSymbol(executable, in, &table, from, up.size = 50, 0, 1));
    CHECK(hipGraphExecMemcpyNodeSetParamsFromSymbol(executable, out, to, &table, down.size = 40, 0, 2));
    LAUNCH(executable, NULL, up, down);
    REQUIRE(strlen(to) == 40);
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {
        CASE(loads), CASE(module_too_large), CASE(kernel_too_large), CASE(graph_of_symbols), {0}};
    read_code();
    return run_case(cases, count, words);
}
