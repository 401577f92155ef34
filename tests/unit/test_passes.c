/*
 * How often each verb reads the events. The verbs are the real ones: the linker puts a wrapper around
 * trace_open(), which counts the replays of the trace's source.
 */
#include <fcntl.h>

#include "analyzer/cli/verbs.h"
#include "analyzer/model/trace.h"
#include "tests/unit/unit.h"

static char fits[] = RELEASE_FIXTURES "/demo.pack";
static char runs_out[] = RELEASE_FIXTURES "/job.pack";

static struct error *(*real_replay)(struct source *source, struct replay **result);
static unsigned passes;

static struct error *count_replay(struct source *source, struct replay **result)
{
    passes++;
    return real_replay(source, result);
}

struct error *real_open(char *const *paths, size_t count, struct trace **result) __asm__("__real_trace_open");
struct error *counting_open(char *const *paths, size_t count,
                            struct trace **result) __asm__("__wrap_trace_open");

struct error *counting_open(char *const *paths, size_t count, struct trace **result)
{
    TRY(real_open(paths, count, result));
    real_replay = (*result)->source->replay;
    (*result)->source->replay = count_replay;
    return NULL;
}

/** Run @verb on @words, which end with NULL, and throw away what it prints. */
static unsigned count_passes(struct error *(*verb)(int argc, char **argv, int *status), char **words)
{
    int count = 0, status = 0;
    while (words[count])
        count++;
    fflush(stdout);
    SCOPED(close) int kept = dup(STDOUT_FILENO);
    SCOPED(close) int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    passes = 0;
    optind = 0;
    struct error *error = verb(count, words, &status);
    fflush(stdout);
    dup2(kept, STDOUT_FILENO);
    assert_null(error);
    return passes;
}

#define PASSES(verb, ...) count_passes(verb_##verb, (char *[]){#verb, __VA_ARGS__, NULL})

TEST(report_reads_once_and_again_for_an_oom)
{
    assert_int_equal(PASSES(report, fits), 1);
    assert_int_equal(PASSES(report, fits, "--by", "line,api", "--where", "function!=main", "--json"), 1);
    assert_in_range(PASSES(report, runs_out, "--at", "peak"), 1, 2);
    assert_in_range(PASSES(report, runs_out), 1, 2);
}

TEST(check_reads_once_and_again_for_an_oom)
{
    assert_int_equal(PASSES(check, fits, "--max-peak", "1T"), 1);
    assert_in_range(PASSES(check, runs_out, "--max-peak", "1T"), 1, 2);
}

TEST(html_reads_at_most_twice)
{
    assert_in_range(PASSES(html, fits, "-o", "-"), 1, 2);
    assert_in_range(PASSES(html, runs_out, "-o", "-"), 1, 2);
}

TEST(sql_reads_at_most_twice)
{
    assert_in_range(PASSES(export, "sqlite", fits, "-o", "-"), 1, 2);
    assert_in_range(PASSES(export, "sqlite", runs_out, "-o", "-"), 1, 2);
    assert_in_range(PASSES(sql, fits, "SELECT 1 FROM events, blocks, origins, copies, MM LIMIT 1"), 1, 2);
    assert_int_equal(PASSES(sql, fits, "SELECT * FROM devices"), 1);
}

TEST(flame_graphs_read_once)
{
    assert_int_equal(PASSES(export, "folded", fits), 1);
    assert_int_equal(PASSES(export, "speedscope", runs_out), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(report_reads_once_and_again_for_an_oom),
        cmocka_unit_test(check_reads_once_and_again_for_an_oom),
        cmocka_unit_test(html_reads_at_most_twice),
        cmocka_unit_test(sql_reads_at_most_twice),
        cmocka_unit_test(flame_graphs_read_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
