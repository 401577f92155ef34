/*
 * What PyTorch's caching allocator tells a trace tracker: the stream and the pool of each block, and when one
 * that was freed can be used again. Neither the way in nor the entries' layout is public. So the first is
 * taken from the symbol table, and each entry is believed only once the profiler's report has borne it out.
 */
#pragma once

#include "hooks/hook.h"

enum tracker_action {
    TRACKER_ALLOCATED = 0,
    TRACKER_FREE_REQUESTED = 1,
    TRACKER_FREE_COMPLETED = 2,
    TRACKER_OUT_OF_MEMORY = 8,
};

struct tracker_entry {
    int action;
    uint64_t address, size, stream;
    uint64_t pool[2];
};

/**
 * The thread has been given @stream by the function at @caller, with no lock of the allocator's held. Ahead
 * of the first tensor, this attaches the tracker to @c10_cuda.
 */
void tracker_see_stream(const struct instance *c10_cuda, uintptr_t caller, uint64_t stream);

/**
 * The entry that goes with the thread's report of @size bytes at @address, which is 0 for a failure. @size is
 * negative for a free. NULL if there is none to be believed. Call it once for each report.
 */
const struct tracker_entry *tracker_take(uint64_t address, int64_t size);

/** The pool of @entry, as the trace format numbers it. @is_capturing says that it is a graph's. */
uint64_t tracker_pool(const struct tracker_entry *entry, bool is_capturing);

/** The stream that the thread was last given. After a free that waits, it is 0 or the one waited for. */
extern THREAD_LOCAL uint64_t tracker_last_stream;
