/* Stands in for libc10 with a profiler running: it prints what it is told. */
#include "c10.h"

#include <stdio.h>

void c10_report_usage(void *block, int64_t size, size_t allocated, size_t reserved, struct c10_device device)
{
    dprintf(1, "profiler %d %ld %zu %zu %d:%d\n", block != NULL, size, allocated, reserved, device.type,
            device.index);
}

void c10_report_failure(int64_t size, size_t allocated, size_t reserved, struct c10_device device)
{
    dprintf(1, "profiler oom %ld %zu %zu %d:%d\n", size, allocated, reserved, device.type, device.index);
}
