#include "analyzer/base/output.h"
#include "analyzer/cli/export/formats.h"
#include "analyzer/cli/message.h"
#include "analyzer/cli/question.h"
#include "analyzer/cli/verbs.h"
#include "analyzer/output/export/regions/groups.h"
#include "analyzer/output/export/timeline/timeline.h"

#define INDENT_MAX 64
#define TOP_DEFAULT 5

static void announce(const char *text)
{
    message_print("", text);
}

static struct error *describe(char *text, size_t size)
{
    SCOPED(fclose) FILE *file = fmemopen(text, size, "w");
    TRY_MEMORY(file);
    fputs("Write a trace in the format of another tool. FORMAT is one of:", file);
    formats_describe(file);
    return NULL;
}

/** Of @flags, those that note being given belong to some formats only. */
static struct error *check_options(const struct format *format, const struct flag *flags,
                                   const struct export_request *request)
{
    for (const struct flag *flag = flags; flag->name; flag++)
        if (flag->given && *flag->given && !format_takes(format, flag->name))
            return error_format("export %s does not take --%s", format->name, flag->name);
    if (request->indent > INDENT_MAX)
        return error_format("--indent can be %d at most", INDENT_MAX);
    if (request->depth < 1 || request->depth > REGION_DEPTH_MAX)
        return error_format("--depth must be from 1 to %d", REGION_DEPTH_MAX);
    if (format->binary && !request->path && isatty(STDOUT_FILENO))
        return error_format("export %s is not text, so it cannot go to a terminal; give -o FILE",
                            format->name);
    return NULL;
}

static struct error *summarize(const struct export_request *request, struct summary *summary)
{
    const struct input input = {.trace = request->trace, .filter = *request->filter};
    return question_answer(request->at, &input, request->verb, summary);
}

static struct error *write_format(const struct format *format, struct export_request request,
                                  const struct input *input)
{
    char purpose[64];
    snprintf(purpose, sizeof purpose, "export %s", format->name);
    request.trace = input->trace;
    request.filter = &input->filter;
    request.by = &input->grouping;
    request.verb = purpose;
    request.summarize = request.at || !(input->trace->capabilities & HAS_SAMPLES) ? summarize : NULL;
    TRY(trace_require(input->trace, format->needs, purpose));
    if (request.at)
        TRY(trace_require(input->trace, HAS_ADDRESSES, "--at"));
    if (format->export)
        return format->export(&request);

    SCOPED(output_close) struct output *output = NULL;
    TRY(output_open(request.path, &output));
    TRY(format->write(&request, output_file(output)));
    return output_publish(output);
}

struct error *verb_export(int argc, char **argv, int *status)
{
    (void)status;
    struct export_request request = {.announce = announce, .top = TOP_DEFAULT, .depth = 1};
    const struct flag flags[] = {
        {"include-older", 0, NULL, "timeline: draw blocks older than the history too",
         .given = &request.include_older},
        {"nested", 0, NULL, "memcopy: add the HSA copies made inside HIP calls", .given = &request.nested},
        {"indent", 0, "N", "speedscope: indent each level by N spaces", .given = &request.is_indented,
         .number = &request.indent},
        {"top", 0, "N", "regions: name the N largest (default: 5)", .given = &(bool){false},
         .number = &request.top},
        {"depth", 0, "D", "regions: tell apart D levels of nesting (default: 1)", .given = &(bool){false},
         .number = &request.depth},
        {"net", 0, NULL, "regions: charge a free to the region that is open at the free",
         .given = &request.net},
        {"at", 0, "WHEN", "pprof, folded: the moment to look at, as for report", .given = &(bool){false},
         .text = &request.at},
        {"sample-type", 0, "TYPE", "pprof, folded: the weight to show (default: inuse_space)",
         .given = &(bool){false}, .text = &request.sample_type},
        {"output", 'o', "PATH", "Where to write (default: stdout, or ./" TIMELINE_FOLDER " for timeline)",
         .path = &request.path},
        {0},
    };
    char description[2048];
    TRY(describe(description, sizeof description));
    SCOPED_VALUE(input_close) struct input input = {.takes_window = true, .takes_by = true};
    const struct command command = {
        "export FORMAT TRACE... [OPTIONS]",
        description,
        flags,
        .input = &input,
        .example = "export speedscope trace -o trace.speedscope.json",
    };
    struct operands operands;
    const struct format *format;
    TRY(options_parse(&command, argc, argv, &operands));
    TRY(format_find(operands.items[0], &format));
    TRY(check_options(format, flags, &request));
    if (input.by && !format_takes(format, "by"))
        return error_format("export %s does not take --by", format->name);
    TRY(question_parse(request.at, &(struct moment){0}));

    TRY(input_protect(request.path, operands.items + 1, operands.count - 1, PROTECT_PACKED_TOO));
    TRY(input_open(&input, operands.items + 1, operands.count - 1));
    TRY(write_format(format, request, &input));
    input_print_messages(&input);
    return NULL;
}
