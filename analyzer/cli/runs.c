#include "analyzer/cli/runs.h"

#include "analyzer/base/parse.h"
#include "analyzer/cli/question.h"
#include "analyzer/findings/comparison/footprint_build.h"
#include "analyzer/findings/comparison/saved_report.h"
#include "analyzer/findings/suppress.h"
#include "analyzer/import/open.h"

/** For a run without a GPU it makes no difference whether `host` was asked for, or taken by default. */
static bool has_same_memory(const struct footprint *saved, const struct input *input)
{
    unsigned had = saved->filter.memory, wanted = input->filter.memory;
    bool is_host_only = saved->devices.count == 1 && saved->devices.items[0].index == NO_DEVICE;
    if (had == wanted || !is_host_only)
        return had == wanted;
    return (had & ~MEMORY_ON_GPU) == (input->memory ? wanted & ~MEMORY_ON_GPU : MEMORY_BIT(MEMORY_HOST));
}

/** A saved peak cannot be taken apart again, so it must have been taken of the same things. */
static struct error *require_same_filter(const struct footprint *saved, const struct input *input)
{
    const struct filter *had = &saved->filter, *wanted = &input->filter;
    const char *part;
    TRY(filter_describe(wanted, input->trace, &part));
    if (part != saved->part)
        return error_format("%s: the report was saved with %s; give both commands the same", saved->path,
                            saved->part ? saved->part : "no --where");
    const char *option = had->view != wanted->view        ? "view"
                         : !has_same_memory(saved, input) ? "memory"
                         : had->rank != wanted->rank      ? "rank"
                         : had->pid != wanted->pid        ? "pid"
                                                          : NULL;
    if (!option)
        return NULL;
    return error_format("%s: the report was saved with another --%s; give both commands the same",
                        saved->path, option);
}

static struct error *keep_saved_device(struct footprint *footprint, const char *device)
{
    uint64_t index;
    if (!parse_unsigned(device, &index) || index > INT64_MAX)
        return error_format("%s: in a saved report, --device takes a GPU's number, not '%s'", footprint->path,
                            device);
    for (size_t place = footprint->devices.count; place-- > 0;)
        if (footprint->devices.items[place].index != (int64_t)index)
            footprint_remove_device(footprint, place);
    size_t kept = 0;
    VECTOR_FOR_EACH(leak, &footprint->leaks) {
        if (leak->device.index == (int64_t)index)
            footprint->leaks.items[kept++] = *leak;
        else
            sites_free(&leak->sites);
    }
    footprint->leaks.count = kept;
    return footprint->devices.count
               ? NULL
               : error_format("%s: the report has no allocation on GPU '%s'", footprint->path, device);
}

static struct error *require_keys_of_stacks(const struct grouping *by, const char *path)
{
    for (size_t i = 0; i < by->count; i++) {
        const struct key *key = by->keys[i];
        if (key != key_named("site") && key != key_named("line") && key != key_named("function") &&
            key != key_named("file"))
            return error_format("%s: a saved report has only sites, so --by takes site, line, function or "
                                "file, and not %s",
                                path, key->name);
    }
    return NULL;
}

static struct error *read_saved(struct input *input, const char *path, struct footprint *footprint)
{
    TRY(input_parse(input));
    TRY_MEMORY(input->trace = trace_create(path));
    TRY(input_show_frames(input));
    TRY(saved_report_read(input->trace, footprint));
    input->filter.from.name = input->from;
    input->filter.to.name =
        input->to && strcmp(input->to, instant_kind_name(INSTANT_END)) != 0 ? input->to : NULL;
    TRY(require_same_filter(footprint, input));
    footprint->filter.to = input->filter.to;
    TRY(require_keys_of_stacks(&input->grouping, path));
    return input->device ? keep_saved_device(footprint, input->device) : NULL;
}

static struct error *measure_with_leaks(struct footprint *footprint, const struct input *input)
{
    SCOPED_VALUE(summary_free) struct summary summary = {0};
    summary_list_iterations(&summary, input->trace);
    TRY(summary_build(&summary, input->trace, &input->filter, (struct moment){.kind = INSTANT_END}));
    *footprint = summary.footprint;
    summary.footprint = (struct footprint){0};
    return NULL;
}

static struct error *read_run(struct runs *runs, enum side side, char *const *paths, size_t count)
{
    struct input *input = &runs->inputs[side];
    bool is_saved = false;
    if (count == 1)
        TRY(trace_is_other_file(paths[0], &is_saved));
    if (is_saved)
        return read_saved(input, paths[0], &runs->footprints[side]);
    TRY(input_open(input, paths, count));
    TRY(trace_require(input->trace, HAS_ADDRESSES, runs->verb));
    if (runs->finds_leaks && side == SIDE_NEW)
        return measure_with_leaks(&runs->footprints[side], input);
    return footprint_measure(&runs->footprints[side], input->trace, &input->filter, !runs->judges);
}

/** A run without a GPU takes host memory unasked. A report that left it out would make all of it seem new. */
static struct error *require_host_if_compared(const struct runs *runs)
{
    const struct footprint *old = &runs->footprints[SIDE_OLD], *new = &runs->footprints[SIDE_NEW];
    bool is_saved = !runs->inputs[SIDE_OLD].trace->source;
    bool lacks_host = new->filter.memory & ~old->filter.memory &MEMORY_BIT(MEMORY_HOST);
    if (is_saved && lacks_host && !old->devices.count && new->devices.count)
        return error_format(
            "%s: the report was saved without host memory, which is all that %s has; save it again",
            old->path, new->path);
    return NULL;
}

