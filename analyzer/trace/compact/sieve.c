#include "analyzer/trace/compact/sieve.h"

#include "analyzer/findings/dry_run/dry_run.h"
#include "analyzer/findings/failures.h"
#include "analyzer/findings/misuse/misuse.h"
#include "analyzer/model/backing.h"
#include "analyzer/trace/compact/passing_charges.h"

/** The calls of one live block, whose tag is the place of this plus one. */
struct life {
    VECTOR(uint64_t) calls;
    bool is_needed;
    bool waits; // Its free is not its end: the block stays in `waiting` until it is ready.
};

struct sieve {
    const struct stacks *stacks;
    const struct moments *moments;
    struct verdict *verdicts;
    struct replay *replay;
    struct ledger *ledger;
    struct failures failures;
    VECTOR(struct life) lives;
    VECTOR(uint64_t) unused_tags;
    bool is_dry_run;
    struct map read_backs;  // By process and stack: whether one has been kept.
    struct map misuses;     // Likewise, for wrong frees and copies.
    struct map waiting;     // Of struct block, by address and process. One with no tag waits no longer.
    struct map charges;     // See passing_charges.h.
    VECTOR(bool) torn_down; // By process: it has allocated nothing since a teardown.
    struct step step;

    // The current event.
    struct verdict *verdict;
    struct block_table *table;
    uint64_t call;
    bool is_needed;    // It stays, and so does any block that it adds.
    bool is_unsettled; // It is beyond the cut or may yet fail, so any block that it ends stays too.
};

static void sieve_free(struct sieve *sieve)
{
    if (sieve->replay)
        sieve->replay->close(sieve->replay);
    ledger_destroy(sieve->ledger);
    failures_free(&sieve->failures);
    VECTOR_FOR_EACH(life, &sieve->lives)
        vector_free(&life->calls);
    vector_free(&sieve->lives);
    vector_free(&sieve->unused_tags);
    map_free(&sieve->read_backs);
    map_free(&sieve->misuses);
    map_free(&sieve->waiting);
    map_free(&sieve->charges);
    vector_free(&sieve->torn_down);
}

/** Tie the current call to the memory that is @block or behind it. A call for memory in no total stays. */
static struct error *join(struct sieve *sieve, const struct block *block)
{
    if (block && (block->layer == LAYER_HANDLE || block->layer == LAYER_MAPPING))
        block = block_table_find(sieve->table, LAYER_BACKING, block->backing);
    if (!block || !block->slots[0]) {
        sieve->is_needed = true;
        return NULL;
    }
    struct life *life = &sieve->lives.items[block->slots[0] - 1];
    life->is_needed |= sieve->is_needed;
    return vector_push(&life->calls, sieve->call) ? NULL : &error_no_memory;
}

static struct error *join_mappings(struct sieve *sieve, const struct event *unmap)
{
    for (uint64_t offset = 0; offset < unmap->size;) {
        const struct block *mapping = block_table_find(sieve->table, LAYER_MAPPING, unmap->address + offset);
        TRY(join(sieve, mapping));
        if (!mapping || !mapping->size)
            break;
        offset += mapping->size < unmap->size - offset ? mapping->size : unmap->size - offset;
    }
    return NULL;
}

static struct error *prepare_allocation(struct sieve *sieve, const struct event *event)
{
    // Without it, the teardown would pass for a final one.
    sieve->is_needed |= sieve->torn_down.items[event->process];
    sieve->torn_down.items[event->process] = false;
    const struct block *live = block_table_find(sieve->table, event->layer, event->address);
    if (live && event->layer == LAYER_REGISTERED)
        return join(sieve, live);
    // It ends whatever had its address, which would otherwise live on.
    sieve->is_needed |= live || (event->flags & EVENT_IMPORTED);
    return NULL;
}

static struct error *prepare_free(struct sieve *sieve, const struct block *block)
{
    const struct block *pool = backing_pool_of(sieve->table, block);
    sieve->is_needed |= pool && pool->lingers;
    bool was_in_vain = block->layer == LAYER_HANDLE && !block->backing;
    return was_in_vain ? NULL : join(sieve, block);
}

static struct error *join_claimed(struct sieve *sieve, const struct event *claim)
{
    struct block *block;
    TRY(ledger_find_inner(sieve->ledger, claim->process, claim->address, &block));
    return block ? join(sieve, block) : NULL;
}

