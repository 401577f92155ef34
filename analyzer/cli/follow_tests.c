/*
 * Judges each test of a running pytest, in one scan that lasts as long as the suite. The plugin sends a line
 * on stdin, and waits for a line of JSON. A line's fields are separated by tabs: a word, the POSITION and
 * DROPPED that the library has just given (see gpumemtrace/follow.h), and the word's own.
 *
 *     begin PEAK LEAK    A test begins, with these budgets: "=SIZE", or nothing. Gives {"error"}.
 *     pause, resume      What is allocated between the two is not the test's. Give {}.
 *     judge              Gives what output/report/test_verdict.h describes. The test goes on.
 */
#include "analyzer/cli/follow_tests.h"

#include <poll.h>

#include <gpumemtrace/follow.h>
#include <gpumemtrace/size.h>

#include "analyzer/base/json.h"
#include "analyzer/base/parse.h"
#include "analyzer/output/report/test_verdict.h"
#include "analyzer/trace/read/follow.h"

struct session {
    struct trace *trace;
    struct test_usage usage;
    struct test_budgets budgets;

    char *line;
    size_t capacity;
    char *word, *rest; // In the line.
    uint64_t dropped;

    // Since the test began.
    uint64_t dropped_before, folded_before;
    bool is_unwritten;
};

static void session_free(struct session *session)
{
    test_usage_free(&session->usage);
    trace_close(session->trace);
    free(session->line);
}

static char *next_field(struct session *session)
{
    return session->rest ? strsep(&session->rest, "\t\n") : "";
}

/** The plugin waits for each answer, so stdin's buffer never holds a second line. */
static struct error *await(void *state, int milliseconds, struct follow_stop *stop)
{
    struct session *session = state;
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, milliseconds) <= 0)
        return NULL;
    stop->is_set = true;
    stop->is_last = getline(&session->line, &session->capacity, stdin) < 0;
    if (stop->is_last)
        return NULL;
    session->rest = session->line;
    session->word = next_field(session);
    if (strcmp(session->word, "begin") == 0)
        session->is_unwritten = false;
    if (!parse_unsigned(next_field(session), &stop->position))
        session->is_unwritten = true;
    if (!parse_unsigned(next_field(session), &session->dropped))
        return error_format(GMT_FOLLOW_ARGUMENT " is for the pytest plugin");
    return NULL;
}

static struct error *begin(struct session *session, struct json *json)
{
    static const char *const keywords[] = {[TEST_PEAK] = "max_peak", [TEST_LEAK] = "max_leak"};
    test_usage_begin(&session->usage);
    session->dropped_before = session->dropped;
    session->folded_before = session->trace->folded.events;
    SCOPED(error_destroy) struct error *error = NULL;
    for (enum test_gauge gauge = 0; gauge < TEST_GAUGE_COUNT; gauge++) {
        const char *field = next_field(session);
        session->budgets.given[gauge] = *field;
        if (*field && !gmt_parse_size(field + 1, &session->budgets.limits[gauge]) && !error)
            error = error_format("%s takes a size such as 4096, \"512MiB\" or \"1.5GB\", not '%s'",
                                 keywords[gauge], field + 1);
    }
    json_string(json, "error", error ? error->message : NULL);
    return NULL;
}

static const char *find_loss(const struct session *session)
{
    if (session->is_unwritten || session->dropped != session->dropped_before)
        return "some of its calls could not be written to the trace";
    if (session->trace->folded.events != session->folded_before)
        return "some of its calls were compacted away before they were read";
    return NULL;
}

static struct error *answer(void *state)
{
    struct session *session = state;
    if (strcmp(session->word, "judge") == 0) {
        TRY(test_verdict_write(&session->usage, &session->budgets, find_loss(session), session->trace,
                               stdout));
    } else {
        struct json json = {.file = stdout};
        json_begin_object(&json, NULL);
        if (strcmp(session->word, "begin") == 0)
            TRY(begin(session, &json));
        session->usage.is_paused = strcmp(session->word, "pause") == 0;
        json_end_object(&json);
    }
    return putchar('\n') == EOF || fflush(stdout) != 0 ? error_errno("standard output") : NULL;
}

struct error *follow_tests_main(int argc, char **argv)
{
    if (argc != 1)
        return error_format(GMT_FOLLOW_ARGUMENT " is for the pytest plugin");
    SCOPED_VALUE(session_free) struct session session = {0};
    const struct accumulator accumulator = test_usage_accumulator(&session.usage);
    TRY(follow_open(argv[0], (struct follow_client){&session, await, answer}, &session.trace));
    return scan(session.trace, &FILTER_DEFAULT, &accumulator, 1);
}
