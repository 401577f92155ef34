#include "analyzer/query/iterations/training.h"

struct error *training_meet(struct training *training, cues *all, uint32_t cue, const struct opening *opening)
{
    struct leg *leg = &training->leg;
    if (leg->has_backward)
        return NULL;
    struct membership *membership = &all->items[cue].memberships[training->closer];
    if (!membership->is_known)
        TRY_MEMORY(vector_push(&training->fresh, cue));
    membership->is_known = true;

    // With no cue to go by, what precedes the forward pass may as well be set-up.
    bool is_forward = all->items[cue].is_forward;
    if (membership->family && (!leg->family || membership->family < leg->family)) {
        leg->family = membership->family;
        leg->cue = cue;
        leg->opening = *opening;
    } else if (!leg->family && (!leg->has_cue || (is_forward && !leg->has_forward))) {
        leg->opening = *opening;
    }
    leg->has_cue = true;
    leg->has_forward |= is_forward;
    return NULL;
}

static struct error *found_family(struct training *training, cues *all)
{
    TRY_MEMORY(vector_push(&training->families, (struct family){.first_leg = training->leg_count}));
    training->leg.family = (uint32_t)training->families.count;
    VECTOR_FOR_EACH(cue, &training->fresh)
        all->items[*cue].memberships[training->closer].family = training->leg.family;
    return NULL;
}

/** Only its second leg shows where a family's first began. */
static void note_opener(struct training *training, struct cue *cue)
{
    const struct family *family = &training->families.items[training->leg.family - 1];
    cue->memberships[training->closer].has_opened = true;
    if (family->legs != 1 || !training->wants_list)
        return;
    struct opening *first = &training->log.items[family->first_leg].opening;
    uint64_t closed_at = first->closed_at;
    if (cue->first.cue_event && cue->first.cue_event <= closed_at) {
        *first = cue->first;
        first->closed_at = closed_at;
    }
}

static struct error *count_leg(struct training *training, cues *all)
{
    struct leg *leg = &training->leg;
    if (leg->family)
        note_opener(training, &all->items[leg->cue]);
    else if (training->fresh.count || !training->last_family)
        TRY(found_family(training, all));
    else
        leg->family = training->last_family;

    struct family *family = &training->families.items[leg->family - 1];
    family->repeats |= leg->family == training->last_family;
    family->first_leg = family->legs++ ? family->first_leg : training->leg_count;
    family->last_leg = training->leg_count++;
    training->last_family = leg->family;
    TRY_MEMORY(!training->wants_list || vector_push(&training->log, *leg));
    return NULL;
}

void training_begin_leg(struct training *training, struct position position)
{
    training->leg = (struct leg){.opening = {position, position.cut.time, .cue_event = position.events + 1}};
    training->fresh.count = 0;
}

struct error *training_close(struct training *training, cues *all, struct position position)
{
    struct leg *leg = &training->leg;
    training->closed = position;
    // A second optimizer has no backward pass of its own, or no forward pass. On the CPU there may be no
    // cues.
    bool needs_cue = training->closer == CLOSER_UPDATE && all->count;
    bool is_whole = leg->family || (!training->leg_count && !training->resumed_count) ||
                    (leg->has_backward && (leg->has_cue || !needs_cue));
    if (training->is_resuming ? leg->family && !leg->is_counted : is_whole) {
        leg->opening.closed_at = position.events;
        TRY(count_leg(training, all));
    } else if (training->is_resuming) {
        VECTOR_FOR_EACH(cue, &training->fresh)
            all->items[*cue].memberships[training->closer].is_known = false;
    }
    training_begin_leg(training, position);
    training->is_resuming = false;
    return NULL;
}

struct error *training_resume(struct training *training, struct cue *cue, uint64_t count, bool is_open)
{
    training->resumed_count = count;
    training->is_resuming = is_open || cue;
    training->leg.is_counted = is_open;
    if (!cue)
        return NULL;
    cue->memberships[training->closer] = (struct membership){1, .is_known = true, .has_opened = true};
    TRY_MEMORY(vector_resize(&training->families, 1));
    return NULL;
}

static bool is_second_half(const struct training *training, const struct family *family)
{
    for (const struct family *earlier = training->families.items; !family->repeats && earlier < family;
         earlier++)
        if (earlier->legs && earlier->last_leg > family->first_leg)
            return true;
    return false;
}

struct error *training_finish(struct training *training, cues *all, bool is_cut_short, struct position last,
                              struct reckoning *result)
{
    const struct leg *leg = &training->leg;
    bool has_begun = leg->family ||
                     (leg->has_backward && leg->has_cue && !training->leg_count && !training->resumed_count);
    const struct position failure = leg->failure;
    bool is_broken_off = has_begun && !leg->is_counted && (is_cut_short || failure.events);
    if (is_broken_off)
        TRY(count_leg(training, all));

    *result = (struct reckoning){
        .rule = training->closer == CLOSER_UPDATE ? RULE_UPDATE : RULE_BACKWARD,
        .count = training->resumed_count,
        .is_resumed = training->resumed_count != 0,
        .end = !is_broken_off ? training->closed
               : is_cut_short ? last
                              : failure,
    };
    VECTOR_FOR_EACH(family, &training->families)
        result->count += is_second_half(training, family) ? 0 : family->legs;
    VECTOR_FOR_EACH(logged, &training->log) {
        if (is_second_half(training, &training->families.items[logged->family - 1]))
            continue;
        logged->opening.number = training->resumed_count + result->openings.count + 1;
        TRY_MEMORY(vector_push(&result->openings, logged->opening));
    }
    return NULL;
}

struct error *training_pause(const struct training *training, const cues *all,
                             const struct reckoning *reckoning, uint64_t events, struct resumption *result)
{
    result->state.count = training->resumed_count;
    result->state.is_open = training->leg.is_counted;
    VECTOR_FOR_EACH(opening, &reckoning->openings) {
        if (opening->cue_event > events)
            break;
        result->state.count = opening->number;
        result->state.is_open = !opening->closed_at || opening->closed_at > events;
    }
    VECTOR_FOR_EACH(cue, all) {
        const struct membership *membership = &cue->memberships[training->closer];
        if (membership->has_opened &&
            !is_second_half(training, &training->families.items[membership->family - 1]))
            TRY_MEMORY(vector_push(&result->stacks, cue->stack));
    }
    return NULL;
}

void training_free(struct training *training)
{
    vector_free(&training->families);
    vector_free(&training->fresh);
    vector_free(&training->log);
}
