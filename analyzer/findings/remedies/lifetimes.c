#include "analyzer/findings/remedies/lifetimes.h"

#include "analyzer/query/roles.h"
#include "analyzer/stacks/classify.h"

#define ROUND_BIRTHS_MAX 100000 // A step of a model with 7 billion parameters has about a tenth of that.
#define TENSORS_MAX 1000000     // Of all rosters together.
#define PRUNE_MIN 4096

#define FOR_EACH_ROSTER(roster, lifetimes)                                                             \
    for (struct roster *roster = (lifetimes)->rosters.values;                                          \
         roster && roster < (struct roster *)(lifetimes)->rosters.values + (lifetimes)->rosters.count; \
         roster++)

struct stack_facts {
    uint64_t spot;
    uint8_t phase;
    bool are_known;
};

/** The first tensor that a spot allocated in the last round in which it did. */
struct first_size {
    uint64_t size;
    uint32_t round;
    bool opens_rounds;
};

static struct round *current_round(const struct roster *roster)
{
    return &roster->rounds.items[roster->rounds.count - 1];
}

static uint64_t spot_of(const struct stacks *stacks, uint32_t stack)
{
    size_t count;
    bool truncated;
    const uint32_t *locations = stacks_locations(stacks, stack, &count, &truncated);
    const struct framework_place *place = stacks_place(stacks, stack);
    uint64_t lines = 0;
    for (size_t i = 0; i < count; i++)
        if (!stacks_location_module(stacks, locations[i]))
            lines = hash_word(lines + locations[i] + 1);
    return hash_word(hash_word((lines ? lines : stack) + (uintptr_t)place->module) +
                     (uintptr_t)place->operation);
}

/** Set the phase and the spot of @tensor. */
static struct error *locate(struct lifetimes *lifetimes, struct stacks *stacks, struct tensor_life *tensor)
{
    if (tensor->stack >= lifetimes->facts.count)
        TRY_MEMORY(vector_resize(&lifetimes->facts, stacks_count(stacks)));
    struct stack_facts *facts = &lifetimes->facts.items[tensor->stack];
    if (!facts->are_known) {
        unsigned signs, phase = (unsigned)stacks_place(stacks, tensor->stack)->phase;
        TRY(stack_signs(stacks, tensor->stack, &signs));
        phase |= phases_of_signs(signs);
        // An optimizer's closure runs the other two.
        if (phase != PHASE_UPDATE)
            phase &= ~(unsigned)PHASE_UPDATE;
        *facts = (struct stack_facts){spot_of(stacks, tensor->stack), (uint8_t)phase, true};
    }
    tensor->phase = facts->phase;
    tensor->spot = facts->spot;
    return NULL;
}

/** Make the round that has just ended a sample, if it is the highest of its kind. */
static void judge_round(struct roster *roster)
{
    struct round *ended = current_round(roster), *rival = NULL, *lowest = NULL;
    ended->end = roster->now + 1;
    ended->kind += ended->follows_update + 2u * ended->updates + 4u * (ended->failure != 0);
    roster->backward_rounds += ended->backward != 0;
    roster->update_rounds += ended->updates;
    roster->reshaped_rounds += ended->is_reshaped;

    if (ended->is_folded)
        return;

    size_t kinds = 0;
    VECTOR_FOR_EACH(round, &roster->rounds) {
        if (!round->is_sample)
            continue;
        kinds++;
        rival = round->kind == ended->kind ? round : rival;
        lowest = !lowest || round->peak < lowest->peak ? round : lowest;
    }
    if (!rival && kinds == ROUND_KINDS_MAX) {
        rival = lowest;
        roster->is_partial = true;
    }
    ended->is_sample = !rival || ended->peak > rival->peak || ended->failure;
    if (rival && ended->is_sample)
        rival->is_sample = false;
}

static void drop_spare_rounds(struct roster *roster)
{
    size_t kept = 0;
    struct round *rounds = roster->rounds.items;
    for (size_t i = 0; i < roster->rounds.count; i++)
        if (rounds[i].is_sample || i + 1 == roster->rounds.count ||
            (rounds[i + 1].is_sample && rounds[i + 1].number == rounds[i].number + 1))
            rounds[kept++] = rounds[i];
    roster->rounds.count = kept;
}

