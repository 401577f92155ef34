#include "analyzer/cli/run/marker.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "analyzer/base/boot.h"
#include "analyzer/base/clock.h"
#include "analyzer/base/text.h"
#include "analyzer/cli/run/folder.h"
#include "analyzer/trace/read/launch.h"
#include "gpumemtrace/launch.h"

struct survey {
    uint64_t last_sequence;
    bool has_launch; // That of our environment.
    bool has_files;  // That are not hidden.
};

/** Whether @launch, which may be NULL, has the id @id. */
static bool has_id(const char *launch, const char *id)
{
    const char *rest = launch && id ? text_after(launch, id) : NULL;
    return rest && *rest == ':';
}

static struct survey survey_folder(const char *folder)
{
    struct survey survey = {0};
    SCOPED(closedir) DIR *listing = opendir(folder);
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        uint64_t sequence;
        const char *id;
        survey.has_files |= entry->d_name[0] != '.';
        if (!marker_name_parse(entry->d_name, &sequence, &id))
            continue;
        survey.last_sequence = sequence > survey.last_sequence ? sequence : survey.last_sequence;
        survey.has_launch |= has_id(gmt_variable(GMT_LAUNCH), id);
    }
    return survey;
}

static struct error *export_launch(char launch[GMT_LAUNCH_MAX])
{
    // An id that a traced ancestor made up for itself was nobody's choice.
    const char *run = gmt_variable("GPUMEMTRACE_RUN");
    bool is_chosen = run && !has_id(gmt_variable(GMT_LAUNCH), run);
    char id[GMT_ID_MAX];
    gmt_new_launch(launch);
    gmt_new_run_id(launch, id);
    TRY_MEMORY(setenv(GMT_LAUNCH, launch, 1) == 0 && setenv("GPUMEMTRACE_RUN", id, !is_chosen) == 0);
    return NULL;
}

static bool write_start(int file, const char *launch)
{
    struct utsname machine = {0};
    uname(&machine);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *run = gmt_variable("GPUMEMTRACE_RUN");
    return dprintf(file, "run %.*s\nlaunch %s\nhost %s\nboot %s\nmonotonic %" PRIu64 "\nrealtime %lld%09ld\n",
                   GMT_ID_MAX - 1, run ? run : "", launch, machine.nodename, boot_id().text,
                   clock_nanoseconds(), (long long)now.tv_sec, now.tv_nsec) > 0;
}

struct error *marker_begin(struct own_marker *marker, const char *folder)
{
    struct survey survey = survey_folder(folder);
    if (survey.has_launch && gmt_variable("GPUMEMTRACE_RUN"))
        return NULL;
    char launch[GMT_LAUNCH_MAX], name[GMT_LAUNCH_MAX + 32];
    TRY(export_launch(launch));
    (void)snprintf(name, sizeof name, MARKER_PREFIX "%" PRIu64 ".%.*s", survey.last_sequence + 1,
                   (int)strcspn(launch, ":"), launch);
    SCOPED(free) char *path = text_path_in(folder, name);
    TRY_MEMORY(path);

    // A rank that recorded nothing may have just removed the folder.
    (void)mkdir(folder, 0777);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return error_errno("%s: cannot write a trace there", folder);
    *marker = (struct own_marker){TAKE(path), file};
    // This kind of lock is not inherited. A file system that has none only leaves readers less sure.
    (void)fcntl(file, F_SETLK, &(struct flock){.l_type = F_WRLCK});
    if (write_start(file, launch))
        return NULL;
    struct error *error = error_errno("%s: cannot write a trace there", folder);
    unlink(marker->path);
    return error;
}

void marker_end(struct own_marker *marker, const char *folder, const struct ending *ending)
{
    if (!marker->path)
        return;
    bool signalled = !ending->start_error && WIFSIGNALED(ending->wait_status);
    int number = signalled ? WTERMSIG(ending->wait_status) : child_end_alike(ending);
    const struct stop *stop = &ending->stop;
    const char *key = stop->reason ? stop_reason_name(stop->reason) : signalled ? "signal" : "exit";
    (void)dprintf(marker->file, "end %" PRIu64 "\n%s %" PRIu64 "\n", clock_nanoseconds(), key,
                  stop->reason ? stop->steps : (uint64_t)number);
    // The peers of a rank that failed may yet record something.
    if ((!number || gmt_launcher_place().rank < 0) && !survey_folder(folder).has_files)
        marker_withdraw(marker);
}

void marker_withdraw(const struct own_marker *marker)
{
    if (marker->path)
        unlink(marker->path);
}

void marker_close(struct own_marker *marker)
{
    if (marker->path)
        close(marker->file);
    free(TAKE(marker->path));
}
