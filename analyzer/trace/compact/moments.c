#include "analyzer/trace/compact/moments.h"

#include "analyzer/findings/balance/occupancy.h"
#include "analyzer/findings/failures.h"
#include "analyzer/model/counters.h"
#include "analyzer/query/scan.h"

// Of each process, this many that were recovered and as many that were not. A later retry
// can recover the last failure, and so make an earlier one the OOM.
#define FAILURES_EXPLAINED 4
#define FAILURES_VITAL 8 // Of all processes, this many of the first and of the last.
// A thread that has ended after a quick free looks like one that is still inside it, so only the latest
// count.
#define RELEASES_AWAITED 256

/** Besides each kind of memory, these sets of kinds have peaks. */
enum {
    SET_ON_GPU = MEMORY_KIND_COUNT,
    SET_ALL,
    SET_COUNT
};

/**
 * A block leaves the allocated view for good once a pool reports its first block in it, which may be after
 * this compaction. So the peak before the latest block that raised it, and before the largest, may yet be the
 * peak.
 */
struct gauge {
    struct counters counters;
    uint64_t largest, before_largest, before_latest;
};

struct gauges {
    struct gauge of[SET_COUNT][VIEW_COUNT];
};

#define SCOPE_COUNT 4

/** The lists that concern @block: of its process or all, and of its device or all. */
static void find_scopes(const struct moments *moments, const struct block *block, size_t scopes[SCOPE_COUNT])
{
    size_t process = (block->process + (size_t)1) * moments->device_slots;
    size_t device = (size_t)(block->device - NO_DEVICE) + 1;
    memcpy(scopes, (size_t[]){0, device, process, process + device}, SCOPE_COUNT * sizeof *scopes);
}

static inline void move_gauge(struct gauge *gauge, enum change change, bool may_back_pool,
                              const struct step *step)
{
    uint64_t before = gauge->counters.peak_step;
    book(&gauge->counters, change, step->block, step);
    if (gauge->counters.peak_step == before || !may_back_pool)
        return;
    gauge->before_latest = before;
    if (step->block->size >= gauge->largest) {
        gauge->largest = step->block->size;
        gauge->before_largest = before;
    }
}

/** Inlined for each value of @change, since a step moves up to two dozen gauges. */
__attribute__((always_inline)) static inline void
move_gauges(const struct moments *moments, struct gauges *gauges, enum change change, const struct step *step)
{
    const struct block *block = step->block;
    size_t scopes[SCOPE_COUNT];
    find_scopes(moments, block, scopes);
    enum memory_kind memory = block->memory;
    for (int view = 0; view < VIEW_COUNT; view++) {
        if (!(block->views & VIEW_BIT(view)))
            continue;
        bool may_back_pool = view == VIEW_ALLOCATED && block->layer != LAYER_POOL;
        for (size_t i = 0; i < SCOPE_COUNT; i++) {
            struct gauges *scope = &gauges[scopes[i]];
            move_gauge(&scope->of[memory][view], change, may_back_pool, step);
            move_gauge(&scope->of[SET_ALL][view], change, may_back_pool, step);
            if (memory_is_on_gpu(memory))
                move_gauge(&scope->of[SET_ON_GPU][view], change, may_back_pool, step);
        }
    }
}

static void measure(const struct moments *moments, struct gauges *gauges, const struct step *step)
{
    if (step->change == CHANGE_ALLOCATED)
        move_gauges(moments, gauges, CHANGE_ALLOCATED, step);
    else // Only peaks are read, so it does not matter how a block went.
        move_gauges(moments, gauges, CHANGE_RELEASED, step);
}

static struct error *list_failures(struct moments *moments, struct trace *trace, struct failures *failures)
{
    TRY(failures_finish(failures, trace));
    SCOPED(free) unsigned *explained = calloc(trace->processes.count + 1, 2 * sizeof *explained);
    TRY_MEMORY(explained);
    for (size_t i = failures->all.count; i--;) {
        const struct failure *failure = &failures->all.items[i];
        TRY_MEMORY(map_insert(&moments->calls, failure->step, 0));
        moments->careers.items[failure->event.process].has_oom |= failure->is_oom;
        if (i < FAILURES_VITAL || i + FAILURES_VITAL >= failures->all.count)
            TRY_MEMORY(vector_push(&moments->vital, failure->step));
        unsigned *count = &explained[2 * (size_t)failure->event.process + failure->recovered];
        if (failure->is_oom || (*count)++ < FAILURES_EXPLAINED)
            TRY_MEMORY(vector_push(&moments->lists.items[0], failure->step));
    }
    return NULL;
}

static int compare_steps(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static struct error *list_peaks(step_numbers *list, const struct gauges *gauges)
{
    for (int set = 0; set < SET_COUNT; set++) {
        for (int view = 0; view < VIEW_COUNT; view++) {
            const struct gauge *gauge = &gauges->of[set][view];
            const uint64_t steps[] = {gauge->counters.peak_step, gauge->before_largest, gauge->before_latest};
            for (size_t i = 0; i < COUNT_OF(steps); i++)
                TRY_MEMORY(!steps[i] || vector_push(list, steps[i]));
        }
    }
    vector_sort(list, compare_steps);
    return NULL;
}

static bool has_step_within(const step_numbers *list, uint64_t first, uint64_t end)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list->items[middle] < first)
            low = middle + 1;
        else
            high = middle;
    }
    return low < list->count && list->items[low] < end;
}

