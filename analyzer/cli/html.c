#include "analyzer/output/html/html.h"

#include "analyzer/base/output.h"
#include "analyzer/cli/listing.h"
#include "analyzer/cli/message.h"
#include "analyzer/cli/question.h"
#include "analyzer/cli/verbs.h"
#include "analyzer/findings/suppress.h"
#include "analyzer/findings/verdict.h"

#define DEFAULT_PATH "gpumemtrace.html"

static struct error *write_page(const struct input *input, const char *path, const char *suppressions_path)
{
    SCOPED(output_close) struct output *output = NULL;
    TRY(output_open(path, &output));

    SCOPED_VALUE(suppressions_free) struct suppressions suppressions = {0};
    TRY(suppressions_read(&suppressions, suppressions_path));
    SCOPED_VALUE(summary_free) struct summary summary = {0};
    SCOPED_VALUE(page_data_free) struct page_data data = {0};
    TRY(page_data_start(&data, input->trace, &input->filter, &summary));
    TRY(question_answer(NULL, input, "html", &summary));
    TRY(summary_suppress(&summary, &suppressions));
    TRY(verdict_reach(&summary, input->trace));
    TRY(html_write(&data, output_file(output)));
    return output_publish(output);
}

struct error *verb_html(int argc, char **argv, int *status)
{
    (void)status;
    const char *path = NULL, *suppressions = NULL;
    const struct flag flags[] = {
        {"output", 'o', "FILE", "Where to write (default: " DEFAULT_PATH "; - is standard output)",
         .path = &path},
        SUPPRESSIONS_FLAG(&suppressions),
        {0},
    };
    SCOPED_VALUE(input_close) struct input input = {.takes_window = true};
    const struct command command = {
        "html TRACE... [OPTIONS]",
        "Draw the trace as one web page, which needs no network.",
        flags,
        .input = &input,
        .example = "html trace -o page.html",
    };
    struct operands operands;
    TRY(options_parse(&command, argc, argv, &operands));
    TRY(input_protect(path ? path : DEFAULT_PATH, operands.items, operands.count, PROTECT_PACKED_TOO));
    TRY(input_open(&input, operands.items, operands.count));
    TRY(write_page(&input, path ? path : DEFAULT_PATH, suppressions));
    input_print_messages(&input);
    if (!path)
        message_print("wrote ", DEFAULT_PATH);
    return NULL;
}
