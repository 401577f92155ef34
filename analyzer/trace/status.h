/* What the statuses of the vendors' calls mean. Only readers ask: the rest of the analyzer sees flags. */
#pragma once

#include "analyzer/model/event.h"

enum {
    STATUS_INVALID_VALUE = 1,
    STATUS_OUT_OF_MEMORY = 2, // The same in CUDA's driver and runtime, and in HIP.
    STATUS_INVALID_DEVICE_POINTER = 17,
    STATUS_NOT_REGISTERED = 713,
    STATUS_HSA_INVALID_ARGUMENT = 0x1001,
    STATUS_HSA_INVALID_ALLOCATION = 0x1003, // Larger than the pool allows.
    STATUS_HSA_OUT_OF_RESOURCES = 0x1008,
};

/** Give @event its call's @status, and the flags that follow from it. Its other flags stay. */
static inline void event_set_status(struct event *event, int64_t status)
{
    event->status = status;
    event->flags &= ~(unsigned)(EVENT_OUT_OF_MEMORY | EVENT_BAD_POINTER);
    if (!status)
        return;
    if (status == STATUS_OUT_OF_MEMORY || status == STATUS_HSA_INVALID_ALLOCATION ||
        status == STATUS_HSA_OUT_OF_RESOURCES)
        event->flags |= EVENT_OUT_OF_MEMORY;
    if (status == STATUS_INVALID_VALUE || status == STATUS_INVALID_DEVICE_POINTER ||
        status == STATUS_NOT_REGISTERED || status == STATUS_HSA_INVALID_ARGUMENT)
        event->flags |= EVENT_BAD_POINTER;
}
