#include "analyzer/query/live_set.h"
#include "analyzer/query/survey.h"
#include "analyzer/trace/store.h"
#include "tests/unit/unit.h"

#define SEEDS 40
#define BLOCKS 120
#define STACKS 6
#define PROCESSES 2
#define TICKS 1000

/** What the test knows of a block. Times are all different: allocations are at odd ones, frees at even. */
struct life {
    uint64_t size, born, freed;
    uint32_t stack;
    const char *label;
};

struct run {
    struct trace *trace;
    struct life lives[BLOCKS];
};

static void run_close(struct run *run)
{
    trace_close(run->trace);
}

static void add(struct store *store, struct event event)
{
    event.memory = MEMORY_DEVICE;
    assert_true(vector_push(&store->events, event));
}

/** Stack N is line N of function `even` or `odd`, which main() calls. */
static uint32_t add_stack(struct trace *trace, uint32_t number)
{
    uint32_t locations[2], id;
    struct frame inner = {
        .function = number % 2 ? "odd" : "even", .file = "/app/model.py", .line = number + 1};
    assert_null(stacks_add_frame(trace->stacks, inner, &locations[0]));
    assert_null(stacks_add_frame(trace->stacks,
                                 (struct frame){.function = "main", .file = "/app/train.py", .line = 1},
                                 &locations[1]));
    assert_null(stacks_add(trace->stacks, locations, 2, false, &id));
    return id;
}

static void run_make(struct run *run, unsigned seed)
{
    struct trace *trace = run->trace = trace_create("test");
    struct store *store;
    int32_t device;
    assert_null(store_create(trace, &store));
    assert_null(store_device(store, "", 0, &device));
    for (uint64_t i = 0; i < BLOCKS; i++) {
        struct life *life = &run->lives[i];
        uint64_t born = (uint64_t)rand_r(&seed) % TICKS, freed = born + 1 + (uint64_t)rand_r(&seed) % TICKS;
        *life = (struct life){1 + (uint64_t)rand_r(&seed) % 4096, (born * BLOCKS + i) * 4 + 1,
                              (freed * BLOCKS + i) * 4, (uint32_t)rand_r(&seed) % STACKS,
                              rand_r(&seed) % 3 ? NULL : intern_string(&trace->strings, "kept")};
        struct event event = {.kind = EVENT_ALLOCATE,
                              .device = device,
                              .stack = add_stack(trace, life->stack),
                              .thread = 1 + i % 3,
                              .time = life->born,
                              .hooked = i % 4 ? "hipMalloc" : "hipMallocAsync",
                              .address = (i + 1) << 20,
                              .size = life->size};
        assert_null(store_process(store, "", 10 + (int64_t)(i % PROCESSES), &event.process));
        const struct event push = {.kind = EVENT_PUSH,
                                   .process = event.process,
                                   .thread = event.thread,
                                   .time = life->born,
                                   .label = intern_string(&trace->strings, i % 2 ? "forward" : "backward")};
        if (i % 5)
            add(store, push);
        add(store, event);
        add(store,
            (struct event){
                .kind = EVENT_POP, .process = event.process, .thread = event.thread, .time = life->born});
        if (life->label)
            add(store, (struct event){.kind = EVENT_LABEL,
                                      .process = event.process,
                                      .time = life->born + 2,
                                      .address = event.address,
                                      .label = life->label});
        add(store,
            (struct event){
                .kind = EVENT_FREE, .process = event.process, .time = life->freed, .address = event.address});
    }
    assert_null(store_finish(store, STORE_BY_TIME));
}

static uint64_t held_at(const struct run *run, uint64_t time, bool (*counts)(const struct life *))
{
    uint64_t bytes = 0;
    for (const struct life *life = run->lives; life < run->lives + BLOCKS; life++)
        bytes += life->born <= time && time < life->freed && counts(life) ? life->size : 0;
    return bytes;
}

