/*
 * The runtime's stream-ordered allocation, registration, two-dimensional copies and questions about memory.
 */
#include <cuda_runtime_api.h>

#include "common.h"

static enum cudaMemoryType type_of(const void *pointer)
{
    struct cudaPointerAttributes attributes;
    CHECK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
}

int main(void)
{
    static char sent[BYTES], received[BYTES];
    void *block;
    fill_pattern(sent);
    REQUIRE(type_of(sent) == cudaMemoryTypeUnregistered);
    CHECK(cudaHostRegister(sent, BYTES, cudaHostRegisterDefault));
    CHECK(cudaMallocAsync(&block, BYTES, 0));
    REQUIRE(type_of(sent + 1) == cudaMemoryTypeHost && type_of(block) == cudaMemoryTypeDevice);

    CHECK(cudaMemcpy2DAsync(block, 512, sent, 100, 30, 4, cudaMemcpyHostToDevice, 0));
    CHECK(cudaMemcpy2D(received, 30, block, 512, 30, 4, cudaMemcpyDefault));
    REQUIRE(memcmp(received + 90, sent + 300, 30) == 0 && received[120] == 0);
    CHECK(cudaFreeAsync(block, 0));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaHostUnregister(sent));

    struct cudaDeviceProp properties;
    size_t available, total;
    CHECK(cudaGetDeviceProperties(&properties, 0));
    CHECK(cudaMemGetInfo(&available, &total));
    REQUIRE(properties.totalGlobalMem == total && properties.warpSize == 32 &&
            properties.multiProcessorCount > 0);
    return 0;
}
