/* The mock driver's constants, layouts, prototypes and versions are those of the vendor's headers. */
#define __CUDA_API_VERSION_INTERNAL // declares every version of each function, under its exported name
#include <cuda.h>
#include <cudaTypedefs.h>

#include "tests/mock/cuda/abi/check.h"
#include "tests/mock/cuda/abi/driver_entries.h"

#define CHECK_ERROR(name, runtime_name, value, meaning) SAME_VALUE(name, value)
CUDA_ERRORS(CHECK_ERROR)
CUDA_CONSTANTS(SAME_VALUE)

SAME_TYPE(unsigned long long, CUdeviceptr, "CUdeviceptr")
SAME_TYPE(int, CUdevice, "CUdevice")
SAME_SIZE(mock_uuid, CUuuid)

// The header has a typedef for each function and first version, so a wrong version is an unknown name.
#define CHECK_ONE(name, suffix, version, parameters) \
    SAME_TYPE(CUresult(*) parameters, PFN_##name##_v##version, #name #suffix)
#define CHECK_TWO(name, suffix, version, twin, twin_version, parameters)      \
    SAME_TYPE(CUresult(*) parameters, PFN_##name##_v##version, #name #suffix) \
    SAME_TYPE(CUresult(*) parameters, PFN_##name##_v##twin_version##twin, #name #suffix #twin)
DRIVER_ENTRIES(CHECK_ONE, CHECK_TWO)