static uint64_t peak_between(const struct run *run, uint64_t from, uint64_t to,
                             bool (*counts)(const struct life *))
{
    uint64_t peak = held_at(run, from, counts);
    for (const struct life *life = run->lives; life < run->lives + BLOCKS; life++)
        if (life->born > from && life->born <= to && held_at(run, life->born, counts) > peak)
            peak = held_at(run, life->born, counts);
    return peak;
}

static bool is_any(const struct life *life)
{
    return life->size;
}

static bool is_even_and_kept(const struct life *life)
{
    return life->stack % 2 == 0 && life->label;
}

static const struct instant *look(struct live_set *live_set, enum instant_kind kind, const struct run *run,
                                  const struct filter *filter)
{
    assert_null(live_set_start(live_set, kind, run->trace, filter->view));
    const struct accumulator accumulator = live_set_accumulator(live_set);
    assert_null(scan(run->trace, filter, &accumulator, 1));
    return live_set_instant(live_set, 0);
}

static uint64_t sum_of_groups(struct trace *trace, const tallies *held, const struct grouping *grouping)
{
    SCOPED_VALUE(vector_free) key_groups groups = {0};
    assert_null(group_by(trace, held->items, held->count, grouping, &groups));
    uint64_t bytes = 0;
    VECTOR_FOR_EACH(group, &groups) {
        assert_true(group == groups.items || group[-1].bytes >= group->bytes);
        bytes += group->bytes;
    }
    return bytes;
}

TEST(the_groups_of_any_two_keys_add_up_to_the_peak)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        SCOPED_VALUE(run_close) struct run run = {0};
        SCOPED_VALUE(live_set_free) struct live_set live_set = {0};
        run_make(&run, seed);
        const struct instant *peak = look(&live_set, INSTANT_PEAK, &run, &FILTER_DEFAULT);
        uint64_t expected = peak_between(&run, 0, UINT64_MAX, is_any);
        for (const struct key *first = key_table; first->name; first++)
            for (const struct key *second = first; first->value && second->name; second++)
                if (second->value)
                    assert_int_equal(sum_of_groups(run.trace, &peak->held,
                                                   &(struct grouping){{first, second}, .count = 2}),
                                     expected);
    }
}

TEST(conditions_and_a_window_give_the_figures_of_just_that_part)
{
    const struct condition conditions[] = {{key_named("function"), "o*", true},
                                           {key_named("label"), "kept", false}};
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        SCOPED_VALUE(run_close) struct run run = {0};
        SCOPED_VALUE(live_set_free) struct live_set peak = {0};
        SCOPED_VALUE(live_set_free) struct live_set end = {0};
        run_make(&run, seed);
        struct filter filter = FILTER_DEFAULT;
        filter.conditions = conditions;
        filter.condition_count = seed % 2 ? COUNT_OF(conditions) : 0;
        SCOPED_VALUE(survey_free)
        struct survey survey = {.moments = {{.kind = INSTANT_END}, {.kind = INSTANT_END}}};
        assert_null(survey_take(&survey, run.trace, &filter));
        uint64_t from = run.lives[0].born, to = run.lives[0].freed - 1;
        filter.from = (struct edge){.arrivals.first.time = from, .name = "from"};
        filter.to = (struct edge){.arrivals.first.time = to, .name = "to"};
        bool (*counts)(const struct life *) = seed % 2 ? is_even_and_kept : is_any;
        uint64_t expected = peak_between(&run, from, to, counts);
        assert_int_equal(look(&peak, INSTANT_PEAK, &run, &filter)->sites.bytes, expected);
        assert_int_equal(live_set_instant(&peak, 0)->bytes[VIEW_ALLOCATED], expected);
        assert_int_equal(look(&end, INSTANT_END, &run, &filter)->sites.bytes, held_at(&run, to, counts));
    }
}

static struct error *(*real_replay)(struct source *source, struct replay **result);
static unsigned replays;

static struct error *count_replay(struct source *source, struct replay **result)
{
    replays++;
    return real_replay(source, result);
}

