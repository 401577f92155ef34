#include "analyzer/cli/run/keeper.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "analyzer/base/clock.h"
#include "analyzer/base/parse.h"
#include "analyzer/base/text.h"
#include "analyzer/cli/message.h"
#include "analyzer/cli/run/child.h"
#include "analyzer/cli/run/inventory.h"
#include "analyzer/fold/fold.h"
#include "gpumemtrace/launch.h"

#define PAUSE_MILLISECONDS 50
#define PAUSE_PER_LISTING 10 // A folder of many ranks is slow to list, and is listed less often.
#define PAUSE_MILLISECONDS_MAX 1000
#define RETRY_TIME NANOSECONDS_PER_SECOND
#define RETRIES_MAX 2
#define FAILURES_MAX 3

struct duty {
    struct inventory inventory;
    char lock_path[PATH_MAX + GMT_KEEPER_NAME_MAX];
    int lock;
    uint64_t limit;
    uint64_t floor, folded_at; // The size that the last fold left, and when.
    unsigned retries, failures;
    bool has_warned;
};

static bool lock_byte(int file, int command, short type, off_t byte)
{
    return fcntl(file, command, &(struct flock){.l_type = type, .l_start = byte, .l_len = 1}) == 0;
}

/** The last keeper to leave removes the file, perhaps between our opening and locking it. */
static struct error *announce(struct duty *duty)
{
    for (;;) {
        struct stat held, named;
        duty->lock = open(duty->lock_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (duty->lock < 0 || !lock_byte(duty->lock, F_OFD_SETLKW, F_RDLCK, GMT_KEEPER_PRESENT) ||
            fstat(duty->lock, &held) != 0)
            return error_errno("%s: --max-size needs a lock on this file", duty->lock_path);
        if (stat(duty->lock_path, &named) == 0 && named.st_ino == held.st_ino)
            return NULL;
        close(duty->lock);
    }
}

/**
 * Half of the limit is room for what is written during a fold. A fold leaves the latest events alone, so
 * after a burst another is worth trying even if nothing was added.
 */
static bool is_due(const struct duty *duty, bool is_last)
{
    uint64_t size = duty->inventory.size;
    if (is_last || size <= duty->limit / 2)
        return size > duty->limit;
    return size > duty->floor + duty->limit / 8 ||
           (duty->retries < RETRIES_MAX && clock_nanoseconds() > duty->folded_at + RETRY_TIME);
}

static struct error *fold(struct duty *duty, bool is_last)
{
    uint64_t listed = clock_nanoseconds();
    TRY(inventory_take(&duty->inventory));
    if (!is_due(duty, is_last))
        return NULL;
    duty->retries = duty->inventory.size > duty->floor + duty->limit / 8 ? 0 : duty->retries + 1;
    TRY(fold_files(duty->inventory.paths.items, duty->inventory.paths.count, listed));
    TRY(inventory_take(&duty->inventory));
    duty->floor = duty->inventory.size;
    duty->folded_at = clock_nanoseconds();
    duty->failures = 0;
    if (duty->floor > duty->limit && (is_last || duty->retries == RETRIES_MAX) && !duty->has_warned) {
        duty->has_warned = true;
        message_print("warning: --max-size is too small: what cannot be folded takes ",
                      text_size(duty->floor).text);
    }
    return NULL;
}

/** Each rank may have a keeper, and whichever comes first folds for all of the host's. */
static struct error *tend(struct duty *duty, bool is_last, int *pause)
{
    uint64_t start = clock_nanoseconds();
    TRY(inventory_take(&duty->inventory));
    uint64_t wanted =
        PAUSE_MILLISECONDS + (clock_nanoseconds() - start) * PAUSE_PER_LISTING / NANOSECONDS_PER_MILLISECOND;
    *pause = wanted < PAUSE_MILLISECONDS_MAX ? (int)wanted : PAUSE_MILLISECONDS_MAX;
    duty->floor = duty->inventory.size < duty->floor ? duty->inventory.size : duty->floor;
    if (!is_due(duty, is_last) ||
        !lock_byte(duty->lock, is_last ? F_OFD_SETLKW : F_OFD_SETLK, F_WRLCK, GMT_KEEPER_FOLDING))
        return NULL;
    struct error *error = fold(duty, is_last);
    lock_byte(duty->lock, F_OFD_SETLK, F_UNLCK, GMT_KEEPER_FOLDING);
    return error;
}

static _Noreturn void keep(struct duty *duty, int leash)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    child_release_streams();
    int pause = PAUSE_MILLISECONDS;
    for (bool is_last = false; !is_last && duty->failures < FAILURES_MAX;) {
        is_last = poll(&(struct pollfd){.fd = leash, .events = POLLIN}, 1, pause) > 0;
        SCOPED(error_destroy) struct error *error = tend(duty, is_last, &pause);
        if (error && (++duty->failures == FAILURES_MAX || is_last))
            message_print("warning: cannot fold the trace, so recording stops at --max-size: ",
                          error->message);
    }
    lock_byte(duty->lock, F_OFD_SETLK, F_UNLCK, GMT_KEEPER_PRESENT);
    if (lock_byte(duty->lock, F_OFD_SETLK, F_WRLCK, GMT_KEEPER_PRESENT))
        unlink(duty->lock_path);
    _exit(0);
}

struct error *keeper_start(struct keeper *keeper, const char *folder)
{
    struct duty duty = {.inventory = {.folder = folder, .run = gmt_variable("GPUMEMTRACE_RUN")}};
    const char *limit = gmt_variable("GPUMEMTRACE_MAX_SIZE");
    if (!limit || !parse_unsigned(limit, &duty.limit))
        return NULL;
    gmt_keeper_name(stpcpy(stpcpy(duty.lock_path, folder), "/"));
    struct error *error = announce(&duty);
    SCOPED(close) int lock = duty.lock;
    TRY(error);

    int leash[2];
    if (pipe2(leash, O_CLOEXEC) != 0)
        return error_errno("--max-size: cannot start");
    pid_t pid = fork();
    if (pid == 0) {
        close(leash[1]);
        keep(&duty, leash[0]);
    }
    error = pid < 0 ? error_errno("--max-size: cannot start") : NULL;
    close(leash[0]);
    if (error)
        close(leash[1]);
    else
        *keeper = (struct keeper){pid, leash[1]};
    return error;
}

void keeper_stop(struct keeper *keeper)
{
    if (!keeper->pid)
        return;
    close(keeper->leash);
    waitpid(keeper->pid, NULL, 0);
    keeper->pid = 0;
}
