#include "analyzer/cli/fit/trial.h"

#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>

#include "analyzer/base/text.h"
#include "analyzer/cli/run/gaps.h"
#include "analyzer/cli/run/lookout.h"
#include "analyzer/cli/run/marker.h"
#include "analyzer/cli/run/salvage.h"
#include "analyzer/cli/run/witness.h"
#include "analyzer/findings/dry_run/dry_run.h"
#include "analyzer/findings/failures.h"
#include "analyzer/import/open.h"
#include "gpumemtrace/launch.h"

#define OUTPUT_SHOWN 8192 // Bytes. A launcher's own account comes after the traceback of its rank.
#define FOLDERS_OPEN_MAX 8

struct scratch {
    char *folder; // Absolute.
    int log;
    VECTOR(char *) words;
};

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    (void)remove(path);
    return 0;
}

static void scratch_close(struct scratch *scratch)
{
    if (scratch->log >= 0)
        close(scratch->log);
    if (scratch->folder)
        nftw(scratch->folder, remove_entry, FOLDERS_OPEN_MAX, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    free(scratch->folder);
    VECTOR_FOR_EACH(word, &scratch->words)
        free(*word);
    vector_free(&scratch->words);
}

static struct error *scratch_open(struct scratch *scratch)
{
    const char *parent = gmt_variable("TMPDIR");
    parent = parent && *parent == '/' ? parent : "/tmp";
    SCOPED(free) char *folder = text_path_in(parent, "gpumemtrace.fit.XXXXXX");
    TRY_MEMORY(folder);
    if (!mkdtemp(folder))
        return error_errno("%s: cannot make a folder for scratch traces", parent);
    scratch->folder = TAKE(folder);
    SCOPED(free) char *log = text_path_in(scratch->folder, ".output");
    TRY_MEMORY(log && setenv("GPUMEMTRACE_OUTPUT", scratch->folder, 1) == 0);
    scratch->log = open(log, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    return scratch->log < 0 ? error_errno("%s", log) : NULL;
}

static char *substitute(const char *word, uint64_t value)
{
    char *result = NULL;
    size_t size;
    FILE *file = open_memstream(&result, &size);
    if (!file)
        return NULL;
    for (const char *place; (place = strstr(word, PLACEHOLDER)); word = place + strlen(PLACEHOLDER))
        fprintf(file, "%.*s%" PRIu64, (int)(place - word), word, value);
    fputs(word, file);
    return fclose(file) == 0 ? result : NULL;
}

static struct error *trace_command(struct scratch *scratch, const char *task, struct ending *ending)
{
    SCOPED_VALUE(marker_close) struct own_marker marker = {0};
    SCOPED(lookout_close) struct lookout *lookout = NULL;
    SCOPED(free) char *folder = realpath(scratch->folder, NULL);
    if (!folder)
        return error_errno("%s", scratch->folder);
    TRY(marker_begin(&marker, folder));
    TRY(lookout_open(folder, task, &lookout));
    TRY(child_run(scratch->words.items, &(struct supervision){lookout, true, scratch->log}, ending));
    gaps_collect(folder);
    marker_end(&marker, folder, ending);
    witness_deaths(folder, ending->pid, ending->wait_status);
    salvage_rings(folder);
    return NULL;
}

static void show_output(int log)
{
    char text[OUTPUT_SHOWN];
    off_t size = lseek(log, 0, SEEK_END), start = size > OUTPUT_SHOWN ? size - OUTPUT_SHOWN : 0;
    ssize_t count = pread(log, text, sizeof text, start);
    if (count <= 0)
        return;
    const char *cut = start ? memchr(text, '\n', (size_t)count - 1) : NULL, *first = cut ? cut + 1 : text;
    (void)fwrite(first, 1, (size_t)(text + count - first), stderr);
    if (text[count - 1] != '\n')
        fputc('\n', stderr);
}

static struct error *explain_failure(const struct trial *trial)
{
    int status = trial->ending.wait_status;
    return error_format("with %" PRIu64 " the command %s %d, and not for want of GPU memory",
                        trial->attempt.value,
                        WIFEXITED(status) ? "exited with status" : "was ended by signal",
                        WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
}

/** A run that did not run out of memory has fitted only if it did its work. */
static struct error *vouch(struct trial *trial, const struct trace *trace, const char *lower_bound)
{
    if (trial->ending.wait_status)
        return explain_failure(trial);
    uint64_t value = trial->attempt.value;
    VECTOR_FOR_EACH(process, &trace->processes)
        if (trial->ending.stop.reason && process->rank != NO_RANK && process->ending.status)
            return error_format("with %" PRIu64 " rank %" PRId64 " failed, and not for want of GPU memory",
                                value, process->rank);
    if (!trial->attempt.demand.peak_reserved)
        return error_format("with %" PRIu64 " the command took no GPU memory", value);
    VECTOR_FOR_EACH(gap, &trace->gaps)
        if (!lower_bound && strcmp(gap->kind, GAP_STOPPED) != 0 && strcmp(gap->kind, GAP_SUSPECT) != 0)
            lower_bound = gap->summary;
    if (!lower_bound && trial->ending.stop.reason > STOP_STEADY)
        lower_bound = trial->ending.stop.reason == STOP_GROWING
                          ? "memory was still growing, so a longer run may not fit"
                          : "the steps differ in size, so give the command its longest input";
    TRY_MEMORY(!lower_bound || (trial->lower_bound = strdup(lower_bound)));
    return NULL;
}

static struct error *judge(char *folder, struct trial *trial)
{
    SCOPED(trace_close) struct trace *trace = NULL;
    SCOPED(error_destroy) struct error *unread = trace_open(&folder, 1, &trace);
    if (unread && trial->ending.wait_status)
        return explain_failure(trial);
    if (unread)
        return error_format("with %" PRIu64 " no GPU memory call was recorded: %s", trial->attempt.value,
                            unread->message);

    SCOPED_VALUE(failures_free) struct failures failures = {0};
    SCOPED_VALUE(dry_run_free) struct dry_run dry_run = {0};
    SCOPED_VALUE(demand_meter_free)
    struct demand_meter meter = {&trial->attempt.demand, .failures = &failures};
    const struct accumulator accumulators[] = {
        failures_accumulator(&failures),
        dry_run_accumulator(&dry_run, trace, NULL),
        demand_accumulator(&meter),
    };
    TRY(scan(trace, &FILTER_DEFAULT, accumulators, COUNT_OF(accumulators)));
    trial->attempt.fits = true;
    VECTOR_FOR_EACH(failure, &failures.all) {
        trial->attempt.fits &= !failure->is_oom;
        // A pool that empties its cache and tries again tells the program nothing.
        trial->recovered |=
            (failure->event.flags & (EVENT_OUT_OF_MEMORY | EVENT_BACKS_POOL)) == EVENT_OUT_OF_MEMORY;
    }
    return trial->attempt.fits ? vouch(trial, trace, dry_run.lower_bound) : NULL;
}

struct error *trial_run_value(char *const *command, const char *task, struct trial *trial)
{
    SCOPED_VALUE(scratch_close) struct scratch scratch = {.log = -1};
    for (char *const *word = command; *word; word++)
        TRY_MEMORY(vector_push(&scratch.words, substitute(*word, trial->attempt.value)) &&
                   scratch.words.items[scratch.words.count - 1]);
    TRY_MEMORY(vector_push(&scratch.words, NULL));
    TRY(scratch_open(&scratch));
    TRY(trace_command(&scratch, task, &trial->ending));
    if (trial->ending.is_interrupted)
        return NULL;
    if (trial->ending.start_error)
        return error_format("%s: %s", scratch.words.items[0], strerror(trial->ending.start_error));
    struct error *error = judge(scratch.folder, trial);
    if (error)
        show_output(scratch.log);
    return error;
}

void trial_free(struct trial *trial)
{
    free(TAKE(trial->lower_bound));
}
