#include "analyzer/findings/remedies/rehearsal.h"

#include "analyzer/stacks/classify.h"

// A short last batch reshapes two rounds of each epoch. Shapes vary if more than one round in so many is.
#define RESHAPED_ONE_IN 4
#define SIGNS_ARE_KNOWN (1u << 31)

typedef VECTOR(unsigned) sign_list;

static struct error *signs_of(sign_list *known, struct stacks *stacks, uint32_t stack, unsigned *result)
{
    if (!known->items[stack])
        TRY(stack_signs(stacks, stack, &known->items[stack]));
    *result = known->items[stack] |= SIGNS_ARE_KNOWN;
    return NULL;
}

/** The roster's @time on the rehearsal's clock. */
static size_t place_of(const struct rehearsal *rehearsal, const struct roster *roster, uint64_t time)
{
    for (size_t i = 0; i < rehearsal->rounds.count; i++) {
        const struct round *old = &roster->rounds.items[i], *new = &rehearsal->rounds.items[i];
        if (time < old->start + (new->end - new->start))
            return new->start + (time > old->start ? time - old->start : 0);
    }
    return rehearsal->length;
}

static struct error *lay_out_rounds(struct rehearsal *rehearsal, const struct roster *roster,
                                    const struct tensor_life *refused)
{
    VECTOR_FOR_EACH(old, &roster->rounds) {
        if (refused && old->start > refused->born)
            break;
        struct round round = *old;
        uint64_t end = refused && refused->born < old->end ? refused->born + 1 : old->end;
        round.start = rehearsal->length;
        round.end = rehearsal->length += end - old->start;
        round.backward = old->backward && old->backward < end ? round.start + old->backward - old->start : 0;
        TRY_MEMORY(vector_push(&rehearsal->rounds, round));
    }
    return NULL;
}

static struct error *cast_actors(struct rehearsal *rehearsal, const struct roster *roster,
                                 const struct tensor_life *refused)
{
    struct stacks *stacks = rehearsal->trace->stacks;
    SCOPED_VALUE(vector_free) sign_list known = {0};
    TRY_MEMORY(vector_resize(&known, stacks_count(stacks) + 1));
    VECTOR_FOR_EACH(tensor, &roster->tensors) {
        struct actor actor = {tensor->size,
                              tensor->spot,
                              place_of(rehearsal, roster, tensor->born),
                              place_of(rehearsal, roster, tensor->died + (tensor == refused)),
                              tensor->module,
                              tensor->stack,
                              tensor->free_stack,
                              tensor->round,
                              tensor->last_round,
                              tensor->phase,
                              .role = tensor->role};
        if (actor.born >= actor.died)
            continue;
        TRY(signs_of(&known, stacks, actor.stack, &actor.signs));
        // A snapshot may repeat the frames of the allocation.
        if (actor.free_stack != actor.stack)
            TRY(signs_of(&known, stacks, actor.free_stack, &actor.last_signs));
        actor.last_phase =
            (unsigned)stacks_place(stacks, actor.free_stack)->phase | phases_of_signs(actor.last_signs);
        // A claimed module and a stack's are equal texts from two tables.
        TRY_MEMORY(!actor.module || (actor.module = intern_string(&rehearsal->trace->strings, actor.module)));
        if (tensor == refused && (actor.signs & SIGN_STATE))
            actor.role = ROLE_OPTIMIZER;
        TRY_MEMORY(vector_push(&rehearsal->actors, actor));
    }
    return NULL;
}

/**
 * Put the first step in place of the second, which was cut short. Each birth of the second has its twin in
 * the first, which dates the deaths of what the second inherited.
 */
static struct error *repeat_first_step(struct rehearsal *rehearsal)
{
    struct round *cut = &rehearsal->rounds.items[rehearsal->rounds.count - 1], *first = cut - 1;
    size_t shift = cut->start - first->start, old_length = rehearsal->length, kept = 0;
    SCOPED_VALUE(vector_free) VECTOR(struct actor) twins = {0};
    SCOPED_VALUE(vector_free) VECTOR(size_t) dates = {0}; // By time in the cut round.
    VECTOR_FOR_EACH(actor, &rehearsal->actors)
        if (actor->round == first->number && !actor_is_fixture(actor))
            TRY_MEMORY(vector_push(&twins, *actor));
    size_t births = 0;
    VECTOR_FOR_EACH(actor, &rehearsal->actors) {
        kept += actor->round != cut->number;
        if (actor->round != cut->number || actor_is_fixture(actor) || births == twins.count)
            continue;
        while (cut->start + dates.count <= actor->born)
            TRY_MEMORY(vector_push(&dates, twins.items[births].born + shift));
        births++;
    }
    if (!dates.count)
        return NULL;

