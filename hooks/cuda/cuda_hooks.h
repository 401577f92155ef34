/* What the CUDA hooks share. */
#pragma once

#include "hooks/abi.h"
#include "hooks/cuda/layout.h"
#include "hooks/cuda/table.h"
#include "hooks/cuda/types.h"
#include "hooks/gauge.h"
#include "hooks/hook.h"

ASSERT_ABI(CUDA_ABI)
ASSERT_VALUE(CAPTURE_MODE_RELAXED, (int)CU_STREAM_CAPTURE_MODE_RELAXED)
CUDA_DRIVER_HOOKS(DECLARE_HOOK)
CUDA_DRIVER_NEWER_HOOKS(DECLARE_HOOK)
CUDA_RUNTIME_HOOKS(DECLARE_HOOK)

enum {
    CUDA_DRIVER_QUERIES(QUERY_INDEX) CUDA_DRIVER_QUERY_COUNT
};
_Static_assert(CUDA_DRIVER_QUERY_COUNT <= QUERIES_MAX, "an instance has room for the queries");
enum {
    CUDA_RUNTIME_QUERIES(QUERY_INDEX)
};
CUDA_DRIVER_QUERIES(QUERY_TYPE)
CUDA_RUNTIME_QUERIES(QUERY_TYPE)

/** ASK the driver that serves @call, unless nothing is recorded of it. That adds nothing to its duration. */
#define ASK_DRIVER(call, name, ...)                                         \
    ({                                                                      \
        KEEP_ERRNO;                                                         \
        call_stop_clock(call);                                              \
        !(call)->silent &&ASK(route_of(call)->instance, name, __VA_ARGS__); \
    })

/** Whether the driver is known to have read the structure at @pointer. Otherwise it may not be readable. */
static inline bool was_read(int status, const void *pointer)
{
    return pointer && (!status || status == CUDA_ERROR_OUT_OF_MEMORY);
}

extern struct library cuda_driver;
extern const struct event_method cuda_timing;
extern const struct graph_vendor cuda_graphs;

/** Set the device and the owner of @call from the thread's current context in @driver, if it has one. */
void cuda_note_context(struct call *call, struct instance *driver);

/** The device of the driver that serves @call, or NULL. @ordinal must be one that the driver has. */
struct device *cuda_device(const struct call *call, CUdevice ordinal);

/** Before the real call: note its stream, and whether that is being captured into a graph. */
void cuda_use_stream(struct call *call, CUstream stream);

/** Whether any stream of the process is being captured. */
bool cuda_is_capturing(void);

/** For the end of @context, which ends its streams' captures. */
void cuda_forget_captures(uint64_t context);

/** As call_allocated(), after recording what the stream-ordered pools have given back in the meantime. */
int cuda_allocated(struct call *call, int status, uint64_t address, uint64_t size, enum gmt_memory memory);

/** Around a call that pins @size bytes, to record them and what they take of the GPU. Returns @status. */
struct gauge cuda_pinning(struct call *call, size_t size);
int cuda_pinned(struct gauge *gauge, int status, uint64_t address, uint64_t size);

/** For a device's `measure`. It answers only where the thread's current context is on that device. */
bool cuda_measure(const struct device *device, uint64_t *used);

/** Measure before a context is created on @ordinal, if the thread already has one there, and after. */
void cuda_measure_before_context(struct call *call, CUdevice ordinal);
void cuda_measure_in_context(struct call *call, CUcontext context);

/** The least that one element of an array of this @shape takes. */
unsigned cuda_element_bits(const CUDA_ARRAY3D_DESCRIPTOR *shape);