static struct error *warn_of_bound(struct runs *runs, enum side side)
{
    const struct footprint *run = &runs->footprints[side];
    VECTOR_FOR_EACH(reason, &run->incomplete)
        // To compare a run that is still going on is no mistake, and its reader says that it is.
        if (runs->judges || strcmp(reason->kind, GAP_UNFINISHED) != 0)
            TRY(trace_warn(runs->inputs[side].trace, "%s: the figures are lower bounds: %s", run->path,
                           reason->summary));
    return NULL;
}

/** --device names a GPU of the new run. The old run's may have another number and UUID. */
static void keep_counterparts(struct footprint *old, const struct footprint *new)
{
    for (size_t place = old->devices.count; place-- > 0;) {
        bool matched = false;
        VECTOR_FOR_EACH(device, &new->devices)
            matched |= footprint_devices_match(device, &old->devices.items[place]);
        if (!matched)
            footprint_remove_device(old, place);
    }
}

static struct error *compare(struct runs *runs, struct trace *old_trace)
{
    struct footprint *old = &runs->footprints[SIDE_OLD], *new = &runs->footprints[SIDE_NEW];
    const struct input *input = &runs->inputs[SIDE_NEW];
    runs->comparison.by = input->grouping;
    if (input->grouping.count) {
        TRY(footprint_group(old, old_trace, &input->grouping));
        TRY(footprint_group(new, input->trace, &input->grouping));
    }
    return comparison_build(&runs->comparison, old, new);
}

struct error *runs_read(struct runs *runs, const char *old, char *const *new, size_t count)
{
    struct footprint *footprints = runs->footprints;
    runs->inputs[SIDE_OLD] = runs->inputs[SIDE_NEW];
    runs->inputs[SIDE_OLD].device = NULL;
    TRY(suppressions_read(&runs->suppressions, runs->listing.suppressions));
    TRY(read_run(runs, SIDE_NEW, new, count));
    if (runs->judges_leaks && footprints[SIDE_NEW].leaks_folded)
        TRY(gaps_add(&footprints[SIDE_NEW].incomplete, runs->inputs[SIDE_NEW].trace,
                     (struct gap){.kind = GAP_FOLDED},
                     "--max-size left no room for what older processes held at exit"));
    TRY(warn_of_bound(runs, SIDE_NEW));
    TRY(footprint_suppress(&footprints[SIDE_NEW], &runs->suppressions, true));
    if (runs->finds_leaks)
        TRY(footprint_suppress_leaks(&footprints[SIDE_NEW], &runs->suppressions));
    if (!old)
        return NULL;

    TRY(read_run(runs, SIDE_OLD, (char *[]){(char *)old}, 1));
    TRY(require_host_if_compared(runs));
    TRY(warn_of_bound(runs, SIDE_OLD));
    TRY(footprint_suppress(&footprints[SIDE_OLD], &runs->suppressions, false));
    if (runs->inputs[SIDE_NEW].device)
        keep_counterparts(&footprints[SIDE_OLD], &footprints[SIDE_NEW]);
    return compare(runs, runs->inputs[SIDE_OLD].trace);
}

static struct error *read_moment(struct runs *runs, enum side side)
{
    SCOPED_VALUE(summary_free) struct summary summary = {0};
    TRY(question_answer_flag(side == SIDE_OLD ? "from" : "to", runs->comparison.moments[side],
                             &runs->inputs[SIDE_NEW], runs->verb, &summary));
    struct footprint *footprint = &runs->footprints[side];
    VECTOR_FOR_EACH(entry, &summary.devices) {
        if (!entry->totals.views[summary.filter.view].peak)
            continue;
        TRY(footprint_add_instant(footprint, trace_device_index(summary.trace, entry->place), entry->at));
        if (entry->balance.exists)
            TRY(driver_share_take(&footprint->devices.items[footprint->devices.count - 1].driver,
                                  runs->inputs[SIDE_NEW].trace, &summary.occupancy.gpus.items[entry->place],
                                  entry->at->kind == INSTANT_END ? AT_EXIT : entry->at->last_step));
    }
    return NULL;
}

struct error *runs_read_moments(struct runs *runs, char *path)
{
    struct input *input = &runs->inputs[SIDE_NEW];
    bool is_saved = false;
    TRY(trace_is_other_file(path, &is_saved));
    if (is_saved)
        return error_format("%s: two moments can be compared only in a trace, and this is none; "
                            "a saved report has just the peak and the end",
                            path);
    if (runs->listing.suppressions)
        return error_format("--suppressions is for what is live at exit; between two moments, "
                            "leave sites out with --where frame!=PATTERN");

    // Here they are no window: what the run did before them counts too.
    runs->comparison.moments[SIDE_OLD] = TAKE(input->from);
    runs->comparison.moments[SIDE_NEW] = TAKE(input->to);
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct moment moment;
        TRY(moment_parse(side == SIDE_OLD ? "from" : "to", runs->comparison.moments[side], &moment));
        input->survey.wants_iterations |= moment.iteration != 0;
    }
    TRY(input_open(input, &path, 1));
    for (int side = 0; side < SIDE_COUNT; side++)
        TRY(read_moment(runs, side));
    return compare(runs, input->trace);
}

void runs_print_messages(const struct runs *runs)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        if (runs->inputs[side].trace)
            input_print_messages(&runs->inputs[side]);
}

void runs_close(struct runs *runs)
{
    comparison_free(&runs->comparison);
    suppressions_free(&runs->suppressions);
    for (int side = 0; side < SIDE_COUNT; side++) {
        footprint_free(&runs->footprints[side]);
        input_close(&runs->inputs[side]);
    }
}
