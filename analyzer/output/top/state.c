#include "analyzer/output/top/state.h"

#include "analyzer/base/clock.h"
#include "analyzer/findings/failures.h"
#include "analyzer/output/names.h"
#include "analyzer/output/top/activity.h"
#include "analyzer/query/roles.h"
#include "analyzer/stacks/site.h"

// More than a screen has room for.
#define GROUPS_LISTED 100
#define FAILURES_NAMED 20

struct builder {
    struct top_state *state;
    const struct grouping *grouping;
    uint64_t now;
    struct activity activity;
    struct failures failures;
};

static void builder_free(struct builder *builder)
{
    activity_free(&builder->activity);
    failures_free(&builder->failures);
}

/** Join the @values of the keys of @grouping, or with none their names. */
static struct error *name_group(struct top_state *state, const struct grouping *grouping,
                                const char *const *values, const char **result)
{
    SCOPED(free) char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    TRY_MEMORY(file);
    for (size_t i = 0; i < grouping->count; i++) {
        fputs(i ? ", " : values ? "" : "by ", file);
        if (values && !values[i])
            fputs(missing_value_name(grouping->keys[i]).text, file);
        else
            fputs(values ? values[i] : grouping->keys[i]->name, file);
    }
    TRY_MEMORY(fclose(file) == 0 && (*result = intern_string(&state->strings, text)));
    return NULL;
}

/** A group that has just let go of much is as interesting as one that holds it. */
static uint64_t weight(const struct top_group *group)
{
    return group->bytes + (group->change < 0 ? -(uint64_t)group->change : 0);
}

static int compare_groups(const void *left_item, const void *right_item)
{
    const struct top_group *left = left_item, *right = right_item;
    int order = COMPARE(right->bytes, left->bytes);
    return order ? order : strcmp(left->name, right->name);
}

static int compare_weights(const void *left, const void *right)
{
    int order = COMPARE(weight(right), weight(left));
    return order ? order : compare_groups(left, right);
}

/** Sum @list by group into @named, whose key is the name: as what is held, or else as the change. */
static struct error *add_up(struct builder *builder, struct trace *trace, const tallies *list, bool is_held,
                            struct map *named)
{
    const struct grouping *grouping = builder->grouping;
    SCOPED_VALUE(vector_free) key_groups groups = {0};
    TRY(group_by(trace, list->items, list->count, grouping, &groups));
    VECTOR_FOR_EACH(sum, &groups) {
        const char *name;
        TRY(name_group(builder->state, grouping, sum->values, &name));
        struct top_group *group = map_insert(named, (uintptr_t)name, 0);
        TRY_MEMORY(group);
        group->name = name;
        group->bytes += is_held ? sum->bytes : 0;
        group->count += sum->count;
        group->change += is_held ? 0 : (int64_t)sum->bytes;
    }
    return NULL;
}

static struct error *list_groups(struct builder *builder, struct trace *trace, const tallies *held,
                                 const tallies *changes, struct top_view *result)
{
    SCOPED_VALUE(map_free) struct map named = MAP_OF(struct top_group);
    TRY(add_up(builder, trace, held, true, &named));
    TRY(add_up(builder, trace, changes, false, &named));
    const struct top_group *groups = named.values;
    for (size_t i = 0; i < named.count; i++)
        TRY_MEMORY(!weight(&groups[i]) || vector_push(&result->groups, groups[i]));
    vector_sort(&result->groups, compare_weights);
    result->groups.count = result->groups.count < GROUPS_LISTED ? result->groups.count : GROUPS_LISTED;
    vector_sort(&result->groups, compare_groups);
    return NULL;
}

static struct error *add_holdings(struct builder *builder, struct scan *scan, int32_t place, enum view view,
                                  struct top_view *result)
{
    SCOPED_VALUE(vector_free) tallies held = {0};
    SCOPED_VALUE(vector_free) tallies changes = {0};
    SCOPED_VALUE(vector_free) VECTOR(uint64_t) by_process = {0};
    TRY_MEMORY(vector_resize(&by_process, scan->trace->processes.count));
    for (size_t i = 0; i < builder->activity.origins.count; i++) {
        const struct origin_activity *entry = (struct origin_activity *)builder->activity.origins.values + i;
        if (entry->origin.device != place || !(entry->origin.views & VIEW_BIT(view)))
            continue;
        uint64_t bytes = entry->usage.bytes, change = activity_change(entry, builder->state->elapsed);
        TRY_MEMORY(!bytes ||
                   vector_push(&held, (struct tally){entry->origin, bytes, .count = entry->usage.count}));
        TRY_MEMORY(!change || vector_push(&changes, (struct tally){entry->origin, .bytes = change}));
        result->now += bytes;
        result->by_role[entry->origin.role] += bytes;
        result->managed += entry->origin.memory == MEMORY_MANAGED ? bytes : 0;
        by_process.items[entry->origin.process] += bytes;
    }
    struct top_process *listed = builder->state->processes.items;
    for (size_t i = 0; i < by_process.count; i++) {
        if (!filter_has_process(scan->filter, &scan->trace->processes.items[i]))
            continue;
        TRY_MEMORY(vector_push(&listed->held[view], by_process.items[i]));
        listed++;
    }
    return list_groups(builder, scan->trace, &held, &changes, result);
}

