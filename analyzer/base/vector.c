#include "analyzer/base/vector.h"

#include <malloc.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGES_FROM (4 << 20)

// Every VECTOR has this layout. It is copied in and out, since its type differs from the caller's.
typedef VECTOR(char) any_vector;

void prefer_huge_pages(void *allocation)
{
    size_t size = malloc_usable_size(allocation);
    if (size < HUGE_PAGES_FROM)
        return;
    // Advice on only a part of its mapping would split that, and realloc() would then have to copy it.
    size_t before = (uintptr_t)allocation % (size_t)getpagesize();
    madvise((char *)allocation - before, before + size, MADV_HUGEPAGE);
}

bool vector_grow(void *vector, size_t item_size, size_t wanted)
{
    any_vector grown;
    memcpy(&grown, vector, sizeof grown);
    grown.capacity = grown.capacity ? grown.capacity * 2 : 4;
    if (grown.capacity < wanted)
        grown.capacity = wanted;
    grown.items = reallocarray(grown.items, grown.capacity, item_size);
    if (!grown.items)
        return false;
    memcpy(vector, &grown, sizeof grown);
    return true;
}

bool vector_set_count(void *vector, size_t item_size, size_t wanted)
{
    any_vector resized;
    memcpy(&resized, vector, sizeof resized);
    if (wanted > resized.capacity && !vector_grow(&resized, item_size, wanted))
        return false;
    if (wanted > resized.count)
        memset(resized.items + resized.count * item_size, 0, (wanted - resized.count) * item_size);
    resized.count = wanted;
    memcpy(vector, &resized, sizeof resized);
    return true;
}

bool vector_add_all(void *vector, size_t item_size, const void *source, size_t added)
{
    any_vector longer;
    memcpy(&longer, vector, sizeof longer);
    if (longer.count + added > longer.capacity && !vector_grow(&longer, item_size, longer.count + added))
        return false;
    if (added)
        memcpy(longer.items + longer.count * item_size, source, added * item_size);
    longer.count += added;
    memcpy(vector, &longer, sizeof longer);
    return true;
}

void vector_free(void *vector)
{
    any_vector released;
    memcpy(&released, vector, sizeof released);
    free(released.items);
    memset(vector, 0, sizeof released);
}
