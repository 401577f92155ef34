/*
 * How a pool other than PyTorch's reports what it hands out of the driver's memory. The reader takes a
 * block's device and kind of memory from the allocation that it lies in. All of these keep errno and take no
 * lock, and none records anything in a process that has had no event, whose pools hold no GPU memory.
 */
#pragma once

#include "preload/framework.h"

/** Whose pool it is. The analyzer knows it by the names of its calls, which are in stacks/libraries.c. */
enum pool_kind {
    POOL_CUSTOM,
    POOL_JAX,
    POOL_TENSORFLOW,
    POOL_CUPY,
};

/** Where the stack of a report starts. */
struct pool_caller {
    enum pool_kind kind;
    void *address, *frame;
};

/** For use in the function that the program called. Its address rules out a tail call, which ends the frame.
 */
#define POOL_CALLER(kind) \
    (&(struct pool_caller){kind, __builtin_return_address(0), __builtin_frame_address(0)})

/** After the pool has handed out a chunk of @size bytes, for a request of @requested. */
void pool_report_block(const struct pool_caller *caller, uint64_t address, uint64_t size, uint64_t requested);

/** Before it takes a block back. */
void pool_report_free(const struct pool_caller *caller, uint64_t address);

struct pool_failure {
    uint64_t size;
    struct device *device; // As device_numbered() gives it. May be NULL.
    enum gmt_memory memory;
    uint64_t stream;  // Whose cache was to serve it, as in recorder_hold().
    bool is_optional; // The caller can do without it, so it is no OOM.
    bool is_limited;  // The pool's own limit is known to have refused it.
};

/**
 * After it has refused a request for want of memory. This stands for the driver's failures on the way, if the
 * request was made between recorder_begin_request() and recorder_end_request(), or else if their stacks show
 * it.
 */
void pool_report_failure(const struct pool_caller *caller, struct pool_failure failure);
