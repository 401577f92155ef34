/* Ids for names, devices and threads. Each is written to the trace before its id is shared. 0 means none. */
#pragma once

#include "preload/trace.h"

uint32_t name_define(struct trace *trace, struct name *name);
uint32_t device_define(struct trace *trace, struct device *device);
uint32_t thread_define(struct trace *trace, definition *thread);

static inline uint32_t defined_id(const struct trace *trace, const definition *known)
{
    uint64_t tagged = atomic_load_explicit(known, memory_order_acquire);
    return tagged >> 32 == trace->epoch ? (uint32_t)tagged : 0;
}

static inline uint32_t name_id(struct trace *trace, struct name *name)
{
    uint32_t id = name ? defined_id(trace, &name->id) : 0;
    return id || !name ? id : name_define(trace, name);
}

static inline uint32_t device_id(struct trace *trace, struct device *device)
{
    uint32_t id = device ? defined_id(trace, &device->id) : 0;
    return id || !device ? id : device_define(trace, device);
}

extern THREAD_LOCAL definition this_thread;

/** The kernel's id of the calling thread. */
static inline uint32_t thread_id(struct trace *trace)
{
    uint32_t id = defined_id(trace, &this_thread);
    return id ? id : thread_define(trace, &this_thread);
}
