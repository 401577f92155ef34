/* A plugin that brings its own CUDA runtime. The last error shows which runtime a call reached. */
#include <dlfcn.h>

#include <cuda_runtime_api.h>

#include "harm.h"

void use_runtime(void)
{
    int version;
    void *block;
    REQUIRE(cudaRuntimeGetVersion(&version) == 0);
    say("runtime %d starts with error %d", version / 1000, cudaPeekAtLastError());
    CHECK_STATUS(cudaMalloc(&block, (size_t)1 << 46), cudaErrorMemoryAllocation);
    expect("allocate api=cudaMalloc");
    CHECK(cudaMalloc(&block, version));
    expect("allocate api=cudaMalloc size=%d", version);
    CHECK(cudaFree(block));
    expect("free api=cudaFree address=%p", block);
    say("runtime %d ends with error %d", version / 1000, cudaGetLastError());

    __typeof__(&cudaMalloc) found = dlsym(RTLD_DEFAULT, "cudaMalloc");
    CHECK_STATUS(found(&block, (size_t)1 << 46), cudaErrorMemoryAllocation);
    expect("allocate api=cudaMalloc");
    say("runtime %d has error %d after a lookup", version / 1000, cudaGetLastError());
}
