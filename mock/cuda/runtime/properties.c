/* Questions about a device. Its properties are the driver's attributes, so the two cannot disagree. */
#include <string.h>

#include "mock/cuda/runtime/runtime.h"

static int attribute(CUdevice_attribute name, int device)
{
    int value = 0;
    legacy_driver.cuDeviceGetAttribute(&value, name, device);
    return value;
}

/** Fill the first @size bytes of @result. */
static cudaError_t get_properties(cudaDeviceProp *result, size_t size, int device)
{
    if (!result)
        return cudaErrorInvalidValue;
    cudaDeviceProp properties;
    memset(&properties, 0, sizeof properties);
    TRY(legacy_driver.cuDeviceGetName(properties.name, sizeof properties.name, device));
    TRY(legacy_driver.cuDeviceGetUuid_v2(&properties.uuid, device));
    TRY(legacy_driver.cuDeviceTotalMem_v2(&properties.totalGlobalMem, device));
#define FILL_ONE(type, field, name) properties.field = (type)attribute(CU_DEVICE_ATTRIBUTE_##name, device);
#define FILL_TWO(field, x, y)                                         \
    properties.field[0] = attribute(CU_DEVICE_ATTRIBUTE_##x, device); \
    properties.field[1] = attribute(CU_DEVICE_ATTRIBUTE_##y, device);
#define FILL_THREE(field, x, y, z) \
    FILL_TWO(field, x, y) properties.field[2] = attribute(CU_DEVICE_ATTRIBUTE_##z, device);
    DEVICE_PROPERTIES(FILL_ONE, FILL_TWO, FILL_THREE)
    memcpy(result, &properties, size);
    return cudaSuccess;
}

WITH_DRIVER(cudaGetDeviceProperties, (cudaDeviceProp * properties, int device),
            get_properties(properties, sizeof *properties, device))
#if RUNTIME_MAJOR <= 12
// Callers of the name with no suffix may have CUDA 11's structure, which is the start of CUDA 12's.
WITH_DRIVER(cudaGetDeviceProperties_11, (cudaDeviceProp * properties, int device),
            get_properties(properties, offsetof(cudaDeviceProp, hostRegisterSupported), device))
#endif

// The devices are all alike, so the first matches as well as any.
WITH_DRIVER(cudaChooseDevice, (int *device, const cudaDeviceProp *wanted),
            wanted ? driver->cuDeviceGet(device, 0) : CUDA_ERROR_INVALID_VALUE)
WITH_DRIVER(cudaDeviceGetAttribute, (int *value, cudaDeviceAttr name, int device),
            driver->cuDeviceGetAttribute(value, name, device))
WITH_DRIVER(cudaDeviceGetPCIBusId, (char *text, int size, int device),
            driver->cuDeviceGetPCIBusId(text, size, device))
WITH_DRIVER(cudaDeviceGetByPCIBusId, (int *device, const char *text),
            driver->cuDeviceGetByPCIBusId(device, text))
WITH_DRIVER(cudaDeviceCanAccessPeer, (int *can, int device, int peer),
            driver->cuDeviceCanAccessPeer(can, device, peer))
WITH_DRIVER(cudaDeviceGetP2PAttribute, (int *value, cudaDeviceP2PAttr name, int device, int peer),
            driver->cuDeviceGetP2PAttribute(value, name, device, peer))
