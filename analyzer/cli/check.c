#include <math.h>

#include "analyzer/base/output.h"
#include "analyzer/base/text.h"
#include "analyzer/cli/message.h"
#include "analyzer/cli/runs.h"
#include "analyzer/cli/verbs.h"
#include "analyzer/output/report/changes.h"
#include "analyzer/output/report/suppressions.h"

#define STATUS_OVER_BUDGET 1
#define STATUS_UNDECIDED 2
#define PERCENT_MAX 1e9

static struct error *parse_percent(const char *text, uint64_t *result)
{
    char *end;
    double percent = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= PERCENT_MAX))
        return error_format("--max-growth takes a percentage such as 2 or 0.5%%, not '%s'", text);
    *result = (uint64_t)llround(percent * GROWTH_UNITS / 100);
    return NULL;
}

static struct error *complete_budgets(struct budgets *budgets, const char *baseline, const char *growth)
{
    if (!baseline != !growth)
        return error_format(baseline ? "--baseline needs --max-growth PERCENT"
                                     : "--max-growth needs --baseline OLD");
    if (!growth && !budgets->given[BUDGET_PEAK] && !budgets->given[BUDGET_LIVE_AT_EXIT] &&
        !budgets->given[BUDGET_LEAK])
        return error_format("no budget was given: add --max-peak, --max-live-at-exit, --max-leak, or "
                            "--baseline and --max-growth");
    return growth ? parse_percent(growth, &budgets->limits[BUDGET_GROWTH]) : NULL;
}

static struct error *vet_runs(struct runs *runs, bool compared)
{
    const struct footprint *new = &runs->footprints[SIDE_NEW], *old = &runs->footprints[SIDE_OLD];
    struct trace *trace = runs->inputs[SIDE_NEW].trace;
    TRY(budget_require_whole(new));
    if (!compared)
        return NULL;

    if (!runs->comparison.matched && old->events && !old->lossy)
        return error_format("%s: no GPU of the baseline matches one of %s by rank and ordinal", old->path,
                            new->path);
    TRY(budget_require_whole(old));
    size_t missing = old->devices.count - runs->comparison.matched;
    if (missing)
        TRY(trace_warn(trace, "%s: the baseline used %s that this run did not", new->path,
                       text_counted(missing, "GPU", "GPUs").text));
    return NULL;
}

static struct error *check(struct runs *runs, const struct budgets *budgets, int *status)
{
    SCOPED_VALUE(verdicts_free) struct verdicts verdicts = {0};
    TRY(budgets_judge(budgets, &runs->footprints[SIDE_NEW], &runs->comparison, &verdicts));
    *status = verdicts.broken ? STATUS_OVER_BUDGET : verdicts.undecided ? STATUS_UNDECIDED : 0;

    SCOPED(output_close) struct output *output = NULL;
    TRY(output_open(NULL, &output));
    if (runs->listing.json) {
        verdicts_write_json(&verdicts, &runs->suppressions, listing_top(&runs->listing), output_file(output));
    } else {
        const char *end = filter_end_name(&runs->inputs[SIDE_NEW].filter);
        verdicts_write_text(&verdicts, listing_top(&runs->listing), output_file(output));
        suppressions_print(output_file(output), &runs->suppressions, end);
    }
    return output_publish(output);
}

struct error *verb_check(int argc, char **argv, int *status)
{
    SCOPED_VALUE(runs_close) struct runs runs = {.verb = "check", .judges = true};
    runs.inputs[SIDE_NEW].takes_window = true;
    struct budgets budgets = {0};
    const char *baseline = NULL, *growth = NULL;
    bool must_be_complete = false;
    const struct flag flags[] = {
        {"max-peak", 0, "SIZE", "The most that any GPU may hold", .given = &budgets.given[BUDGET_PEAK],
         .size = &budgets.limits[BUDGET_PEAK]},
        {"max-live-at-exit", 0, "SIZE", "The most that may be live at exit on any GPU",
         .given = &budgets.given[BUDGET_LIVE_AT_EXIT], .size = &budgets.limits[BUDGET_LIVE_AT_EXIT]},
        {"max-leak", 0, "SIZE", "The most that may leak over the run, on any GPU or the host",
         .given = &budgets.given[BUDGET_LEAK], .size = &budgets.limits[BUDGET_LEAK]},
        {"baseline", 0, "OLD", "A trace, or a file that `report --json` wrote", .path = &baseline},
        {"max-growth", 0, "PERCENT", "How far any GPU's peak may exceed the baseline's",
         .given = &budgets.given[BUDGET_GROWTH], .text = &growth},
        {"allow-incomplete", 0, NULL, "Judge an incomplete run by what was recorded",
         .given = &budgets.allow_incomplete},
        {"require-complete", 0, NULL, "Exit with 2 if the run is incomplete (the default)",
         .given = &must_be_complete},
        LISTING_FLAGS(runs.listing),
        {0},
    };
    const struct command command = {
        "check TRACE... BUDGET... [OPTIONS]",
        "Exit with 1 and name the sites if a GPU breaks a budget.\n"
        "Exit with 2 if the trace is empty or incomplete, as after an OOM or a crash.",
        flags,
        .input = &runs.inputs[SIDE_NEW],
        .example = "check trace --max-peak 8GiB --max-live-at-exit 512MiB",
    };
    struct operands operands;
    TRY(options_parse(&command, argc, argv, &operands));
    if (must_be_complete && budgets.allow_incomplete)
        return error_format("--allow-incomplete and --require-complete are opposites; give only one");
    TRY(complete_budgets(&budgets, baseline, growth));
    runs.finds_leaks = budgets.given[BUDGET_LEAK];
    runs.judges_leaks = budgets.given[BUDGET_LIVE_AT_EXIT] || runs.finds_leaks;
    TRY(runs_read(&runs, baseline, operands.items, operands.count));
    TRY(vet_runs(&runs, baseline));
    TRY(check(&runs, &budgets, status));
    runs_print_messages(&runs);
    if (*status == STATUS_UNDECIDED)
        message_print("", "the run is incomplete; to judge what was recorded, add --allow-incomplete");
    return NULL;
}
