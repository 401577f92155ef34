/* When to ask a GPU for its own figure of the memory in use. */
#pragma once

#include "preload/preload.h"

// Each byte of an allocation brings the next reading a nanosecond nearer, up to this.
#define USAGE_CREDIT_MAX (UINT64_C(1) << 30)

/** Whether a successful allocation of @size bytes on the device of @call is to be followed by a reading. */
static inline bool usage_is_due(const struct call *call, uint64_t size)
{
    return call->time + (size < USAGE_CREDIT_MAX ? size : USAGE_CREDIT_MAX) >=
           atomic_load_explicit(&call->device->usage.due, memory_order_relaxed);
}
