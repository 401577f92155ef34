#include "analyzer/findings/idle_cache.h"

#include <inttypes.h>

#include "analyzer/base/text.h"
#include "analyzer/findings/wording.h"
#include "analyzer/query/roles.h"
#include "analyzer/stacks/classify.h"
#include "analyzer/stacks/libraries.h"
#include "analyzer/stacks/owners.h"
#include "analyzer/stacks/site.h"

// A look walks every live block. After so many, only the failures whose number is a power of two get one.
#define LOOKS_MAX 256
#define IDLE_MIN (32u << 20) // A pool grows by steps of about this much, so any pool may have less to spare.

static uint64_t idle_bytes(const struct idle_pool *pool)
{
    return pool->reserved > pool->used ? pool->reserved - pool->used : 0;
}

static bool is_ordered(const struct idle_pool *pool)
{
    return pool->ordered > pool->reserved / 2;
}

static void add_block(struct idle_pool *pool, const struct block *block)
{
    pool->process = block->process;
    if (block->views == VIEW_BIT(VIEW_ALLOCATED))
        pool->used += block->size;
    if (block->views != VIEW_BIT(VIEW_RESERVED))
        return;
    pool->reserved += block->size;
    pool->ordered += block->layer == LAYER_BACKING && !block->expandable ? block->size : 0;
    if (block->serial > pool->latest_serial) {
        pool->latest_serial = block->serial;
        pool->latest_stack = block->stack;
    }
}

/** What a pool cannot use for its own request is fragmentation, which is the OOM's to explain. */
static bool could_serve(const struct idle_pool *pool, const struct event *request)
{
    if (pool->process != request->process)
        return false;
    bool is_frameworks = request->layer == LAYER_POOL || (request->flags & EVENT_BACKS_POOL);
    return is_ordered(pool) ? (request->flags & EVENT_ASYNC) || request->layer == LAYER_POOL : is_frameworks;
}

static struct error *look(struct idle_caches *caches, const struct ledger *ledger, const struct step *step)
{
    SCOPED_VALUE(map_free) struct map pools = MAP_OF(struct idle_pool);
    struct ledger_position position = {0};
    for (const struct block *block; (block = ledger_next_block(ledger, &position));) {
        if (block->device != step->event->device || block->memory != MEMORY_DEVICE)
            continue;
        struct idle_pool *pool = map_insert(&pools, block->process, 0);
        TRY_MEMORY(pool);
        add_block(pool, block);
    }
    struct idle_pool idlest = {0};
    for (size_t i = 0; i < pools.count; i++) {
        const struct idle_pool *pool = (const struct idle_pool *)pools.values + i;
        if (idle_bytes(pool) > idle_bytes(&idlest) && !could_serve(pool, step->event))
            idlest = *pool;
    }
    idlest.step = step->number;
    TRY_MEMORY(idle_bytes(&idlest) < IDLE_MIN || vector_push(&caches->pools, idlest));
    return NULL;
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct idle_caches *caches = state;
    const struct event *event = step->event;
    if (!(event->flags & EVENT_OUT_OF_MEMORY) || (event->flags & EVENT_NESTED) ||
        event->memory != MEMORY_DEVICE || event->device == NO_DEVICE || filter_is_narrow(scan->filter))
        return NULL;
    uint64_t number = ++caches->failure_count;
    return number <= LOOKS_MAX || !(number & (number - 1)) ? look(caches, scan->ledger, step) : NULL;
}

struct accumulator idle_caches_accumulator(struct idle_caches *caches)
{
    return (struct accumulator){caches, ON_EVENT(EVENT_ALLOCATE), .observe = observe};
}

static bool was_needed(const struct idle_pool *pool, const struct failure *failure, const struct trace *trace)
{
    int64_t known = failure_free_bytes(failure, trace);
    uint64_t spare = known > 0 ? (uint64_t)known : 0, size = failure->event.size;
    // With room on the card, it was a limit that refused it. A pool's request may need a larger segment.
    bool had_room = spare >= size && spare - size >= IDLE_MIN;
    return failure->is_selected && !had_room && idle_bytes(pool) + spare >= size;
}

