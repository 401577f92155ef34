/*
 * What the files of the mock driver share. GPU memory is host memory, and work is done at the moment that it
 * is submitted, so every stream is always idle.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "tests/mock/cuda/common.h"
#include "tests/mock/machine.h"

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

/** One recursive lock guards all that is rare. Plain allocations, frees and copies do not take it. */
void driver_lock(void);
void driver_unlock(void);

/* Devices */

enum {
    MAX_THREADS_PER_BLOCK = 1024
};

CUresult driver_check_initialized(void);
CUresult device_check(CUdevice device);
/** The place in the machine of a @device that passed device_check(). */
int device_gpu(CUdevice device);

/* Contexts are never freed, so that a stale handle gets an error. */

struct context {
    CUdevice device;
    bool primary;
    atomic_bool alive;
    int references;
    CUcontext older; // keeps destroyed contexts reachable, for leak checkers
};

CUresult context_check(CUcontext context);
CUresult context_current(CUcontext *result);

/* Streams */

/** The context of @stream, which may be one of the two default handles but not 0. */
CUresult stream_context(CUstream stream, CUcontext *result);

/* Memory */

enum memory_kind {
    MEMORY_NONE,
    MEMORY_DEVICE,
    MEMORY_MANAGED,
    MEMORY_PINNED,
    MEMORY_KINDS
};

/** A range of addresses that the driver knows. */
struct region {
    char *start;
    size_t size;
    enum memory_kind kind;
    CUdevice device;
    CUcontext owner; // the context that it dies with, or NULL
    bool internal;   // part of a module or the like, which no free call accepts
};

/** Allocate what @wanted describes, and set its start. */
CUresult memory_allocate(struct region *wanted);
/** Whether the driver knows @pointer. If not, @result is all zero. */
bool memory_find(const void *pointer, struct region *result);
void memory_free_owned(CUcontext owner);

/** Count @size bytes against the device's capacity, if their @kind lives there, and enter them in the books.
 */
CUresult books_charge(CUdevice device, enum memory_kind kind, size_t size);
void books_refund(CUdevice device, enum memory_kind kind, size_t size);
