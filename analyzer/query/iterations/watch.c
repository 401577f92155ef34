#include "analyzer/query/iterations/finder.h"
#include "analyzer/query/iterations/identity.h"
#include "analyzer/stacks/classify.h"
#include "analyzer/stacks/libraries.h"

void watch_reset(struct watch *watch, bool wants_list)
{
    VECTOR_FOR_EACH(cue, &watch->cues)
        vector_free(&cue->recurrence.log);
    vector_free(&watch->cues);
    for (enum closer closer = 0; closer < CLOSER_COUNT; closer++) {
        training_free(&watch->trainings[closer]);
        watch->trainings[closer] = (struct training){closer, .wants_list = wants_list};
    }
    repetition_free(&watch->repetition);
    watch->repetition = (struct repetition){wants_list, .forward = watch->passes.forward};
    map_free(&watch->sightings);
    watch->sightings = MAP_OF(struct sighting);
}

static inline struct stack_facts *facts_of(struct finder *finder, uint32_t stack)
{
    if (stack >= finder->facts.count && !vector_resize(&finder->facts, stacks_count(finder->trace->stacks)))
        return NULL;
    struct stack_facts *facts = &finder->facts.items[stack];
    if (!facts->has_phase) {
        const struct framework_place *place = stacks_place(finder->trace->stacks, stack);
        facts->phase = (uint8_t)place->phase;
        facts->work = (uint8_t)place->work;
        const struct library *owner = pool_owner_of_stack(finder->trace->stacks, stack);
        facts->is_between_runs = !place->work && owner && owner->pool->names_runs;
    }
    facts->has_phase = true;
    return facts;
}

static struct error *identify(struct finder *finder, uint32_t stack, struct stack_facts *facts)
{
    if (!facts->has_identity)
        TRY(identity_of(finder->trace->stacks, stack, &facts->identity, &facts->has_python));
    facts->has_identity = true;
    return NULL;
}

/** Make facts->cue that of @event, whose @opening is the first if the cue is new. */
static struct error *find_cue(struct finder *finder, const struct event *event, struct stack_facts *facts,
                              const struct opening *opening)
{
    struct watch *watch = &finder->watches.items[event->process];
    TRY(identify(finder, event->stack, facts));
    uint32_t *place = map_insert(&finder->cues, event->process, facts->identity);
    TRY_MEMORY(place);
    if (!*place) {
        TRY_MEMORY(vector_push(&watch->cues,
                               (struct cue){event->stack, event->kind == EVENT_COPY, .first = *opening}));
        *place = (uint32_t)watch->cues.count;
    }
    facts->process = event->process;
    facts->cue = *place;
    return NULL;
}

/** Frees on the lines above the cue's, such as those of zero_grad(), are already the new iteration's. */
static struct error *find_opening(struct finder *finder, const struct watch *watch, const struct event *event,
                                  struct opening *opening)
{
    *opening = (struct opening){watch->settled, watch->next_time, .cue_event = watch->now.events};
    for (size_t i = watch->lead_in_count; i-- && finder->facts.items[watch->lead_ins[i].stack].has_python;) {
        bool is_above;
        TRY(identity_is_above(finder->trace->stacks, watch->lead_ins[i].stack, event->stack, &is_above));
        if (!is_above)
            break;
        opening->after = watch->lead_ins[i].after;
        opening->time = watch->lead_ins[i].time;
    }
    return NULL;
}

/** Where a pool has workers, its blocks come from whichever is free, and calls that have no Python begin no
 * step. */
static struct error *look_for_workers(struct finder *finder, struct watch *watch, const struct event *event,
                                      struct stack_facts *facts)
{
    TRY(identify(finder, event->stack, facts));
    const struct library *owner =
        facts->has_python && !watch->employer ? pool_owner_of_call(event->hooked) : NULL;
    if (owner && owner->pool->has_workers)
        watch->employer = event->thread;
    return NULL;
}