static void drop_spare_tensors(struct lifetimes *lifetimes, struct roster *roster)
{
    size_t kept = 0;
    const struct round *round = roster->rounds.items, *last = current_round(roster);
    VECTOR_FOR_EACH(tensor, &roster->tensors) {
        while (round < last && round->end <= tensor->born)
            round++;
        if (tensor->died >= round->start)
            roster->tensors.items[kept++] = *tensor;
    }
    lifetimes->tensor_count -= roster->tensors.count - kept;
    roster->tensors.count = kept;
    roster->prune_at = kept + kept / 2 + PRUNE_MIN;
}

static struct error *open_round(struct lifetimes *lifetimes, struct roster *roster, uint64_t opener)
{
    judge_round(roster);
    drop_spare_rounds(roster);
    const struct round *ended = current_round(roster);
    struct round round = {ended->number + 1, opener, .start = ended->end, .peak = roster->live,
                          .follows_update = ended->updates};
    TRY_MEMORY(vector_push(&roster->rounds, round));
    roster->round_births = 0;
    if (roster->tensors.count >= roster->prune_at)
        drop_spare_tensors(lifetimes, roster);
    return NULL;
}

static struct error *observe_forward(struct lifetimes *lifetimes, struct roster *roster,
                                     const struct tensor_life *tensor)
{
    struct first_size *first = map_insert(&roster->sizes, tensor->spot, 0);
    TRY_MEMORY(first);
    const struct round *last = current_round(roster);
    if (!last->number || (roster->is_between_calls && (last->backward || first->opens_rounds))) {
        TRY(open_round(lifetimes, roster, tensor->spot));
        first->opens_rounds = true;
    }
    roster->is_between_calls = false;
    struct round *round = current_round(roster);
    if (first->round != round->number) {
        round->is_reshaped |= first->round && !sizes_are_alike(first->size, tensor->size);
        first->round = round->number;
        first->size = tensor->size;
    }
    return NULL;
}

static void drop_lowest_roster(struct lifetimes *lifetimes)
{
    struct roster *lowest = NULL;
    FOR_EACH_ROSTER(roster, lifetimes)
    if (roster->tensors.count && (!lowest || roster->peak <= lowest->peak))
        lowest = roster;
    if (!lowest)
        return;
    lifetimes->tensor_count -= lowest->tensors.count;
    vector_free(&lowest->tensors);
    lowest->is_dropped = true;
}

static struct error *observe_request(struct lifetimes *lifetimes, struct roster *roster, struct scan *scan,
                                     struct tensor_life tensor)
{
    TRY(locate(lifetimes, scan->trace->stacks, &tensor));
    // With Python's frames alone, the backward pass has none.
    if (tensor.stack == NO_STACK && current_round(roster)->number)
        tensor.phase = PHASE_BACKWARD;
    if (tensor.phase == PHASE_FORWARD)
        TRY(observe_forward(lifetimes, roster, &tensor));
    else
        roster->is_between_calls |= tensor.phase || !roster->passes.forward;
    if (++roster->round_births > ROUND_BIRTHS_MAX) {
        roster->is_partial = true;
        TRY(open_round(lifetimes, roster, 0));
    }

    struct round *round = current_round(roster);
    tensor.born = ++roster->now;
    tensor.died = tensor.has_failed ? tensor.born : STILL_LIVE;
    tensor.round = round->number;
    tensor.last_round = UINT32_MAX;
    TRY_MEMORY(vector_push(&roster->tensors, tensor));
    round->kind += tensor.spot;
    round->updates |= tensor.phase == PHASE_UPDATE;
    if ((tensor.phase & PHASE_BACKWARD) && !round->backward)
        round->backward = tensor.born;
    if (tensor.has_failed)
        round->failure = tensor.serial;
    else
        roster->live += tensor.size;
    if (roster->live > round->peak)
        round->peak = roster->live;
    if (roster->live > roster->peak) {
        uint64_t all = ledger_device_totals(scan->ledger, roster->device)->views[VIEW_ALLOCATED].live;
        roster->peak = roster->live;
        roster->others = all > roster->live ? all - roster->live : 0;
    }
    if (++lifetimes->tensor_count > TENSORS_MAX)
        drop_lowest_roster(lifetimes);
    return NULL;
}

static int compare_serials(const void *serial, const void *tensor)
{
    return COMPARE(*(const uint64_t *)serial, ((const struct tensor_life *)tensor)->serial);
}

