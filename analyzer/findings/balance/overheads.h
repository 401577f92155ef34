/* What takes room on a GPU and is no live block: contexts, and memory that only a peer's mapping keeps. */
#pragma once

#include "analyzer/findings/balance/occupancy.h"

/** Processes, as places in trace->processes, in order. */
typedef VECTOR(uint32_t) process_list;

/** The contexts that one stack created. */
struct context_group {
    process_list processes;
    uint64_t count, bytes;
    bool measured; // Otherwise `bytes` is 0 for want of a reading.
    bool stray;    // Their processes never use this GPU.
    uint32_t stack_id;
    struct stack stack;
};

struct context_groups {
    VECTOR(struct context_group) groups;
    uint64_t bytes;
    struct map places; // In `groups`, until they are ranked.
};

/** Blocks from one site that their owner has freed and that peers keep alive. */
struct lingering {
    uint32_t lender;
    process_list borrowers;
    uint64_t count, bytes;
    uint32_t stack_id;
    struct stack stack;
};

struct lingerings {
    VECTOR(struct lingering) groups;
    uint64_t bytes;
};

static inline bool context_is_open(const struct context *context, uint64_t step)
{
    return is_there_at(step, context->step, context->departure);
}

/** Count @context as @bytes in the group of its stack. @groups starts as all zeros. */
struct error *context_groups_add(struct context_groups *groups, const struct context *context, uint64_t bytes,
                                 bool stray);

/** Resolve the stacks, and put the largest first. */
struct error *context_groups_rank(struct context_groups *groups, struct stacks *stacks);
void context_groups_free(struct context_groups *groups);

/** What lingers on @gpu after @step, largest first. A block counts once, however many peers map it. */
struct error *lingerings_find(struct lingerings *lingerings, const struct gpu_occupancy *gpu, uint64_t step,
                              struct stacks *stacks);
void lingerings_free(struct lingerings *lingerings);
