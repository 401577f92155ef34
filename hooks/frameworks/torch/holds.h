/*
 * What keeps PyTorch's cache from serving a request: a segment belongs to one stream and one pool, and a
 * freed block may wait for another stream. Only what differs from the usual is recorded.
 */
#pragma once

#include "preload/preload.h"

/**
 * Ahead of the record of @call, a report from a GPU's allocator of @size bytes at @address. @size is negative
 * for a free. A failure has no @address, and @call is given the stream and the pool that were asked for.
 */
void holds_see_report(struct call *call, uint64_t address, int64_t size);