static void observe_departure(struct roster *roster, const struct step *step)
{
    const struct block *block = step->block;
    uint64_t serial = block->serial;
    struct tensor_life *tensor =
        roster->tensors.count
            ? bsearch(&serial, roster->tensors.items, roster->tensors.count, sizeof *tensor, compare_serials)
            : NULL;
    if (!tensor)
        return;
    tensor->role = block->role;
    tensor->module = block->module;
    if (step->change == CHANGE_ENDED)
        return;
    roster->live -= tensor->size;
    tensor->died = ++roster->now;
    tensor->last_round = current_round(roster)->number;
    tensor->free_stack = step->event->stack;
}

static void observe_passes(struct lifetimes *lifetimes, const struct event *event)
{
    struct passes passes = event_passes(event);
    FOR_EACH_ROSTER(roster, lifetimes)
    {
        if (roster->process != event->process)
            continue;
        roster->is_between_calls |= passes.forward != roster->passes.forward;
        current_round(roster)->updates |= passes.update > roster->passes.update + (roster->passes.update & 1);
        roster->passes = passes;
    }
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct lifetimes *lifetimes = state;
    const struct event *event = step->event;
    const struct block *block = step->block;
    if (!block && event->kind == EVENT_PASSES)
        observe_passes(lifetimes, event);
    if (block ? !block->is_tensor : event->layer != LAYER_POOL || !(event->flags & EVENT_OUT_OF_MEMORY))
        return NULL;
    uint32_t process = block ? block->process : event->process;
    int32_t device = block ? block->device : event->device;
    if (device == NO_DEVICE || !filter_has_device(scan->filter, device) ||
        (block && !filter_has_place(scan->filter, block)))
        return NULL;

    struct roster *roster = map_insert(&lifetimes->rosters, process, (uint64_t)device);
    TRY_MEMORY(roster);
    if (!roster->rounds.count) {
        *roster = (struct roster){process, device, .sizes = MAP_OF(struct first_size)};
        TRY_MEMORY(vector_push(&roster->rounds, (struct round){.start = 1}));
    }
    if (roster->is_dropped)
        return NULL;
    if (step->change == CHANGE_ALLOCATED && block) {
        struct tensor_life tensor = {block->serial, block->size, .stack = block->stack};
        TRY(observe_request(lifetimes, roster, scan, tensor));
        current_round(roster)->is_folded |=
            scan->trace->folded.events && event->time <= scan->trace->folded.until;
        return NULL;
    }
    if (block) {
        observe_departure(roster, step);
        return NULL;
    }
    struct stack stack;
    TRY(stacks_resolve(scan->trace->stacks, event->stack, &stack));
    struct tensor_life request = {step->number,
                                  event->size,
                                  .module = stacks_place(scan->trace->stacks, event->stack)->module,
                                  .stack = event->stack,
                                  .role = ROLE_TEMPORARY,
                                  .has_failed = true};
    return stack_is_optional(&stack) ? NULL : observe_request(lifetimes, roster, scan, request);
}

static struct error *finish(void *state, struct scan *scan)
{
    (void)scan;
    struct lifetimes *lifetimes = state;
    FOR_EACH_ROSTER(roster, lifetimes)
    {
        if (roster->rounds.count)
            judge_round(roster);
    }
    return NULL;
}

struct accumulator lifetimes_accumulator(struct lifetimes *lifetimes, const struct trace *trace,
                                         const struct filter *filter)
{
    lifetimes->rosters = MAP_OF(struct roster);
    if (!trace_has_tensors(trace) || filter_is_narrow(filter))
        return (struct accumulator){0};
    return (struct accumulator){lifetimes, ON_BLOCKS | ON_EVENT(EVENT_ALLOCATE) | ON_EVENT(EVENT_PASSES),
                                observe, finish, NULL};
}

const struct roster *lifetimes_find(const struct lifetimes *lifetimes, int64_t process, int32_t device)
{
    const struct roster *highest = NULL;
    FOR_EACH_ROSTER(roster, lifetimes)
    if (roster->device == device && (process == FILTER_ANY || process == roster->process) &&
        (!highest || roster->peak > highest->peak))
        highest = roster;
    return highest && !highest->is_dropped ? highest : NULL;
}

void lifetimes_free(struct lifetimes *lifetimes)
{
    FOR_EACH_ROSTER(roster, lifetimes)
    {
        vector_free(&roster->tensors);
        vector_free(&roster->rounds);
        map_free(&roster->sizes);
    }
    map_free(&lifetimes->rosters);
    vector_free(&lifetimes->facts);
}