/** Steps do not show handles, mappings and references, so look at the books before the event changes them. */
static struct error *prepare(struct sieve *sieve, const struct event *event)
{
    const struct block *block;
    switch (event->kind) {
    case EVENT_ALLOCATE:
        return prepare_allocation(sieve, event);
    case EVENT_FREE:
        block = block_table_find(sieve->table, event->layer, event->address);
        return block ? prepare_free(sieve, block) : NULL;
    case EVENT_MAP:
        sieve->is_needed |= block_table_find(sieve->table, LAYER_MAPPING, event->address) != NULL;
        return join(sieve, block_table_find(sieve->table, LAYER_HANDLE, event->handle));
    case EVENT_RETAIN:
        block = block_table_find(sieve->table, LAYER_HANDLE, event->handle);
        TRY_MEMORY(block || block_table_covering(sieve->table, event->address, &block));
        return join(sieve, block);
    case EVENT_UNMAP:
        return join_mappings(sieve, event);
    case EVENT_POOL: // One that is destroyed while it has blocks takes no step yet.
        block = block_table_find(sieve->table, LAYER_RESERVATION, event->handle);
        sieve->is_needed |= block && block->references > 1 && (!event->size || block->lingers);
        return NULL;
    case EVENT_CLAIM:
        return join_claimed(sieve, event);
    case EVENT_PASSES: // A checkpoint states these two anew for the calls that it keeps.
    case EVENT_LOOP:
    case EVENT_HOLD: // See follow_holds() for these three.
    case EVENT_WAIT:
    case EVENT_READY:
    case EVENT_COPY:
    case EVENT_USAGE:
    case EVENT_OVERHEAD: // See passing_charges.h.
    case EVENT_LABEL:
    case EVENT_MARK:
    case EVENT_CLOCK:
    case EVENT_PUSH: // A checkpoint keeps the regions around the calls that it keeps.
    case EVENT_POP:
        return NULL;
    default:
        sieve->torn_down.items[event->process] |= event->kind == EVENT_TEARDOWN;
        sieve->is_needed = true;
        return NULL;
    }
}

/** An inner block takes its device and its kind of memory from what it lies in, and sleeps and wakes with it.
 */
static struct error *need_beneath(struct sieve *sieve, const struct block *block)
{
    uint64_t left;
    for (uint64_t rest = block->layer == LAYER_POOL ? block->size : 0; rest;
         rest -= left < rest ? left : rest) {
        const struct block *beneath;
        TRY(ledger_find_beneath(sieve->ledger, block->process, block->address + block->size - rest, &beneath,
                                &left));
        if (!beneath)
            break;
        if (beneath->slots[0])
            sieve->lives.items[beneath->slots[0] - 1].is_needed = true;
    }
    return NULL;
}

static struct error *begin_life(struct sieve *sieve, struct block *block)
{
    if (sieve->unused_tags.count) {
        block->slots[0] = sieve->unused_tags.items[--sieve->unused_tags.count];
    } else {
        TRY_MEMORY(vector_push(&sieve->lives, (struct life){0}));
        block->slots[0] = sieve->lives.count;
    }
    return join(sieve, block);
}

static struct error *keep_life(struct sieve *sieve, const struct block *block)
{
    struct verdict *verdict = &sieve->verdicts[block->process];
    VECTOR_FOR_EACH(call, &sieve->lives.items[block->slots[0] - 1].calls)
        TRY(call_fate_add(&verdict->fates, *call, FATE_KEPT));
    return NULL;
}

struct error *removals_add(struct map *removals, uint64_t device, uint64_t kind, struct removal added)
{
    struct removal *sum = map_insert(removals, device, kind);
    TRY_MEMORY(sum);
    sum->allocations += added.allocations;
    sum->frees += added.frees;
    return NULL;
}

static struct error *end_life(struct sieve *sieve, const struct step *step)
{
    const struct block *block = step->block;
    struct life *life = &sieve->lives.items[block->slots[0] - 1];
    // A block that sleeps may wake at a moment that matters, so only its spells between two sleeps can go.
    bool sleeps = block->layer == LAYER_POOL && step->event->kind == EVENT_UNMAP;
    struct verdict *owner = &sieve->verdicts[block->process];
    if (!owner->is_retired && (life->is_needed || sleeps != block->woken || step->change == CHANGE_ENDED ||
                               sieve->is_unsettled || moments_need(sieve->moments, block, step->number))) {
        TRY(keep_life(sieve, block));
        TRY(need_beneath(sieve, block));
        sieve->is_needed = true;
    } else if (!block->woken) {
        TRY(removals_add(&owner->removed, (uint64_t)(int64_t)block->device, REMOVAL_KIND(block),
                         (struct removal){1, step->change == CHANGE_FREED}));
    }
    life->calls.count = 0;
    life->is_needed = life->waits = false;
    return vector_push(&sieve->unused_tags, block->slots[0]) ? NULL : &error_no_memory;
}

