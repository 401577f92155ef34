#include <math.h>

#include "analyzer/analysis/suppress.h"
#include "analyzer/base/output.h"
#include "analyzer/cli/input.h"
#include "analyzer/cli/verbs.h"
#include "analyzer/write/report.h"

#define TEXT_TOP 5
#define SECONDS_MAX 1e9

struct request {
    const char *at;           // Or NULL.
    const char *suppressions; // Or NULL.
    uint64_t top;
    bool top_given, json;
};

static struct error *parse_question(const char *text, struct question *question)
{
    static const enum instant_kind named[] = {INSTANT_PEAK, INSTANT_OOM, INSTANT_END};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        question->kind = named[i];
        if (strcmp(text, instant_kind_name(named[i])) == 0)
            return NULL;
    }
    char *end;
    double seconds = strtod(text, &end);
    if (end == text || *end || !(seconds >= 0 && seconds <= SECONDS_MAX))
        return error_format("--at takes peak, oom, end or seconds from the start, not \"%s\"", text);
    *question = (struct question){INSTANT_TIME, (uint64_t)llround(seconds * 1e9)};
    return NULL;
}

static struct error *report(const struct request *request, struct question question,
                            const struct input *input)
{
    TRY(trace_require(input->trace, HAS_ADDRESSES, "report"));
    if (question.kind == INSTANT_TIME)
        TRY(trace_require(input->trace, HAS_TIMES, "report --at SECONDS"));

    SCOPED_VALUE(suppressions_free) struct suppressions suppressions = {0};
    TRY(suppressions_read(&suppressions, request->suppressions));
    SCOPED_VALUE(summary_free) struct summary summary = {0};
    TRY(summary_build(&summary, input->trace, &input->selection, question));
    if (request->at && question.kind == INSTANT_OOM && !summary.first_oom)
        return error_format("%s: --at oom: no process ran out of memory", input->trace->path);
    summary_suppress(&summary, &suppressions);

    SCOPED(output_close) struct output *output = NULL;
    TRY(output_open(NULL, &output));
    if (request->json)
        report_write_json(&summary, request->top_given ? request->top : SIZE_MAX, output_file(output));
    else
        report_write_text(&summary, request->top, output_file(output));
    return output_publish(output);
}

struct error *verb_report(int argc, char **argv, int *status)
{
    (void)status;
    struct request request = {.top = TEXT_TOP};
    const struct flag flags[] = {
        {"at", 0, "WHEN", "peak, oom, end, or seconds from the start (default: the OOM, or else the peak)",
         .text = &request.at},
        {"top", 0, "N", "List N sites (default: 5, or all with --json)", .given = &request.top_given,
         .number = &request.top},
        SUPPRESSIONS_FLAG(&request.suppressions),
        {"json", 0, NULL, "Print JSON", .given = &request.json},
        {0},
    };
    SCOPED_VALUE(input_close) struct input input = {0};
    const struct command command = {"report TRACE... [OPTIONS]",
                                    "Say who held each GPU's memory, and who moved it.", flags,
                                    .input = &input};
    struct operands operands;
    TRY(options_parse(&command, argc, argv, &operands));

    struct question question = {.kind = INSTANT_OOM};
    if (request.at)
        TRY(parse_question(request.at, &question));
    TRY(input_open(&input, operands.items, operands.count));
    TRY(report(&request, question, &input));
    input_print_messages(&input);
    return NULL;
}
