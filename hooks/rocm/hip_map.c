/* HIP's virtual memory, registered host memory, and memory that comes from elsewhere. */
#include "hooks/rocm/rocm_hooks.h"
#include "hooks/sharing.h"

#define HOOK_LIBRARY hip_runtime

static int create_handle(struct call *call, hipMemGenericAllocationHandle_t *handle, size_t size,
                         const hipMemAllocationProp *properties, unsigned long long flags)
{
    int status = REAL(call, hipMemCreate)(handle, size, properties, flags);
    enum gmt_memory memory = GMT_MEMORY_UNKNOWN;
    if (properties)
        memory =
            hip_note_location(call, hip_version(call) < HIP_RELEASE(5, 3) ? properties->before_5_3.location
                                                                          : properties->since_5_3.location);
    call->flags |= GMT_FLAG_HANDLE;
    return call_allocated(call, status, RESULT(status, handle), size, memory);
}

static int import_handle(struct call *call, hipMemGenericAllocationHandle_t *handle, void *shared,
                         hipMemAllocationHandleType type)
{
    int status = REAL(call, hipMemImportFromShareableHandle)(handle, shared, type);
    call->flags |= GMT_FLAG_HANDLE | GMT_FLAG_IMPORTED | GMT_FLAG_ESTIMATED;
    return call_allocated(call, status, RESULT(status, handle), 0, GMT_MEMORY_DEVICE);
}

static int retain_handle(struct call *call, hipMemGenericAllocationHandle_t *handle, void *address)
{
    int status = REAL(call, hipMemRetainAllocationHandle)(handle, address);
    // Up to HIP 6 this takes no reference, so a program there cannot be expected to release one.
    if (hip_version(call) < HIP_RELEASE(7, 0))
        return status;
    return call_retained(call, status, (uintptr_t)address, RESULT(status, handle));
}

static int release_handle(struct call *call, hipMemGenericAllocationHandle_t handle)
{
    call->flags |= GMT_FLAG_HANDLE;
    call_freeing(call, (uintptr_t)handle);
    return REAL(call, hipMemRelease)(handle);
}

static int map(struct call *call, void *address, size_t size, size_t offset,
               hipMemGenericAllocationHandle_t handle, unsigned long long flags)
{
    int status = REAL(call, hipMemMap)(address, size, offset, handle, flags);
    return call_mapped(call, status, (uintptr_t)address, size, (uintptr_t)handle);
}

static int unmap(struct call *call, void *address, size_t size)
{
    call_unmapping(call, (uintptr_t)address, size);
    return REAL(call, hipMemUnmap)(address, size);
}

static void *alias_of(const struct call *call, void *host)
{
    KEEP_ERRNO;
    void *alias = NULL;
    if (hip_has_no_error(call) && !ASK_ABOUT_MEMORY(call, hipHostGetDevicePointer, &alias, host, 0))
        hip_forget_error(call);
    return alias;
}

static int register_host(struct call *call, void *host, size_t size, unsigned flags)
{
    int status = REAL(call, hipHostRegister)(host, size, flags);
    hip_note_owner(call, GMT_MEMORY_PINNED);
    return rocm_registered(call, status, host, size, status ? NULL : alias_of(call, host));
}

static int unregister_host(struct call *call, void *host)
{
    rocm_unregistering(call, host);
    return REAL(call, hipHostUnregister)(host);
}

/** The bytes from @address to the end of its block, or 0 if they cannot be asked for. */
static uint64_t size_from(const struct call *call, void *address)
{
    KEEP_ERRNO;
    void *base;
    size_t size;
    if (!address || !hip_has_no_error(call))
        return 0;
    if (ASK_ABOUT_MEMORY(call, hipMemGetAddressRange, &base, &size, address))
        return (uintptr_t)base + size - (uintptr_t)address;
    hip_forget_error(call);
    return 0;
}

static int imported(struct call *call, int status, void **result, uint64_t size)
{
    uint64_t address = RESULT(status, result);
    if (!size)
        size = size_from(call, (void *)address);
    call->flags |= GMT_FLAG_IMPORTED | (size ? 0 : GMT_FLAG_ESTIMATED);
    hip_note_owner(call, GMT_MEMORY_DEVICE);
    return call_allocated(call, status, address, size, GMT_MEMORY_DEVICE);
}

static int export_shared(struct call *call, hipIpcMemHandle_t *handle, void *address)
{
    int status = REAL(call, hipIpcGetMemHandle)(handle, address);
    if (!status)
        call_shared(call, (uintptr_t)address, share_key_of_bytes(handle, sizeof *handle));
    return status;
}

static int open_shared(struct call *call, void **address, hipIpcMemHandle_t handle, unsigned flags)
{
    int status = imported(call, REAL(call, hipIpcOpenMemHandle)(address, handle, flags), address, 0);
    call_shared(call, RESULT(status, address), share_key_of_bytes(&handle, sizeof handle));
    return status;
}

static int close_shared(struct call *call, void *address)
{
    call_freeing(call, (uintptr_t)address);
    return REAL(call, hipIpcCloseMemHandle)(address);
}

static int import_pooled(struct call *call, void **address, hipMemPool_t pool,
                         hipMemPoolPtrExportData *shared)
{
    return imported(call, REAL(call, hipMemPoolImportPointer)(address, pool, shared), address, 0);
}

static int map_external(struct call *call, void **address, hipExternalMemory_t memory,
                        const hipExternalMemoryBufferDesc *buffer)
{
    int status = REAL(call, hipExternalMemoryGetMappedBuffer)(address, memory, buffer);
    return imported(call, status, address, buffer ? buffer->size : 0);
}

HIP_MAPPING_HOOKS(DEFINE_HOOK)
