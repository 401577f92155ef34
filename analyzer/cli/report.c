#include "analyzer/output/report/report.h"

#include "analyzer/base/output.h"
#include "analyzer/cli/listing.h"
#include "analyzer/cli/question.h"
#include "analyzer/cli/shell.h"
#include "analyzer/cli/verbs.h"
#include "analyzer/findings/suppress.h"
#include "analyzer/findings/verdict.h"

#define NEXT_LINES 3

struct request {
    const char *at; // Or NULL.
    bool details;
    struct listing listing;
    struct operands traces;
};

static void print_command(FILE *file, const char *lead, const char *verb, const struct operands *traces)
{
    fprintf(file, "%s: gpumemtrace %s", lead, verb);
    for (size_t i = 0; i < traces->count; i++) {
        putc(' ', file);
        shell_print_path(file, traces->items[i]);
    }
}

/** Name the options that give what was left out. */
static void print_next(FILE *file, const struct summary *summary, const struct operands *traces, bool was_cut)
{
    bool has_roles = false, has_modules = false;
    VECTOR_FOR_EACH(entry, &summary->devices) {
        has_roles |= entry->at->role_sums.roles.count && !entry->at->by.count;
        has_modules |= entry->at->role_sums.modules.count > 0;
    }
    putc('\n', file);
    if (has_roles || was_cut) {
        print_command(file, "More", "report", traces);
        fprintf(file, "%s%s%s --by site or --at end\n", was_cut ? " --details," : "",
                has_roles && has_modules ? " --by module," : "", has_roles ? " --by operator," : "");
    }
    print_command(file, "Next", "html", traces);
    putc('\n', file);
}

static struct error *report(const struct request *request, const struct input *input)
{
    SCOPED_VALUE(suppressions_free) struct suppressions suppressions = {0};
    TRY(suppressions_read(&suppressions, request->listing.suppressions));
    SCOPED_VALUE(summary_free) struct summary summary = {0};
    summary_list_iterations(&summary, input->trace);
    TRY(question_answer(request->at, input, "report", &summary));
    TRY(summary_suppress(&summary, &suppressions));
    TRY(verdict_reach(&summary, input->trace));

    SCOPED(output_close) struct output *output = NULL;
    TRY(output_open(NULL, &output));
    if (request->listing.json) {
        report_write_json(&summary, listing_top(&request->listing), output_file(output));
    } else {
        // Whoever says how much to show gets all of it.
        bool has_details = request->details || request->listing.top_given || input->frames;
        struct report_form form = {listing_top(&request->listing), has_details, .lines_after = NEXT_LINES};
        TRY(report_write_text(&summary, &form, output_file(output)));
        print_next(output_file(output), &summary, &request->traces, form.was_cut);
    }
    return output_publish(output);
}

struct error *verb_report(int argc, char **argv, int *status)
{
    (void)status;
    struct request request = {0};
    const struct flag flags[] = {
        {"at", 0, "WHEN", "The moment to look at (default: the OOM, or else the peak)", .text = &request.at},
        {"details", 0, NULL, "Show every section whole, however long that is", .given = &request.details},
        LISTING_FLAGS(request.listing),
        {0},
    };
    SCOPED_VALUE(input_close) struct input input = {.takes_window = true, .takes_by = true};
    const struct command command = {
        "report TRACE... [OPTIONS]",
        "Say what filled each GPU's memory, and what would help.",
        flags,
        .input = &input,
        .example = "report trace --at peak --top 10",
    };
    TRY(options_parse(&command, argc, argv, &request.traces));

    struct moment moment;
    TRY(question_parse(request.at, &moment));
    input.survey.wants_iterations = moment.iteration;
    TRY(input_open(&input, request.traces.items, request.traces.count));
    TRY(report(&request, &input));
    input_print_messages(&input);
    return NULL;
}
