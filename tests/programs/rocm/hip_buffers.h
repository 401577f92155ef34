/*
 * Allocations and copies that a program makes on the way to what it is about, each with its expected event.
 */
#pragma once

#include "hip_door.h"

struct buffer {
    void *address;
    const char *type; // as `gpumemtrace dump` names the side of a copy
};

static inline struct buffer allocate_device(int device, size_t size)
{
    struct buffer buffer = {NULL, "device"};
    CHECK(HIP(hipMalloc)(&buffer.address, size));
    expect("allocate api=hipMalloc memory=device device=%d address=%p size=%zu", device, buffer.address,
           size);
    return buffer;
}

static inline struct buffer allocate_pinned(size_t size)
{
    struct buffer buffer = {NULL, "pinned"};
    CHECK(HIP(hipHostMalloc)(&buffer.address, size, hipHostMallocDefault));
    expect("allocate api=hipHostMalloc memory=pinned address=%p size=%zu", buffer.address, size);
    return buffer;
}

static inline void free_buffer(struct buffer buffer)
{
    CHECK(HIP(hipFree)(buffer.address));
    expect("free api=hipFree address=%p", buffer.address);
}

static inline char side_of(struct buffer buffer)
{
    return strcmp(buffer.type, "pageable") == 0 || strcmp(buffer.type, "pinned") == 0 ? 'H' : 'D';
}

/** @more holds any further keys. */
static inline void expect_copy(const char *api, struct buffer to, struct buffer from, size_t size,
                               const char *more)
{
    expect("copy api=%s source=%p destination=%p size=%zu direction=%cto%c source_type=%s "
           "destination_type=%s %s",
           api, from.address, to.address, size, side_of(from), side_of(to), from.type, to.type, more);
}
