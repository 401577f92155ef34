/* What pinned memory takes of the GPU: the page tables that map it, with eight bytes for each page of 4 KiB.
 */
#include "hooks/cuda/cuda_hooks.h"

#define BYTES_PER_TABLE_BYTE 512
#define TABLE_PAGE_BYTES (2 << 20)
#define MEASURED_BYTES_LEAST (32 << 20)

// Some machines map it with larger pages, so the size is only a bound.
struct gauge cuda_pinning(struct call *call, size_t size)
{
    struct gauge gauge = size >= MEASURED_BYTES_LEAST ? gauge_open(call) : (struct gauge){.call = call};
    gauge.most = size / BYTES_PER_TABLE_BYTE + 2 * TABLE_PAGE_BYTES;
    return gauge;
}

int cuda_pinned(struct gauge *gauge, int status, uint64_t address, uint64_t size)
{
    uint64_t rise;
    gauge_close(gauge, &rise);
    cuda_allocated(gauge->call, status, address, size, GMT_MEMORY_PINNED);
    if (!status && rise) {
        gauge_book(gauge->call,
                   (struct overhead){GMT_OVERHEAD_OTHER, (int64_t)rise, address, .estimated = true});
        gauge_report(gauge);
    }
    return status;
}
