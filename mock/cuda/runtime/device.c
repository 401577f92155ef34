/* The thread's device, and the settings of its context. */
#include <stdio.h>
#include <stdlib.h>

#include "mock/cuda/runtime/runtime.h"

static __thread int chosen_device;
static __thread bool has_chosen;

// The runtime never releases a primary context, so the count of its references does not matter.
cudaError_t runtime_primary_context(int device, CUcontext *result)
{
    return legacy_driver.cuDevicePrimaryCtxRetain(result, device);
}

static cudaError_t choose_device(int device)
{
    CUcontext context;
    cudaError_t status = runtime_primary_context(device, &context);
    if (status == cudaErrorInvalidDevice && device > 0 && getenv("LOCAL_RANK"))
        fprintf(stderr, "gpumemtrace mock: there is no GPU %d; give each rank one, with --mock-gpu=N\n",
                device);
    TRY(status);
    chosen_device = device;
    has_chosen = true;
    return legacy_driver.cuCtxSetCurrent(context);
}

cudaError_t runtime_enter(void)
{
    TRY(runtime_load());
    // A context that the program made current through the driver is used as it is.
    CUdevice device;
    return legacy_driver.cuCtxGetDevice(&device) ? choose_device(chosen_device) : cudaSuccess;
}

static cudaError_t current_device(int *device)
{
    if (!device)
        return cudaErrorInvalidValue;
    if (legacy_driver.cuCtxGetDevice(device))
        *device = chosen_device;
    return cudaSuccess;
}

static cudaError_t reset_device(void)
{
    TRY(current_device(&chosen_device));
    return legacy_driver.cuDevicePrimaryCtxReset(chosen_device);
}

static cudaError_t set_valid_devices(const int *devices, int count)
{
    if (count < 0 || (count && !devices))
        return cudaErrorInvalidValue;
    CUdevice device;
    for (int index = 0; index < count; index++)
        TRY(legacy_driver.cuDeviceGet(&device, devices[index]));
    if (!has_chosen)
        chosen_device = count ? devices[0] : 0;
    return cudaSuccess;
}

static cudaError_t initialize_device(int device, unsigned device_flags, unsigned flags)
{
    if (flags > cudaInitDeviceFlagsAreValid)
        return cudaErrorInvalidValue;
    if (flags)
        TRY(legacy_driver.cuDevicePrimaryCtxSetFlags_v2(device, device_flags));
    CUcontext context;
    return runtime_primary_context(device, &context);
}

static cudaError_t set_flags(unsigned flags)
{
    int device;
    TRY(current_device(&device));
    return legacy_driver.cuDevicePrimaryCtxSetFlags_v2(device, flags);
}

static cudaError_t get_flags(unsigned *flags)
{
    int active;
    if (legacy_driver.cuCtxGetFlags(flags))
        TRY(legacy_driver.cuDevicePrimaryCtxGetState(chosen_device, flags, &active));
    *flags |= CU_CTX_MAP_HOST;
    return cudaSuccess;
}

static cudaError_t set_peer_access(int peer, bool enable, unsigned flags)
{
    CUcontext context;
    TRY(runtime_primary_context(peer, &context));
    return enable ? legacy_driver.cuCtxEnablePeerAccess(context, flags)
                  : legacy_driver.cuCtxDisablePeerAccess(context);
}

cudaError_t cudaGetDeviceCount(int *count)
{
    if (count)
        *count = 0;
    cudaError_t status = runtime_load();
    return runtime_return(status ? status : legacy_driver.cuDeviceGetCount(count));
}

WITH_DRIVER(cudaGetDevice, (int *device), current_device(device))
WITH_DRIVER(cudaSetDevice, (int device), choose_device(device))
WITH_DRIVER(cudaDeviceReset, (void), reset_device())
WITH_DRIVER(cudaSetValidDevices, (int *devices, int count), set_valid_devices(devices, count))
WITH_DRIVER(cudaInitDevice, (int device, unsigned device_flags, unsigned flags),
            initialize_device(device, device_flags, flags))
WITH_DRIVER(cudaSetDeviceFlags, (unsigned flags), set_flags(flags))
WITH_DRIVER(cudaGetDeviceFlags, (unsigned *flags), get_flags(flags))
WITH_CONTEXT(cudaDeviceEnablePeerAccess, (int peer, unsigned flags), set_peer_access(peer, true, flags))
WITH_CONTEXT(cudaDeviceDisablePeerAccess, (int peer), set_peer_access(peer, false, 0))
WITH_CONTEXT(cudaDeviceSynchronize, (void), driver->cuCtxSynchronize())
WITH_CONTEXT(cudaDeviceGetLimit, (size_t * value, cudaLimit limit), driver->cuCtxGetLimit(value, limit))
WITH_CONTEXT(cudaDeviceSetLimit, (cudaLimit limit, size_t value), driver->cuCtxSetLimit(limit, value))
WITH_CONTEXT(cudaDeviceGetCacheConfig, (cudaFuncCache * cache), driver->cuCtxGetCacheConfig(cache))
WITH_CONTEXT(cudaDeviceSetCacheConfig, (cudaFuncCache cache), driver->cuCtxSetCacheConfig(cache))
WITH_CONTEXT(cudaDeviceGetSharedMemConfig, (cudaSharedMemConfig * banks),
             driver->cuCtxGetSharedMemConfig(banks))
WITH_CONTEXT(cudaDeviceSetSharedMemConfig, (cudaSharedMemConfig banks),
             driver->cuCtxSetSharedMemConfig(banks))
WITH_CONTEXT(cudaDeviceGetStreamPriorityRange, (int *least, int *greatest),
             driver->cuCtxGetStreamPriorityRange(least, greatest))
WITH_CONTEXT(cudaCtxResetPersistingL2Cache, (void), driver->cuCtxResetPersistingL2Cache())
WITH_CONTEXT(cudaProfilerStart, (void), cudaSuccess)
WITH_CONTEXT(cudaProfilerStop, (void), cudaSuccess)

#if RUNTIME_MAJOR <= 12
WITH_DRIVER(cudaThreadExit, (void), reset_device())
WITH_DRIVER(cudaThreadSynchronize, (void), cudaDeviceSynchronize())
WITH_DRIVER(cudaThreadGetLimit, (size_t * value, cudaLimit limit), cudaDeviceGetLimit(value, limit))
WITH_DRIVER(cudaThreadSetLimit, (cudaLimit limit, size_t value), cudaDeviceSetLimit(limit, value))
WITH_DRIVER(cudaThreadGetCacheConfig, (cudaFuncCache * cache), cudaDeviceGetCacheConfig(cache))
WITH_DRIVER(cudaThreadSetCacheConfig, (cudaFuncCache cache), cudaDeviceSetCacheConfig(cache))
#endif
