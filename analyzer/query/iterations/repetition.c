#include "analyzer/query/iterations/repetition.h"

#include "analyzer/stacks/classify.h"

// A loop may be set-up if it keeps at least one in this many of the bytes that it allocates.
#define GROWING_SHARE 3
#define GROWING_SHARE_OF_POOL 8 // An initializer makes several temporaries for each weight.
#define KEPT_RUNS_MIN 8

static struct error *join_strand(struct repetition *repetition, struct cue *cue, uint32_t place,
                                 uint64_t thread)
{
    size_t number = 0;
    while (number < repetition->strands.count && repetition->strands.items[number].thread != thread)
        number++;
    if (number == repetition->strands.count)
        TRY_MEMORY(vector_push(&repetition->strands, (struct strand){.thread = thread}));
    cue->recurrence.strand = (uint32_t)number + 1;
    TRY_MEMORY(vector_push(&repetition->strands.items[number].outer, place));
    return NULL;
}

/** A loop that starts with a loop over layers shows as a longer gap after every so many of those. */
static void follow_gaps(struct recurrence *recurrence, uint64_t gap)
{
    uint64_t number = recurrence->count;
    bool is_longer = gap > recurrence->gap;
    recurrence->gap = gap;
    if (number < 2 || recurrence->resumed)
        return;
    if (recurrence->stride && number % recurrence->stride == 0)
        recurrence->stride = is_longer ? recurrence->stride : 0;
    else if (gap >= recurrence->longest)
        recurrence->stride = gap > recurrence->longest && is_longer ? number : 0;
    recurrence->longest = gap > recurrence->longest ? gap : recurrence->longest;
}

/** What came again before the first forward pass built the model, or was one batch. */
static void start_over(struct repetition *repetition, cues *all)
{
    repetition->has_model = true;
    VECTOR_FOR_EACH(cue, all) {
        struct recurrence *recurrence = &cue->recurrence;
        if (recurrence->resumed == RULE_FORWARD)
            continue;
        recurrence->count = recurrence->count && !recurrence->resumed;
        recurrence->log.count = recurrence->log.count ? recurrence->count : 0;
        recurrence->stride = recurrence->longest = 0;
        recurrence->resumed = RULE_NONE;
    }
}

static void enclose_later_cues(struct strand *strand, cues *all, uint32_t place)
{
    for (; strand->outer.items[strand->outer.count - 1] != place; strand->outer.count--) {
        struct recurrence *inner = &all->items[strand->outer.items[strand->outer.count - 1]].recurrence;
        inner->is_inner = true;
        vector_free(&inner->log);
    }
}

static uint64_t address_on_device(const struct event *copy)
{
    return memory_is_on_gpu(copy->destination.memory) ? copy->destination.address : copy->source.address;
}

struct error *repetition_meet(struct repetition *repetition, cues *all, uint32_t place,
                              const struct event *event, const struct opening *opening)
{
    struct cue *cue = &all->items[place];
    struct recurrence *recurrence = &cue->recurrence;
    if (repetition->forward && !repetition->has_model)
        start_over(repetition, all);
    recurrence->ran_out |= (event->flags & EVENT_OUT_OF_MEMORY) != 0;
    if (!recurrence->strand)
        TRY(join_strand(repetition, cue, place, event->thread));
    struct strand *strand = &repetition->strands.items[recurrence->strand - 1];
    if (strand->thread != event->thread ||
        (repetition->has_model && recurrence->count && recurrence->forward == repetition->forward))
        return NULL;

    strand->ticks++;
    strand->block_ticks += !cue->is_copy;
    uint64_t tick = cue->is_copy ? strand->ticks : strand->block_ticks;
    if (!recurrence->count) {
        recurrence->first_tick = strand->ticks;
        recurrence->is_pools = pool_owner_of_call(event->hooked);
        recurrence->address = cue->is_copy ? address_on_device(event) : 0;
    } else {
        // A profiler's copies have no addresses.
        bool is_same_place = recurrence->address && recurrence->address == address_on_device(event);
        recurrence->reuses |= cue->is_copy ? is_same_place : recurrence->was_freed;
        follow_gaps(recurrence, tick - recurrence->tick);
    }
    recurrence->modules += cue->is_forward && recurrence->modules == recurrence->count &&
                           repetition->introduction == repetition->forward;
    recurrence->count++;
    recurrence->tick = tick;
    recurrence->known_cues = (uint32_t)all->count;
    recurrence->last_tick = strand->ticks;
    recurrence->forward = repetition->forward;
    recurrence->bytes += cue->is_copy ? 0 : event->size;
    if (recurrence->is_inner)
        return NULL;
    enclose_later_cues(strand, all, place);
    TRY_MEMORY(!repetition->wants_list || vector_push(&recurrence->log, *opening));
    return NULL;
}

struct error *repetition_resume(struct repetition *repetition, cues *all, uint32_t place,
                                const struct event *event, uint64_t folded)
{
    struct recurrence *recurrence = &all->items[place].recurrence;
    struct loop_state state = event_loop_state(event);
    *recurrence = (struct recurrence){
        .count = state.beats,
        .stride = state.stride ? state.stride : 1,
        .forward = state.is_open ? repetition->forward : UINT64_MAX,
        .last_tick = folded,
        .resumed = state.rule,
    };
    TRY(join_strand(repetition, &all->items[place], place, event->thread));
    repetition->strands.items[recurrence->strand - 1].ticks = folded;
    return NULL;
}

/** What the cues of one loop add up to. */
struct loop {
    const struct cue *first;
    uint64_t bytes, kept_bytes;
    bool reuses, has_inner_loop, is_pools, ran_out;
};

