/*
 * What the driver takes of a GPU for itself. mock/costs.h says how much. Each cost belongs to a context, and
 * goes back with it at the latest. A call that finds no room fails with CUDA_ERROR_OUT_OF_MEMORY.
 */
#pragma once

#include <stdint.h>

#include "mock/cuda/common.h"

enum overhead_kind {
    OVERHEAD_CODE,
    OVERHEAD_LOCAL_MEMORY,
    OVERHEAD_STREAM,
    OVERHEAD_EVENT,
    OVERHEAD_GRAPH,
    OVERHEAD_HEAP,
    OVERHEAD_OTHER,
    OVERHEAD_KINDS
};

/** What one object took. It may outlive its context. */
struct charge {
    CUcontext context;
    uint64_t context_id, bytes;
    enum overhead_kind kind;
};

/** Take @bytes in @context. overhead_return() undoes it, and does nothing for a @result of all zeros. */
CUresult overhead_take(CUcontext context, enum overhead_kind kind, uint64_t bytes, struct charge *result);
void overhead_return(struct charge *charge);

/** Make all that @context holds of @kind come to @bytes. */
CUresult overhead_set(CUcontext context, enum overhead_kind kind, uint64_t bytes);

/** Enter a change in the books. */
void books_note_overhead(CUdevice device, enum overhead_kind kind, long long change);
