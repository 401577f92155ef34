/* Memory that exists already: the program's own host memory, another process's, and another library's. */
#include "hooks/cuda/cuda_hooks.h"
#include "hooks/sharing.h"

#define HOOK_LIBRARY cuda_driver

static int register_host(struct call *call, void *address, size_t size, unsigned flags)
{
    call->flags |= GMT_FLAG_REGISTERED;
    struct gauge gauge = cuda_pinning(call, size);
    int status = REAL(call, cuMemHostRegister_v2)(address, size, flags);
    return cuda_pinned(&gauge, status, (uintptr_t)address, size);
}

static int unregister_host(struct call *call, void *address)
{
    call->flags |= GMT_FLAG_REGISTERED;
    call_freeing(call, (uintptr_t)address);
    gauge_refund(call, GMT_OVERHEAD_OTHER, (uintptr_t)address);
    return REAL(call, cuMemHostUnregister)(address);
}

/** A @size of 0 is unknown. */
static int imported(struct call *call, int status, uint64_t address, uint64_t size)
{
    call->flags |= GMT_FLAG_IMPORTED | (size ? 0 : GMT_FLAG_ESTIMATED);
    return call_allocated(call, status, address, size, GMT_MEMORY_DEVICE);
}

/** @handle is what names the block at @address for other processes. */
static int shared_as(struct call *call, int status, CUdeviceptr address, const void *handle)
{
    if (!status)
        call_shared(call, address, share_key_of_bytes(handle, CU_IPC_HANDLE_SIZE));
    return status;
}

static int export_handle(struct call *call, CUipcMemHandle *handle, CUdeviceptr address)
{
    return shared_as(call, REAL(call, cuIpcGetMemHandle)(handle, address), address, handle);
}

static int export_pooled(struct call *call, CUmemPoolPtrExportData *shared, CUdeviceptr address)
{
    return shared_as(call, REAL(call, cuMemPoolExportPointer)(shared, address), address, shared);
}

static int opened(struct call *call, int status, CUdeviceptr address, const void *handle)
{
    CUdeviceptr start;
    size_t size;
    bool known = address && ASK_DRIVER(call, cuMemGetAddressRange_v2, &start, &size, address);
    imported(call, status, address, known ? size - (address - start) : 0);
    return shared_as(call, status, address, handle);
}

static int open_handle(struct call *call, CUdeviceptr *address, CUipcMemHandle handle, unsigned flags)
{
    int status = REAL(call, cuIpcOpenMemHandle_v2)(address, handle, flags);
    return opened(call, status, RESULT(status, address), &handle);
}

static int close_handle(struct call *call, CUdeviceptr address)
{
    call->flags |= GMT_FLAG_IMPORTED;
    call_freeing(call, address);
    return REAL(call, cuIpcCloseMemHandle)(address);
}

static int import_pooled(struct call *call, CUdeviceptr *address, CUmemoryPool pool,
                         CUmemPoolPtrExportData *shared)
{
    call->owner = 0; // It outlives every context.
    int status = REAL(call, cuMemPoolImportPointer)(address, pool, shared);
    return opened(call, status, RESULT(status, address), shared);
}

static int map_buffer(struct call *call, CUdeviceptr *address, CUexternalMemory memory,
                      const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *range)
{
    int status = REAL(call, cuExternalMemoryGetMappedBuffer)(address, memory, range);
    return imported(call, status, RESULT(status, address), was_read(status, range) ? range->size : 0);
}

static int map_mipmap(struct call *call, CUmipmappedArray *mipmap, CUexternalMemory memory,
                      const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC *shape)
{
    call->flags |= GMT_FLAG_ARRAY;
    int status = REAL(call, cuExternalMemoryGetMappedMipmappedArray)(mipmap, memory, shape);
    return imported(call, status, RESULT(status, mipmap), 0);
}

CUDA_DRIVER_BORROWING_HOOKS(DEFINE_HOOK)
