/*
 * A first-fit caching allocator for one GPU, which uses the driver and libc10 in the order that PyTorch's
 * does.
 */
#include <cuda.h>
#include <stdbool.h>

#include "c10.h"
#include "expect.h"

#define PAGE ((size_t)2 << 20)
#define SEGMENT_MIN (4 * PAGE)
#define RANGES_MAX 1024

struct range {
    CUdeviceptr address;
    size_t size; // 0 while the entry is unused.
    bool pending;
};

struct {
    size_t allocated, reserved, peak_allocated, peak_reserved;
} counters;

// An expandable segment is segments[0], and grows and shrinks at its end.
static struct range segments[RANGES_MAX], blocks[RANGES_MAX];
static CUmemGenericAllocationHandle pages[RANGES_MAX];
static struct c10_device device;
static bool expandable;

void caching_start(int type, int ordinal, bool expands)
{
    CUcontext context;
    device = (struct c10_device){(int8_t)type, (int8_t)ordinal};
    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&context, ordinal));
    CHECK(cuCtxSetCurrent(context));
    expandable = expands;
    if (expandable)
        CHECK(cuMemAddressReserve(&segments[0].address, RANGES_MAX * PAGE, 0, 0, 0));
}

static void count(size_t *counter, size_t *peak, size_t size)
{
    *counter += size;
    *peak = *counter > *peak ? *counter : *peak;
}

static struct range *unused_entry(struct range *ranges)
{
    for (int i = 0; i < RANGES_MAX; i++)
        if (!ranges[i].size)
            return &ranges[i];
    abort();
}

static struct range *block_within(CUdeviceptr address, size_t size)
{
    for (struct range *block = blocks; block < blocks + RANGES_MAX; block++)
        if (block->size && block->address < address + size && address < block->address + block->size)
            return block;
    return NULL;
}

static CUdeviceptr first_gap(CUdeviceptr address, size_t size)
{
    for (const struct range *block; (block = block_within(address, size));)
        address = block->address + block->size;
    return address;
}

static CUdeviceptr find_cached(size_t size)
{
    for (const struct range *segment = segments; segment < segments + RANGES_MAX; segment++) {
        CUdeviceptr address = segment->size ? first_gap(segment->address, size) : 0;
        if (address && address + size <= segment->address + segment->size)
            return address;
    }
    return 0;
}

static void expand(size_t size)
{
    const CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                            .location = {CU_MEM_LOCATION_TYPE_DEVICE, device.index}};
    size_t first = segments[0].size / PAGE;
    size_t end = (first_gap(segments[0].address, size) + size - segments[0].address + PAGE - 1) / PAGE;
    for (size_t page = first; page < end; page++) {
        if (cuMemCreate(&pages[page], PAGE, &properties, 0) == CUDA_SUCCESS)
            continue;
        while (page-- > first)
            CHECK(cuMemRelease(pages[page]));
        return;
    }
    for (size_t page = first; page < end; page++)
        CHECK(cuMemMap(segments[0].address + page * PAGE, PAGE, 0, pages[page], 0));
    segments[0].size = end * PAGE;
    count(&counters.reserved, &counters.peak_reserved, (end - first) * PAGE);
}

static CUdeviceptr grow(size_t size)
{
    struct range segment = {.size = size < SEGMENT_MIN ? SEGMENT_MIN : (size + PAGE - 1) / PAGE * PAGE};
    if (expandable) {
        expand(size);
    } else if (cuMemAlloc(&segment.address, segment.size) == CUDA_SUCCESS) {
        *unused_entry(segments) = segment;
        count(&counters.reserved, &counters.peak_reserved, segment.size);
    }
    return find_cached(size);
}

void caching_empty(void)
{
    struct range *first = segments;
    while (expandable && first->size && !block_within(first->address + first->size - PAGE, PAGE)) {
        first->size -= PAGE;
        counters.reserved -= PAGE;
        CHECK(cuMemUnmap(first->address + first->size, PAGE));
        CHECK(cuMemRelease(pages[first->size / PAGE]));
    }
    for (struct range *segment = segments; !expandable && segment < segments + RANGES_MAX; segment++) {
        if (segment->size && !block_within(segment->address, segment->size)) {
            CHECK(cuMemFree(segment->address));
            counters.reserved -= segment->size;
            segment->size = 0;
        }
    }
}

void caching_free(CUdeviceptr address)
{
    struct range *block = block_within(address, 1);
    int64_t size = (int64_t)block->size;
    counters.allocated -= block->size;
    block->size = 0;
    c10_report_usage((void *)address, -size, counters.allocated, counters.reserved, device);
}

/** As for a block that another stream still uses: it is freed only when memory runs out. */
void caching_free_later(CUdeviceptr address)
{
    block_within(address, 1)->pending = true;
}

static CUdeviceptr reclaim(size_t size)
{
    for (const struct range *block = blocks; block < blocks + RANGES_MAX; block++)
        if (block->size && block->pending)
            caching_free(block->address);
    if (!find_cached(size))
        caching_empty();
    return find_cached(size);
}

CUdeviceptr caching_allocate(size_t size)
{
    CUdeviceptr address = find_cached(size);
    address = address ? address : grow(size);
    address = address ? address : reclaim(size);
    address = address ? address : grow(size);
    if (!address) {
        c10_report_failure((int64_t)size, counters.allocated, counters.reserved, device);
        return 0;
    }
    *unused_entry(blocks) = (struct range){.address = address, .size = size};
    count(&counters.allocated, &counters.peak_allocated, size);
    c10_report_usage((void *)address, (int64_t)size, counters.allocated, counters.reserved, device);
    return address;
}
