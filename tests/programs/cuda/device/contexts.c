/* What NVIDIA documents of contexts, peers and the linker, on two devices that can reach each other. */
#define CUDA_ENABLE_DEPRECATED
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdbool.h>

#include "cases.h"
#include "poison.h"

static void settings(void)
{
    unsigned flags;
    size_t limit;
    enum cudaFuncCache cache;
    unsigned long long first, second;
    CHECK_STATUS(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield), cudaErrorInvalidValue);
    CHECK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    CHECK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 26));
    CHECK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    SETS(flags, cudaGetDeviceFlags(&flags));
    SETS(limit, cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    SETS(cache, cudaDeviceGetCacheConfig(&cache));
    SETS(first, cuCtxGetId(NULL, &first));
    REQUIRE(flags == (cudaDeviceScheduleBlockingSync | cudaDeviceMapHost) && limit == 1 << 26 &&
            cache == cudaFuncCachePreferL1);
    CHECK_STATUS(cudaDeviceGetLimit(&limit, (enum cudaLimit)99), cudaErrorInvalidValue);

    CHECK(cudaDeviceReset());
    CHECK(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    CHECK(cuCtxGetId(NULL, &second));
    REQUIRE(limit == 8 << 20 && second != first);

    int range[2];
    CUdevprop properties;
    CUmoduleLoadingMode mode;
    SETS(range, cudaDeviceGetStreamPriorityRange(&range[0], &range[1]));
    REQUIRE(range[1] < range[0]);
    SETS(flags, cuCtxGetApiVersion(NULL, &flags));
    SETS(properties, cuDeviceGetProperties(&properties, 0));
    SETS(mode, cuModuleGetLoadingMode(&mode));
}

/** What an H100 answers. */
static void limits_of_hopper(void)
{
    static const size_t unsupported = -1;
    const size_t limits[] = {1024, 8650752, 8388608, unsupported, 2048, 64, 9830400, 232448, 0, unsupported};
    size_t value;
    int window;
    CHECK(cudaSetDevice(0));
    for (CUlimit limit = 0; limit < sizeof limits / sizeof *limits; limit++) {
        bool is_supported = limits[limit] != unsupported;
        CHECK_STATUS(cuCtxGetLimit(&value, limit), is_supported ? 0 : CUDA_ERROR_UNSUPPORTED_LIMIT);
        REQUIRE(!is_supported || value == limits[limit]);
    }
    CHECK(cudaDeviceGetAttribute(&window, cudaDevAttrMaxAccessPolicyWindowSize, 0));
    REQUIRE(window == 134217728);
}

static void peers(void)
{
    int value;
    char address[16];
    CHECK(cudaDeviceGetPCIBusId(address, sizeof address, 1));
    SETS(value, cudaDeviceGetByPCIBusId(&value, address));
    REQUIRE(value == 1);
    SETS(value, cudaDeviceGetByPCIBusId(&value, strchr(address, ':') + 1));
    REQUIRE(value == 1);
    CHECK_STATUS(cudaDeviceGetByPCIBusId(&value, "ffff:ff:ff.0"), cudaErrorInvalidDevice);
    CHECK_STATUS(cudaDeviceGetByPCIBusId(&value, "1:"), cudaErrorInvalidValue);
    SETS(value, cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrAccessSupported, 0, 1));
    REQUIRE(value == 1);

    CHECK_STATUS(cudaDeviceDisablePeerAccess(1), cudaErrorPeerAccessNotEnabled);
    CHECK_STATUS(cudaDeviceEnablePeerAccess(0, 0), cudaErrorInvalidDevice);
    CHECK(cudaDeviceEnablePeerAccess(1, 0));
    CHECK_STATUS(cudaDeviceEnablePeerAccess(1, 0), cudaErrorPeerAccessAlreadyEnabled);
    CHECK(cudaDeviceDisablePeerAccess(1));
    CHECK(cudaDeviceEnablePeerAccess(1, 0));
    CHECK(cudaDeviceReset());
    CHECK(cudaDeviceEnablePeerAccess(1, 0));
}

static void linker(void)
{
    char log[8] = "stale",
         text[] = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry idle() { ret; }\n";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log}, *image; // NOLINT(performance-no-int-to-ptr): the API's way
    CUlinkState state;
    CUmodule module;
    CUfunction function;
    size_t size = 0;
    CHECK(cudaSetDevice(0));
    CHECK(cuLinkCreate(2, options, values, &state));
    CHECK(cuLinkAddData(state, CU_JIT_INPUT_PTX, text, sizeof text, "idle", 0, NULL, NULL));
    CHECK(cuLinkComplete(state, &image, &size));
    REQUIRE(size && !*log);
    CHECK(cuModuleLoadData(&module, image));
    CHECK_STATUS(cuLinkComplete(state, &image, &size), CUDA_ERROR_INVALID_HANDLE);
    CHECK(cuLinkDestroy(state));
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the output is a handle
    SETS(function, cuModuleGetFunction(&function, module, "idle"));
    CHECK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    CHECK(cuModuleUnload(module));
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {
        CASE(settings), CASE(limits_of_hopper), CASE(peers), CASE(linker), {0}};
    return run_case(cases, count, words);
}
