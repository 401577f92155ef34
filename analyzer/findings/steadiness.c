#include "analyzer/findings/steadiness.h"

#include "analyzer/base/clock.h"
#include "analyzer/findings/failures.h"
#include "analyzer/query/iterations/iterations.h"

#define CALM_STEPS_MIN 3
#define ALIKE_PARTS 1024    // Steps are alike if what they allocate differs by less than one part in so many.
#define GROWING_RISES_MIN 3 // In the later half of the steps. Inputs of random sizes set fewer records.

/** How long memory must stay level, in steps or else in seconds, and after how many steps to give up. */
struct patience {
    uint64_t steps, seconds, limit;
};

/** Only an optimizer's step shows that the loop is the training itself. */
static struct patience patience_for(enum iteration_rule rule)
{
    switch (rule) {
    case RULE_UPDATE:
        return (struct patience){CALM_STEPS_MIN, .limit = 100};
    case RULE_BACKWARD: // Gradients may be accumulating, and the optimizer has no state before its first
                        // step.
        return (struct patience){260, .limit = 600};
    case RULE_FORWARD: // This may be the evaluation that comes before training.
        return (struct patience){512, 30, 1200};
    default: // This may be set-up.
        return (struct patience){512, 5, 1200};
    }
}

struct level {
    uint64_t bytes, blocks;
};

/** One process, followed through its steps. */
struct course {
    struct level live, most_kept; // Allocated: now, and the most at the end of a step.
    uint64_t reserved, peak_reserved, peak_allocated;
    uint64_t turnover, last_turnover; // The bytes allocated in this step, and in the one before.
    size_t place;                     // In the list: the step that is under way.
    uint64_t last_rise, rise_time;    // The latest step that set a record, and when.
    uint64_t alike;                   // How many steps in a row were like the one before.
    uint64_t late_rises;              // Of `most_kept`, in the later half of the steps.
};

struct survey {
    steadinesses *result;
    struct iterations iterations;
    struct failures failures;
    VECTOR(struct course) courses;
};

static void survey_free(struct survey *survey)
{
    iterations_free(&survey->iterations);
    failures_free(&survey->failures);
    vector_free(&survey->courses);
}

static void note_rise(struct course *course, const struct process_iterations *found, uint64_t time)
{
    course->last_rise = found->list.items[course->place].number;
    course->rise_time = time;
}

static void end_step(struct course *course, const struct process_iterations *found)
{
    const struct iteration *ended = &found->list.items[course->place];
    struct level *most = &course->most_kept;
    // What was live at the end of a compacted step is not known.
    bool is_comparable = ended->number > found->folded + 1;
    if (is_comparable && (course->live.bytes > most->bytes || course->live.blocks > most->blocks)) {
        note_rise(course, found, ended->end.time);
        course->late_rises += ended->number > found->count / 2;
    }
    most->bytes = course->live.bytes > most->bytes ? course->live.bytes : most->bytes;
    most->blocks = course->live.blocks > most->blocks ? course->live.blocks : most->blocks;

    uint64_t now = course->turnover, before = course->last_turnover;
    course->alike = (now > before ? now - before : before - now) <= now / ALIKE_PARTS ? course->alike + 1 : 0;
    course->last_turnover = now;
    course->turnover = 0;
    course->place++;
}

/** The last step of the list is still under way, and so never ends. */
static void advance(struct course *course, const struct process_iterations *found, uint64_t step)
{
    while (course->place + 1 < found->list.count && found->list.items[course->place].end.step < step)
        end_step(course, found);
}

static struct error *follow_block(void *state, struct scan *scan, const struct step *step)
{
    (void)scan;
    struct survey *survey = state;
    const struct block *block = step->block;
    const struct process_iterations *found = &survey->iterations.by_process.items[block->process];
    struct course *course = &survey->courses.items[block->process];
    if (!found->list.count || block->memory == MEMORY_HOST)
        return NULL;
    advance(course, found, step->number);
    // A loader's thread pins batches ahead of the loop, at its own pace.
    if (block->memory == MEMORY_PINNED)
        return NULL;

