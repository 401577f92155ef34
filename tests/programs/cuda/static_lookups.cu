/*
 * Prints what NVIDIA's static runtime answers, and then which functions its lookups gave it. The runtime
 * keeps those in this program's own data, so every pointer there that leads to a driver function is listed.
 * No GPU is needed.
 */
#include <dlfcn.h>

#include "expect.h"

extern "C" void *__data_start[], *_end[];

int main()
{
    // Without a GPU the runtime unloads the driver, and its addresses would then have no names.
    REQUIRE(dlopen("libcuda.so.1", RTLD_NOW));

    int count = -1, version = -1;
    void *block = NULL;
    printf("result cudaGetDeviceCount %d\n", cudaGetDeviceCount(&count));
    printf("result cudaDriverGetVersion %d\n", cudaDriverGetVersion(&version));
    printf("result cudaMalloc %d\n", cudaMalloc(&block, 4096));
    printf("result cudaFree %d\n", cudaFree(block));
    printf("result cudaGetLastError %d\n", cudaGetLastError());
    printf("result count %d\nresult version %d\n", count, version);

    for (void **word = __data_start; word + 1 <= _end; word++) {
        Dl_info info;
        if (*word && dladdr(*word, &info) && info.dli_saddr == *word && strncmp(info.dli_sname, "cu", 2) == 0)
            printf("pointer %s %s\n", info.dli_sname, info.dli_fname);
    }
    return 0;
}