/** The life of a block that waits for another stream goes on, so that its wait stays or goes with it. */
static struct error *see_departure(struct sieve *sieve, const struct step *step)
{
    struct life *life = &sieve->lives.items[step->block->slots[0] - 1];
    if (!life->waits || step->change != CHANGE_FREED)
        return end_life(sieve, step);
    struct block *waiting = map_insert(&sieve->waiting, step->block->address, step->block->process);
    TRY_MEMORY(waiting);
    if (waiting->slots[0]) // The end of its wait was lost.
        TRY(keep_life(sieve, waiting));
    *waiting = *step->block;
    return NULL;
}

static struct error *end_wait(struct sieve *sieve, struct block *waiting)
{
    struct step free = {sieve->step.number, .event = &(struct event){.kind = EVENT_FREE}, CHANGE_FREED,
                        waiting};
    TRY(end_life(sieve, &free));
    waiting->slots[0] = 0;
    return NULL;
}

static struct error *join_segments(struct sieve *sieve, const struct event *hold)
{
    uint64_t left;
    for (uint64_t rest = hold->size; rest; rest -= left < rest ? left : rest) {
        const struct block *segment;
        TRY(ledger_find_beneath(sieve->ledger, hold->process, hold->address + hold->size - rest, &segment,
                                &left));
        TRY(join(sieve, segment)); // If an earlier checkpoint has removed a page, this keeps the call.
        if (!segment)
            break;
    }
    return NULL;
}

static struct error *follow_holds(struct sieve *sieve, const struct event *event)
{
    if (event->kind == EVENT_HOLD)
        return join_segments(sieve, event);
    struct block *block =
        event->kind == EVENT_WAIT    ? block_table_find(sieve->table, LAYER_POOL, event->address)
        : event->kind == EVENT_READY ? map_find(&sieve->waiting, event->address, event->process)
                                     : NULL;
    if (!block || !block->slots[0])
        return NULL;
    sieve->lives.items[block->slots[0] - 1].waits = true;
    TRY(join(sieve, block));
    return event->kind == EVENT_READY ? end_wait(sieve, block) : NULL;
}

/** A number that changes when an allocation has a bearing on whether a failure was recovered. */
static size_t failures_state(const struct failures *failures, uint32_t process)
{
    size_t state = 0;
    if (process < failures->by_process.count)
        VECTOR_FOR_EACH(failure, &failures->by_process.items[process].kept)
            state += (size_t)failure->recovered + !failure->awaits_retry + failure->regained +
                     failure->seems_over + failure->turnover;
    return state;
}

static struct error *follow_failures(struct sieve *sieve, const struct step *step)
{
    const struct failures *failures = &sieve->failures;
    uint32_t process = step->event->process;
    bool may_recover = event_is_request(step->event) && !step->event->status &&
                       process < failures->by_process.count && failures->by_process.items[process].any_open;
    size_t before = may_recover ? failures_state(failures, process) : 0;
    TRY(failures_observe(&sieve->failures, sieve->stacks, &FILTER_DEFAULT, sieve->ledger, step));
    sieve->is_needed |= may_recover && failures_state(failures, process) != before;
    return NULL;
}

/** A dry run's report names every stack that read back. The block that was read shows that it was a GPU's. */
static struct error *keep_first_read_back(struct sieve *sieve, const struct event *copy)
{
    bool *is_kept = map_insert(&sieve->read_backs, copy->process, copy->stack);
    TRY_MEMORY(is_kept);
    if (*is_kept)
        return NULL;
    *is_kept = sieve->is_needed = true;
    const struct block *source;
    TRY_MEMORY(block_table_covering(sieve->table, copy->source.address, &source));
    return join(sieve, source);
}

