/* The functions of PyTorch's libc10 that its caching allocator calls. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct c10_device {
    int8_t type, index;
};

void c10_report_usage(
    void *block, int64_t size, size_t allocated, size_t reserved,
    struct c10_device device) __asm__("_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE");
void c10_report_failure(int64_t size, size_t allocated, size_t reserved, struct c10_device device) __asm__(
    "_ZN3c1027reportOutOfMemoryToProfilerElmmNS_6DeviceE");
