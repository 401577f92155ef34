/* The remedies for what one step leaves to the next: its gradients, and its loss or output. */
#include "analyzer/findings/remedies/callers.h"
#include "analyzer/findings/remedies/edits.h"

static bool is_inherited(const struct actor *actor, const struct round *round)
{
    return actor->round && actor->round < round->number && actor->died > round->start;
}

static bool is_gradient(const struct actor *actor)
{
    // Where the backward pass has no frames, a workspace has that role too.
    return actor->role == ROLE_GRADIENT && actor->phase == PHASE_BACKWARD && !actor_is_fixture(actor) &&
           (actor->stack != NO_STACK || actor->fits_weight);
}

/** It tells a bias from a weight, and does not depend on the block that the request happened to get. */
static uint64_t rough_size(const struct actor *actor)
{
    return actor->size > UNSPLIT_MAX ? UINT64_MAX : actor->size;
}

/** By spot and rough size: when the backward pass of @round had added such a tensor to a gradient, and freed
 * it. */
static struct error *find_additions(const struct rehearsal *rehearsal, const struct round *round,
                                    struct map *result)
{
    VECTOR_FOR_EACH(actor, &rehearsal->actors) {
        if (actor->round != round->number || actor->phase != PHASE_BACKWARD)
            continue;
        size_t *time = map_insert(result, actor->spot, rough_size(actor));
        TRY_MEMORY(time);
        *time = *time && !actor->follows_weight ? *time : actor->died;
    }
    return NULL;
}

struct error *edit_set_to_none(struct rehearsal *rehearsal, struct proposal *result)
{
    const struct actor *zeroed = NULL, *cleared = NULL;
    uint64_t bytes_at_oom = 0;
    VECTOR_FOR_EACH(round, &rehearsal->rounds) {
        SCOPED_VALUE(map_free) struct map additions = MAP_OF(size_t);
        if (!round->follows_update)
            continue;
        TRY(find_additions(rehearsal, round, &additions));
        VECTOR_FOR_EACH(actor, &rehearsal->actors) {
            if (!is_gradient(actor) || !is_inherited(actor, round))
                continue;
            bytes_at_oom += rehearsal->is_guessed && round->end == rehearsal->length ? actor->size : 0;
            const size_t *addition = map_find(&additions, actor->spot, rough_size(actor));
            bool is_cut = rehearsal->is_cut && round->end == rehearsal->length;
            rehearsal_remove(rehearsal, actor, round->start,
                             addition                     ? *addition
                             : round->backward && !is_cut ? round->backward
                                                          : round->end);
            *(actor->last_round == round->number && actor->died <= round->backward ? &cleared : &zeroed) =
                actor;
        }
    }
    if (!zeroed && !cleared)
        return NULL;
    result->peak = rehearsal_take_peak(rehearsal);
    result->helps_later = bytes_at_oom > result->peak / 100 * SAVING_PERCENT_MIN;
    result->action = "Call zero_grad(set_to_none=True) right after the optimizer's step";
    if (cleared) {
        result->action = "Move zero_grad() to right after the optimizer's step";
        result->stack = cleared->free_stack;
        return NULL;
    }
    // Zeroing allocates nothing, so the nearest known line is the step's.
    VECTOR_FOR_EACH(actor, &rehearsal->actors)
        if (actor->phase == PHASE_UPDATE)
            return callers_stack(rehearsal->trace->stacks, actor->stack, SIGN_UPDATE, 1, &result->stack);
    return NULL;
}

/** Whether only the program's own variable keeps it. What a backward pass or a module frees was of use to it.
 */
static bool is_leftover(const struct actor *actor, const struct round *round)
{
    return is_inherited(actor, round) && actor->round + 1 == round->number &&
           actor->last_round == round->number && !actor_is_fixture(actor) && actor->role != ROLE_GRADIENT &&
           actor->role != ROLE_INPUT && (actor->phase == PHASE_FORWARD || !actor->phase) &&
           !actor->last_phase;
}

struct error *edit_drop_reference(struct rehearsal *rehearsal, struct proposal *result)
{
    const struct actor *largest = NULL;
    VECTOR_FOR_EACH(round, &rehearsal->rounds) {
        VECTOR_FOR_EACH(actor, &rehearsal->actors) {
            if (!is_leftover(actor, round))
                continue;
            rehearsal_remove(rehearsal, actor, round->start, actor->died);
            largest = !largest || actor->size > largest->size ? actor : largest;
        }
    }
    if (!largest)
        return NULL;
    result->action = "Delete each step's output and loss before the next forward pass";
    result->peak = rehearsal_take_peak(rehearsal);
    return callers_stack(rehearsal->trace->stacks, largest->stack, SIGN_MODULE, 1, &result->stack);
}
