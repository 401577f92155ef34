#include "analyzer/cli/run/family.h"

#include <ctype.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <gpumemtrace/liveness.h>

#include "analyzer/base/clock.h"
#include "analyzer/base/parse.h"
#include "analyzer/cli/run/folder.h"

// A process that is inside a driver halts or dies only once it comes out.
#define FREEZE_WAIT_MAX (2 * NANOSECONDS_PER_SECOND)
#define DEATH_WAIT_MAX (60 * NANOSECONDS_PER_SECOND)
#define WAIT_STEP (2 * NANOSECONDS_PER_MILLISECOND)
#define ARGUMENTS_MAX 4096

/** Read the start of /proc/@pid/@name, end it with a NUL, and return its length. */
static size_t read_about(pid_t pid, const char *name, char *text, size_t size)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    long count = gmt_read_in(AT_FDCWD, path, text, size - 1);
    size_t length = count > 0 ? (size_t)count : 0;
    text[length] = '\0';
    return length;
}

void family_list_all(relatives *all)
{
    all->count = 0;
    SCOPED(closedir) DIR *listing = opendir("/proc");
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        uint64_t pid;
        char text[256]; // PID (NAME) STATE PARENT ...
        if (!parse_unsigned(entry->d_name, &pid) || !read_about((pid_t)pid, "stat", text, sizeof text))
            continue;
        const char *rest = strrchr(text, ')');
        if (rest && strlen(rest) > 4)
            (void)vector_push(all, (struct relative){(pid_t)pid, (pid_t)strtol(rest + 4, NULL, 10),
                                                     strchr("TtZX", rest[2])});
    }
}

static const struct relative *find(const relatives *list, pid_t pid)
{
    VECTOR_FOR_EACH(relative, list)
        if (relative->pid == pid)
            return relative;
    return NULL;
}

const struct relative *family_find(const struct family *family, pid_t pid)
{
    return find(&family->members, pid);
}

void family_list(struct family *family)
{
    SCOPED_VALUE(vector_free) relatives all = {0};
    family_list_all(&all);
    relatives *members = &family->members;
    members->count = 0;
    for (size_t next = 0; next <= members->count; next++) {
        pid_t parent = next ? members->items[next - 1].pid : getpid();
        VECTOR_FOR_EACH(process, &all)
            if (process->parent == parent && !find(&family->strangers, process->pid))
                (void)vector_push(members, *process);
    }
}

void family_begin(struct family *family)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    family_list(family);
    family->strangers = family->members;
    family->members = (relatives){0};
}

static void read_wording(pid_t pid, char text[ARGUMENTS_MAX])
{
    size_t length = read_about(pid, "cmdline", text, ARGUMENTS_MAX), kept = 0;
    for (size_t i = 0; i < length; i++)
        if (text[i] && !isdigit((unsigned char)text[i]))
            text[kept++] = text[i];
    text[kept] = '\0';
}

bool family_are_peers(const struct relative *first, const struct relative *second)
{
    if (first->parent != second->parent)
        return false;
    char left[ARGUMENTS_MAX], right[ARGUMENTS_MAX];
    read_wording(first->pid, left);
    read_wording(second->pid, right);
    return strcmp(left, right) == 0;
}

static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = WAIT_STEP}, NULL);
}

void family_freeze(struct family *family)
{
    for (uint64_t end = clock_nanoseconds() + FREEZE_WAIT_MAX;; pause_briefly()) {
        family_list(family);
        bool is_frozen = true;
        // One that looks dead may only have lost its first thread.
        VECTOR_FOR_EACH(member, &family->members)
            is_frozen &= kill(member->pid, SIGSTOP) != 0 || member->is_halted;
        if (is_frozen || clock_nanoseconds() > end)
            return;
    }
}

/** Children come first: the kernel wakes a stopped group with SIGHUP when it loses its parent. */
static size_t signal_all(const struct family *family, int number)
{
    size_t reached = 0;
    for (size_t i = family->members.count; i--;)
        reached += kill(family->members.items[i].pid, number) == 0;
    return reached;
}

void family_thaw(const struct family *family)
{
    signal_all(family, SIGCONT);
}

void family_kill(struct family *family)
{
    uint64_t end = clock_nanoseconds() + DEATH_WAIT_MAX;
    while (signal_all(family, SIGKILL) && clock_nanoseconds() < end) {
        pause_briefly();
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
        family_list(family);
    }
}

void family_free(struct family *family)
{
    vector_free(&family->members);
    vector_free(&family->strangers);
}
