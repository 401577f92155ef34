/* Virtual memory. It is counted by its handle, lives where its properties say, and outlives every context. */
#include "hooks/cuda/cuda_hooks.h"
#include "hooks/sharing.h"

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

static uint64_t key_of(CUmemAllocationHandleType type, const void *fabric_handle, int descriptor)
{
    if (type == CU_MEM_HANDLE_TYPE_FABRIC)
        return share_key_of_bytes(fabric_handle, CU_IPC_HANDLE_SIZE);
    return type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR ? share_key_of_descriptor(descriptor) : 0;
}

static int export(struct call *call, void *shared, CUmemGenericAllocationHandle handle,
                  CUmemAllocationHandleType type, unsigned long long flags)
{
    int status = REAL(call, cuMemExportToShareableHandle)(shared, handle, type, flags);
    call->flags |= GMT_FLAG_HANDLE;
    if (!status && shared)
        call_shared(call, handle, key_of(type, shared, *(const int *)shared));
    return status;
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
    obtained(call, status, result, 0, known ? &properties : NULL);
    if (result) // A descriptor comes in place of the pointer.
        call_shared(call, result, key_of(type, shared, (int)(intptr_t)shared));
    return status;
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
