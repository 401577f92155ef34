/*
 * The hooks know a looked-up function by its address. That holds only if a driver that has been initialised
 * still hands out its exports, through its own lookup and through the runtime's.
 */
#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>

#include "expect.h"

static void *from_runtime(const char *name, unsigned long long flags)
{
    void *function = NULL;
#if CUDART_VERSION >= 12050
    CHECK(cudaGetDriverEntryPointByVersion(name, &function, 12000, flags, NULL));
#else
    CHECK(cudaGetDriverEntryPoint(name, &function, flags));
#endif
    return function;
}

static const struct {
    const char *name;
    unsigned long long flags;
    const char *symbol;
} lookups[] = {
    {"cuMemAlloc", cudaEnableLegacyStream, "cuMemAlloc_v2"},
    {"cuMemAllocManaged", cudaEnableLegacyStream, "cuMemAllocManaged"},
    {"cuMemHostAlloc", cudaEnableLegacyStream, "cuMemHostAlloc"},
    {"cuMemFree", cudaEnableLegacyStream, "cuMemFree_v2"},
    {"cuMemcpyHtoD", cudaEnableLegacyStream, "cuMemcpyHtoD_v2"},
    {"cuMemcpyHtoD", cudaEnablePerThreadDefaultStream, "cuMemcpyHtoD_v2_ptds"},
    {"cuMemcpyAsync", cudaEnablePerThreadDefaultStream, "cuMemcpyAsync_ptsz"},
};

int main(void)
{
    CHECK(cudaFree(NULL)); // Initialises the driver and makes a context.
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    REQUIRE(driver);
    int (*from_driver)(const char *, void **, int, cuuint64_t);
    *(void **)&from_driver = dlsym(driver, "cuGetProcAddress");
    REQUIRE(from_driver);

    for (size_t index = 0; index < sizeof lookups / sizeof *lookups; index++) {
        fprintf(stderr, "looking up %s\n", lookups[index].symbol);
        void *function = NULL;
        CHECK(from_driver(lookups[index].name, &function, 11030, lookups[index].flags));
        REQUIRE(function && function == dlsym(driver, lookups[index].symbol));
        REQUIRE(function == from_runtime(lookups[index].name, lookups[index].flags));
    }

    // PyTorch reaches the driver this way.
    auto allocate = (decltype(&cuMemAlloc))from_runtime("cuMemAlloc", cudaEnableDefault);
    auto release = (decltype(&cuMemFree))from_runtime("cuMemFree", cudaEnableDefault);
    CUdeviceptr block;
    CHECK(allocate(&block, 12288));
    expect("allocate api=cuMemAlloc_v2 memory=device address=%#llx size=12288", block);
    CHECK(release(block));
    expect("free api=cuMemFree_v2 address=%#llx", block);
    return 0;
}
