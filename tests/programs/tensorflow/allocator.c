/* A stand-in that takes its arena at the first request, backing off as the real one does, and never reuses
 * it. */
#include "allocator.h"

#include <stdlib.h>

#include "driver.h"

int cuMemAllocHost_v2(void **address, size_t size);

void *
allocate(struct allocator *allocator, size_t alignment, size_t size, const bool *retry_on_failure) __asm__(
    "_ZN3tsl12BFCAllocator11AllocateRawEmmRKNS_20AllocationAttributesE");
void deallocate(struct allocator *allocator, void *block) __asm__("_ZN3tsl12BFCAllocator13DeallocateRawEPv");
size_t allocated_size(const struct allocator *allocator,
                      const void *block) __asm__("_ZNK3tsl12BFCAllocator13AllocatedSizeEPKv");

static const struct methods methods = {allocate, deallocate};

void construct(struct allocator *allocator)
{
    allocator->methods = &methods;
}

static char *reserve(enum source source, size_t size)
{
    unsigned long long address;
    void *pointer;
    if (source == FROM_DEVICE)
        return cuMemAlloc_v2(&address, size) ? NULL : (char *)address;
    return source == FROM_MALLOC ? malloc(size) : cuMemAllocHost_v2(&pointer, size) ? NULL : pointer;
}

void *allocate(struct allocator *allocator, size_t alignment, size_t size, const bool *retry_on_failure)
{
    (void)retry_on_failure;
    allocator->served_by = NAME;
    size = (size + alignment - 1) / alignment * alignment;
    for (size_t tried = allocator->limit; !allocator->arena && tried >= size; tried = tried / 10 * 9)
        if ((allocator->arena = reserve(allocator->source, tried)))
            allocator->limit = tried;
    if (!allocator->arena || size > allocator->limit - allocator->used)
        return NULL;
    allocator->used += allocator->latest = size;
    return allocator->arena + allocator->used - size;
}

void deallocate(struct allocator *allocator, void *block)
{
    (void)block;
    allocator->served_by = NAME;
}

size_t allocated_size(const struct allocator *allocator, const void *block)
{
    (void)block;
    return allocator->latest + allocator->size_error;
}
