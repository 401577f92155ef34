/* Asks the runtime for each of the driver's functions, as PyTorch does. */
#define CUDA_ENABLE_DEPRECATED
#include <cuda_runtime_api.h>

#include "expect.h"

static void *look_up(const char *name)
{
    void *function = NULL;
    REQUIRE(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, NULL) == cudaSuccess && function);
#if CUDART_VERSION >= 12050
    void *same = NULL;
    REQUIRE(cudaGetDriverEntryPointByVersion(name, &same, 12000, cudaEnableDefault, NULL) == cudaSuccess);
    REQUIRE(same == function);
#endif
    return function;
}

#define DRIVER(name) ((__typeof__(&(name)))look_up(#name))
#include "driver_calls.h"
