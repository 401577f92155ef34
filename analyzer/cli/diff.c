#include "analyzer/base/output.h"
#include "analyzer/cli/message.h"
#include "analyzer/cli/runs.h"
#include "analyzer/cli/verbs.h"
#include "analyzer/output/html/diff_page.h"
#include "analyzer/output/report/changes.h"
#include "analyzer/output/report/suppressions.h"

#define DEFAULT_PAGE "gpumemtrace-diff.html"

static const char *explain_silence(const struct comparison *comparison)
{
    if (comparison->moments[SIDE_NEW])
        return "nothing differs between the two moments";
    if (!comparison->devices.count)
        return "neither run has an allocation to compare";
    return comparison->by.count ? "no group differs, at the peak or at exit"
                                : "no site differs, at the peak or at exit";
}

static struct error *write_page(const struct runs *runs, FILE *file)
{
    const struct input *old = &runs->inputs[SIDE_OLD], *new = &runs->inputs[SIDE_NEW];
    struct diff_page_data data = {&runs->comparison,
                                  {old->trace ? old->trace : new->trace, new->trace},
                                  &new->filter,
                                  .suppressions = &runs->suppressions,
                                  .top = listing_top(&runs->listing)};
    TRY(filter_describe(&new->filter, new->trace, &data.part));
    return diff_page_write(&data, file);
}

static struct error *write_differences(struct runs *runs, FILE *file)
{
    if (runs->listing.json) {
        comparison_write_json(&runs->comparison, &runs->suppressions, listing_top(&runs->listing), file);
        return NULL;
    }
    const char *end = filter_end_name(&runs->inputs[SIDE_NEW].filter);
    bool differs = comparison_write_text(&runs->comparison, end, listing_top(&runs->listing), file);
    // Where nothing differs, standard output stays empty.
    suppressions_print(differs ? file : stderr, &runs->suppressions, end);
    if (!differs)
        TRY(trace_note(runs->inputs[SIDE_NEW].trace, "%s", explain_silence(&runs->comparison)));
    return NULL;
}

struct error *verb_diff(int argc, char **argv, int *status)
{
    (void)status;
    SCOPED_VALUE(runs_close) struct runs runs = {.verb = "diff"};
    struct input *input = &runs.inputs[SIDE_NEW];
    input->takes_window = input->takes_by = true;
    bool html = false;
    const char *path = NULL;
    const struct flag flags[] = {
        LISTING_FLAGS(runs.listing),
        {"html", 0, NULL, "Draw what changed as one web page", .given = &html},
        {"output", 'o', "FILE", "Where --html writes (default: " DEFAULT_PAGE "; - is standard output)",
         .path = &path},
        {0},
    };
    const struct command command = {
        "diff OLD NEW [OPTIONS]",
        "Show which sites hold more or less than before, at the peak and at exit.\n"
        "Each run is a trace, or a file that `report --json` wrote.\n"
        "With one trace, --from and --to, compare those two moments of it.",
        flags,
        .input = input,
        .example = "diff baseline.json trace",
    };
    struct operands operands;
    TRY(options_parse(&command, argc, argv, &operands));
    if (html && runs.listing.json)
        return error_format("diff takes --html or --json, not both");
    if (path && !html)
        return error_format("-o names the page of --html; add that, or redirect standard output");
    if (operands.count != 2 && !(operands.count == 1 && input->from && input->to))
        return error_format(
            "diff takes two runs, OLD and NEW, or one with --from and --to, and was given %zu",
            operands.count);

    const char *target = html && !path ? DEFAULT_PAGE : path;
    TRY(input_protect(target, operands.items, operands.count, PROTECT_PACKED_TOO));
    SCOPED(output_close) struct output *output = NULL;
    TRY(output_open(target, &output));
    TRY(operands.count == 1 ? runs_read_moments(&runs, operands.items[0])
                            : runs_read(&runs, operands.items[0], operands.items + 1, 1));
    TRY(html ? write_page(&runs, output_file(output)) : write_differences(&runs, output_file(output)));
    TRY(output_publish(output));
    runs_print_messages(&runs);
    if (html && !path)
        message_print("wrote ", DEFAULT_PAGE);
    return NULL;
}
