/* The CUDA driver's plain allocations and frees. */
#include "hooks/cuda/cuda_hooks.h"

#define HOOK_LIBRARY cuda_driver

static int allocate_device(struct call *call, CUdeviceptr *address, size_t size)
{
    int status = REAL(call, cuMemAlloc_v2)(address, size);
    return cuda_allocated(call, status, RESULT(status, address), size, GMT_MEMORY_DEVICE);
}

static int allocate_pitched(struct call *call, CUdeviceptr *address, size_t *pitch, size_t width,
                            size_t height, unsigned element_size)
{
    int status = REAL(call, cuMemAllocPitch_v2)(address, pitch, width, height, element_size);
    return cuda_allocated(call, status, RESULT(status, address), pitched_size(status, pitch, width, height),
                          GMT_MEMORY_DEVICE);
}

static int allocate_managed(struct call *call, CUdeviceptr *address, size_t size, unsigned flags)
{
    int status = REAL(call, cuMemAllocManaged)(address, size, flags);
    return cuda_allocated(call, status, RESULT(status, address), size, GMT_MEMORY_MANAGED);
}

static int allocate_host(struct call *call, void **address, size_t size)
{
    struct gauge gauge = cuda_pinning(call, size);
    int status = REAL(call, cuMemAllocHost_v2)(address, size);
    return cuda_pinned(&gauge, status, RESULT(status, address), size);
}

static int allocate_host_flags(struct call *call, void **address, size_t size, unsigned flags)
{
    struct gauge gauge = cuda_pinning(call, size);
    int status = REAL(call, cuMemHostAlloc)(address, size, flags);
    return cuda_pinned(&gauge, status, RESULT(status, address), size);
}

static int free_device(struct call *call, CUdeviceptr address)
{
    call_freeing(call, address);
    int status = REAL(call, cuMemFree_v2)(address);
    // A free that works has its allocation's device, and asking would be a tenth of the event's cost.
    if (status) {
        KEEP_ERRNO;
        cuda_note_context(call, route_of(call)->instance);
    }
    return status;
}

static int free_host(struct call *call, void *address)
{
    call_freeing(call, (uintptr_t)address);
    gauge_refund(call, GMT_OVERHEAD_OTHER, (uintptr_t)address);
    return REAL(call, cuMemFreeHost)(address);
}

CUDA_DRIVER_ALLOCATION_HOOKS(DEFINE_HOOK)
