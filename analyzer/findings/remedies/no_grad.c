/*
 * A forward pass that no backward pass follows need save nothing. The trace shows what its graph held, but
 * not how long the program's own variables would have held the same tensors, so there is only a bound.
 */
#include "analyzer/findings/remedies/callers.h"
#include "analyzer/findings/remedies/edits.h"
#include "analyzer/findings/remedies/layers.h"

// The upper bound is given if it shows this part of what the lower one would save.
#define USEFUL_ONE_IN 4

/** Whether a graph held it to the end, and was never gone through. */
static bool was_held_in_vain(const struct rehearsal *rehearsal, const struct actor *actor)
{
    if (actor_is_fixture(actor) || !actor->round || actor->phase > PHASE_FORWARD ||
        (actor->signs & (SIGN_KEEP | SIGN_REDO)))
        return false;
    const struct round *round = rehearsal_round(rehearsal, actor->round);
    if (!round || (round->backward && actor->died >= round->backward) || (actor->last_phase & PHASE_BACKWARD))
        return false;
    return (actor->last_signs & SIGN_UNSAVE) ||
           (actor->last_round == UINT32_MAX && actor->role == ROLE_ACTIVATION);
}

/** Whether the pass that ran out is known to be training, or like one that was. */
static bool cut_round_trains(const struct rehearsal *rehearsal)
{
    const struct round *cut = &rehearsal->rounds.items[rehearsal->rounds.count - 1];
    VECTOR_FOR_EACH(round, &rehearsal->rounds)
        if (round->backward && round->opener == cut->opener)
            return true;
    return false;
}

/** What a layer has made, but for its output, is out of every variable's reach once it has returned. */
static struct error *upper_bound(struct rehearsal *rehearsal, uint64_t *result)
{
    SCOPED_VALUE(vector_free) layer_patterns patterns = {0};
    SCOPED_VALUE(vector_free) layer_calls calls = {0};
    TRY(layers_find_patterns(rehearsal, &patterns));
    if (patterns.count)
        TRY(layers_find_calls(rehearsal, patterns.items[0], &calls));
    VECTOR_FOR_EACH(call, &calls)
        for (const struct actor *actor = call->first; actor <= call->last; actor++)
            if (actor != call->output && !actor->follows_weight && was_held_in_vain(rehearsal, actor))
                rehearsal_remove(rehearsal, actor, call->end, actor->died);
    *result = rehearsal_take_peak(rehearsal);
    return NULL;
}

struct error *edit_no_grad(struct rehearsal *rehearsal, struct proposal *result)
{
    const struct round *last = &rehearsal->rounds.items[rehearsal->rounds.count - 1];
    bool spares_last = rehearsal->is_cut && cut_round_trains(rehearsal);
    uint64_t before = rehearsal_take_peak(rehearsal), upper;
    const struct actor *witness = NULL;
    VECTOR_FOR_EACH(actor, &rehearsal->actors) {
        if (!was_held_in_vain(rehearsal, actor) || (spares_last && actor->round == last->number))
            continue;
        rehearsal_remove(rehearsal, actor, actor->born, actor->died);
        if ((actor->last_signs & SIGN_UNSAVE) && actor->phase && (!witness || actor->size > witness->size))
            witness = actor;
    }
    uint64_t lower = rehearsal_take_peak(rehearsal);
    if (!witness)
        return NULL;
    TRY(upper_bound(rehearsal, &upper));
    *result = (struct proposal){"Run the forward pass under torch.no_grad(), as no backward pass follows it",
                                lower, .certainty = CERTAINTY_AT_LEAST};
    if (rehearsal->is_cut && last->number == 1) {
        result->action = "If this pass only evaluates the model, run it under torch.no_grad()";
        result->certainty = CERTAINTY_UNKNOWN;
    } else if (!rehearsal->is_bound && before - upper >= (before - lower) / USEFUL_ONE_IN) {
        result->peak = upper;
        result->certainty = CERTAINTY_AT_MOST;
    }
    return callers_stack(rehearsal->trace->stacks, witness->stack, SIGN_MODULE, 1, &result->stack);
}
