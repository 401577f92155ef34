/* Asks cuGetProcAddress for each function, as NVIDIA's runtime does. With FIRST_LOOKUP, as CUDA 11's does. */
#include <cuda.h>
#include <cudaTypedefs.h>

#include "open_driver.h"

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define FLAGS CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM
#else
#define FLAGS CU_GET_PROC_ADDRESS_DEFAULT
#endif

// The runtime first asks the lookup function for itself, and then uses only the answer.
static void *look_up(const char *name)
{
    void *function = NULL;
#ifdef FIRST_LOOKUP
    PFN_cuGetProcAddress_v11030 ask = driver_symbol("cuGetProcAddress");
    REQUIRE(ask("cuGetProcAddress", (void **)&ask, 11030, 0) == CUDA_SUCCESS);
    REQUIRE(ask("cuNoSuchFunction", &function, 11080, FLAGS) == CUDA_ERROR_NOT_FOUND);
    REQUIRE(ask(name, &function, 11080, FLAGS) == CUDA_SUCCESS);
#else
    CUdriverProcAddressQueryResult outcome;
    PFN_cuGetProcAddress_v12000 ask = driver_symbol("cuGetProcAddress_v2");
    REQUIRE(ask("cuGetProcAddress", (void **)&ask, 12000, 0, NULL) == CUDA_SUCCESS);
    REQUIRE(ask("cuMemAlloc_v2", &function, 12000, FLAGS, &outcome) == CUDA_SUCCESS);
    REQUIRE(!function && outcome == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
    REQUIRE(ask(name, &function, 12000, FLAGS, &outcome) == CUDA_SUCCESS);
#endif
    REQUIRE(function);
    return function;
}

#define DRIVER(name) ((__typeof__(&(name)))look_up(#name))
#include "driver_calls.h"
