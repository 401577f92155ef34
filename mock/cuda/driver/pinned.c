/* Pinned host memory: allocated by the driver, or the program's own and registered. */
#include "mock/cuda/driver/heap.h"
#include "mock/cuda/driver/ranges.h"

enum {
    ALLOCATION_FLAGS = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED,
    COMMON_FLAGS = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP,
    REGISTRATION_FLAGS = COMMON_FLAGS | CU_MEMHOSTREGISTER_IOMEMORY | CU_MEMHOSTREGISTER_READ_ONLY,
};

CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned flags)
{
    if (!pointer || flags & ~ALLOCATION_FLAGS)
        return CUDA_ERROR_INVALID_VALUE;
    CUdeviceptr address;
    TRY(memory_allocate_plain(&address, size, MEMORY_PINNED, flags));
    *pointer = as_pointer(address);
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost_v2(void **pointer, size_t size)
{
    return cuMemHostAlloc(pointer, size, 0);
}

CUresult cuMemFreeHost(void *pointer)
{
    TRY(driver_check_initialized());
    TRY(capture_refuse_unsafe());
    if (!pointer)
        return CUDA_SUCCESS;
    struct region region;
    bool allowed = heap_find(pointer, &region) && region.start == pointer && region.kind == MEMORY_PINNED &&
                   region.origin == FROM_ALLOCATION;
    return allowed ? memory_free(&region) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostRegister_v2(void *pointer, size_t size, unsigned flags)
{
    CUcontext context;
    TRY(context_current(&context));
    if (!pointer || !size || size > UINTPTR_MAX - (uintptr_t)pointer || flags & ~REGISTRATION_FLAGS)
        return CUDA_ERROR_INVALID_VALUE;

    LOCK_SCOPE();
    if (ranges_find(&outer_ranges, pointer, size))
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    if (heap_record(pointer))
        return CUDA_ERROR_INVALID_VALUE;
    struct region region = {.start = pointer,
                            .size = size,
                            .kind = MEMORY_PINNED,
                            .device = context->device,
                            .owner = context,
                            .origin = FROM_REGISTRATION,
                            .host_flags = flags & COMMON_FLAGS};
    TRY(books_charge(&region));
    CUresult status = ranges_add(&outer_ranges, &region);
    if (status)
        books_refund(&region);
    return status;
}

CUresult cuMemHostRegister(void *pointer, size_t size, unsigned flags)
{
    return cuMemHostRegister_v2(pointer, size, flags);
}

static void unregister(struct region *region)
{
    books_refund(region);
    ranges_remove(&outer_ranges, region);
}

CUresult cuMemHostUnregister(void *pointer)
{
    TRY(driver_check_initialized());
    LOCK_SCOPE();
    struct region *region = ranges_find(&outer_ranges, pointer, 1);
    if (!region || region->origin != FROM_REGISTRATION)
        return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
    if (region->start != pointer)
        return CUDA_ERROR_INVALID_VALUE;
    unregister(region);
    return CUDA_SUCCESS;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the balanced tree
void pinned_unregister_owned(CUcontext owner, CUdeviceptr start, CUdeviceptr end)
{
    for (struct region *region; (region = ranges_find(&outer_ranges, as_pointer(start), end - start));) {
        CUdeviceptr found = as_address(region->start), after = found + region->size;
        if (region->owner == owner)
            unregister(region);
        pinned_unregister_owned(owner, start, found);
        start = after;
    }
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *pointer, unsigned flags)
{
    struct region region;
    if (!address || flags || !memory_find(pointer, &region) || region.kind == MEMORY_DEVICE)
        return CUDA_ERROR_INVALID_VALUE;
    *address = as_address(pointer);
    return CUDA_SUCCESS;
}

// With unified addressing, all pinned memory is mapped whether or not the program asked.
CUresult cuMemHostGetFlags(unsigned *flags, void *pointer)
{
    TRY(driver_check_initialized());
    struct region region;
    if (!flags || !memory_find(pointer, &region) || region.kind != MEMORY_PINNED)
        return CUDA_ERROR_INVALID_VALUE;
    *flags = region.host_flags | CU_MEMHOSTALLOC_DEVICEMAP;
    return CUDA_SUCCESS;
}