static struct error *add_device(struct builder *builder, struct scan *scan, int32_t place)
{
    struct top_state *state = builder->state;
    const struct trace *trace = scan->trace;
    TRY_MEMORY(vector_resize(&state->devices, state->devices.count + 1));
    struct top_device *entry = &state->devices.items[state->devices.count - 1];
    char name[128] = "no GPU";
    if (place != NO_DEVICE) {
        const struct device *device = &trace->devices.items[place];
        bool several = trace_has_several_hosts(trace) && device->host;
        snprintf(name, sizeof name, "GPU %u%s%s", device->index, several ? " " : "",
                 several ? device->host : "");
        entry->capacity = device->capacity;
    }
    TRY_MEMORY(entry->name = intern_string(&state->strings, name));

    for (int view = 0; view < VIEW_COUNT; view++) {
        const struct counters *counters = &ledger_device_totals(scan->ledger, place)->views[view];
        entry->views[view].peak = counters->peak;
        entry->views[view].summed = state->not_over ? 0 : counters->ended_processes;
        struct curve_point columns[TOP_COLUMNS];
        curve_columns(&activity_view(&builder->activity, place, view)->curve,
                      builder->activity.timed ? state->elapsed : scan->step_count, columns, TOP_COLUMNS);
        for (size_t i = 0; i < TOP_COLUMNS; i++)
            entry->views[view].history[i] = columns[i].bytes;
        TRY(add_holdings(builder, scan, place, view, &entry->views[view]));
    }
    return NULL;
}

static struct error *list_processes(struct top_state *state, const struct trace *trace,
                                    const struct filter *filter)
{
    VECTOR_FOR_EACH(process, &trace->processes) {
        if (!filter_has_process(filter, process))
            continue;
        struct process copy = *process;
        TRY_MEMORY(copy.host = intern_string(&state->strings, process->host));
        TRY_MEMORY(copy.command = intern_string(&state->strings, process->command));
        TRY_MEMORY(vector_push(&state->processes, (struct top_process){.process = copy}));
        state->running += process->running;
        state->unfinished += !process->finished;
        state->not_over += !process_is_over(process);
    }
    return NULL;
}

static struct error *list_failures(struct top_state *state, const struct trace *trace,
                                   const struct failures *failures)
{
    state->failure_count = failures->count;
    for (size_t i = failures->all.count; i > 0 && state->failures.count < FAILURES_NAMED; i--) {
        const struct failure *failure = &failures->all.items[i - 1];
        struct top_failure entry = {
            .pid = trace->processes.items[failure->event.process].pid,
            .elapsed = trace_elapsed(trace, failure->time),
            .size = failure->event.size,
            .recovered = failure->recovered,
            .is_oom = failure->is_oom,
        };
        TRY_MEMORY(entry.site = intern_string(&state->strings, failure->stack.site->text));
        TRY_MEMORY(vector_push(&state->failures, entry));
    }
    return NULL;
}

static struct error *finish(void *context, struct scan *scan)
{
    struct builder *builder = context;
    struct top_state *state = builder->state;
    struct trace *trace = scan->trace;
    // A process that runs here shares our clock, so time passes even while it is quiet.
    bool is_current = state->running && !trace_has_several_hosts(trace) && builder->now > scan->time;
    state->elapsed = trace_elapsed(trace, is_current ? builder->now : scan->time);
    for (int32_t place = NO_DEVICE; place < (int32_t)trace->devices.count; place++) {
        bool exists = place != NO_DEVICE ||
                      ledger_device_totals(scan->ledger, place)->views[VIEW_ALLOCATED].allocations;
        if (exists && filter_has_device(scan->filter, place))
            TRY(add_device(builder, scan, place));
    }
    state->event_count = scan->event_count;
    state->dropped = trace->dropped;
    state->mock = trace->mock;
    if (trace->warnings.count)
        TRY_MEMORY(state->warning = intern_string(&state->strings, trace->warnings.items[0]));
    return list_failures(state, trace, &builder->failures);
}

struct error *top_state_take(struct top_state *state, struct trace *trace, const struct filter *filter,
                             const struct grouping *grouping)
{
    SCOPED_VALUE(builder_free)
    struct builder builder = {state, grouping->count ? grouping : GROUPING_BY("site"),
                              .now = clock_nanoseconds()};
    state->heading = "sites";
    if (grouping->count)
        TRY(name_group(state, grouping, NULL, &state->heading));
    TRY(list_processes(state, trace, filter));
    TRY(roles_foresee(trace));

    builder.activity = (struct activity){.at_exit = !state->not_over, .sites_only = !grouping->count};
    struct accumulator accumulators[] = {
        {0}, failures_accumulator(&builder.failures), {&builder, .finish = finish}};
    TRY(activity_start(&builder.activity, trace, &accumulators[0]));
    return scan(trace, filter, accumulators, COUNT_OF(accumulators));
}

void top_state_free(struct top_state *state)
{
    for (int view = 0; view < VIEW_COUNT; view++) {
        VECTOR_FOR_EACH(device, &state->devices)
            vector_free(&device->views[view].groups);
        VECTOR_FOR_EACH(process, &state->processes)
            vector_free(&process->held[view]);
    }
    vector_free(&state->devices);
    vector_free(&state->processes);
    vector_free(&state->failures);
    interner_free(&state->strings);
    *state = (struct top_state){0};
}
