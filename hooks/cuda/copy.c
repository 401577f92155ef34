/* The CUDA driver's linear copies. */
#include "hooks/cuda/cuda_hooks.h"

#define HOOK_LIBRARY cuda_driver

/** The sides of a copy that goes by its addresses, as far as the runtime's call around it tells them. */
static unsigned sides_of_any(const struct call *call)
{
    unsigned traits = call->outer ? route_of(call->outer)->hook->traits : 0;
    return GMT_SIDES(traits & FROM_SYMBOL ? GMT_SIDE_DEVICE : GMT_SIDE_UNKNOWN,
                     traits & TO_SYMBOL ? GMT_SIDE_DEVICE : GMT_SIDE_UNKNOWN);
}

static int copy_any(struct call *call, CUdeviceptr to, CUdeviceptr from, size_t size)
{
    return call_copied(call, REAL(call, cuMemcpy)(to, from, size), from, to, size, sides_of_any(call));
}

static int copy_to_device(struct call *call, CUdeviceptr to, const void *from, size_t size)
{
    return call_copied(call, REAL(call, cuMemcpyHtoD_v2)(to, from, size), (uintptr_t)from, to, size,
                       HOST_TO_DEVICE);
}

static int copy_to_host(struct call *call, void *to, CUdeviceptr from, size_t size)
{
    return call_copied(call, REAL(call, cuMemcpyDtoH_v2)(to, from, size), from, (uintptr_t)to, size,
                       DEVICE_TO_HOST);
}

static int copy_on_device(struct call *call, CUdeviceptr to, CUdeviceptr from, size_t size)
{
    return call_copied(call, REAL(call, cuMemcpyDtoD_v2)(to, from, size), from, to, size, DEVICE_TO_DEVICE);
}

static int copy_any_async(struct call *call, CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    cuda_use_stream(call, stream);
    return call_copied(call, REAL(call, cuMemcpyAsync)(to, from, size, stream), from, to, size,
                       sides_of_any(call));
}

static int copy_to_device_async(struct call *call, CUdeviceptr to, const void *from, size_t size,
                                CUstream stream)
{
    cuda_use_stream(call, stream);
    int status = REAL(call, cuMemcpyHtoDAsync_v2)(to, from, size, stream);
    return call_copied(call, status, (uintptr_t)from, to, size, HOST_TO_DEVICE);
}

static int copy_to_host_async(struct call *call, void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    cuda_use_stream(call, stream);
    int status = REAL(call, cuMemcpyDtoHAsync_v2)(to, from, size, stream);
    return call_copied(call, status, from, (uintptr_t)to, size, DEVICE_TO_HOST);
}

static int copy_on_device_async(struct call *call, CUdeviceptr to, CUdeviceptr from, size_t size,
                                CUstream stream)
{
    cuda_use_stream(call, stream);
    int status = REAL(call, cuMemcpyDtoDAsync_v2)(to, from, size, stream);
    return call_copied(call, status, from, to, size, DEVICE_TO_DEVICE);
}

static int copy_peer(struct call *call, CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                     CUcontext from_context, size_t size)
{
    int status = REAL(call, cuMemcpyPeer)(to, to_context, from, from_context, size);
    return call_copied(call, status, from, to, size, DEVICE_TO_DEVICE);
}

static int copy_peer_async(struct call *call, CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t size, CUstream stream)
{
    cuda_use_stream(call, stream);
    int status = REAL(call, cuMemcpyPeerAsync)(to, to_context, from, from_context, size, stream);
    return call_copied(call, status, from, to, size, DEVICE_TO_DEVICE);
}

CUDA_DRIVER_COPY_HOOKS(DEFINE_HOOK)