static struct error *meet_cue(struct finder *finder, struct watch *watch, const struct event *event,
                              struct stack_facts *facts, bool is_forward)
{
    if (!facts->cue || facts->process != event->process)
        TRY(look_for_workers(finder, watch, event, facts));
    watch->runs += facts->work == WORK_RUN_START;
    struct event adopted;
    if (watch->employer) {
        if (!facts->has_python)
            return NULL;
        adopted = *event;
        adopted.thread = watch->employer;
        event = &adopted;
    }
    struct opening opening = {0};
    if (finder->request->wants_list)
        TRY(find_opening(finder, watch, event, &opening));
    if (!facts->cue || facts->process != event->process)
        TRY(find_cue(finder, event, facts, &opening));
    uint32_t cue = facts->cue - 1;
    watch->cues.items[cue].is_forward = is_forward;
    watch->cues.items[cue].is_run = facts->work;
    // One call may put several arrays on several GPUs.
    if (facts->is_between_runs) {
        if (watch->cues.items[cue].runs > watch->runs)
            return NULL;
        watch->cues.items[cue].runs = watch->runs + 1;
    }
    // A loop that was captured, such as one over layers, is one piece of work when it is launched.
    if (event->flags & EVENT_IN_GRAPH) {
        if (watch->cues.items[cue].launch == event->time)
            return NULL;
        watch->cues.items[cue].launch = event->time;
    }

    // A loader's thread runs ahead of the loop.
    bool is_of_loop = !watch->thread || event->thread == watch->thread;
    bool is_of_framework = event->layer == LAYER_POOL || (event->flags & EVENT_POOLED) || watch->thread;
    if (is_of_loop && is_of_framework) {
        TRY(training_meet(&watch->trainings[CLOSER_UPDATE], &watch->cues, cue, &opening));
        if (!watch->passes.update)
            TRY(training_meet(&watch->trainings[CLOSER_BACKWARD], &watch->cues, cue, &opening));
    }
    // An operator alone is no place in the code: it comes again in every layer.
    if (finder->trace->owner && !facts->has_python &&
        stacks_place(finder->trace->stacks, event->stack)->operation)
        return NULL;
    return repetition_meet(&watch->repetition, &watch->cues, cue, event, &opening);
}

static bool has_ended(uint64_t before, uint64_t after)
{
    return after / 2 > before / 2;
}

static struct error *follow_passes(struct finder *finder, struct watch *watch, const struct event *event,
                                   struct passes passes)
{
    struct passes before = watch->passes;
    // Threads may record their counts out of order.
    watch->passes = (struct passes){passes.forward > before.forward ? passes.forward : before.forward,
                                    passes.backward > before.backward ? passes.backward : before.backward,
                                    passes.update > before.update ? passes.update : before.update};
    if (passes.forward > before.forward) {
        const uint64_t *pauses = finder->request->pauses;
        watch->awaits_forward = true;
        watch->repetition.forward = passes.forward;
        if (pauses && watch->now.events <= pauses[event->process])
            watch->last_forward = watch->now.events;
    }
    if (passes.update == before.update && passes.backward % 2 >= before.backward % 2)
        watch->thread = event->thread;
    for (enum closer closer = 0; closer < CLOSER_COUNT; closer++)
        watch->trainings[closer].leg.has_backward |= passes.backward > before.backward;

    if (has_ended(before.backward, passes.backward) && !watch->passes.update)
        TRY(training_close(&watch->trainings[CLOSER_BACKWARD], &watch->cues, watch->now));
    watch->awaits_backward |= has_ended(before.update, passes.update);
    if (!watch->awaits_backward || watch->passes.backward % 2)
        return NULL;
    watch->awaits_backward = false;
    watch->backward_at_update = watch->passes.backward;
    return training_close(&watch->trainings[CLOSER_UPDATE], &watch->cues, watch->now);
}

/** Where passes are not recorded, a change of phase from one tensor to the next stands for them. */
static struct error *infer_passes(struct finder *finder, struct watch *watch, const struct event *event,
                                  struct stack_facts *facts)
{
    unsigned phase = facts->guessed_phase;
    if (!facts->has_guess)
        TRY(identity_guess_phase(finder->trace->stacks, event->stack, &phase, &facts->root));
    facts->guessed_phase = (uint8_t)phase;
    facts->has_guess = true;
    // The threads of the backward pass run no Python, but for what they recompute and custom functions.
    if (watch->root && facts->root != watch->root && (!facts->root || watch->phase == PHASE_BACKWARD))
        phase = PHASE_BACKWARD;
    if (phase == watch->phase)
        return NULL;
    struct passes passes = watch->passes;
    passes.forward += phase == PHASE_FORWARD;
    passes.backward += phase == PHASE_BACKWARD || watch->phase == PHASE_BACKWARD;
    watch->root = phase == PHASE_FORWARD ? facts->root : watch->root;
    watch->phase = phase;
    return follow_passes(finder, watch, event, passes);
}

