#include "analyzer/cli/doctor/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "analyzer/cli/run/folder.h"
#include "analyzer/cli/run/preload.h"
#include "analyzer/cli/run/salvage.h"

#define GRACE_SECONDS 2 // A process that is stuck inside a driver can outlast SIGKILL.

/** The child's ends of what it tells us. */
struct channels {
    int report, messages, start_error;
};

static struct error *prepare_environment(const struct trial *trial, const char *folder)
{
    // Whatever these say, the mock must have a GPU with room on it.
    static const char *const mock_settings[] = {"CUDA_VISIBLE_DEVICES", "GPUMEMTRACE_MOCK_GPUS",
                                                "GPUMEMTRACE_MOCK_MEMORY", "GPUMEMTRACE_MOCK_SHARED",
                                                "GPUMEMTRACE_MOCK_CONTEXT_MEMORY"};
    for (size_t i = 0; trial->on_mock && i < COUNT_OF(mock_settings); i++)
        unsetenv(mock_settings[i]);
    TRY_MEMORY(setenv("GPUMEMTRACE_OUTPUT", folder, 1) == 0);
    TRY_MEMORY(!trial->probe || setenv(PROBE_VARIABLE, trial->probe, 1) == 0);
    return trial->traced ? preload_export(trial->on_mock) : NULL;
}

static _Noreturn void become(const struct trial *trial, const char *folder, const struct channels *channels,
                             const sigset_t *mask)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    sigprocmask(SIG_SETMASK, mask, NULL);

    int start_error = fcntl(channels->start_error, F_DUPFD_CLOEXEC, PROBE_DESCRIPTOR + 1);
    int report = fcntl(channels->report, F_DUPFD_CLOEXEC, PROBE_DESCRIPTOR + 1);
    dup2(channels->messages, STDERR_FILENO);
    int null = open("/dev/null", O_RDWR);
    dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
    dup2(report, PROBE_DESCRIPTOR);

    struct error *error = prepare_environment(trial, folder);
    if (error) {
        dprintf(STDERR_FILENO, "%s\n", error->message);
        _exit(EXIT_FAILURE);
    }
    if (trial->probe)
        execl("/proc/self/exe", "gpumemtrace", "doctor", (char *)NULL);
    else
        execvp(trial->command[0], trial->command);
    int cause = errno;
    _exit(write(start_error, &cause, sizeof cause) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

/** Whether @child ended within @seconds. It is not reaped, so its group's id stays its own. */
static bool await(pid_t child, const sigset_t *signals, uint64_t seconds, siginfo_t *end)
{
    for (;;) {
        end->si_pid = 0;
        if (waitid(P_PID, (id_t)child, end, WEXITED | WNOHANG | WNOWAIT) != 0 || end->si_pid)
            return true;
        int number = sigtimedwait(signals, NULL, &(struct timespec){.tv_sec = (time_t)seconds});
        if (number == SIGCHLD || (number < 0 && errno == EINTR))
            continue;
        if (number > 0)
            (void)raise(number); // It stays pending until we have cleaned up.
        return false;
    }
}

static void supervise(pid_t child, const sigset_t *signals, uint64_t seconds, struct trial_result *result)
{
    siginfo_t end = {0};
    setpgid(child, child);
    if (!await(child, signals, seconds, &end))
        (void)snprintf(result->ending, sizeof result->ending, "had not ended after %u s", (unsigned)seconds);
    else if (end.si_code != CLD_EXITED)
        (void)snprintf(result->ending, sizeof result->ending, "died of a signal (%s)",
                       strsignal(end.si_status));
    else if (end.si_status)
        (void)snprintf(result->ending, sizeof result->ending, "exited with %d", end.si_status);

    kill(-child, SIGKILL);
    sigset_t only_child;
    sigemptyset(&only_child);
    sigaddset(&only_child, SIGCHLD);
    await(child, &only_child, GRACE_SECONDS, &end);
    waitpid(child, NULL, WNOHANG);
}

static void read_last_line(int file, char *line, size_t size)
{
    off_t length = lseek(file, 0, SEEK_END), room = (off_t)size - 1;
    ssize_t count = pread(file, line, size - 1, length > room ? length - room : 0);
    while (count > 0 && line[count - 1] == '\n')
        count--;
    line[count > 0 ? count : 0] = '\0';
    const char *start = strrchr(line, '\n');
    if (start)
        memmove(line, start + 1, strlen(start));
}

static struct error *run_in(char *folder, const struct trial *trial, const sigset_t *signals,
                            const sigset_t *mask, struct trial_result *result)
{
    SCOPED(close) int report = memfd_create("report", MFD_CLOEXEC);
    SCOPED(close) int messages = memfd_create("messages", MFD_CLOEXEC);
    SCOPED(close) int start_error = memfd_create("start error", MFD_CLOEXEC);
    pid_t child = report < 0 || messages < 0 || start_error < 0 ? -1 : fork();
    if (child < 0)
        return error_errno("cannot start a process");
    if (child == 0)
        become(trial, folder, &(struct channels){report, messages, start_error}, mask);
    supervise(child, signals, trial->seconds, result);

    if (pread(report, &result->report, sizeof result->report, 0) < 0 ||
        pread(start_error, &result->start_error, sizeof result->start_error, 0) < 0)
        return error_errno("cannot read what a process reported");
    read_last_line(messages, result->said, sizeof result->said);
    salvage_rings(folder);
    evidence_read(folder, &result->evidence);
    return NULL;
}

static void remove_trace(const char *folder)
{
    SCOPED(closedir) DIR *listing = opendir(folder);
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    rmdir(folder);
}

static void choose_signals(sigset_t *signals)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigemptyset(signals);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(signals, endings[i]);
    }
    sigaddset(signals, SIGCHLD);
    (void)signal(SIGCHLD, SIG_DFL); // While it is ignored, the kernel discards the child's status.
}

struct error *trial_run(const struct trial *trial, struct trial_result *result)
{
    *result = (struct trial_result){0};
    char *name;
    TRY_MEMORY(asprintf(&name, "%s/gpumemtrace.doctor.XXXXXX", trial->place) >= 0);
    SCOPED(free) char *folder = name;

    sigset_t signals, mask;
    choose_signals(&signals);
    sigprocmask(SIG_BLOCK, &signals, &mask);
    struct error *error;
    if (mkdtemp(folder)) {
        error = run_in(folder, trial, &signals, &mask, result);
        remove_trace(folder);
    } else {
        error = error_errno("%s: cannot make a folder for a trial trace", trial->place);
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return error;
}
