#include "analyzer/query/survey.h"

#include "analyzer/query/keys.h"
#include "analyzer/query/roles.h"

struct process_counts {
    uint64_t events, allocations;
};

static struct error *observe_event(void *state, struct scan *scan, const struct step *step)
{
    (void)scan;
    struct survey *survey = state;
    const struct event *event = step->event;
    uint64_t events = ++survey->counts.items[event->process].events;
    for (int edge = 0; edge < EDGE_COUNT; edge++)
        if (moment_observe(&survey->moments[edge], &survey->edges[edge], step))
            survey->edges[edge].by_process.items[event->process].events = events;
    if (event->flags & EVENT_OUT_OF_MEMORY) {
        uint64_t *count = map_insert(&survey->failed_calls, step->number, 0);
        TRY_MEMORY(count);
        *count = events;
    }
    return NULL;
}

static void arrive_at_iteration(struct arrivals *edge, const struct iterations *iterations, uint64_t number)
{
    for (size_t place = 0; place < iterations->by_process.count; place++) {
        const struct iteration *iteration = iterations_get(&iterations->by_process.items[place], number);
        if (!iteration)
            continue;
        edge->by_process.items[place] = (struct arrival){iteration->end, .events = iteration->last_event};
        if (!edge->first.step || cut_precedes(iteration->end, edge->first))
            edge->first = iteration->end;
    }
}

static struct error *check_edges(void *state, struct scan *scan)
{
    struct survey *survey = state;
    for (int edge = 0; edge < EDGE_COUNT; edge++) {
        if (survey->moments[edge].iteration)
            arrive_at_iteration(&survey->edges[edge], &survey->iterations, survey->moments[edge].iteration);
        TRY(moment_check(&survey->moments[edge], &survey->edges[edge], &survey->iterations, scan->trace));
    }
    return NULL;
}

static struct error *observe_label(void *state, struct scan *scan, const struct step *step)
{
    (void)scan;
    struct survey *survey = state;
    if (step->change == CHANGE_ALLOCATED)
        step->block->slots[survey->slot] = ++survey->counts.items[step->block->process].allocations;
    const struct block *block = step->labelled;
    if (!block)
        return NULL;
    const char **label = map_insert(&survey->late_labels, block->process, block->slots[survey->slot]);
    TRY_MEMORY(label);
    *label = block->label;
    return NULL;
}

/** That of the fullest device. */
static struct error *find_peak(void *state, struct scan *scan)
{
    struct survey *survey = state;
    const struct counters *highest = &(struct counters){0};
    for (int32_t device = NO_DEVICE; device < (int32_t)scan->trace->devices.count; device++) {
        const struct counters *counters =
            &ledger_device_totals(scan->ledger, device)->views[scan->filter->view];
        if (filter_has_device(scan->filter, device) && counters->peak > highest->peak)
            highest = counters;
    }
    if (!highest->peak)
        return error_format("%s: nothing was allocated, so there is no peak", scan->trace->path);
    for (int edge = 0; edge < EDGE_COUNT; edge++)
        if (survey->moments[edge].kind == INSTANT_PEAK)
            survey->edges[edge].first = (struct cut){highest->peak_step, highest->peak_time};
    return NULL;
}

static bool asks_for(const struct filter *filter, const char *key)
{
    for (size_t i = 0; i < filter->condition_count; i++)
        if (filter->conditions[i].key == key_named(key))
            return true;
    return false;
}

static struct error *survey_start(struct survey *survey, const struct trace *trace)
{
    survey->late_labels = MAP_OF(const char *);
    survey->failed_calls = MAP_OF(uint64_t);
    TRY_MEMORY(vector_resize(&survey->counts, trace->processes.count));
    for (int edge = 0; edge < EDGE_COUNT; edge++) {
        TRY_MEMORY(vector_resize(&survey->edges[edge].by_process, trace->processes.count));
        if (moment_is_in_seconds(&survey->moments[edge]))
            survey->edges[edge].first.time = moment_time(&survey->moments[edge], trace);
    }
    return NULL;
}

struct error *survey_take(struct survey *survey, struct trace *trace, struct filter *filter)
{
    TRY(survey_start(survey, trace));
    const struct moment *from = &survey->moments[EDGE_FROM], *to = &survey->moments[EDGE_TO];
    // A window that closes early would cut short the lives by which roles are told.
    if (asks_for(filter, "role") || asks_for(filter, "module") || asks_for(filter, "library") ||
        to->kind != INSTANT_END)
        TRY(roles_foresee(trace));
    bool needs_peak = from->kind == INSTANT_PEAK || to->kind == INSTANT_PEAK;
    bool needs_arrivals = moment_is_per_process(from) || moment_is_per_process(to) || survey->rider.observe;
    bool needs_labels = asks_for(filter, "label");
    bool numbers_blocks = survey->numbers_blocks || asks_for(filter, "step");
    bool needs_iterations = numbers_blocks || survey->wants_iterations || from->iteration || to->iteration;
    survey->iterations.wants_list = true;
    const struct accumulator none = {0}, peak = {survey, .finish = find_peak};
    const struct accumulator labels = {survey, ON_ALLOCATED | ON_EVENT(EVENT_LABEL), observe_label,
                                       .slot = &survey->slot};
    const struct accumulator arrivals = {survey, ON_EVENTS | EXCLUDED_TOO, observe_event,
                                         .finish = check_edges};

    // The peak is that of what meets the conditions, so it has to wait for the labels and the steps.
    bool finds_peak = needs_peak && !needs_labels && !asks_for(filter, "step");
    const struct accumulator accumulators[] = {
        needs_iterations ? iterations_accumulator(&survey->iterations) : none, needs_labels ? labels : none,
        needs_arrivals ? arrivals : none, finds_peak ? peak : none, survey->rider};
    const struct filter whole = filter_widened(filter);
    if (needs_labels || needs_arrivals || needs_iterations || finds_peak)
        TRY(scan(trace, finds_peak ? filter : &whole, accumulators, COUNT_OF(accumulators)));
    filter->late_labels = survey->late_labels.count ? &survey->late_labels : NULL;
    filter->iterations = needs_iterations ? &survey->iterations : NULL;
    filter->numbers_blocks = numbers_blocks;
    return needs_peak && !finds_peak ? scan(trace, filter, &peak, 1) : NULL;
}

void survey_add_failure(struct survey *survey, int edge, uint32_t process, struct cut cut)
{
    arrivals_add(&survey->edges[edge], process, cut);
    survey->edges[edge].by_process.items[process].events =
        *(const uint64_t *)map_find(&survey->failed_calls, cut.step, 0);
}

void survey_free(struct survey *survey)
{
    for (int edge = 0; edge < EDGE_COUNT; edge++)
        vector_free(&survey->edges[edge].by_process);
    map_free(&survey->late_labels);
    iterations_free(&survey->iterations);
    vector_free(&survey->counts);
    map_free(&survey->failed_calls);
    *survey = (struct survey){0};
}
