/* Virtual memory. It is counted by its handle, lives where its properties say, and outlives every context. */
#include "hooks/cuda/cuda_hooks.h"

#define HOOK_LIBRARY cuda_driver

static int obtained(struct call *call, int status, uint64_t handle, size_t size,
                    const CUmemAllocationProp *properties)
{
    bool on_host = properties && properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE;
    if (properties && !on_host)
        call->device = cuda_device(call, properties->location.id);
    call->owner = 0;
    call->flags |= GMT_FLAG_HANDLE;
    return cuda_allocated(call, status, handle, size, on_host ? GMT_MEMORY_PINNED : GMT_MEMORY_DEVICE);
}

static int create(struct call *call, CUmemGenericAllocationHandle *handle, size_t size,
                  const CUmemAllocationProp *properties, unsigned long long flags)
{
    int status = REAL(call, cuMemCreate)(handle, size, properties, flags);
    return obtained(call, status, RESULT(status, handle), size,
                    was_read(status, properties) ? properties : NULL);
}

// The driver does not tell the size of what it imported.
static int import(struct call *call, CUmemGenericAllocationHandle *handle, void *shared,
                  CUmemAllocationHandleType type)
{
    int status = REAL(call, cuMemImportFromShareableHandle)(handle, shared, type);
    CUmemAllocationProp properties;
    uint64_t result = RESULT(status, handle);
    bool known = result && ASK_DRIVER(call, cuMemGetAllocationPropertiesFromHandle, &properties, result);
    call->flags |= GMT_FLAG_IMPORTED | GMT_FLAG_ESTIMATED;
    return obtained(call, status, result, 0, known ? &properties : NULL);
}

static int release(struct call *call, CUmemGenericAllocationHandle handle)
{
    call->flags |= GMT_FLAG_HANDLE;
    call_freeing(call, handle);
    return REAL(call, cuMemRelease)(handle);
}

static int map(struct call *call, CUdeviceptr address, size_t size, size_t offset,
               CUmemGenericAllocationHandle handle, unsigned long long flags)
{
    return call_mapped(call, REAL(call, cuMemMap)(address, size, offset, handle, flags), address, size,
                       handle);
}

static int unmap(struct call *call, CUdeviceptr address, size_t size)
{
    call_unmapping(call, address, size);
    return REAL(call, cuMemUnmap)(address, size);
}

static int retain(struct call *call, CUmemGenericAllocationHandle *handle, void *address)
{
    int status = REAL(call, cuMemRetainAllocationHandle)(handle, address);
    return call_retained(call, status, (uintptr_t)address, RESULT(status, handle));
}

CUDA_DRIVER_VIRTUAL_HOOKS(DEFINE_HOOK)
