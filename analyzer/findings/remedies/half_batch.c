#include "analyzer/findings/remedies/callers.h"
#include "analyzer/findings/remedies/edits.h"

static bool follows_batch(const struct actor *actor, uint64_t largest_activation)
{
    if (actor_is_fixture(actor) || actor->follows_weight || actor->role == ROLE_GRADIENT ||
        actor->phase == PHASE_UPDATE)
        return false;
    // What is made before the loop may be the one batch of a test, or a whole data set.
    if (!actor->round)
        return actor->role == ROLE_INPUT && actor->size <= largest_activation;
    return actor->role != ROLE_OTHER || ((actor->phase & PHASE_FORWARD) && actor->last_round != UINT32_MAX);
}

struct error *edit_half_batch(struct rehearsal *rehearsal, struct proposal *result)
{
    const struct actor *largest = NULL, *input = NULL;
    VECTOR_FOR_EACH(actor, &rehearsal->actors)
        if (actor->phase == PHASE_FORWARD && follows_batch(actor, 0) &&
            (!largest || actor->size > largest->size))
            largest = actor;
    if (!largest)
        return NULL;
    VECTOR_FOR_EACH(actor, &rehearsal->actors) {
        if (!follows_batch(actor, largest->size))
            continue;
        rehearsal_add(rehearsal, actor->born, actor->died, -(int64_t)(actor->size / 2));
        if (actor->role == ROLE_INPUT && actor->born < largest->born && actor->died > largest->born &&
            (!input || actor->size > input->size))
            input = actor;
    }
    result->action = "Halve the batch";
    result->certainty = certainty_of_casts(largest);
    result->peak = rehearsal_take_peak(rehearsal);
    return callers_stack(rehearsal->trace->stacks, (input ? input : largest)->stack, SIGN_MODULE, 1,
                         &result->stack);
}
