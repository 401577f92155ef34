/* As much of tsl::BFCAllocator as the hooks rely on. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct allocator;

struct methods {
    void *(*allocate)(struct allocator *allocator, size_t alignment, size_t size,
                      const bool *retry_on_failure);
    void (*deallocate)(struct allocator *allocator, void *block);
};

enum source {
    FROM_DEVICE,
    FROM_PINNED,
    FROM_MALLOC,
};

struct allocator {
    const struct methods *methods;
    enum source source;
    size_t limit, used, latest;
    size_t size_error; // Added to what AllocatedSize answers.
    char *arena;
    char name[16];
    const char *served_by; // The library that ran the latest call.
};
