#include <hip/hip_runtime_api.h>

#include "hooks/rocm/table.h"
#include "tests/abi/abi.h"

#define STATUS hipError_t

ASSERT_ABI(HIP_ABI)
HIP_ALLOCATION_HOOKS(ASSERT_HOOK)
HIP_COPY_HOOKS(ASSERT_HOOK)
HIP_QUERIES(ASSERT_PROTOTYPE)