struct reading_step {
    uint64_t step;
    bool must_stay;
};

typedef VECTOR(struct reading_step) readings;

/** A free, an unmap or a teardown that is its thread's last call, and has no outcome. */
struct release {
    uint64_t step; // 0 if the thread's last call is none.
    uint64_t call;
    uint32_t process;
};

/** What the pass gathers. */
struct survey {
    struct moments *moments;
    uint64_t horizon;
    const uint64_t *cuts;
    struct gauges *gauges; // As the lists.
    uint64_t *calls;       // So far, by process.
    struct map readings;   // By device.
    struct map releases;   // By process and thread.
    struct failures failures;
    struct occupancy occupancy;
};

static void survey_free(struct survey *survey)
{
    free(survey->gauges);
    free(survey->calls);
    for (size_t i = 0; i < survey->readings.count; i++)
        vector_free((readings *)survey->readings.values + i);
    map_free(&survey->readings);
    map_free(&survey->releases);
    failures_free(&survey->failures);
    occupancy_free(&survey->occupancy);
}

static struct error *note_release(struct survey *survey, const struct step *step)
{
    const struct event *event = step->event;
    if (event->flags & EVENT_NESTED)
        return NULL;
    struct release *release = map_insert(&survey->releases, event->process, event->thread);
    TRY_MEMORY(release);
    bool is_open =
        event_is_release(event) && event->layer != LAYER_POOL && !event->status && !event->duration;
    *release = (struct release){is_open ? step->number : 0, survey->calls[event->process], event->process};
    return NULL;
}

static int compare_releases(const void *left, const void *right)
{
    return COMPARE(((const struct release *)right)->step, ((const struct release *)left)->step);
}

/** A release is recorded before its call, which can wait long for the GPU and then fail. */
static struct error *list_awaited(struct moments *moments, const struct trace *trace, const struct map *last)
{
    SCOPED_VALUE(vector_free) VECTOR(struct release) open = {0};
    const struct release *releases = last->values;
    for (size_t i = 0; i < last->count; i++)
        if (releases[i].step && !trace->processes.items[releases[i].process].finished)
            TRY_MEMORY(vector_push(&open, releases[i]));
    vector_sort(&open, compare_releases);
    for (size_t i = 0; i < open.count && i < RELEASES_AWAITED; i++)
        TRY_MEMORY(map_insert(&moments->awaited, open.items[i].process, open.items[i].call));
    return NULL;
}

static struct error *note_reading(struct survey *survey, const struct step *step)
{
    const struct event *event = step->event;
    bool is_compactable = survey->calls[event->process]++ < survey->cuts[event->process];
    if (event->kind != EVENT_USAGE)
        return NULL;
    bool sizes_context = event->handle != USAGE_ALLOCATION && event->handle != USAGE_FAILURE;
    readings *list = map_insert(&survey->readings, (uint64_t)(event->device - NO_DEVICE) + 1, 0);
    TRY_MEMORY(list &&
               vector_push(list, (struct reading_step){step->number, sizes_context || !is_compactable}));
    return NULL;
}

/** A reading means something only beside the blocks that were live at it, so each that stays is a moment. */
static struct error *list_readings(struct moments *moments, size_t slot, readings *all)
{
    step_numbers *list = &moments->lists.items[slot];
    for (size_t i = 0; i < all->count; i++) {
        uint64_t from = i ? all->items[i - 1].step : 0;
        all->items[i].must_stay |= i + 1 == all->count ||
                                   has_step_within(list, from, all->items[i + 1].step) ||
                                   has_step_within(moments->lists.items, from, all->items[i + 1].step);
    }
    VECTOR_FOR_EACH(reading, all)
        if (reading->must_stay)
            TRY_MEMORY(vector_push(list, reading->step) && map_insert(&moments->calls, reading->step, 0));
    vector_sort(list, compare_steps);
    return NULL;
}

/** With the driver's own memory, a GPU may be fullest at no peak of its blocks. */
static struct error *list_fullest(struct moments *moments, const struct occupancy *occupancy)
{
    for (size_t device = 0; device < occupancy->gpus.count; device++) {
        uint64_t step = occupancy->gpus.items[device].fullest_step;
        step_numbers *list = &moments->lists.items[device - NO_DEVICE + 1];
        TRY_MEMORY(!step || (vector_push(list, step) && vector_push(&moments->vital, step)));
    }
    return NULL;
}

static void follow_career(struct moments *moments, const struct step *step)
{
    const struct event *event = step->event;
    struct career *career = &moments->careers.items[event->process];
    if (!career->first_step)
        career->first_step = step->number;
    if (event->kind == EVENT_PROCESS_END && step_is_own(step))
        career->end_step = step->number;
    if (step->block && step->change == CHANGE_ENDED && event->kind == EVENT_PROCESS_END)
        career->left += step->block->size;
    career->exports |= event->kind == EVENT_SHARE && !(event->flags & EVENT_IMPORTED);
}