/** A compiled function's blocks come from whichever worker is free, so all are taken for one thread's. */
static struct error *meet_work(struct finder *finder, struct watch *watch, const struct event *event,
                               struct stack_facts *facts)
{
    if (facts->work == WORK_TUNING || (event->layer != LAYER_POOL && !(event->flags & EVENT_POOLED)))
        return NULL;
    struct event adopted = *event;
    adopted.thread = watch->runner = watch->runner ? watch->runner : event->thread;
    return meet_cue(finder, watch, &adopted, facts, false);
}

static struct error *meet_call(struct finder *finder, struct watch *watch, const struct event *event)
{
    struct stack_facts *facts = facts_of(finder, event->stack);
    TRY_MEMORY(facts);
    if (facts->work)
        return meet_work(finder, watch, event, facts);
    if (!watch->has_passes && event->layer == LAYER_POOL)
        TRY(infer_passes(finder, watch, event, facts));
    uint64_t phase = watch->has_passes ? facts->phase : watch->phase;
    for (enum closer closer = 0; event->status && closer < CLOSER_COUNT; closer++)
        watch->trainings[closer].leg.failure = watch->now;
    // An optimizer that is given a closure makes the batch inside its step.
    bool is_in_closure =
        phase == PHASE_UPDATE && watch->has_passes && watch->passes.backward == watch->backward_at_update;
    if (phase && !is_in_closure && (phase != PHASE_FORWARD || !watch->awaits_forward))
        return NULL;
    watch->awaits_forward &= phase != PHASE_FORWARD;
    return meet_cue(finder, watch, event, facts, phase == PHASE_FORWARD);
}

static void meet_free(struct finder *finder, struct watch *watch, const struct step *step)
{
    const struct block *block = step->block;
    if (block->stack >= finder->facts.count)
        return;
    const struct stack_facts *facts = &finder->facts.items[block->stack];
    const uint32_t *place = facts->process == block->process ? &facts->cue
                            : facts->cue ? map_find(&finder->cues, block->process, facts->identity)
                                         : NULL;
    if (place && *place)
        repetition_note_free(&watch->repetition, &watch->cues.items[*place - 1],
                             watch->employer ? watch->employer : step->event->thread);
}

/** What came before was only a part of what happened, so all that was learnt from it is dropped. */
static void forget(struct finder *finder, uint32_t process)
{
    watch_reset(&finder->watches.items[process], finder->request->wants_list);
    for (size_t i = 0; i < finder->cues.count; i++)
        if (finder->cues.keys[i].first == process)
            ((uint32_t *)finder->cues.values)[i] = 0;
    VECTOR_FOR_EACH(facts, &finder->facts)
        facts->process = facts->process == process ? UINT32_MAX : facts->process;
}

static struct error *resume(struct finder *finder, struct watch *watch, const struct event *event)
{
    struct loop_state state = event_loop_state(event);
    if (!watch->is_compacted || watch->resumed.events + 1 != watch->now.events)
        forget(finder, event->process);
    watch->is_compacted = true;
    watch->resumed = watch->now;
    watch->resumed_count = state.count;
    watch->awaits_forward &= !state.is_open;
    watch->awaits_backward = false;
    for (enum closer closer = 0; closer < CLOSER_COUNT; closer++)
        training_begin_leg(&watch->trainings[closer], watch->now);
    if (state.rule == RULE_NONE || !state.count)
        return NULL;

