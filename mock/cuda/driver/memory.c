/* Finding and clearing memory of any origin, and plain, pitched and managed allocations. */
#include "mock/cuda/driver/granules.h"
#include "mock/cuda/driver/graph.h"
#include "mock/cuda/driver/heap.h"
#include "mock/cuda/driver/ranges.h"
#include "mock/cuda/handout.h"
#include "mock/pages.h"

enum {
    PITCH_ALIGNMENT = 512
};

CUresult memory_allocate(struct region *wanted)
{
    // Asking the heap first would map address space for every request that cannot fit.
    if (wanted->kind == MEMORY_DEVICE && wanted->size > mock_gpu(device_gpu(wanted->device))->capacity)
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (!heap_allocate(wanted))
        return CUDA_ERROR_OUT_OF_MEMORY;
    CUresult status = books_charge(wanted);
    if (status)
        heap_free(wanted->start);
    else if (wanted->placement.page)
        heap_record(wanted->start)->placement = wanted->placement;
    return status;
}

CUresult memory_free(const struct region *region)
{
    if (!heap_free(region->start))
        return CUDA_ERROR_INVALID_VALUE;
    books_refund(region);
    return CUDA_SUCCESS;
}

CUresult memory_free_device(const void *start)
{
    struct region region;
    if (!heap_find(start, &region) || region.start != start)
        return CUDA_ERROR_INVALID_VALUE;
    if (region.origin == FROM_POOL)
        return pool_free(&region);
    if (region.origin == FROM_GRAPH)
        return graph_block_free(region.holder);
    bool allowed = region.origin == FROM_ALLOCATION && region.kind != MEMORY_PINNED;
    return allowed ? memory_free(&region) : CUDA_ERROR_INVALID_VALUE;
}

void memory_free_owned(CUcontext owner)
{
    LOCK_SCOPE();
    heap_free_owned(owner, books_refund);
    pinned_unregister_owned(owner, 0, UINTPTR_MAX);
}

struct region *memory_record(const void *pointer)
{
    struct region *region = heap_record(pointer);
    return region ? region : ranges_find(&outer_ranges, pointer, 1);
}

static bool copy_out(const struct region *region, struct region *result)
{
    *result = region ? *region : (struct region){0};
    return region;
}

bool memory_find(const void *pointer, struct region *result)
{
    const struct region *region = heap_record(pointer);
    // A program with no outer ranges is spared the lock on each pageable copy.
    if (region || !outer_ranges.count)
        return copy_out(region, result);
    LOCK_SCOPE();
    return copy_out(ranges_find(&outer_ranges, pointer, 1), result);
}

bool memory_covers(const char *pointer, size_t size)
{
    struct region region;
    while (memory_find(pointer, &region)) {
        size_t room = (size_t)(region.start + region.size - pointer);
        if (size <= room || region.origin != FROM_MAPPING)
            return size <= room;
        pointer += room;
        size -= room;
    }
    return false;
}

void region_clear(const struct region *region, char *start, size_t size)
{
    // The host leaves no marks. It owns some kinds of memory, and stand-ins write to any in a dry run,
    // which is where large copies are skipped.
    bool may_be_unmarked = region->kind != MEMORY_DEVICE || mock_skips_bytes(UINT64_MAX);
    if (region->kind == MEMORY_NONE || region->origin == FROM_REGISTRATION || region->aliased)
        mock_zero(start, size);
    else if (granules_unmark(start, size) || may_be_unmarked)
        mock_discard(start, size);
}

void memory_clear(char *start, size_t size)
{
    while (size) {
        struct region region;
        size_t room = memory_find(start, &region) ? (size_t)(region.start + region.size - start) : size;
        size_t part = size < room ? size : room;
        region_clear(&region, start, part);
        start += part;
        size -= part;
    }
}

void gpumemtrace_mock_hand_out(void *block, size_t size)
{
    if (memory_covers(block, size))
        memory_clear(block, size);
}

CUresult memory_locate(CUmemLocation location, struct region *result)
{
    bool on_host =
        location.type == CU_MEM_LOCATION_TYPE_HOST || location.type == CU_MEM_LOCATION_TYPE_HOST_NUMA;
    if (!on_host && location.type != CU_MEM_LOCATION_TYPE_DEVICE)
        return CUDA_ERROR_INVALID_VALUE;
    result->kind = on_host ? MEMORY_PINNED : MEMORY_DEVICE;
    result->device = on_host ? 0 : location.id;
    return device_check(result->device);
}

CUresult memory_allocate_plain(CUdeviceptr *address, size_t size, enum memory_kind kind, unsigned host_flags)
{
    CUcontext context;
    TRY(context_current(&context));
    TRY(capture_refuse_unsafe());
    if (!address || (!size && kind != MEMORY_PINNED))
        return CUDA_ERROR_INVALID_VALUE;
    struct region region = {
        .size = size, .kind = kind, .device = context->device, .owner = context, .host_flags = host_flags};
    if (size)
        TRY(memory_allocate(&region));
    *address = as_address(region.start);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    if (address)
        *address = 0; // The driver leaves this after a failure.
    return memory_allocate_plain(address, size, MEMORY_DEVICE, 0);
}

CUresult cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                            unsigned element)
{
    if (!pitch || (element != 4 && element != 8 && element != 16))
        return CUDA_ERROR_INVALID_VALUE;
    size_t row, size;
    if (__builtin_add_overflow(width, -width % PITCH_ALIGNMENT, &row) ||
        __builtin_mul_overflow(row, height, &size))
        return CUDA_ERROR_OUT_OF_MEMORY;
    TRY(memory_allocate_plain(address, size, MEMORY_DEVICE, 0));
    *pitch = row;
    return CUDA_SUCCESS;
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags)
{
    if (flags != CU_MEM_ATTACH_GLOBAL && flags != CU_MEM_ATTACH_HOST)
        return CUDA_ERROR_INVALID_VALUE;
    return memory_allocate_plain(address, size, MEMORY_MANAGED, 0);
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    TRY(driver_check_initialized());
    TRY(capture_refuse_unsafe());
    return address ? memory_free_device(as_pointer(address)) : CUDA_SUCCESS;
}

CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total)
{
    CUcontext context;
    TRY(context_current(&context));
    if (mock_costs()->reading)
        pace_wait_until(pace_now() + mock_costs()->reading * 1000);
    if (free_bytes)
        *free_bytes = mock_gpu_free_bytes(device_gpu(context->device));
    if (total)
        *total = mock_gpu(device_gpu(context->device))->capacity;
    return CUDA_SUCCESS;
}