/** A reading is vital if a peak or a failure lies between its neighbours. */
static struct error *list_vital(struct moments *moments, const struct survey *survey)
{
    for (size_t slot = 0; slot < moments->device_slots; slot++)
        TRY(list_peaks(&moments->vital, &survey->gauges[slot]));
    SCOPED_VALUE(vector_free) step_numbers near = {0};
    for (size_t device = 0; device < survey->readings.count; device++) {
        const readings *all = (const readings *)survey->readings.values + device;
        for (size_t i = 0; i < all->count; i++)
            if (i + 1 == all->count ||
                has_step_within(&moments->vital, i ? all->items[i - 1].step : 0, all->items[i + 1].step))
                TRY_MEMORY(vector_push(&near, all->items[i].step));
    }
    VECTOR_FOR_EACH(step, &near)
        TRY_MEMORY(vector_push(&moments->vital, *step));
    vector_sort(&moments->vital, compare_steps);

    for (size_t process = 0; process < moments->careers.count; process++) {
        const struct gauge *views = survey->gauges[(process + 1) * moments->device_slots].of[SET_ALL];
        struct career *career = &moments->careers.items[process];
        for (int view = 0; view < VIEW_COUNT; view++)
            if (views[view].counters.peak > career->peak)
                career->peak = views[view].counters.peak;
    }
    return NULL;
}

static bool is_beyond(const struct trace *trace, const struct step *step, uint64_t horizon)
{
    const struct event *event = step->event;
    return step->time > horizon || (event->kind == EVENT_PROCESS_END &&
                                    !process_end_is_dated(&trace->processes.items[event->process]));
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct survey *survey = state;
    scan->stop = is_beyond(scan->trace, step, survey->horizon);
    if (scan->stop)
        return NULL;
    survey->moments->last_step = step->number;
    follow_career(survey->moments, step);
    if (step->block)
        measure(survey->moments, survey->gauges, step);
    if (step_is_own(step)) {
        TRY(note_release(survey, step));
        TRY(note_reading(survey, step));
    }
    return failures_observe(&survey->failures, scan->trace->stacks, scan->filter, scan->ledger, step);
}

struct error *moments_find(struct moments *moments, struct trace *trace, uint64_t horizon,
                           const uint64_t *cuts)
{
    *moments = (struct moments){
        .device_slots = trace->devices.count + 2, .calls = MAP_OF(char), .awaited = MAP_OF(char)};
    TRY_MEMORY(vector_resize(&moments->lists, (trace->processes.count + 1) * moments->device_slots));
    TRY_MEMORY(vector_resize(&moments->careers, trace->processes.count));
    SCOPED_VALUE(survey_free)
    struct survey survey = {moments, horizon, cuts, .readings = MAP_OF(readings),
                            .releases = MAP_OF(struct release)};
    TRY_MEMORY(survey.gauges = calloc(moments->lists.count, sizeof *survey.gauges));
    TRY_MEMORY(survey.calls = calloc(trace->processes.count, sizeof *survey.calls));

    TRY(occupancy_start(&survey.occupancy, trace));

    moments->iterations = (struct iterations){.wants_list = true, .pauses = cuts};
    const struct accumulator accumulators[] = {
        {&survey, ON_EVERY_STEP | IN_STORED_ORDER, .observe = observe},
        iterations_accumulator(&moments->iterations),
        occupancy_accumulator(&survey.occupancy),
    };
    TRY(scan(trace, &FILTER_DEFAULT, accumulators, COUNT_OF(accumulators)));

    TRY(list_failures(moments, trace, &survey.failures));
    TRY(list_fullest(moments, &survey.occupancy));
    TRY(list_vital(moments, &survey));
    TRY(list_awaited(moments, trace, &survey.releases));
    for (size_t scope = 0; scope < moments->lists.count; scope++)
        TRY(list_peaks(&moments->lists.items[scope], &survey.gauges[scope]));
    for (size_t i = 0; i < survey.readings.count; i++)
        TRY(list_readings(moments, survey.readings.keys[i].first, (readings *)survey.readings.values + i));
    return NULL;
}

bool moments_need(const struct moments *moments, const struct block *block, uint64_t end)
{
    size_t scopes[SCOPE_COUNT];
    find_scopes(moments, block, scopes);
    for (size_t i = 0; i < SCOPE_COUNT; i++)
        if (has_step_within(&moments->lists.items[scopes[i]], block->serial, end))
            return true;
    return false;
}

bool moments_can_spare(const struct moments *moments, size_t process)
{
    const struct career *career = &moments->careers.items[process];
    return career->end_step && !career->exports &&
           !has_step_within(&moments->vital, career->first_step, career->end_step);
}

void moments_free(struct moments *moments)
{
    iterations_free(&moments->iterations);
    vector_free(&moments->vital);
    vector_free(&moments->careers);
    VECTOR_FOR_EACH(list, &moments->lists)
        vector_free(list);
    vector_free(&moments->lists);
    map_free(&moments->calls);
    map_free(&moments->awaited);
}
