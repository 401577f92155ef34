/*
 * A checkpointed layer keeps only its input. All else that it saved goes when it returns, and is made again
 * when the backward pass reaches it.
 */
#include "analyzer/findings/remedies/edits.h"
#include "analyzer/findings/remedies/layers.h"

/** When the backward pass was in a layer. All zeros if it never was. */
struct visit {
    size_t start, end;
};

/** Where the backward pass names no modules, it is in a layer while it frees what that saved. */
static struct visit infer_visit(const struct rehearsal *rehearsal, const struct layer_call *call)
{
    const struct round *round = rehearsal_round(rehearsal, call->first->round);
    struct visit visit = {0};
    for (const struct actor *actor = call->first; round->backward && actor <= call->last; actor++) {
        if (actor == call->output || actor->role != ROLE_ACTIVATION || actor->died <= round->backward ||
            actor->died >= round->end)
            continue;
        visit.start = !visit.start || actor->died <= visit.start ? actor->died - 1 : visit.start;
        visit.end = actor->died > visit.end ? actor->died : visit.end;
    }
    return visit;
}

static struct visit find_visit(const struct rehearsal *rehearsal, const struct layer_call *call)
{
    if (!call->path)
        return infer_visit(rehearsal, call);
    struct visit visit = {0};
    const struct actor *end = rehearsal->actors.items + rehearsal->actors.count;
    for (const struct actor *actor = call->last; actor < end && actor->round == call->last->round; actor++) {
        if (!(actor->phase & PHASE_BACKWARD) || actor_is_fixture(actor) || actor->role == ROLE_GRADIENT)
            continue;
        if (layer_call_holds(call, actor->module))
            visit = (struct visit){visit.start ? visit.start : actor->born, actor->born + 1};
        else if (visit.start && actor->module)
            break;
    }
    return visit;
}

/** The most that the call's own tensors took at once. */
static uint64_t own_peak(const struct rehearsal *rehearsal, const struct layer_call *call)
{
    int64_t peak = 0, inherited = rehearsal->recorded.items[call->first->born] - (int64_t)call->first->size;
    for (const struct actor *actor = call->first; actor <= call->last; actor++) {
        inherited += actor_is_fixture(actor) ? (int64_t)actor->size : 0;
        int64_t own = rehearsal->recorded.items[actor->born] - inherited;
        peak = own > peak ? own : peak;
    }
    return (uint64_t)peak;
}

/** What the layer was given: the output of the call before, or else the last sizable thing made before it. */
static const struct actor *find_input(const struct rehearsal *rehearsal, const struct layer_call *call,
                                      const struct layer_call *before)
{
    if (before && before->end == call->first->born)
        return before->output;
    for (const struct actor *actor = call->first;
         call->output && actor-- > rehearsal->actors.items && actor->round == call->first->round;)
        if (actor->died > call->first->born && sizes_are_alike(actor->size, call->output->size) &&
            !actor_is_fixture(actor))
            return actor;
    return NULL;
}

static void checkpoint(struct rehearsal *rehearsal, const struct layer_call *call,
                       const struct layer_call *before, const struct layer_call *next)
{
    const struct round *round = rehearsal_round(rehearsal, call->first->round);
    struct visit visit = find_visit(rehearsal, call);
    bool is_cut = rehearsal->is_cut && round->end == rehearsal->length;
    const struct round *earlier = rehearsal_round(rehearsal, round->number - 1);
    bool only_evaluates = earlier && earlier->opener == round->opener && !earlier->backward;
    if (!visit.start && (!is_cut || only_evaluates))
        return;
    if (!visit.start)
        visit = (struct visit){round->end, round->end};

    uint64_t remade = 0;
    for (const struct actor *actor = call->first; actor <= call->last; actor++) {
        if (actor->died <= call->end || actor_is_fixture(actor))
            continue;
        // Autocast keeps its casts of weights until the forward pass is over.
        size_t gone = !actor->follows_weight ? call->end : round->backward ? round->backward : round->end;
        if (actor == call->output)
            gone = next && next->first->born == call->end ? find_visit(rehearsal, next).end : 0;
        if (gone)
            rehearsal_remove(rehearsal, actor, gone, visit.start);
        // A cache of keys and values is turned off, and so no longer outlives the backward pass.
        if (actor->signs & SIGN_KEEP)
            rehearsal_remove(rehearsal, actor, visit.end, actor->died);
        remade += actor->died > visit.start ? actor->size : 0;
    }
    const struct actor *input = find_input(rehearsal, call, before);
    if (input)
        rehearsal_add(rehearsal, input->died, visit.end, (int64_t)input->size);
    // The recomputation has its temporaries too. It stops short of the output, unless that is saved.
    uint64_t peak = own_peak(rehearsal, call);
    remade += call->output && call->output->died <= visit.start ? call->output->size : 0;
    if (peak > remade && visit.start < round->end)
        rehearsal_add(rehearsal, visit.start - 1, visit.start,
                      (int64_t)peak - (int64_t)(call->output ? call->output->size : 0));
}

static bool is_checkpointed(const layer_calls *calls)
{
    VECTOR_FOR_EACH(call, calls)
        if (!(call->first->signs & SIGN_REDO) && !(call->last->signs & SIGN_REDO))
            return false;
    return true;
}

struct error *edit_checkpointing(struct rehearsal *rehearsal, struct proposal *result)
{
    SCOPED_VALUE(vector_free) layer_patterns patterns = {0};
    TRY(layers_find_patterns(rehearsal, &patterns));
    VECTOR_FOR_EACH(pattern, &patterns) {
        SCOPED_VALUE(vector_free) layer_calls calls = {0};
        TRY(layers_find_calls(rehearsal, *pattern, &calls));
        if (is_checkpointed(&calls))
            continue;
        for (size_t i = 0; i < calls.count; i++)
            checkpoint(rehearsal, &calls.items[i], i ? &calls.items[i - 1] : NULL,
                       i + 1 < calls.count ? &calls.items[i + 1] : NULL);
        uint64_t peak = rehearsal_take_peak(rehearsal);
        // A lower bound says nothing of which is best, and the first pattern is the usual choice.
        if (result->action && (peak >= result->peak || rehearsal->is_cut))
            continue;
        result->peak = peak;
        result->certainty = certainty_of_casts(calls.items->first);
        const char *layers = *pattern && strcmp(*pattern, "*") != 0 ? *pattern : "the model's layers";
        const char *how =
            calls.items->first->signs & SIGN_SWITCH ? " with gradient_checkpointing_enable()" : "";
        TRY_MEMORY(result->action =
                       intern_format(&rehearsal->trace->strings, "Checkpoint each of %s%s", layers, how));
        TRY(layer_call_stack(rehearsal->trace->stacks, calls.items, &result->stack));
    }
    return NULL;
}
