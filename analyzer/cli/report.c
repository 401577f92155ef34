#include "analyzer/write/report.h"

#include <ctype.h>

#include "analyzer/analysis/suppress.h"
#include "analyzer/base/output.h"
#include "analyzer/base/text.h"
#include "analyzer/cli/question.h"
#include "analyzer/cli/verbs.h"

#define TEXT_TOP 5

struct request {
    const char *at;           // Or NULL.
    const char *suppressions; // Or NULL.
    struct operands traces;
    uint64_t top;
    bool top_given, json;
};

/** So that a shell reads it back as one word. */
static void print_quoted(FILE *file, const char *word)
{
    bool plain = true;
    for (const char *letter = word; *letter; letter++)
        plain &= isalnum((unsigned char)*letter) || strchr("+,-./:=@_", *letter);
    fputs(plain ? " " : " '", file);
    for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1) {
        text_print_bytes(file, word, (size_t)(quote - word));
        fputs("'\\''", file);
    }
    text_print(file, word);
    fputs(plain ? "" : "'", file);
}

static void print_next(FILE *file, const struct operands *traces)
{
    fputs("\nNext: gpumemtrace html", file);
    for (size_t i = 0; i < traces->count; i++)
        print_quoted(file, traces->items[i]);
    putc('\n', file);
}

static struct error *report(const struct request *request, const struct input *input)
{
    SCOPED_VALUE(suppressions_free) struct suppressions suppressions = {0};
    TRY(suppressions_read(&suppressions, request->suppressions));
    SCOPED_VALUE(summary_free) struct summary summary = {0};
    TRY(question_answer(request->at, input, "report", &summary));
    summary_suppress(&summary, &suppressions);
    if (!request->json)
        TRY(summary_merge_alike(&summary));

    SCOPED(output_close) struct output *output = NULL;
    TRY(output_open(NULL, &output));
    if (request->json) {
        report_write_json(&summary, request->top_given ? request->top : SIZE_MAX, output_file(output));
    } else {
        report_write_text(&summary, request->top, output_file(output));
        print_next(output_file(output), &request->traces);
    }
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
    const struct command command = {
        "report TRACE... [OPTIONS]",
        "Say who held each GPU's memory, and who moved it.",
        flags,
        .input = &input,
        .example = "report trace --at peak --top 10",
    };
    TRY(options_parse(&command, argc, argv, &request.traces));

    TRY(question_parse(request.at, &(struct question){0}));
    TRY(input_open(&input, request.traces.items, request.traces.count));
    TRY(report(&request, &input));
    input_print_messages(&input);
    return NULL;
}
