// Makes the headers declare each version and per-thread twin of a function under its own name.
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>
#include <cuda_runtime_api.h>

#include "hooks/cuda/layout.h"
#include "hooks/cuda/table.h"
#include "tests/abi/abi.h"

ASSERT_ABI(CUDA_ABI)

#define STATUS CUresult
CUDA_DRIVER_HOOKS(ASSERT_HOOK)
#if CUDA_VERSION >= 13020
CUDA_DRIVER_NEWER_HOOKS(ASSERT_HOOK)
#endif
CUDA_DRIVER_QUERIES(ASSERT_PROTOTYPE)

#undef STATUS
#define STATUS cudaError_t
CUDA_RUNTIME_HOOKS(ASSERT_HOOK)
CUDA_RUNTIME_QUERIES(ASSERT_PROTOTYPE)
