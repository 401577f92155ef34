#include "analyzer/query/iterations/iterations.h"

#include "analyzer/query/iterations/finder.h"

static struct error *start_finder(struct iterations *iterations, struct trace *trace)
{
    struct finder *finder = iterations->finder = calloc(1, sizeof *finder);
    TRY_MEMORY(finder);
    *finder = (struct finder){iterations, trace, .cues = MAP_OF(uint32_t)};
    TRY_MEMORY(vector_resize(&finder->watches, trace->processes.count));
    VECTOR_FOR_EACH(watch, &finder->watches)
        watch_reset(watch, iterations->wants_list);
    return NULL;
}

static void destroy_finder(struct finder *finder)
{
    if (!finder)
        return;
    VECTOR_FOR_EACH(watch, &finder->watches) {
        watch_reset(watch, false);
        vector_free(&watch->stated);
    }
    vector_free(&finder->watches);
    vector_free(&finder->facts);
    map_free(&finder->cues);
    free(finder);
}

static void give_up_list(struct iterations *iterations)
{
    iterations->wants_list = false;
    VECTOR_FOR_EACH(watch, &iterations->finder->watches) {
        watch->repetition.wants_list = false;
        VECTOR_FOR_EACH(cue, &watch->cues)
            vector_free(&cue->recurrence.log);
        for (enum closer closer = 0; closer < CLOSER_COUNT; closer++) {
            watch->trainings[closer].wants_list = false;
            vector_free(&watch->trainings[closer].log);
        }
    }
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct iterations *iterations = state;
    if (!iterations->finder)
        TRY(start_finder(iterations, scan->trace));
    if (iterations->wants_list && iterations->list_limit && scan->event_count > iterations->list_limit)
        give_up_list(iterations);
    return scan->stop ? NULL : watch_observe(iterations->finder, step);
}

static void reckoning_free(struct reckoning *reckoning)
{
    vector_free(&reckoning->openings);
}

static struct error *reckon(struct watch *watch, bool is_cut_short, struct reckoning *result)
{
    if (watch->stated_count) {
        *result = (struct reckoning){RULE_STATED, .count = watch->stated_count};
        TRY_MEMORY(vector_append(&result->openings, watch->stated.items, watch->stated.count));
        return NULL;
    }
    if (watch->passes.update || watch->passes.backward) {
        struct training *training = &watch->trainings[watch->passes.update ? CLOSER_UPDATE : CLOSER_BACKWARD];
        // Where passes are inferred, only a later allocation shows that the last one has ended.
        bool ends_in_backward = watch->passes.backward % 2;
        TRY(training_finish(training, &watch->cues, is_cut_short || ends_in_backward, watch->now, result));
    }
    return result->count ? NULL : repetition_finish(&watch->repetition, &watch->cues, is_cut_short, result);
}

/** The last iteration ends with the last event from a place in the code that an earlier one came by. */
static struct position find_end(const struct watch *watch, const struct reckoning *reckoning,
                                const struct iteration *first, const struct iteration *last,
                                uint64_t *last_call)
{
    struct position end = reckoning->end.events > watch->resumed.events ? reckoning->end : watch->resumed;
    const struct sighting *sightings = watch->sightings.values;
    for (size_t i = 0; i < watch->sightings.count; i++) {
        const struct sighting *sighting = &sightings[i];
        bool is_of_loop = sighting->first >= first->first_event && sighting->first < last->first_event;
        if (is_of_loop && sighting->last.events > end.events)
            end = sighting->last;
        if (is_of_loop && watch->sightings.keys[i].second != EVENT_FREE && sighting->last.events > *last_call)
            *last_call = sighting->last.events;
    }
    return end.events >= last->first_event ? end : watch->now;
}

static void end_at(struct iteration *iteration, struct position position)
{
    iteration->end = position.cut;
    iteration->last_event = position.events;
}

static struct error *add_iteration(struct process_iterations *found, const struct opening *opening)
{
    if (found->list.count) {
        struct iteration *last = &found->list.items[found->list.count - 1];
        if (opening->after.events < last->first_event || (opening->number && opening->number <= last->number))
            return NULL;
        end_at(last, opening->after);
    }
    TRY_MEMORY(!opening->number ||
               vector_push(&found->list, (struct iteration){opening->number, opening->time,
                                                            .first_event = opening->after.events + 1,
                                                            .after = opening->after.cut.step}));
    return NULL;
}