/** A pool of the program's own asks the driver on one line, whoever called it. */
static struct error *is_own_request(const struct idle_pool *pool, const struct failure *failure,
                                    struct trace *trace, bool *result)
{
    struct stack grower;
    TRY(stacks_resolve(trace->stacks, pool->latest_stack, &grower));
    *result = pool->process == failure->event.process && !is_ordered(pool) &&
              !stack_is_for_framework(&grower) && !pool_owner_of_stack(trace->stacks, pool->latest_stack) &&
              grower.site->lead == failure->stack.site->lead;
    return NULL;
}

static struct error *add_finding(const struct idle_pool *pool, const struct failure *failure,
                                 const char *runtime, struct trace *trace, findings *list)
{
    const struct call_site *grower, *asker;
    TRY(site_of(trace->stacks, pool->latest_stack, &grower));
    TRY(site_of(trace->stacks, failure->event.stack, &asker));
    struct figure holder = {""};
    if (pool->process != failure->event.process)
        snprintf(holder.text, sizeof holder.text, " of process %" PRId64,
                 trace->processes.items[pool->process].pid);

    struct finding *finding,
        fields = {FINDING_IDLE_CACHE, failure->recovered, failure->event.device, .bytes = idle_bytes(pool)};
    VECTOR_FOR_EACH(oom, list)
        fields.is_repeat |= oom->failure == failure && strcmp(oom->cause, "held_elsewhere") == 0;
    TRY(finding_add(list, trace, fields, pool->latest_stack, &finding,
                    "%s are idle in the %s%s, left by allocations%s, while a request for %s fails.",
                    text_size(idle_bytes(pool)).text, is_ordered(pool) ? "stream-ordered pool" : "cache",
                    holder.text, phrase_in(grower).text, text_size(failure->event.size).text));
    TRY(finding_add_evidence(finding, trace, failure->event.stack, "The request%s cannot use that pool.",
                             phrase_in(asker).text));
    TRY(finding_add_evidence(finding, trace, NO_STACK, "The pool holds %s, with %s in use.",
                             text_size(pool->reserved).text,
                             pool->used ? text_size(pool->used).text : "nothing"));
    if (is_ordered(pool))
        return finding_add_remedy(finding, trace, (struct remedy){.name = "trim_pool"}, NO_STACK,
                                  "Trim the pool first (%sMemPoolTrimTo), or lower its release threshold.",
                                  runtime);
    const struct library *owner = pool_owner_of_stack(trace->stacks, pool->latest_stack);
    if (owner)
        return finding_add_remedy(
            finding, trace, (struct remedy){.name = owner->pool->is_arena ? "shrink_pool" : "empty_cache"},
            NO_STACK, "%s", owner->pool->leave_room);
    return finding_add_remedy(finding, trace, (struct remedy){.name = "empty_cache"}, NO_STACK,
                              "Empty that cache first%s. A segment that still has a live block stays.",
                              trace_has_tensors(trace) ? ", as torch.cuda.empty_cache() does" : "");
}

struct error *idle_caches_conclude(const struct idle_caches *caches, const struct failures *failures,
                                   const char *runtime, struct trace *trace, findings *list)
{
    for (size_t device = 0; device < trace->devices.count; device++) {
        const struct failure *worst = NULL;
        const struct idle_pool *culprit = NULL, *pool = caches->pools.items;
        size_t left = caches->pools.count;
        VECTOR_FOR_EACH(failure, &failures->all) {
            for (; left && pool->step < failure->step; left--)
                pool++;
            if (!left || pool->step != failure->step || failure->event.device != (int32_t)device ||
                !was_needed(pool, failure, trace))
                continue;
            bool is_own;
            TRY(is_own_request(pool, failure, trace, &is_own));
            if (!is_own && (!worst || (worst->recovered && !failure->recovered))) {
                worst = failure;
                culprit = pool;
            }
        }
        if (worst)
            TRY(add_finding(culprit, worst, runtime, trace, list));
    }
    return NULL;
}

void idle_caches_free(struct idle_caches *caches)
{
    vector_free(&caches->pools);
}