    struct stack_facts *facts = facts_of(finder, event->stack);
    TRY_MEMORY(facts);
    TRY(find_cue(finder, event, facts, &(struct opening){0}));
    if (state.rule != RULE_UPDATE && state.rule != RULE_BACKWARD) {
        uint64_t folded = finder->trace->processes.items[event->process].folded_events;
        bool is_repeated = watch->cues.items[facts->cue - 1].recurrence.strand;
        return is_repeated
                   ? NULL
                   : repetition_resume(&watch->repetition, &watch->cues, facts->cue - 1, event, folded);
    }
    struct cue *cue = event->stack == NO_STACK ? NULL : &watch->cues.items[facts->cue - 1];
    enum closer closer = state.rule == RULE_UPDATE ? CLOSER_UPDATE : CLOSER_BACKWARD;
    return training_resume(&watch->trainings[closer], cue, state.count, state.is_open);
}

static struct error *meet_loop_state(struct finder *finder, struct watch *watch, const struct step *step,
                                     struct position before)
{
    struct loop_state state = event_loop_state(step->event);
    if (state.resumes)
        return resume(finder, watch, step->event);
    watch->stated_count += state.rule == RULE_STATED && state.count;
    struct opening opening = {before, step->event->time, .number = state.count};
    TRY_MEMORY(!finder->request->wants_list || vector_push(&watch->stated, opening));
    return NULL;
}

/** Note what only a list needs: what may lead up to the next cue, and where the last iteration may end. */
static struct error *settle(struct finder *finder, struct watch *watch, const struct event *event)
{
    struct lead_in *lead_ins = watch->lead_ins;
    if (event->kind != EVENT_FREE && event->kind != EVENT_POP) {
        watch->lead_in_count = 0;
    } else if (event->kind == EVENT_FREE &&
               (!watch->lead_in_count || lead_ins[watch->lead_in_count - 1].stack != event->stack)) {
        if (watch->lead_in_count == LEAD_INS_MAX)
            memmove(lead_ins, lead_ins + 1, --watch->lead_in_count * sizeof *lead_ins);
        lead_ins[watch->lead_in_count++] = (struct lead_in){event->stack, watch->settled, watch->next_time};
    }
    watch->settled = watch->now;
    if (!event_is_listed(event))
        return NULL;
    struct stack_facts *facts = facts_of(finder, event->stack);
    TRY_MEMORY(facts);
    TRY(identify(finder, event->stack, facts));
    struct sighting *sighting = map_insert(&watch->sightings, facts->identity, event->kind);
    TRY_MEMORY(sighting);
    *sighting = (struct sighting){sighting->first ? sighting->first : watch->now.events, watch->now};
    return NULL;
}

struct error *watch_observe(struct finder *finder, const struct step *step)
{
    const struct event *event = step->event;
    struct watch *watch = &finder->watches.items[event->process];
    struct position before = watch->now;
    watch->now = (struct position){before.events + 1, {step->number, step->time}};
    watch->has_ended = event->kind == EVENT_PROCESS_END;
    if (watch->settled.events == before.events)
        watch->next_time = event->time;
    if (event->flags & (EVENT_NESTED | EVENT_CAPTURED | EVENT_INFERRED | EVENT_BACKS_POOL))
        return NULL;

    bool is_in_use = step->block && (step->block->views & VIEW_BIT(VIEW_ALLOCATED));
    if (event->kind == EVENT_FREE && is_in_use) {
        meet_free(finder, watch, step);
    } else if (event->kind == EVENT_ALLOCATE ? is_in_use || (event->flags & EVENT_OUT_OF_MEMORY)
                                             : event->kind == EVENT_COPY && !event->status) {
        TRY(meet_call(finder, watch, event));
    } else if (event->kind == EVENT_PASSES) {
        watch->passes = watch->has_passes ? watch->passes : (struct passes){0};
        bool only_prepares = event_passes(event).forward > watch->passes.forward;
        watch->has_passes = true;
        TRY(follow_passes(finder, watch, event, event_passes(event)));
        if (only_prepares)
            return NULL;
    } else if (event->kind == EVENT_CLAIM) {
        if (event->handle == ROLE_PARAMETER)
            watch->repetition.introduction = watch->passes.forward;
        return NULL;
    } else if (event->kind == EVENT_LOOP) {
        TRY(meet_loop_state(finder, watch, step, before));
    } else if (event->kind != EVENT_POP && event->kind != EVENT_LABEL) {
        return NULL;
    }
    return finder->request->wants_list ? settle(finder, watch, event) : NULL;
}
