#include "analyzer/query/role_rules.h"

static int since_birth(const struct life *life, enum turn kind)
{
    return turns_since(life->turns, kind, life->birth);
}

/** Whether it outlived two steps: of the optimizer, or else backward passes, or else forward ones. */
static bool is_lasting(const struct life *life)
{
    if (since_birth(life, TURN_UPDATE_END))
        return since_birth(life, TURN_UPDATE_END) > 1 && since_birth(life, TURN_BACKWARD_END) != 1;
    return since_birth(life, since_birth(life, TURN_BACKWARD) ? TURN_BACKWARD_END : TURN_FORWARD) > 1;
}

static enum role by_length(const struct life *life)
{
    return is_lasting(life) ? ROLE_OTHER : ROLE_TEMPORARY;
}

/** Whether it was saved for the backward pass. One that is never freed is taken to be, until that has run. */
static bool was_saved(const struct life *life)
{
    if (!life->is_freed)
        return !since_birth(life, TURN_BACKWARD_END);
    return (life->last_signs & SIGN_UNSAVE) ||
           (turns_in_backward(life->turns) && since_birth(life, TURN_BACKWARD));
}

static enum role born_in_forward(const struct life *life)
{
    bool is_carried_over = (life->last_signs & SIGN_FORWARD) && since_birth(life, TURN_FORWARD) &&
                           !since_birth(life, TURN_BACKWARD);
    return was_saved(life) || is_carried_over || (life->signs & SIGN_KEEP) ? ROLE_ACTIVATION
                                                                           : by_length(life);
}

static enum role born_in_backward(const struct life *life)
{
    if (life->phase & PHASE_FORWARD)
        return life->last_signs & SIGN_FORWARD ? ROLE_TEMPORARY : ROLE_ACTIVATION;
    enum turn end = turn_after(life->turns, life->birth);
    if (end == TURN_BACKWARD_END)
        return ROLE_GRADIENT;
    // Where a pass is cut short and nothing is claimed, only its size tells a gradient.
    bool is_cut_short = end == TURN_FAILED_END || !life->is_freed;
    return is_cut_short && !life->turns->are_recorded && life->fits_parameter ? ROLE_GRADIENT
                                                                              : ROLE_TEMPORARY;
}

static enum role born_in_update(const struct life *life)
{
    bool outlives_it =
        since_birth(life, TURN_UPDATE_END) && turn_after(life->turns, life->birth) != TURN_FAILED_END;
    return outlives_it ? ROLE_OPTIMIZER : ROLE_TEMPORARY;
}

/**
 * Whether it is the state of an optimizer that is no torch.optim.Optimizer: as large as a parameter, and
 * either there from the first step on, or replaced at each. What piles up later is not.
 */
static bool is_home_made_state(const struct life *life)
{
    const struct turns *turns = life->turns;
    if (!turns->are_recorded || turns->passes.update || !life->fits_parameter || life->is_smallest ||
        (life->signs & SIGN_FEED) || !since_birth(life, TURN_BACKWARD_END) ||
        turn_before(turns, life->birth) == TURN_FORWARD)
        return false;
    return !is_lasting(life) || life->is_early;
}

/** Before the first pass, or between two: the model, its data, and what is computed outside any module. */
static enum role born_outside(const struct life *life)
{
    const struct turns *turns = life->turns;
    if ((life->signs & SIGN_BUILD) && !(life->last_signs & SIGN_BUILD))
        return ROLE_PARAMETER;
    if (!turns_now(turns))
        return ROLE_NONE;
    // Without claims, what is there from the start and stays is the model.
    if (!turns->are_recorded && !life->birth &&
        (is_lasting(life) || (!life->is_freed && !(life->signs & SIGN_FEED))))
        return ROLE_PARAMETER;

    bool follows_forward = turn_before(turns, life->birth) == TURN_FORWARD;
    bool precedes_forward = turn_after(turns, life->birth) == TURN_FORWARD;
    bool is_fed = life->signs & SIGN_FEED, trains = turns->passes.backward;
    if (follows_forward && (life->is_freed || !is_fed || !precedes_forward) && was_saved(life))
        return ROLE_ACTIVATION;
    bool may_be_data = !is_lasting(life) && !life->fits_parameter && !(follows_forward && trains);
    if (precedes_forward && (is_fed || may_be_data))
        return ROLE_INPUT;
    if (life->is_freed && was_saved(life))
        return ROLE_ACTIVATION;
    return is_home_made_state(life) ? ROLE_OPTIMIZER : by_length(life);
}

static enum role of_bucket(const struct life *life)
{
    // With gradient_as_bucket_view, a backward pass leaves no gradient outside the buckets.
    if (life->turns->are_recorded && since_birth(life, TURN_BACKWARD_END) && !life->saw_gradient)
        return ROLE_GRADIENT;
    // DDP replaces its first buckets after one step.
    return life->is_freed && since_birth(life, TURN_BACKWARD_END) ? by_length(life) : ROLE_OTHER;
}

enum role role_of_life(const struct life *life)
{
    if (life->signs & SIGN_WORKSPACE)
        return ROLE_WORKSPACE;
    if (life->signs & SIGN_BUCKET)
        return of_bucket(life);
    if (life->signs & SIGN_WEIGHTS)
        return ROLE_PARAMETER;
    if (life->signs & SIGN_STATE)
        return ROLE_OPTIMIZER;
    if (life->phase & PHASE_BACKWARD)
        return born_in_backward(life);
    if (life->phase & PHASE_FORWARD)
        return born_in_forward(life);
    return life->phase & PHASE_UPDATE ? born_in_update(life) : born_outside(life);
}
