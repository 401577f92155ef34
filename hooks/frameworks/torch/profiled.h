/*
 * PyTorch's host allocator tells a profiler only of blocks that were allocated while one ran, and of their
 * total. To record host tensors we have it report them all, so the profiler's share is picked out again here.
 */
#pragma once

#include "preload/preload.h"

/**
 * Follow the allocation (@size > 0) or free (@size < 0) of @block, and return whether the profiler is to hear
 * of it. If so, @total is set to the bytes that it knows of. Takes no lock.
 */
bool torch_profiled_follow(uintptr_t block, int64_t size, bool profiling, size_t *total);
