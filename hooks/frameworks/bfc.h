/*
 * tsl::BFCAllocator, the pool of JAX and of TensorFlow. A hook that stands in for one of its two methods
 * passes the call here, with the real ones. Pools of device memory, of pinned memory and of plain host memory
 * share the class, and are told apart by what the driver gave each. The last kind is left alone.
 */
#pragma once

#include "hooks/frameworks/pool.h"

typedef void *bfc_allocate_raw(void *allocator, size_t alignment, size_t size, const void *attributes);
typedef void bfc_deallocate_raw(void *allocator, void *block);
typedef size_t bfc_allocated_size(const void *allocator, const void *block);

/** A worker gets the frames from work_begin(). @measure may be NULL if it was not found, and then a GPU's
 * pool is noted as unread. */
void *bfc_allocate(const struct pool_caller *caller, bfc_allocate_raw *real, bfc_allocated_size *measure,
                   void *allocator, size_t alignment, size_t size, const void *attributes);

void bfc_deallocate(const struct pool_caller *caller, bfc_deallocate_raw *real, void *allocator, void *block);

/** Record no more of this @kind's pools, and say so in the trace. A result that fails a check does the same.
 */
void bfc_give_up(enum pool_kind kind);