/** A report names every stack that made a wrong call. The block that it wronged stays too, if it is live. */
static struct error *keep_first_misuse(struct sieve *sieve, const struct event *call)
{
    if (call->flags & (EVENT_NESTED | EVENT_CAPTURED))
        return NULL;
    struct misuse misuse;
    TRY(misuse_judge(sieve->ledger, call, &misuse));
    if (!misuse.fault && !call->status)
        return NULL;
    bool *is_kept = map_insert(&sieve->misuses, call->process, call->stack);
    TRY_MEMORY(is_kept);
    if (*is_kept)
        return NULL;
    *is_kept = sieve->is_needed = true;
    const struct block *block = NULL;
    if (misuse.fault && misuse.block.layer == LAYER_POOL)
        block = block_table_find(sieve->table, LAYER_POOL, misuse.block.address);
    else if (misuse.fault)
        TRY_MEMORY(block_table_covering(sieve->table, misuse.pointer, &block));
    return join(sieve, block);
}

static struct error *take_event(struct sieve *sieve, struct event *event)
{
    struct verdict *verdict = sieve->verdict = &sieve->verdicts[event->process];
    sieve->table = &sieve->ledger->processes.items[event->process];
    sieve->call = verdict->fates.count;
    bool has_fate = sieve->call < verdict->cut && event->kind != EVENT_PROCESS_END;
    sieve->is_unsettled =
        sieve->call >= verdict->cut ||
        (event_is_release(event) && map_find(&sieve->moments->awaited, event->process, sieve->call));
    sieve->is_needed = sieve->is_unsettled;
    verdict->fates.count += has_fate;
    if (event->flags & EVENT_BACKS_POOL)
        TRY(call_fate_add(&verdict->fates, sieve->call, FATE_BACKS_POOL));
    if (event_counts(event))
        TRY(prepare(sieve, event));

    struct step *step = &sieve->step;
    do {
        step->number++;
        TRY(ledger_apply(sieve->ledger, event, step));
        TRY(follow_failures(sieve, step));
        if (step->block)
            TRY(step->change == CHANGE_ALLOCATED ? begin_life(sieve, step->block)
                                                 : see_departure(sieve, step));
    } while (!step_is_own(step));
    if (event->status || event->kind == EVENT_USAGE)
        sieve->is_needed |= map_find(&sieve->moments->calls, step->number, 0) != NULL;
    if (event->kind == EVENT_SHARE && event_counts(event))
        TRY(join(sieve, ledger_just_shared(sieve->ledger)));
    if (sieve->is_dry_run && event_is_read_back(event))
        TRY(keep_first_read_back(sieve, event));
    if (event->kind == EVENT_COPY || (event->kind == EVENT_FREE && event->status))
        TRY(keep_first_misuse(sieve, event));
    if (event->kind == EVENT_OVERHEAD && event_counts(event))
        TRY(passing_charges_follow(&sieve->charges, sieve->moments, verdict, step, sieve->call,
                                   &sieve->is_needed));
    TRY(follow_holds(sieve, event));
    if (step->labelled)
        TRY(join(sieve, step->labelled));
    return sieve->is_needed ? call_fate_add(&verdict->fates, sieve->call, FATE_KEPT) : NULL;
}

struct error *sieve_judge(struct trace *trace, const struct moments *moments, struct verdict *verdicts)
{
    SCOPED_VALUE(sieve_free)
    struct sieve sieve = {.moments = moments,
                          .verdicts = verdicts,
                          .stacks = trace->stacks,
                          .is_dry_run = trace->mock,
                          .read_backs = MAP_OF(bool),
                          .misuses = MAP_OF(bool),
                          .charges = MAP_OF(struct passing_charge),
                          .waiting = MAP_OF(struct block)};
    TRY_MEMORY(sieve.ledger = ledger_create(trace->processes.count, trace->devices.count, 0));
    TRY_MEMORY(vector_resize(&sieve.torn_down, trace->processes.count));
    TRY(trace->source->replay(trace->source, &sieve.replay));
    while (sieve.step.number < moments->last_step) {
        struct event *event;
        TRY(sieve.replay->next(sieve.replay, &event));
        if (!event)
            return error_format("%s: the trace changed while it was read", trace->path);
        TRY(take_event(&sieve, event));
    }
    struct ledger_position position = {0};
    for (const struct block *block; (block = ledger_next_block(sieve.ledger, &position));)
        TRY(keep_life(&sieve, block));
    TRY(passing_charges_finish(&sieve.charges, verdicts));
    sieve.is_unsettled = true;
    for (size_t i = 0; i < sieve.waiting.count; i++) {
        struct block *waiting = (struct block *)sieve.waiting.values + i;
        TRY(waiting->slots[0] ? end_wait(&sieve, waiting) : NULL);
    }
    return NULL;
}

void verdict_free(struct verdict *verdict)
{
    call_fates_free(&verdict->fates);
    map_free(&verdict->removed);
}