static struct loop sum_up(const cues *all, const struct cue *first)
{
    struct loop loop = {.first = first};
    for (const struct cue *cue = first; cue < all->items + all->count; cue++) {
        const struct recurrence *recurrence = &cue->recurrence;
        if (recurrence->strand != first->recurrence.strand)
            continue;
        if (cue != first && !recurrence->is_inner)
            break;
        loop.bytes += recurrence->bytes;
        loop.kept_bytes += recurrence->count > 1 && !recurrence->reuses ? recurrence->bytes : 0;
        loop.is_pools |= recurrence->is_pools;
        loop.ran_out |= recurrence->ran_out;
        loop.reuses |= recurrence->reuses;
        loop.has_inner_loop |= recurrence->count >= 2 * first->recurrence.count;
    }
    return loop;
}

static enum iteration_rule rule_of(const struct repetition *repetition, const struct loop *loop)
{
    const struct recurrence *first = &loop->first->recurrence;
    if (first->resumed)
        return first->resumed;
    // Layers that have no parent are each called like a model.
    if (repetition->has_model)
        return first->count > first->modules ? RULE_FORWARD : RULE_NONE;
    // A compiled step needs nothing but its results, so a loop that keeps those frees nothing until it runs
    // out.
    if (!loop->reuses && loop->ran_out && loop->first->is_run && first->count >= KEPT_RUNS_MIN)
        return RULE_GROWTH;
    if (!loop->reuses || loop->first->stack == NO_STACK)
        return RULE_NONE;
    if (!loop->kept_bytes ||
        loop->kept_bytes < loop->bytes / (loop->is_pools ? GROWING_SHARE_OF_POOL : GROWING_SHARE))
        return RULE_REUSE;
    // Weights and one pass's activations pile up, and are freed afterwards. A leak is not.
    return first->was_freed && !first->reuses ? RULE_NONE : RULE_GROWTH;
}

static uint64_t stride_of(const struct repetition *repetition, const struct loop *loop, bool is_cut_short)
{
    const struct recurrence *first = &loop->first->recurrence;
    if (first->resumed)
        return first->stride;
    if (first->modules > 1)
        return first->modules;
    if (!first->stride || loop->has_inner_loop || (repetition->has_model && !loop->first->is_forward))
        return 1;
    bool fits = is_cut_short ? first->count > 2 * first->stride : first->count % first->stride == 0;
    return fits ? first->stride : 1;
}

/** Whether the thread allocates something new once the loop that @first begins is over. */
static bool prepares_for_more(const cues *all, const struct cue *first)
{
    for (const struct cue *cue = first + 1; cue < all->items + all->count; cue++)
        if (cue->recurrence.strand == first->recurrence.strand && !cue->recurrence.is_inner && !cue->is_copy)
            return true;
    return false;
}

/** The same for a pool that records no passes. What follows may be a worker's, and may end in an OOM. */
static bool was_left_for_more(const cues *all, const struct cue *first)
{
    for (size_t i = first->recurrence.known_cues; i < all->count; i++)
        if (!all->items[i].is_copy)
            return true;
    return false;
}

static uint64_t length_of(const struct cue *cue)
{
    return cue->recurrence.last_tick - cue->recurrence.first_tick;
}

struct error *repetition_finish(struct repetition *repetition, const cues *all, bool is_cut_short,
                                struct reckoning *result)
{
    *result = (struct reckoning){0};
    VECTOR_FOR_EACH(cue, all) {
        if (cue->recurrence.is_inner || (cue->recurrence.count < 2 && !cue->recurrence.resumed))
            continue;
        struct loop loop = sum_up(all, cue);
        enum iteration_rule rule = rule_of(repetition, &loop);
        bool is_set_up =
            rule == RULE_GROWTH && (loop.is_pools ? !loop.ran_out && was_left_for_more(all, cue)
                                                  : !is_cut_short && prepares_for_more(all, cue));
        bool follows_set_up = result->rule == RULE_GROWTH && loop.bytes;
        if (!rule || is_set_up ||
            (result->rule && !follows_set_up && length_of(cue) < length_of(repetition->chosen)))
            continue;
        result->rule = rule;
        repetition->chosen = cue;
        repetition->stride = stride_of(repetition, &loop, is_cut_short);
    }
    if (!result->rule)
        return NULL;

    const struct recurrence *chosen = &repetition->chosen->recurrence;
    uint64_t stride = repetition->stride, beat = chosen->count - chosen->log.count;
    result->count = chosen->count / stride + (chosen->count % stride != 0);
    result->is_resumed = chosen->resumed;
    VECTOR_FOR_EACH(opening, &chosen->log) {
        opening->number = beat / stride + 1;
        TRY_MEMORY(beat++ % stride || vector_push(&result->openings, *opening));
    }
    return NULL;
}

struct error *repetition_pause(const struct repetition *repetition, uint64_t events, uint64_t last_forward,
                               struct resumption *result)
{
    const struct recurrence *chosen = &repetition->chosen->recurrence;
    size_t logged = 0;
    while (logged < chosen->log.count && chosen->log.items[logged].cue_event <= events)
        logged++;
    result->state.stride = repetition->stride;
    result->state.beats = chosen->count - chosen->log.count + logged;
    result->state.count =
        result->state.beats / result->state.stride + (result->state.beats % result->state.stride != 0);
    result->state.is_open = logged && chosen->log.items[logged - 1].cue_event > last_forward;
    result->thread = repetition->strands.items[chosen->strand - 1].thread;
    TRY_MEMORY(vector_push(&result->stacks, repetition->chosen->stack));
    return NULL;
}

void repetition_free(struct repetition *repetition)
{
    VECTOR_FOR_EACH(strand, &repetition->strands)
        vector_free(&strand->outer);
    vector_free(&repetition->strands);
}
