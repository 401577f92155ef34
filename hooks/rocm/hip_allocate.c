/* HIP's plain allocations and frees. */
#include "hooks/rocm/own.h"
#include "hooks/rocm/rocm_hooks.h"

#define HOOK_LIBRARY hip_runtime

static int allocated(struct call *call, int status, uint64_t address, uint64_t size, enum gmt_memory memory)
{
    hip_note_owner(call, memory);
    return hip_allocated(call, status, address, size, memory);
}

static int allocate_device(struct call *call, void **address, size_t size)
{
    int status = REAL(call, hipMalloc)(address, size);
    return allocated(call, status, RESULT(status, address), size, GMT_MEMORY_DEVICE);
}

static int allocate_device_flags(struct call *call, void **address, size_t size, unsigned flags)
{
    int status = REAL(call, hipExtMallocWithFlags)(address, size, flags);
    return allocated(call, status, RESULT(status, address), size, GMT_MEMORY_DEVICE);
}

static int allocate_pitched(struct call *call, void **address, size_t *pitch, size_t width, size_t height)
{
    int status = REAL(call, hipMallocPitch)(address, pitch, width, height);
    return allocated(call, status, RESULT(status, address), pitched_size(status, pitch, width, height),
                     GMT_MEMORY_DEVICE);
}

static int allocate_pitched_element(struct call *call, hipDeviceptr_t *address, size_t *pitch, size_t width,
                                    size_t height, unsigned element_size)
{
    int status = REAL(call, hipMemAllocPitch)(address, pitch, width, height, element_size);
    return allocated(call, status, RESULT(status, address), pitched_size(status, pitch, width, height),
                     GMT_MEMORY_DEVICE);
}

static int allocate_box(struct call *call, hipPitchedPtr *box, hipExtent extent)
{
    int status = REAL(call, hipMalloc3D)(box, extent);
    uint64_t slice = pitched_size(status, box ? &box->pitch : NULL, extent.width, extent.height);
    return allocated(call, status, RESULT(status, box ? &box->ptr : NULL), product(slice, extent.depth),
                     GMT_MEMORY_DEVICE);
}

static int allocate_managed(struct call *call, void **address, size_t size, unsigned flags)
{
    int status = REAL(call, hipMallocManaged)(address, size, flags);
    return allocated(call, status, RESULT(status, address), size, GMT_MEMORY_MANAGED);
}

static int allocate_host(struct call *call, void **address, size_t size)
{
    int status = REAL(call, hipMallocHost)(address, size);
    return allocated(call, status, RESULT(status, address), size, GMT_MEMORY_PINNED);
}

static int allocate_host_flags(struct call *call, void **address, size_t size, unsigned flags)
{
    int status = REAL(call, hipHostMalloc)(address, size, flags);
    return allocated(call, status, RESULT(status, address), size, GMT_MEMORY_PINNED);
}

static int free_any(struct call *call, void *address)
{
    call_freeing(call, (uintptr_t)address);
    return hip_look_at_pools(call, REAL(call, hipFree)(address));
}

HIP_ALLOCATION_HOOKS(DEFINE_HOOK)
