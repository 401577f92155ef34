#include "analyzer/cli/run/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "analyzer/base/clock.h"
#include "analyzer/base/scoped.h"
#include "analyzer/cli/run/lookout.h"

// As shells have them.
#define STATUS_NOT_EXECUTABLE 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128

/** What we inherited and had to change, for the child to get back. */
struct inherited {
    sigset_t mask;
    struct sigaction child_action;
};

static const struct inherited *take_signals(sigset_t *taken)
{
    static struct inherited inherited;
    static bool are_taken;
    sigfillset(taken);
    // These stop a whole background job that touches the terminal, and the shell must see us stop too.
    sigdelset(taken, SIGTTIN);
    sigdelset(taken, SIGTTOU);
    if (are_taken)
        return &inherited;
    are_taken = true;
    sigprocmask(SIG_BLOCK, taken, &inherited.mask);
    // While SIGCHLD is ignored, the kernel discards the child's status.
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited.child_action);
    return &inherited;
}

static void isolate(int log)
{
    setsid();
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    int null = open("/dev/null", O_RDONLY);
    if (null > STDIN_FILENO) {
        dup2(null, STDIN_FILENO);
        close(null);
    }
}

static _Noreturn void become(char *const *command, const struct inherited *inherited, pid_t parent,
                             int report)
{
    // SIGKILL cannot be forwarded, and must not leave the program holding the GPU.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        (void)raise(SIGKILL);
    sigaction(SIGCHLD, &inherited->child_action, NULL);
    sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
    execvp(command[0], command);

    int cause = errno;
    _exit(write(report, &cause, sizeof cause) == sizeof cause ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE);
}

/** The other end of a pipe learns that the program has closed it only if we hold no copy. */
static void release_streams(void)
{
    int null = open("/dev/null", O_RDWR);
    if (null < 0)
        return;
    dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
    if (null > STDERR_FILENO)
        close(null);
}

static bool should_forward(const siginfo_t *signal, pid_t child)
{
    if (signal->si_code != SI_KERNEL)
        return signal->si_pid != child; // What the child sends to its group, it has itself.
    // A terminal signals the whole foreground group, except that a hang-up goes to the session's leader.
    // An alarm that was set before we were executed is ours alone.
    if (signal->si_signo == SIGALRM || (signal->si_signo == SIGHUP && getsid(0) == getpid()))
        return true;
    return getpgid(child) != getpgrp();
}

/** Let the blocked signal @number act on us. */
static void suffer(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    (void)raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

/** Whether the signal @number asks us to end. Under nohup, a hang-up does not. */
static bool is_interruption(int number)
{
    struct sigaction action;
    return (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) &&
           sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN;
}

/** The next signal, or a negative number if it is @lookout's turn first. */
static int await_signal(const sigset_t *taken, const struct lookout *lookout, siginfo_t *signal)
{
    if (!lookout)
        return sigwaitinfo(taken, signal);
    struct timespec rest = clock_timespec(lookout_rest(lookout));
    return sigtimedwait(taken, signal, &rest);
}

/** With a lookout, the command's orphans are our children too. */
static struct error *collect(struct ending *ending, bool with_orphans, bool *has_ended)
{
    int status;
    pid_t ended;
    while (!*has_ended && (ended = waitpid(with_orphans ? -1 : ending->pid, &status, WNOHANG))) {
        if (ended < 0)
            return error_errno("cannot wait for the program");
        *has_ended = ended == ending->pid;
        ending->wait_status = *has_ended ? status : 0;
    }
    return NULL;
}

static struct error *supervise(const struct supervision *supervision, const sigset_t *taken,
                               struct ending *ending)
{
    struct lookout *lookout = supervision->lookout;
    bool has_ended = false, is_interrupted = false;
    while (!has_ended && !ending->is_interrupted) {
        siginfo_t signal;
        // Once the user has interrupted it, the program ends in its own way.
        struct lookout *on_duty = is_interrupted ? NULL : lookout;
        int number = await_signal(taken, on_duty, &signal);
        if (number == SIGCHLD) {
            TRY(collect(ending, lookout, &has_ended));
        } else if (number > 0) {
            is_interrupted |= is_interruption(number);
            if (supervision->is_trial && is_interrupted)
                *ending = (struct ending){
                    .is_interrupted = true, .pid = ending->pid, .wait_status = W_EXITCODE(0, number)};
            else if (!supervision->is_trial && should_forward(&signal, ending->pid))
                kill(ending->pid, number);
            if (number == SIGTSTP)
                suffer(number);
        } else if (on_duty && lookout_take_turn(on_duty, ending->pid, &ending->stop)) {
            return NULL;
        }
    }
    if (lookout && (supervision->is_trial || is_interrupted))
        lookout_sweep(lookout, !supervision->is_trial);
    return NULL;
}

struct error *child_run(char *const *command, const struct supervision *supervision, struct ending *ending)
{
    *ending = (struct ending){0};
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return error_errno("%s: cannot start", command[0]);
    sigset_t taken;
    const struct inherited *inherited = take_signals(&taken);

    pid_t parent = getpid(), child = fork();
    if (child == 0 && supervision->is_trial)
        isolate(supervision->log);
    if (child == 0)
        become(command, inherited, parent, report[1]);
    struct error *error = child < 0 ? error_errno("%s: cannot start", command[0]) : NULL;
    close(report[1]);
    if (read(report[0], &ending->start_error, sizeof ending->start_error) != sizeof ending->start_error)
        ending->start_error = 0;
    close(report[0]);
    if (error)
        return error;

    ending->pid = child;
    if (!supervision->is_trial)
        release_streams();
    return supervise(supervision, &taken, ending);
}

int child_end_alike(const struct ending *ending)
{
    if (ending->start_error)
        return ending->start_error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
    if (WIFEXITED(ending->wait_status))
        return WEXITSTATUS(ending->wait_status);

    int number = WTERMSIG(ending->wait_status);
    prctl(PR_SET_DUMPABLE, 0); // Our core dump would overwrite the program's.
    (void)signal(number, SIG_DFL);
    suffer(number);
    return STATUS_SIGNALLED + number; // A container's first process cannot signal itself.
}
