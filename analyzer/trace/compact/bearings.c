#include "analyzer/trace/compact/bearings.h"

void bearings_hold_passes(struct bearings *bearings, const struct decoder *decoder)
{
    bearings->holds_passes = true;
    bearings->passes =
        (struct passes){decoder_scalar(decoder, SCALAR_forward), decoder_scalar(decoder, SCALAR_backward),
                        decoder_scalar(decoder, SCALAR_update)};
    bearings->passes_time = decoder_scalar(decoder, SCALAR_time);
    bearings->passes_thread = decoder_scalar(decoder, SCALAR_thread);
}

struct error *bearings_meet_definition(struct bearings *bearings, const struct decoder *decoder)
{
    enum known_record known = decoder->type->known;
    if (!bearings->iterations ||
        (known != RECORD_stack && known != RECORD_python_stack && known != RECORD_framework_stack))
        return NULL;
    uint64_t id = decoder_scalar(decoder, SCALAR_id);
    uint32_t stack = ids_find(&bearings->recording->stacks, id);
    const struct resumption *resumption = &bearings->iterations->resumption;
    TRY_MEMORY(vector_resize(&bearings->stacks, resumption->stacks.count));
    for (size_t i = 0; i < resumption->stacks.count; i++)
        bearings->stacks.items[i] = resumption->stacks.items[i] == stack ? id : bearings->stacks.items[i];
    return NULL;
}

static struct error *write_passes(struct bearings *bearings)
{
    if (!bearings->holds_passes)
        return NULL;
    bearings->holds_passes = false;
    return MAKE(bearings->encoder, RECORD_passes, {SCALAR_time, bearings->passes_time},
                {SCALAR_thread, bearings->passes_thread}, {SCALAR_forward, bearings->passes.forward},
                {SCALAR_backward, bearings->passes.backward}, {SCALAR_update, bearings->passes.update});
}

static struct error *write_iteration(struct bearings *bearings, uint64_t ordinal, uint64_t clock)
{
    const struct process_iterations *found = bearings->iterations;
    // One whose first frees come before the end, and its cue after it, is counted when the cue comes.
    while (bearings->begun < found->list.count && found->list.items[bearings->begun].first_event <= ordinal &&
           found->list.items[bearings->begun].number <= found->resumption.state.count)
        bearings->begun++;
    if (!bearings->begun)
        return NULL;
    const struct iteration *iteration = &found->list.items[bearings->begun - 1];
    bool is_over = bearings->begun == found->list.count && ordinal > iteration->last_event;
    uint64_t start = iteration->start - bearings->recording->clock_shift;
    // The last is always named, so that it has an end.
    if (bearings->written < iteration->number)
        TRY(MAKE(bearings->encoder, RECORD_loop, {SCALAR_time, start < clock ? start : clock},
                 {SCALAR_step, iteration->number}));
    bearings->written = iteration->number;
    if (!is_over || bearings->has_ended)
        return NULL;
    bearings->has_ended = true;
    uint64_t end = iteration->end.time - bearings->recording->clock_shift;
    return MAKE(bearings->encoder, RECORD_loop, {SCALAR_time, end < clock ? end : clock});
}

struct error *bearings_write(struct bearings *bearings, uint64_t ordinal, uint64_t clock)
{
    if (bearings->is_finished)
        return NULL;
    if (bearings->iterations)
        TRY(write_iteration(bearings, ordinal, clock));
    return write_passes(bearings);
}

static struct error *write_resumption(struct bearings *bearings, uint64_t stack, uint64_t clock)
{
    const struct resumption *resumption = &bearings->iterations->resumption;
    const struct loop_state *state = &resumption->state;
    return MAKE(bearings->encoder, RECORD_loop, {SCALAR_time, clock}, {SCALAR_resumes, true},
                {SCALAR_step, state->count}, {SCALAR_rule, state->rule}, {SCALAR_stack, stack},
                {SCALAR_thread, resumption->thread}, {SCALAR_beats, state->beats},
                {SCALAR_stride, state->stride}, {SCALAR_open, state->is_open});
}

struct error *bearings_finish(struct bearings *bearings, uint64_t ordinal, uint64_t clock)
{
    if (bearings->is_finished)
        return NULL;
    TRY(bearings_write(bearings, ordinal, clock));
    bearings->is_finished = true;
    if (!bearings->iterations)
        return NULL;
    bool has_stack = false;
    VECTOR_FOR_EACH(stack, &bearings->stacks) {
        if (*stack)
            TRY(write_resumption(bearings, *stack, clock));
        has_stack |= *stack != 0;
    }
    return has_stack ? NULL : write_resumption(bearings, 0, clock);
}

void bearings_free(struct bearings *bearings)
{
    vector_free(&bearings->stacks);
}
