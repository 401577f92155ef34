/*
 * Who had the memory at the moment of an OOM, as the failing call sees it. The asker is the framework whose
 * request failed, or else the program. The scene is the same whatever `--where` and `--at` select.
 *
 *     in use + gaps + held + outside + free = capacity
 */
#pragma once

#include "analyzer/findings/failures.h"
#include "analyzer/findings/oom/lead_up.h"
#include "analyzer/findings/oom/pages.h"
#include "analyzer/query/cache.h"

struct oom_scene {
    const struct failure *failure;
    const struct trace *trace;
    struct lead_up lead_up;
    struct pages pages; // Of a pool's blocks, up to and with the failing request.

    uint64_t in_use;    // The asker's.
    uint64_t gaps;      // Between its blocks, in segments that could serve it.
    uint64_t held;      // Idle in the process, and not to be had by this request.
    bool is_expandable; // The process has expandable segments.
    struct cache cache; // Of the process.

    const struct library *asker; // The framework whose pool refused. NULL if that is PyTorch, or none.
    bool is_own_refusal;  // A pool, but not PyTorch's, refused by its own limit and never asked the driver.
    bool is_preallocated; // That pool took all that it may have at once.
    uint64_t padding;     // The part of `in_use` that it added to the requests.
    struct map paddings;  // The same by address, of the latest block where one had much.
    uint64_t spare;       // The part of `held` that is in the pools of other frameworks,
    const struct pool_share *sparest; // of which this one has most.

    struct sites empty;  // What reserved the segments that have no block.
    struct sites pooled; // What made stream-ordered pools reserve memory.
    uint64_t pooled_idle;

    struct sites foreign; // The blocks of the process that are not the asker's.
    uint64_t others;      // Reserved by the other processes of the trace,
    uint32_t other;       // of which this one has most.
};

/** Whether the failing call asked a pool that reports its blocks, or was made by one. */
static inline bool oom_is_of_pool(const struct oom_scene *scene)
{
    const struct event *event = &scene->failure->event;
    return event->layer == LAYER_POOL || (event->flags & EVENT_BACKS_POOL);
}

/** @scene starts as all zeros, and must be freed even after an error. */
struct accumulator oom_scene_accumulator(struct oom_scene *scene, const struct trace *trace,
                                         const struct failure *failure,
                                         const struct process_iterations *iterations);

void oom_scene_free(struct oom_scene *scene);
