/*
 * What the files of the mock driver share. GPU memory is host memory, and work is done at the moment that it
 * is submitted, though pace.h can make a stream seem busy.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "mock/cuda/card_limits.h"
#include "mock/cuda/common.h"
#include "mock/cuda/driver/memory.h"
#include "mock/cuda/driver/overhead.h"
#include "mock/cuda/driver/stream.h"
#include "mock/machine.h"

/** Define a function and its per-thread twin. In @result, `null_stream` is what stream 0 means to each. */
#define TWINS(name, twin, parameters, result)        \
    CUresult name parameters                         \
    {                                                \
        CUstream null_stream = CU_STREAM_LEGACY;     \
        return (result);                             \
    }                                                \
    CUresult name##twin parameters                   \
    {                                                \
        CUstream null_stream = CU_STREAM_PER_THREAD; \
        return (result);                             \
    }
#define OR_NULL_STREAM(stream) ((stream) ? (stream) : null_stream)

/** One recursive lock guards all that is rare. Copies do not take it, nor the plain mock's allocations. */
void driver_lock(void);
void driver_unlock(void);

static inline void driver_unlock_scope(UNUSED const int *scope)
{
    driver_unlock();
}
/** Hold that lock until the enclosing block ends. */
#define LOCK_SCOPE() \
    UNUSED __attribute__((cleanup(driver_unlock_scope))) const int locked_scope = (driver_lock(), 0)

/* Devices */

CUresult driver_check_initialized(void);
CUresult device_check(CUdevice device);
/** The place in the machine of a @device that passed device_check(). */
int device_gpu(CUdevice device);

/* Contexts are never freed, so that a stale handle gets an error. */

enum {
    DEFAULT_STACK_BYTES = 1024
};

struct context {
    CUdevice device;
    bool primary;
    atomic_bool alive;
    int references;
    uint64_t id; // a new one each time that a primary context comes back to life
    unsigned flags;
    size_t limits[CU_LIMIT_CIG_SHMEM_FALLBACK_ENABLED + 1];
    CUfunc_cache cache;
    uint64_t peers[MOCK_MAX_GPUS]; // by device, the id of the context whose memory this one may use
    struct pace legacy_pace;
    uint64_t overheads[OVERHEAD_KINDS];
    atomic_bool launched, has_heap;
    CUcontext older; // keeps destroyed contexts reachable, for leak checkers
};

CUresult context_check(CUcontext context);
CUresult context_current(CUcontext *result);
/** How many times the primary context of @device has been torn down. */
unsigned context_resets(CUdevice device);
/** Give a new @context its limits and preferences. */
void context_set_defaults(CUcontext context);
CUresult context_check_flags(unsigned flags);
/** Take what the first kernel launch in @context takes, and stacks for a kernel with @local_bytes a thread.
 */
CUresult context_prepare_launch(CUcontext context, size_t local_bytes);
/** Make the heap, before a launch of code that calls malloc. */
CUresult context_prepare_heap(CUcontext context);
/** Give each thread that the card can hold a stack of @size bytes. */
CUresult context_resize_stacks(CUcontext context, size_t size);
