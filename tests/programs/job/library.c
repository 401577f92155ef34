/* A library that allocates on its caller's behalf. */
#include <cuda.h>

#include "expect.h"

__attribute__((visibility("default"))) void take_workspace(size_t size)
{
    CUdeviceptr block;
    CHECK(cuMemAlloc(&block, size));
}
