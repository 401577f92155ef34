#include "analyzer/trace/read/gaps.h"

#include <dirent.h>
#include <sys/stat.h>

#include "analyzer/base/clock.h"
#include "analyzer/base/parse.h"
#include "analyzer/base/text.h"

static const struct cause {
    const char *name, *kind, *before, *after; // The last two go around the subject.
} causes[] = {
    {GMT_GAP_ENVIRONMENT, GAP_UNRECORDED, "",
     " could reach a GPU, and was started without this run's LD_PRELOAD or GPUMEMTRACE_OUTPUT"},
    {GMT_GAP_LOADER, GAP_UNRECORDED, "",
     " could reach a GPU, and is static or set-user-id, or cannot load the library"},
    {GMT_GAP_PLUGIN, GAP_UNRECORDED, "", " could reach a GPU, and was loaded where its calls are not seen"},
    {GMT_GAP_UNWRITABLE, GAP_UNRECORDED, "", " could not write to the trace folder"},
    {GMT_GAP_SUSPECT, GAP_SUSPECT, "", " was not recorded"},
    {GMT_GAP_SIGNAL, GAP_FAILED, "a process crashed with signal ", ""},
};

bool gap_name_parse(const char *name, struct gap_name *result)
{
    _Static_assert(sizeof result->run == 96 && sizeof result->subject == 69, "the widths below");
    if (!name || sscanf(name, "%15[a-z],%95[^,],%68s", result->cause, result->run, result->subject) != 3)
        return false;
    char *suffix = strrchr(result->subject, '.');
    if (!suffix || strcmp(suffix, GMT_GAP_SUFFIX) != 0)
        return false;
    *suffix = '\0';
    return true;
}

bool gap_is_of_run(const struct gap_name *name, const char *run)
{
    char plain[GMT_ID_MAX];
    gmt_gap_part(plain, run, sizeof plain - 1);
    return strcmp(name->run, plain) == 0;
}

/** When it was left, on the wall clock. Copying a file changes its date, so that serves only if it is empty.
 */
static uint64_t read_time(const char *folder, const char *name)
{
    SCOPED(free) char *path = text_path_in(folder, name);
    struct stat status;
    if (!path || lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    char digits[24] = {0};
    size_t size;
    uint64_t time;
    error_destroy(file_read(path, 0, sizeof digits - 1, digits, &size));
    return parse_unsigned(digits, &time)
               ? time
               : (uint64_t)status.st_mtim.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)status.st_mtim.tv_nsec;
}

/** A launcher's run id may be used again, and a launch's own id starts with its time: SECONDS.NANOSECONDS. */
static bool is_of_earlier_use(const struct preamble *identity, uint64_t time)
{
    if (!*identity->launch || text_after(identity->launch, identity->run))
        return false;
    char *end;
    uint64_t seconds = strtoull(identity->launch, &end, 10);
    return *end == '.' && time < seconds * NANOSECONDS_PER_SECOND + strtoull(end + 1, NULL, 10);
}

static struct error *add_gap(struct trace *trace, const struct gap_name *name, uint64_t time)
{
    struct cause cause = {.kind = GAP_UNRECORDED, .before = "", .after = " is missing from the trace"};
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (strcmp(causes[i].name, name->cause) == 0)
            cause = causes[i];
    return gaps_add(&trace->gaps, trace, (struct gap){cause.kind, .time = time}, "%s%s%s", cause.before,
                    name->subject, cause.after);
}

static struct error *take_file(struct trace *trace, const recordings *all, const char *folder,
                               const char *file, const char *prefix)
{
    struct gap_name name;
    if (!gap_name_parse(text_after(file, prefix), &name))
        return NULL;
    uint64_t time = read_time(folder, file);
    VECTOR_FOR_EACH(recording, all) {
        const struct preamble *identity = &recording->identity;
        if (!gap_is_of_run(&name, identity->run) || is_of_earlier_use(identity, time))
            continue;
        uint64_t since = time > identity->realtime ? time - identity->realtime : 0;
        return add_gap(trace, &name, since ? identity->monotonic + recording->clock_shift + since : 0);
    }
    if (*prefix)
        return NULL;

    // A later run may have left nothing else, and then this one must not pass in its place.
    VECTOR_FOR_EACH(recording, all)
        if (time <= recording->identity.realtime + (recording->last_time - recording->identity.monotonic))
            return NULL;
    return add_gap(trace, &name, UINT64_MAX);
}

static struct error *search(struct trace *trace, const recordings *all, const char *folder,
                            const char *prefix)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    struct error *error = NULL;
    for (int i = 0; i < count; i++) {
        if (!error)
            error = take_file(trace, all, folder, entries[i]->d_name, prefix);
        free(entries[i]);
    }
    free(entries);
    return error;
}

/** Each rank may have a `run` of its own, and the first speaks for all. */
static struct error *add_stop(struct trace *trace, struct stop stop)
{
    VECTOR_FOR_EACH(gap, &trace->gaps)
        if (strcmp(gap->kind, GAP_STOPPED) == 0)
            return NULL;
    return gaps_add(&trace->gaps, trace, (struct gap){.kind = GAP_STOPPED}, "%s", stop_describe(stop).text);
}

/** A command such as a launcher may have no event, and so no trace that could tell how it ended. */
static struct error *judge_command(struct trace *trace, const struct command_ending *command)
{
    if (command->state == COMMAND_LOST || command->state == COMMAND_RUNNING)
        return gaps_add(&trace->gaps, trace, (struct gap){.kind = GAP_UNFINISHED},
                        "the command %s still running",
                        command->state == COMMAND_LOST ? "was killed or is" : "is");
    if (command->state == COMMAND_STOPPED)
        return add_stop(trace, command->stop);
    if (!command->number)
        return NULL;
    return gaps_add(&trace->gaps, trace, (struct gap){.kind = GAP_FAILED}, "the command %s %d",
                    command->state == COMMAND_EXITED ? "exited with status" : "was ended by signal",
                    command->number);
}

struct error *gaps_find(struct trace *trace, const recordings *all)
{
    VECTOR_FOR_EACH(command, &trace->commands)
        TRY(judge_command(trace, command));
    // Files that are named one by one come without their marker.
    VECTOR_FOR_EACH(process, &trace->processes)
        if (process->ending.kind == ENDING_STOPPED)
            TRY(add_stop(trace, (struct stop){0}));
    SCOPED_VALUE(interner_free) struct interner folders = {0};
    VECTOR_FOR_EACH(recording, all) {
        const char *path = recording->identity.path;
        size_t known = folders.entries.count;
        const char *folder = intern_text(&folders, path, (size_t)(text_file_name(path) - path));
        TRY_MEMORY(folder);
        if (folders.entries.count > known)
            TRY(search(trace, all, *folder ? folder : ".", ""));
    }
    return search(trace, all, GMT_GAP_SHARED_FOLDER, GMT_GAP_SHARED_PREFIX);
}
