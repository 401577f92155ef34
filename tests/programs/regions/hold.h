#pragma once

#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif
#include "driver.h"
#ifdef __cplusplus
}
#endif

/** Allocate @size bytes of the GPU for good. The tests know each block by its size. */
static inline char *hold(size_t size)
{
    unsigned long long address;
    if (use_first_device() || cuMemAlloc_v2(&address, size))
        abort();
    return (char *)address;
}
