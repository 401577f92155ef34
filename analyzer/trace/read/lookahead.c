#include "analyzer/trace/read/lookahead.h"

#include <sys/param.h>

// For each process. A segment's first tensor comes sooner, even among other threads' events.
#define SHORT_WAIT 1024
// A request that takes all of an 80 GiB card page by page, fails and is tried again makes half as many.
#define LONG_WAIT 32768

/** How far the replay is in one process. */
struct progress {
    struct pools *pools;   // Or NULL.
    bool follows;          // There are pools, and they have not seen all of the events yet.
    uint64_t events;       // That were read.
    uint64_t allocations;  // The driver's, that were handed out.
    bool holds_vain_pages; // Since the last release of a handle.
};

struct lookahead {
    struct replay replay;
    struct replay *inner;
    struct progress *processes;
    struct event *held;  // A ring of LONG_WAIT events.
    size_t first, count; // Its part that is in use.
    size_t short_wait;
};

static bool is_driver_allocation(const struct event *event)
{
    return event->kind == EVENT_ALLOCATE && event->layer != LAYER_POOL;
}

static inline struct error *read_event(struct lookahead *lookahead, struct event **event)
{
    TRY(lookahead->inner->next(lookahead->inner, event));
    struct progress *progress = *event ? &lookahead->processes[(*event)->process] : NULL;
    return progress && progress->follows ? pools_follow(progress->pools, progress->events++, *event) : NULL;
}

static void hold(struct lookahead *lookahead, const struct event *event)
{
    lookahead->held[(lookahead->first + lookahead->count++) % LONG_WAIT] = *event;
}

/** Whether @event, the next to be handed out, must wait for those that follow it. */
static inline bool must_wait(const struct lookahead *lookahead, const struct event *event)
{
    if (!is_driver_allocation(event))
        return false;
    const struct progress *progress = &lookahead->processes[event->process];
    return progress->pools && !pools_is_settled(progress->pools, progress->allocations, event);
}

/** Read on until @allocation, the first that is held, is settled or @limit events are held. */
static struct error *wait_for(struct lookahead *lookahead, const struct event *allocation, size_t limit)
{
    while (lookahead->count < limit && must_wait(lookahead, allocation)) {
        struct event *event;
        TRY(read_event(lookahead, &event));
        if (!event)
            break;
        hold(lookahead, event);
    }
    return NULL;
}

/** Try ever more costly ways. Out of line, so that the events that need none stay cheap. */
__attribute__((noinline)) static struct error *settle(struct lookahead *lookahead,
                                                      const struct event *allocation)
{
    struct progress *progress = &lookahead->processes[allocation->process];
    TRY(wait_for(lookahead, allocation, lookahead->short_wait));
    if (must_wait(lookahead, allocation))
        TRY(pools_settle_by_stack(progress->pools, progress->allocations, allocation));
    if (allocation->layer == LAYER_HANDLE || allocation->status)
        TRY(wait_for(lookahead, allocation, LONG_WAIT));
    if (!must_wait(lookahead, allocation) || !pools_can_read_ahead(progress->pools))
        return NULL;
    progress->follows = false;
    return pools_follow_to_end(progress->pools);
}

static inline void mark(struct lookahead *lookahead, struct event *event)
{
    struct progress *progress = &lookahead->processes[event->process];
    if (event->layer == LAYER_POOL || !progress->pools)
        return;
    if (is_driver_allocation(event)) {
        pools_mark(progress->pools, progress->allocations++, event);
        progress->holds_vain_pages |= (event->flags & EVENT_IN_VAIN) != 0;
    } else if (event->layer == LAYER_HANDLE && event_is_release(event)) {
        progress->holds_vain_pages = false;
    } else if (event->kind == EVENT_USAGE && progress->holds_vain_pages) {
        // The device counted pages that are in none of our totals.
        event->kind = EVENT_CLOCK;
        event->size = event->handle = 0;
    }
}

static struct error *release_first(struct lookahead *lookahead, struct event **event)
{
    *event = &lookahead->held[lookahead->first];
    if (must_wait(lookahead, *event))
        TRY(settle(lookahead, *event));
    // Starting over whenever the ring is empty keeps short waits within its first pages.
    lookahead->first = --lookahead->count ? (lookahead->first + 1) % LONG_WAIT : 0;
    return NULL;
}

static struct error *lookahead_next(struct replay *replay, struct event **event)
{
    struct lookahead *lookahead = (struct lookahead *)replay;
    if (!lookahead->count) {
        TRY(read_event(lookahead, event));
        if (!*event)
            return NULL;
        if (must_wait(lookahead, *event))
            hold(lookahead, *event);
    }
    if (lookahead->count)
        TRY(release_first(lookahead, event));
    mark(lookahead, *event);
    return NULL;
}

static void lookahead_close(struct replay *replay)
{
    struct lookahead *lookahead = (struct lookahead *)replay;
    lookahead->inner->close(lookahead->inner);
    free(lookahead->processes);
    free(lookahead->held);
    free(lookahead);
}

static bool any_has_pools(const recordings *all)
{
    VECTOR_FOR_EACH(recording, all)
        if (recording->pools)
            return true;
    return false;
}

struct error *lookahead_wrap(const recordings *all, struct replay **replay)
{
    if (!any_has_pools(all))
        return NULL;
    struct replay *inner = TAKE(*replay);
    SCOPED(free) struct lookahead *lookahead = calloc(1, sizeof *lookahead);
    SCOPED(free) struct progress *processes = calloc(all->count, sizeof *processes);
    SCOPED(free) struct event *held = malloc(LONG_WAIT * sizeof *held);
    if (!lookahead || !processes || !held) {
        inner->close(inner);
        return &error_no_memory;
    }
    *lookahead = (struct lookahead){{lookahead_next, lookahead_close},
                                    inner,
                                    TAKE(processes),
                                    .held = TAKE(held),
                                    .short_wait = MIN(all->count * SHORT_WAIT, LONG_WAIT)};
    for (size_t i = 0; i < all->count; i++) {
        struct progress *progress = &lookahead->processes[i];
        progress->pools = all->items[i].pools;
        progress->follows = progress->pools && !pools_are_complete(progress->pools);
    }
    *replay = &TAKE(lookahead)->replay;
    return NULL;
}