static struct error *make_list(const struct watch *watch, const struct reckoning *reckoning,
                               struct process_iterations *found)
{
    for (size_t i = 0; reckoning->is_resumed && i < watch->stated.count; i++)
        TRY(add_iteration(found, &watch->stated.items[i]));
    found->folded = found->list.count ? found->list.items[found->list.count - 1].number : 0;
    VECTOR_FOR_EACH(opening, &reckoning->openings)
        TRY(add_iteration(found, opening));
    struct iteration *last = found->list.count ? &found->list.items[found->list.count - 1] : NULL;
    if (last && !last->last_event)
        end_at(last, find_end(watch, reckoning, found->list.items, last, &found->last_call));
    return NULL;
}

static struct error *pause_at(const struct watch *watch, const struct reckoning *reckoning, uint64_t events,
                              struct resumption *result)
{
    // Where the last checkpoint reaches further, its own record stays.
    result->state = (struct loop_state){.resumes = events >= watch->resumed.events, .rule = reckoning->rule};
    if (reckoning->rule == RULE_UPDATE || reckoning->rule == RULE_BACKWARD)
        return training_pause(
            &watch->trainings[reckoning->rule == RULE_UPDATE ? CLOSER_UPDATE : CLOSER_BACKWARD], &watch->cues,
            reckoning, events, result);
    return reckoning->rule ? repetition_pause(&watch->repetition, events, watch->last_forward, result) : NULL;
}

static struct error *conclude(struct iterations *iterations, const struct scan *scan, uint32_t place)
{
    const struct process *process = &scan->trace->processes.items[place];
    struct watch *watch = &iterations->finder->watches.items[place];
    struct process_iterations *found = &iterations->by_process.items[place];
    SCOPED_VALUE(reckoning_free) struct reckoning reckoning = {0};
    // An older release compacted it, and what is left cannot be counted.
    if (process->folded_events && !watch->is_compacted)
        return NULL;
    TRY(reckon(watch, !process->finished || !watch->has_ended || scan->filter->to.name, &reckoning));
    found->count = reckoning.count;
    found->rule = reckoning.rule;
    found->resumed_count = reckoning.is_resumed ? watch->resumed_count : 0;
    found->resumed_step = watch->resumed.cut.step;
    if (iterations->wants_list)
        TRY(make_list(watch, &reckoning, found));
    return iterations->pauses ? pause_at(watch, &reckoning, iterations->pauses[place], &found->resumption)
                              : NULL;
}

static struct error *finish(void *state, struct scan *scan)
{
    struct iterations *iterations = state;
    TRY_MEMORY(vector_resize(&iterations->by_process, scan->trace->processes.count));
    for (uint32_t place = 0; iterations->finder && place < iterations->by_process.count; place++)
        TRY(conclude(iterations, scan, place));
    destroy_finder(TAKE(iterations->finder));
    return NULL;
}

struct accumulator iterations_accumulator(struct iterations *iterations)
{
    return (struct accumulator){iterations, ON_EVENTS | EXCLUDED_TOO | EARLY_TOO, observe, .finish = finish};
}

struct error *iterations_find(struct iterations *iterations, struct trace *trace, const struct filter *filter)
{
    iterations->wants_list = true;
    const struct filter whole = filter_widened(filter);
    const struct accumulator accumulator = iterations_accumulator(iterations);
    return scan(trace, &whole, &accumulator, 1);
}

uint64_t iterations_number_at(const struct process_iterations *found, uint64_t step)
{
    size_t low = 0, high = found->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (found->list.items[middle].end.step < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low < found->list.count && found->list.items[low].after < step ? found->list.items[low].number : 0;
}

void iterations_free(struct iterations *iterations)
{
    destroy_finder(TAKE(iterations->finder));
    VECTOR_FOR_EACH(found, &iterations->by_process) {
        vector_free(&found->list);
        vector_free(&found->resumption.stacks);
    }
    vector_free(&iterations->by_process);
}
