#include "hooks/frameworks/torch/profiled.h"

#define BUCKET_BITS 13
#define BUCKET_SIZE 32

// Its pages are touched only once a profiler runs.
static _Atomic uintptr_t blocks[1 << BUCKET_BITS][BUCKET_SIZE];
static _Atomic size_t known_bytes;
static _Atomic bool any_profiled;
static _Atomic bool overflowed; // Then a block that is not here may be the profiler's too.

static bool replace(uintptr_t block, uintptr_t from, uintptr_t to)
{
    _Atomic uintptr_t *bucket = blocks[gmt_checksum_step(0, block) >> (64 - BUCKET_BITS)];
    for (size_t i = 0; i < BUCKET_SIZE; i++) {
        uintptr_t expected = from;
        if (bucket[i] == from && atomic_compare_exchange_strong(&bucket[i], &expected, to))
            return true;
    }
    return false;
}

bool torch_profiled_follow(uintptr_t block, int64_t size, bool profiling, size_t *total)
{
    bool hears = profiling;
    if (size > 0 && profiling) {
        any_profiled = true;
        if (!replace(block, 0, block))
            overflowed = true;
    } else if (size < 0) {
        bool known = any_profiled && replace(block, block, 0);
        hears = profiling && (known || overflowed);
    }
    if (hears)
        *total = atomic_fetch_add(&known_bytes, (size_t)size) + (size_t)size;
    return hears;
}
