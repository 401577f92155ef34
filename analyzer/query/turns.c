#include "analyzer/query/turns.h"

// A count leaps where events were folded away. Two whole passes tell the rules as much as any more.
#define LEAP_MAX 4

static struct error *take_turn(struct turns *turns, enum turn kind)
{
    if (turns->has_failed && (kind == TURN_BACKWARD_END || kind == TURN_UPDATE_END))
        kind = TURN_FAILED_END;
    TRY_MEMORY(vector_push(&turns->list, (uint8_t)kind));
    turns->latest[kind][1] = turns->latest[kind][0];
    turns->latest[kind][0] = turns_now(turns);
    return NULL;
}

/** Raise @count to @target. It is odd after a turn of the kind @start, and even after one of @end. */
static struct error *count_up(struct turns *turns, uint64_t *count, uint64_t target, enum turn start,
                              enum turn end)
{
    if (target > *count && target - *count > LEAP_MAX + 1)
        *count += (target - *count - LEAP_MAX) & ~UINT64_C(1);
    while (*count < target)
        TRY(take_turn(turns, ++*count & 1 ? start : end));
    return NULL;
}

static struct error *advance(struct turns *turns, struct passes target)
{
    struct passes *passes = &turns->passes;
    TRY(count_up(turns, &passes->forward, target.forward, TURN_FORWARD, TURN_FORWARD));
    TRY(count_up(turns, &passes->backward, target.backward, TURN_BACKWARD, TURN_BACKWARD_END));
    return count_up(turns, &passes->update, target.update, TURN_UPDATE, TURN_UPDATE_END);
}

struct error *turns_record(struct turns *turns, struct passes passes)
{
    if (!turns->are_recorded)
        turns->passes = (struct passes){0};
    turns->are_recorded = true;
    return advance(turns, passes);
}

/** Count the start or the end of a pass in @phase. */
static struct error *cross(struct turns *turns, unsigned phase)
{
    struct passes passes = turns->passes;
    passes.forward += phase == PHASE_FORWARD;
    passes.backward += phase == PHASE_BACKWARD;
    passes.update += phase == PHASE_UPDATE;
    return advance(turns, passes);
}

struct error *turns_infer(struct turns *turns, unsigned phase)
{
    if (phase == turns->phase)
        return NULL;
    if (turns->phase != PHASE_FORWARD)
        TRY(cross(turns, turns->phase));
    turns->phase = phase;
    return cross(turns, phase);
}
