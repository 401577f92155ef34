#include <hip/hip_runtime_api.h>

#include "hooks/rocm/layouts.h"
#include "hooks/rocm/table.h"
#include "tests/abi/abi.h"

#define STATUS hipError_t

// Newer than HIP 5.2. A twin has the type of its function.
#define TWIN(name) extern __typeof__(name) name##_spt;
TWIN(hipMemcpyToSymbolAsync)
TWIN(hipMemcpyFromSymbolAsync)
TWIN(hipMemcpy2DToArrayAsync)
TWIN(hipMemcpy2DFromArrayAsync)
TWIN(hipMemcpyFromArray)
TWIN(hipMemcpy2DAsync)
TWIN(hipMemcpy3DAsync)
TWIN(hipGraphLaunch)
TWIN(hipStreamEndCapture)

ASSERT_ABI(HIP_ABI)
ASSERT_ABI(HIP_5_ABI)
HIP_5_HOOKS(ASSERT_HOOK)
HIP_QUERIES(ASSERT_PROTOTYPE)

#undef STATUS
#define STATUS int
HIP_ORDINAL_QUERIES(ASSERT_PROTOTYPE)
