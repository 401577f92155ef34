/*
 * Which blocks of each pool have been reported. It matters in two cases. A pool may get its segments from
 * another that reports them, such as PyTorch's, and its own blocks would then count twice. And a pool may die
 * before its blocks, of which CuPy then says no more.
 *
 * @id is CuPy's pmem_id, the id() of the block's PooledMemory, and @address is its mem_ptr. These functions
 * may leave an exception.
 */
#pragma once

#include "hooks/frameworks/cupy/cpython.h"

/** Call this first. */
bool blocks_prepare(void);

/** Whether to report this new block. @is_borrowed says that its pool has just got another's block for it. */
bool blocks_add(object *id, object *address, bool is_borrowed);

/** Whether to report that this block is freed. */
bool blocks_remove(object *id, object *address);