    size_t reached = dates.items[dates.count - 1] + 1;
    bool had_backward = cut->backward;
    rehearsal->actors.count = kept;
    cut->end = rehearsal->length = first->end + shift;
    cut->backward = first->backward + shift;
    rehearsal->is_cut = false;
    struct actor *twin = twins.items;
    VECTOR_FOR_EACH(actor, &rehearsal->actors) {
        bool has_twin = actor->round == first->number && !actor_is_fixture(actor);
        if (has_twin) {
            twin->born += shift;
            twin->died = twin->died < cut->start ? twin->died + shift : cut->end;
            twin->round = cut->number;
            twin->last_round += twin->last_round != UINT32_MAX;
        }
        if (actor->died >= cut->start && actor->died - cut->start < dates.count) {
            actor->died = dates.items[actor->died - cut->start];
        } else if (actor->died >= old_length && has_twin && actor->role == ROLE_GRADIENT) {
            // Unless the backward pass had begun, they may yet have been cleared before it.
            rehearsal->is_guessed |= !had_backward;
            actor->died = had_backward ? cut->end : cut->backward;
            actor->last_round = UINT32_MAX;
            twin->died = had_backward ? twin->born + 1 : twin->died;
        } else if (actor->died >= old_length && has_twin && actor->phase != PHASE_UPDATE) {
            actor->died = twin->born < reached ? reached : twin->born + 1;
        } else if (actor->died >= cut->start) {
            actor->died = cut->end;
        }
        twin += has_twin;
    }
    TRY_MEMORY(vector_append(&rehearsal->actors, twins.items, twins.count));
    return NULL;
}

/** Whether the round that an OOM has cut short is, or can be made, like one that was completed. */
static struct error *complete_cut_round(struct rehearsal *rehearsal, const struct roster *roster)
{
    struct round *cut = &rehearsal->rounds.items[rehearsal->rounds.count - 1];
    const struct round *before = cut->number ? rehearsal_round(rehearsal, cut->number - 1) : NULL;
    if (!before || before->opener != cut->opener || cut->is_reshaped)
        return NULL;
    if (roster->update_rounds - cut->updates > 1)
        rehearsal->is_cut = cut->is_sample = false;
    else if (before->updates && before->backward && roster->backward_rounds - (cut->backward != 0) == 1)
        TRY(repeat_first_step(rehearsal));
    return NULL;
}

static void judge_certainty(struct rehearsal *rehearsal, const struct roster *roster)
{
    uint32_t rounds = roster->rounds.items[roster->rounds.count - 1].number;
    const struct trace *trace = rehearsal->trace;
    if (roster->reshaped_rounds * (uint64_t)RESHAPED_ONE_IN > rounds)
        rehearsal->why_bound = "shapes vary";
    else if (rehearsal->is_cut || rehearsal->is_guessed)
        rehearsal->why_bound = "the step was cut short";
    else if (roster->is_partial || trace->folded.events || trace->lossy)
        rehearsal->why_bound = "not every step is known";
    else if (!process_is_over(&trace->processes.items[roster->process]) && rounds <= 2 && !trace->owner)
        rehearsal->why_bound = "the run had only begun";
    rehearsal->is_bound = rehearsal->why_bound;
}

struct error *rehearsal_start(struct rehearsal *rehearsal, struct trace *trace, const struct roster *roster,
                              uint64_t oom)
{
    const struct tensor_life *refused = NULL;
    VECTOR_FOR_EACH(tensor, &roster->tensors)
        if (tensor->has_failed && tensor->serial == oom)
            refused = tensor;
    *rehearsal = (struct rehearsal){trace, .is_cut = oom};
    TRY(lay_out_rounds(rehearsal, roster, refused));
    TRY(cast_actors(rehearsal, roster, refused));
    if (refused)
        TRY(complete_cut_round(rehearsal, roster));
    judge_certainty(rehearsal, roster);

    TRY_MEMORY(vector_resize(&rehearsal->changes, rehearsal->length + 1));
    TRY_MEMORY(vector_resize(&rehearsal->recorded, rehearsal->length + 1));
    VECTOR_FOR_EACH(actor, &rehearsal->actors)
        rehearsal_add(rehearsal, actor->born, actor->died, (int64_t)actor->size);
    int64_t live = 0;
    for (size_t time = 0; time <= rehearsal->length; time++) {
        rehearsal->recorded.items[time] = live += rehearsal->changes.items[time];
        rehearsal->changes.items[time] = 0;
    }
    return NULL;
}

uint64_t rehearsal_take_peak(struct rehearsal *rehearsal)
{
    int64_t change = 0, peak = 0;
    VECTOR_FOR_EACH(round, &rehearsal->rounds) {
        for (size_t time = round->start; time < round->end; time++) {
            change += rehearsal->changes.items[time];
            if (round->is_sample && rehearsal->recorded.items[time] + change > peak)
                peak = rehearsal->recorded.items[time] + change;
        }
    }
    memset(rehearsal->changes.items, 0, rehearsal->changes.count * sizeof change);
    return (uint64_t)peak;
}

const struct round *rehearsal_round(const struct rehearsal *rehearsal, uint32_t number)
{
    VECTOR_FOR_EACH(round, &rehearsal->rounds)
        if (round->number == number)
            return round;
    return NULL;
}

void rehearsal_free(struct rehearsal *rehearsal)
{
    vector_free(&rehearsal->actors);
    vector_free(&rehearsal->rounds);
    vector_free(&rehearsal->recorded);
    vector_free(&rehearsal->changes);
}