    bool arrives = step->change == CHANGE_ALLOCATED;
    uint64_t change = arrives ? block->size : -block->size;
    if (block->views & VIEW_BIT(VIEW_RESERVED))
        course->reserved += change;
    if (block->views & VIEW_BIT(VIEW_ALLOCATED)) {
        course->live.bytes += change;
        course->live.blocks += arrives ? 1 : UINT64_MAX;
        course->turnover += arrives ? block->size : 0;
    }
    if (course->reserved > course->peak_reserved || course->live.bytes > course->peak_allocated)
        note_rise(course, found, step->time);
    course->peak_reserved =
        course->reserved > course->peak_reserved ? course->reserved : course->peak_reserved;
    course->peak_allocated =
        course->live.bytes > course->peak_allocated ? course->live.bytes : course->peak_allocated;
    return NULL;
}

static struct error *note_call(void *state, struct scan *scan, const struct step *step)
{
    struct survey *survey = state;
    if (step->event->kind == EVENT_ALLOCATE)
        survey->result->items[step->event->process].last_event = step->time;
    return failures_observe(&survey->failures, scan->trace->stacks, scan->filter, scan->ledger, step);
}

static bool is_failing(const struct survey *survey, size_t place)
{
    if (place >= survey->failures.by_process.count)
        return false;
    const struct process_iterations *found = &survey->iterations.by_process.items[place];
    size_t count = found->list.count;
    uint64_t since = count > CALM_STEPS_MIN ? found->list.items[count - CALM_STEPS_MIN].after : 0;
    VECTOR_FOR_EACH(failure, &survey->failures.by_process.items[place].kept)
        if (failure_could_be_oom(failure) && failure->step > since)
            return true;
    return false;
}

/** Whether the steps after the step @number, which began at @time, are as many or as long as its rule asks.
 */
static bool has_lasted(const struct process_iterations *found, uint64_t number, uint64_t time)
{
    if (!found->list.count || found->count <= number + CALM_STEPS_MIN)
        return false;
    struct patience patience = patience_for(found->rule);
    uint64_t latest = found->list.items[found->list.count - 1].start;
    return found->count > number + patience.steps ||
           (patience.seconds && latest > time + patience.seconds * NANOSECONDS_PER_SECOND);
}

static enum stop_reason judge(struct course *course, const struct process_iterations *found)
{
    advance(course, found, UINT64_MAX);
    // Steps that have run anyway count too, so that what grows only now and then is not taken for level.
    if (has_lasted(found, course->last_rise, course->rise_time) && course->last_rise <= found->count / 2 &&
        course->alike >= CALM_STEPS_MIN)
        return STOP_STEADY;
    if (found->count <= patience_for(found->rule).limit)
        return STOP_NONE;
    return course->late_rises >= GROWING_RISES_MIN ? STOP_GROWING : STOP_VARYING;
}

struct error *steadiness_measure(struct trace *trace, steadinesses *result)
{
    SCOPED_VALUE(survey_free) struct survey survey = {result, .iterations.wants_list = true};
    result->count = 0;
    TRY_MEMORY(vector_resize(result, trace->processes.count) &&
               vector_resize(&survey.courses, result->count));
    const struct accumulator first[] = {
        iterations_accumulator(&survey.iterations),
        {&survey, ON_REQUESTS | ON_EVENT(EVENT_USAGE), .observe = note_call},
    };
    TRY(scan(trace, &FILTER_DEFAULT, first, COUNT_OF(first)));

    bool has_enough = false;
    for (size_t place = 0; place < result->count; place++) {
        const struct process_iterations *found = &survey.iterations.by_process.items[place];
        result->items[place].stop.steps = found->count;
        result->items[place].is_failing = is_failing(&survey, place);
        has_enough |= trace->processes.items[place].running && found->list.count &&
                      has_lasted(found, 1, found->list.items[0].start);
    }
    if (!has_enough)
        return NULL;

    const struct accumulator second = {&survey, ON_BLOCKS & ~ON_ENDED, .observe = follow_block};
    TRY(scan(trace, &FILTER_DEFAULT, &second, 1));
    for (size_t place = 0; place < result->count; place++)
        result->items[place].stop.reason =
            judge(&survey.courses.items[place], &survey.iterations.by_process.items[place]);
    return NULL;
}
