/*
 * Which of a process's driver allocations are made for a pool that reports its blocks. That shows only after
 * the call, so a process with such a pool takes a pass of its own, which keeps one bit for each allocation.
 */
#pragma once

#include "analyzer/model/trace.h"

/** All zeros is a process with no such pool. */
struct pools {
    bool any;
    VECTOR(uint64_t) backing; // Bit N is set if a reported block lay in allocation N.
    struct map failed_stacks; // Those from which a call failed while a pool served a request.
};

struct recording;

/** Fill in the pools of @recording, which is that of @process. Its devices must have been identified. */
struct error *pools_find(struct recording *recording, struct trace *trace, uint32_t process);

/** Flag @allocation if it is made for a pool. Call it for each in turn, with a @count that starts at 0. */
void pools_mark(const struct pools *pools, uint64_t *count, struct event *allocation);

void pools_free(struct pools *pools);