TEST(a_filter_looks_ahead_once_and_not_for_each_scan)
{
    static const struct {
        const char *from, *to;
        bool by_label;
        unsigned scans_ahead;
    } cases[] = {
        {"0", "end", false, 0},  {"0", "end", true, 1},    {"peak", "peak", false, 1},
        {"0", "peak", false, 1}, {"peak", "end", true, 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED_VALUE(run_close) struct run run = {0};
        SCOPED_VALUE(survey_free) struct survey survey = {0};
        run_make(&run, 0);
        real_replay = run.trace->source->replay;
        run.trace->source->replay = count_replay;
        replays = 0;

        const struct condition condition = {key_named("label"), "kept", false};
        struct filter filter = FILTER_DEFAULT;
        filter.conditions = &condition;
        filter.condition_count = cases[i].by_label;
        assert_null(moment_parse("from", cases[i].from, &survey.moments[EDGE_FROM]));
        assert_null(moment_parse("to", cases[i].to, &survey.moments[EDGE_TO]));
        assert_null(survey_take(&survey, run.trace, &filter));
        assert_null(scan(run.trace, &filter, NULL, 0));
        assert_int_equal(replays, cases[i].scans_ahead + 1);
    }
}

struct stamper {
    unsigned slot;
    uint64_t factor, steps, limit;
    bool is_finished;
};

static struct error *stamp(void *state, struct scan *scan, const struct step *step)
{
    struct stamper *stamper = state;
    uint64_t *slot = &step->block->slots[stamper->slot];
    assert_int_equal(*slot, step->change == CHANGE_ALLOCATED ? 0 : step->block->address * stamper->factor);
    *slot = step->block->address * stamper->factor;
    scan->stop |= ++stamper->steps == stamper->limit;
    return NULL;
}

static struct error *note_finish(void *state, struct scan *scan __attribute__((unused)))
{
    ((struct stamper *)state)->is_finished = true;
    return NULL;
}

TEST(accumulators_get_the_steps_that_they_want_and_a_slot_each)
{
    SCOPED_VALUE(run_close) struct run run = {0};
    run_make(&run, 0);
    struct stamper all = {.factor = 3}, births = {.factor = 5};
    const struct accumulator accumulators[] = {{&all, ON_BLOCKS, stamp, note_finish, &all.slot},
                                               {&births, ON_ALLOCATED, stamp, NULL, &births.slot}};
    assert_null(scan(run.trace, &FILTER_DEFAULT, accumulators, COUNT_OF(accumulators)));
    assert_int_equal(all.steps, 2 * BLOCKS);
    assert_int_equal(births.steps, BLOCKS);

    all = (struct stamper){.factor = 3, .limit = 7};
    assert_null(scan(run.trace, &FILTER_DEFAULT, accumulators, 1));
    assert_int_equal(all.steps, 7);
    assert_true(all.is_finished);
}

TEST(patterns_are_globs_and_paths_fit_by_their_ends)
{
    static const struct {
        const char *key, *pattern;
        bool fits;
    } cases[] = {
        {"line", "model.py:2", true},
        {"line", "model.py", false},
        {"line", "*.py:[12]", true},
        {"file", "app/model.py", true},
        {"file", "pp/model.py", false},
        {"file", "train.py", false},
        {"frame", "train.py", true},
        {"frame", "main", true},
        {"frame", "even", false},
        {"function", "main", false},
        {"label", "", true},
        {"label", "?*", false},
    };
    SCOPED(trace_close) struct trace *trace = trace_create("test");
    const struct origin origin = {.stack = add_stack(trace, 1)};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bool fits;
        assert_null(key_matches(key_named(cases[i].key), trace, &origin, cases[i].pattern, &fits));
        if (fits != cases[i].fits)
            fail_msg("%s=%s", cases[i].key, cases[i].pattern);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_groups_of_any_two_keys_add_up_to_the_peak),
        cmocka_unit_test(conditions_and_a_window_give_the_figures_of_just_that_part),
        cmocka_unit_test(a_filter_looks_ahead_once_and_not_for_each_scan),
        cmocka_unit_test(accumulators_get_the_steps_that_they_want_and_a_slot_each),
        cmocka_unit_test(patterns_are_globs_and_paths_fit_by_their_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
