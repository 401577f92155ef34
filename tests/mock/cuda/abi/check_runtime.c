/* The mock runtime's constants, layouts and prototypes are those of the vendor's headers. */
#define CUDA_ENABLE_DEPRECATED
#include <cuda_runtime_api.h>

#define RUNTIME_MAJOR (CUDART_VERSION / 1000)
#include "tests/mock/cuda/abi/check.h"
#include "tests/mock/cuda/abi/runtime_entries.h"

typedef enum cudaMemcpyKind cudaMemcpyKind;
typedef enum cudaDeviceAttr cudaDeviceAttr;
typedef enum cudaDriverEntryPointQueryResult cudaEntryPointOutcome;
typedef struct cudaDeviceProp cudaDeviceProp;
typedef struct cudaPointerAttributes cudaPointerAttributes;

#define CHECK_ERROR(name, runtime_name, value, meaning) SAME_VALUE(runtime_name, value)
CUDA_ERRORS(CHECK_ERROR)
RUNTIME_CONSTANTS(SAME_VALUE)

SAME_SIZE(mock_dim3, dim3)
SAME_FIELD(mock_pointer_attributes, cudaPointerAttributes, type)
SAME_FIELD(mock_pointer_attributes, cudaPointerAttributes, device)
SAME_FIELD(mock_pointer_attributes, cudaPointerAttributes, devicePointer)
SAME_FIELD(mock_pointer_attributes, cudaPointerAttributes, hostPointer)

#define PROPERTY(field) SAME_FIELD(mock_device_properties, cudaDeviceProp, field)
SAME_SIZE(mock_device_properties, cudaDeviceProp)
PROPERTY(name)
PROPERTY(uuid)
PROPERTY(totalGlobalMem)
PROPERTY(sharedMemPerBlock)
PROPERTY(regsPerBlock)
PROPERTY(warpSize)
PROPERTY(memPitch)
PROPERTY(maxThreadsPerBlock)
PROPERTY(maxThreadsDim)
PROPERTY(maxGridSize)
PROPERTY(major)
PROPERTY(minor)
PROPERTY(multiProcessorCount)

#define CHECK_ONE(name, parameters) SAME_TYPE(cudaError_t parameters, __typeof__(name), #name)
#define CHECK_TWO(name, twin, parameters) CHECK_ONE(name, parameters)
RUNTIME_ENTRIES(CHECK_ONE, CHECK_TWO)
