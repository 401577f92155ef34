#include "analyzer/findings/churn/churn.h"

// A first call also starts the driver, so none counts for more than its work can take.
#define CALL_TIME_MAX (10 * MILLISECOND)
#define DEVICE_BYTES_PER_NANOSECOND 16
#define PINNED_BYTES_PER_NANOSECOND 1

/** All the pools that a process has on a GPU. */
struct pool_state {
    uint64_t live, peak;
    uint64_t given_back; // And not yet got again.
    size_t shrinker;     // The place in `turnovers`, plus one, of the stack at which it last began to shrink.
    uint64_t shrunk_at;
    bool is_shrinking;
    bool is_strained; // A request has failed since it last grew.
    bool owes_time;   // It grew in the stream-ordered allocation that comes next.
};

static inline uint64_t working_time(const struct step *step)
{
    if (step->event->duration <= CALL_TIME_MAX)
        return step->event->duration;
    uint64_t size = step->block->size;
    uint64_t most =
        CALL_TIME_MAX + (step->block->memory == MEMORY_PINNED ? size / PINNED_BYTES_PER_NANOSECOND
                                                              : size / DEVICE_BYTES_PER_NANOSECOND);
    return step->event->duration < most ? step->event->duration : most;
}

static inline struct turnover *turnover_of(struct churn *churn, enum churn_kind kind, uint32_t stack,
                                           const struct block *block)
{
    struct turnover *turnover = map_insert(&churn->turnovers, (uint64_t)kind << 32 | stack,
                                           (uint64_t)block->process << 32 | (uint32_t)block->device);
    if (turnover && !turnover->bytes) {
        turnover->kind = kind;
        turnover->device = block->device;
        turnover->process = block->process;
        turnover->stack = stack;
    }
    return turnover;
}

static struct error *follow_site(struct churn *churn, const struct step *step)
{
    const struct block *block = step->block;
    if (block->woken)
        return NULL;
    struct turnover *site =
        turnover_of(churn, block->memory == MEMORY_PINNED ? CHURN_PINNED : CHURN_DEVICE, block->stack, block);
    TRY_MEMORY(site);
    if (step->change == CHANGE_ALLOCATED) {
        site->bytes += block->size;
        site->live += block->size;
        site->peak = site->live > site->peak ? site->live : site->peak;
    } else {
        site->live -= block->size;
        if (step->event->kind == EVENT_TEARDOWN)
            return NULL;
        site->rounds++;
    }
    *(step->change == CHANGE_ALLOCATED ? &site->time : &site->free_time) += working_time(step);
    return NULL;
}

static struct turnover *shrinker_of(const struct churn *churn, const struct pool_state *pool)
{
    return (struct turnover *)churn->turnovers.values + pool->shrinker - 1;
}

static void grow(struct churn *churn, struct pool_state *pool, const struct step *step)
{
    const struct block *block = step->block;
    pool->live += block->size;
    pool->peak = pool->live > pool->peak ? pool->live : pool->peak;
    if (pool->given_back) {
        struct turnover *turnover = shrinker_of(churn, pool);
        uint64_t again = block->size < pool->given_back ? block->size : pool->given_back;
        pool->given_back -= again;
        if (pool->is_shrinking) {
            turnover->rounds++;
            turnover->refill_stack = block->stack;
        }
        turnover->bytes += again;
        turnover->peak = pool->peak;
        turnover->time += working_time(step);
        pool->owes_time = step->event->kind == EVENT_POOL;
    }
    pool->is_shrinking = pool->is_strained = false;
}

static struct error *shrink(struct churn *churn, struct pool_state *pool, const struct step *step)
{
    const struct event *event = step->event;
    pool->live -= step->block->size;
    if (event->kind == EVENT_TEARDOWN)
        return NULL;
    if (!pool->is_shrinking) {
        enum churn_kind kind = pool->is_strained           ? CHURN_RETRY
                               : event->kind == EVENT_POOL ? CHURN_ORDERED_POOL
                                                           : CHURN_CACHE;
        struct turnover *turnover = turnover_of(churn, kind, event->stack, step->block);
        TRY_MEMORY(turnover);
        pool->shrinker = (size_t)(turnover - (struct turnover *)churn->turnovers.values) + 1;
        pool->is_shrinking = true;
        pool->given_back = 0;
    }
    pool->given_back += step->block->size;
    shrinker_of(churn, pool)->free_time += working_time(step);
    return NULL;
}

static __attribute__((noinline)) struct error *follow_pool(struct churn *churn, const struct step *step)
{
    const struct block *block = step->block;
    const struct event *event = step->event;
    struct pool_state *pool =
        map_insert(&churn->pools, event->process, (uint32_t)(block ? block->device : event->device));
    TRY_MEMORY(pool);
    if (!block) {
        pool->is_strained = true;
    } else if (!(block->views & VIEW_BIT(VIEW_RESERVED))) {
        if (pool->owes_time)
            shrinker_of(churn, pool)->time += working_time(step);
        pool->owes_time = false;
    } else if (step->change != CHANGE_ALLOCATED) {
        pool->shrunk_at = event->time;
        return shrink(churn, pool, step);
    } else if (event->kind == EVENT_POOL && pool->is_shrinking && pool->shrunk_at == event->time) {
        // To shrink a pool by less than it once grew, the ledger takes all that and gives the rest back.
        pool->live += block->size;
        pool->given_back -= block->size < pool->given_back ? block->size : pool->given_back;
    } else {
        grow(churn, pool, step);
    }
    return NULL;
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    const struct block *block = step->block;
    if (!block)
        return step->event->flags & EVENT_OUT_OF_MEMORY ? follow_pool(state, step) : NULL;
    if (block->memory == MEMORY_HOST ||
        (block->device != NO_DEVICE && !filter_has_device(scan->filter, block->device)))
        return NULL;
    if (block->views == (VIEW_BIT(VIEW_ALLOCATED) | VIEW_BIT(VIEW_RESERVED)))
        return follow_site(state, step);
    bool is_inner = !(block->views & VIEW_BIT(VIEW_RESERVED));
    if (is_inner && (block->layer == LAYER_POOL || step->change != CHANGE_ALLOCATED))
        return NULL;
    return block->memory == MEMORY_PINNED ? NULL : follow_pool(state, step);
}

static struct error *finish(void *state, struct scan *scan)
{
    struct churn *churn = state;
    churn->length = scan_length(scan);
    struct turnover *turnovers = churn->turnovers.values;
    for (size_t i = 0; i < churn->turnovers.count; i++) {
        // A free waits for the GPU's kernels. Its own work is about that of the allocation.
        uint64_t time = turnovers[i].time, free_time = turnovers[i].free_time;
        turnovers[i].time += free_time < time ? free_time : time;
    }
    return NULL;
}

struct accumulator churn_accumulator(struct churn *churn)
{
    *churn = (struct churn){.turnovers = MAP_OF(struct turnover), .pools = MAP_OF(struct pool_state)};
    uint64_t wants =
        ON_ALLOCATED | ON_CHANGE(CHANGE_FREED) | ON_CHANGE(CHANGE_RELEASED) | ON_EVENT(EVENT_ALLOCATE);
    return (struct accumulator){churn, wants, observe, .finish = finish};
}

void churn_free(struct churn *churn)
{
    map_free(&churn->turnovers);
    map_free(&churn->pools);
}
