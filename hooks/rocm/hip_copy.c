/* HIP's linear copies. */
#include "hooks/rocm/rocm_hooks.h"

#define HOOK_LIBRARY hip_runtime

static int copied(struct call *call, int status, const void *from, void *to, size_t size, unsigned sides)
{
    return call_copied(call, status, (uintptr_t)from, (uintptr_t)to, size, sides);
}

static int copy(struct call *call, void *to, const void *from, size_t size, hipMemcpyKind kind)
{
    return copied(call, REAL(call, hipMemcpy)(to, from, size, kind), from, to, size, sides_of_kind(kind));
}

static int copy_on_stream(struct call *call, void *to, const void *from, size_t size, hipMemcpyKind kind,
                          hipStream_t stream)
{
    call_set_stream(call, stream);
    return copied(call, REAL(call, hipMemcpyAsync)(to, from, size, kind, stream), from, to, size,
                  sides_of_kind(kind));
}

static int copy_to_device(struct call *call, hipDeviceptr_t to, void *from, size_t size)
{
    return copied(call, REAL(call, hipMemcpyHtoD)(to, from, size), from, to, size, HOST_TO_DEVICE);
}

static int copy_to_host(struct call *call, void *to, hipDeviceptr_t from, size_t size)
{
    return copied(call, REAL(call, hipMemcpyDtoH)(to, from, size), from, to, size, DEVICE_TO_HOST);
}

static int copy_on_device(struct call *call, hipDeviceptr_t to, hipDeviceptr_t from, size_t size)
{
    return copied(call, REAL(call, hipMemcpyDtoD)(to, from, size), from, to, size, DEVICE_TO_DEVICE);
}

static int copy_to_device_async(struct call *call, hipDeviceptr_t to, void *from, size_t size,
                                hipStream_t stream)
{
    call_set_stream(call, stream);
    return copied(call, REAL(call, hipMemcpyHtoDAsync)(to, from, size, stream), from, to, size,
                  HOST_TO_DEVICE);
}

static int copy_to_host_async(struct call *call, void *to, hipDeviceptr_t from, size_t size,
                              hipStream_t stream)
{
    call_set_stream(call, stream);
    return copied(call, REAL(call, hipMemcpyDtoHAsync)(to, from, size, stream), from, to, size,
                  DEVICE_TO_HOST);
}

static int copy_on_device_async(struct call *call, hipDeviceptr_t to, hipDeviceptr_t from, size_t size,
                                hipStream_t stream)
{
    call_set_stream(call, stream);
    return copied(call, REAL(call, hipMemcpyDtoDAsync)(to, from, size, stream), from, to, size,
                  DEVICE_TO_DEVICE);
}

static int copy_peer(struct call *call, void *to, int to_device, const void *from, int from_device,
                     size_t size)
{
    int status = REAL(call, hipMemcpyPeer)(to, to_device, from, from_device, size);
    return copied(call, status, from, to, size, DEVICE_TO_DEVICE);
}

static int copy_peer_async(struct call *call, void *to, int to_device, const void *from, int from_device,
                           size_t size, hipStream_t stream)
{
    call_set_stream(call, stream);
    int status = REAL(call, hipMemcpyPeerAsync)(to, to_device, from, from_device, size, stream);
    return copied(call, status, from, to, size, DEVICE_TO_DEVICE);
}

HIP_COPY_HOOKS(DEFINE_HOOK)
