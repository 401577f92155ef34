/* HIP's linear copies, those to and from a module's variables among them. */
#include "hooks/rocm/hip_nodes.h"
#include "hooks/rocm/rocm_hooks.h"

#define HOOK_LIBRARY hip_runtime

int hip_copied(struct call *call, int status, const void *from, const void *to, uint64_t size, unsigned sides)
{
    hip_note_capture(call, status);
    if (call->flags & GMT_FLAG_CAPTURED)
        hip_keep_captured(call, linear_copy(from, to, size, sides));
    return call_copied(call, status, (uintptr_t)from, (uintptr_t)to, size, sides);
}

static int copy(struct call *call, void *to, const void *from, size_t size, hipMemcpyKind kind)
{
    return hip_copied(call, REAL(call, hipMemcpy)(to, from, size, kind), from, to, size, sides_of_kind(kind));
}

static int copy_on_stream(struct call *call, void *to, const void *from, size_t size, hipMemcpyKind kind,
                          hipStream_t stream)
{
    hip_set_copy_stream(call, stream);
    return hip_copied(call, REAL(call, hipMemcpyAsync)(to, from, size, kind, stream), from, to, size,
                      sides_of_kind(kind));
}

static int copy_to_device(struct call *call, hipDeviceptr_t to, void *from, size_t size)
{
    return hip_copied(call, REAL(call, hipMemcpyHtoD)(to, from, size), from, to, size, HOST_TO_DEVICE);
}

static int copy_to_host(struct call *call, void *to, hipDeviceptr_t from, size_t size)
{
    return hip_copied(call, REAL(call, hipMemcpyDtoH)(to, from, size), from, to, size, DEVICE_TO_HOST);
}

static int copy_on_device(struct call *call, hipDeviceptr_t to, hipDeviceptr_t from, size_t size)
{
    return hip_copied(call, REAL(call, hipMemcpyDtoD)(to, from, size), from, to, size, DEVICE_TO_DEVICE);
}

static int copy_to_device_async(struct call *call, hipDeviceptr_t to, void *from, size_t size,
                                hipStream_t stream)
{
    hip_set_copy_stream(call, stream);
    return hip_copied(call, REAL(call, hipMemcpyHtoDAsync)(to, from, size, stream), from, to, size,
                      HOST_TO_DEVICE);
}

static int copy_to_host_async(struct call *call, void *to, hipDeviceptr_t from, size_t size,
                              hipStream_t stream)
{
    hip_set_copy_stream(call, stream);
    return hip_copied(call, REAL(call, hipMemcpyDtoHAsync)(to, from, size, stream), from, to, size,
                      DEVICE_TO_HOST);
}

static int copy_on_device_async(struct call *call, hipDeviceptr_t to, hipDeviceptr_t from, size_t size,
                                hipStream_t stream)
{
    hip_set_copy_stream(call, stream);
    return hip_copied(call, REAL(call, hipMemcpyDtoDAsync)(to, from, size, stream), from, to, size,
                      DEVICE_TO_DEVICE);
}

static int copy_peer(struct call *call, void *to, int to_device, const void *from, int from_device,
                     size_t size)
{
    int status = REAL(call, hipMemcpyPeer)(to, to_device, from, from_device, size);
    return hip_copied(call, status, from, to, size, DEVICE_TO_DEVICE);
}

static int copy_peer_async(struct call *call, void *to, int to_device, const void *from, int from_device,
                           size_t size, hipStream_t stream)
{
    hip_set_copy_stream(call, stream);
    int status = REAL(call, hipMemcpyPeerAsync)(to, to_device, from, from_device, size, stream);
    return hip_copied(call, status, from, to, size, DEVICE_TO_DEVICE);
}

// A symbol is only the variable's stand-in on the host, so the address on the device is left as 0.
static int to_symbol(struct call *call, const void *symbol, const void *from, size_t size, size_t offset,
                     hipMemcpyKind kind)
{
    int status = REAL(call, hipMemcpyToSymbol)(symbol, from, size, offset, kind);
    return hip_copied(call, status, from, NULL, size, sides_into_device(kind));
}

static int to_symbol_async(struct call *call, const void *symbol, const void *from, size_t size,
                           size_t offset, hipMemcpyKind kind, hipStream_t stream)
{
    hip_set_copy_stream(call, stream);
    int status = REAL(call, hipMemcpyToSymbolAsync)(symbol, from, size, offset, kind, stream);
    return hip_copied(call, status, from, NULL, size, sides_into_device(kind));
}

static int from_symbol(struct call *call, void *to, const void *symbol, size_t size, size_t offset,
                       hipMemcpyKind kind)
{
    int status = REAL(call, hipMemcpyFromSymbol)(to, symbol, size, offset, kind);
    return hip_copied(call, status, NULL, to, size, sides_out_of_device(kind));
}

static int from_symbol_async(struct call *call, void *to, const void *symbol, size_t size, size_t offset,
                             hipMemcpyKind kind, hipStream_t stream)
{
    hip_set_copy_stream(call, stream);
    int status = REAL(call, hipMemcpyFromSymbolAsync)(to, symbol, size, offset, kind, stream);
    return hip_copied(call, status, NULL, to, size, sides_out_of_device(kind));
}

HIP_COPY_HOOKS(DEFINE_HOOK)
HIP_SYMBOL_COPY_HOOKS(DEFINE_HOOK)
