#include "analyzer/base/text.h"
#include "analyzer/cli/doctor/checks.h"
#include "analyzer/cli/options.h"
#include "analyzer/cli/verbs.h"
#include "gpumemtrace/launch.h"

#define SECONDS_DEFAULT 30
#define SECONDS_MAX 3600

static struct error *examine(struct examination *examination, const char *output)
{
    check_library(examination);
    if (examination->libraries[0])
        check_mocks(examination);
    check_unwinder(examination);
    check_preloads(&examination->findings);
    check_tools(&examination->findings);

    // Trials write where the user's trace would go, unless that is already known to fail.
    const char *temporary = gmt_variable("TMPDIR");
    if (!check_output(&examination->findings, output, examination->place))
        (void)snprintf(examination->place, sizeof examination->place, "%s", temporary ? temporary : "/tmp");
    if (examination->has_mock) {
        TRY(check_capture(examination));
        TRY(check_python(examination));
    }
    return examination->libraries[0] ? check_gpus(examination) : NULL;
}

struct error *verb_doctor(int argc, char **argv, int *status __attribute__((unused)))
{
    const char *probe = gmt_variable(PROBE_VARIABLE), *output = gmt_variable("GPUMEMTRACE_OUTPUT");
    if (probe)
        probe_run(probe);

    struct examination examination = {.seconds = SECONDS_DEFAULT};
    const struct flag flags[] = {
        {"output", 'o', "DIR", "The trace folder to check (default: as for run)", .path = &output},
        {"timeout", 0, "SECONDS", "How long to wait for each driver (default: 30)",
         .number = &examination.seconds},
        {0},
    };
    const struct command command = {
        .usage = "doctor [OPTIONS]",
        .description =
            "Check that tracing can work here, and say how to fix what is wrong. This traces one small\n"
            "allocation on the mock GPU, and on each vendor's first GPU. A fault exits with 2.",
        .flags = flags,
        .example = "doctor -o traces",
    };
    struct operands operands;
    TRY(options_parse(&command, argc, argv, &operands));
    if (operands.count)
        return error_format("doctor takes only options, not '%s'", operands.items[0]);
    if (!examination.seconds || examination.seconds > SECONDS_MAX)
        return error_format("--timeout must be from 1 to %d", SECONDS_MAX);

    TRY(examine(&examination, output ? output : "."));
    if (examination.findings.faults)
        return error_format("doctor found %s",
                            text_counted(examination.findings.faults, "fault", "faults").text);
    puts("\nTracing can work here. Without a GPU, use `gpumemtrace run --mock-gpu`.");
    return NULL;
}
