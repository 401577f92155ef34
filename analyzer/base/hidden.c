#include "analyzer/base/hidden.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "analyzer/base/scoped.h"
#include "analyzer/base/text.h"

// Newest first, so that a folder's files come before the folder.
static struct hidden *volatile unfinished;

static void remove_path(const char *path)
{
    if (unlink(path) != 0)
        rmdir(path);
}

static void remove_all_and_end(int signal_number)
{
    for (const struct hidden *hidden = unfinished; hidden; hidden = hidden->next)
        remove_path(hidden->path);
    raise(signal_number);
}

static void catch_ending_signals(void)
{
    static const int ending[] = {SIGHUP, SIGINT, SIGTERM};
    const struct sigaction action = {.sa_handler = remove_all_and_end, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(ending); i++) {
        struct sigaction old;
        if (sigaction(ending[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(ending[i], &action, NULL);
    }
}

/**
 * Returns what open() or mkdir() returns. Unlike mkstemp(), they give the permissions that the user expects.
 */
static int create(struct hidden *hidden, const char *place, bool folder)
{
    static unsigned serial;
    int folder_length = (int)(text_file_name(place) - place), result;
    catch_ending_signals();
    do {
        char *path;
        if (asprintf(&path, "%.*s.gpumemtrace.%d.%u", folder_length, place, (int)getpid(), serial++) < 0)
            return -1;

        result = folder ? mkdir(path, 0777) : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (result < 0) {
            free(path);
            continue;
        }
        *hidden = (struct hidden){path, unfinished};
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        unfinished = hidden;
    } while (result < 0 && errno == EEXIST);
    return result;
}

int hidden_create_file(struct hidden *hidden, const char *place)
{
    return create(hidden, place, false);
}

bool hidden_create_folder(struct hidden *hidden, const char *place)
{
    return create(hidden, place, true) == 0;
}

static void forget(struct hidden *hidden)
{
    struct hidden *volatile *link = &unfinished;
    while (*link != hidden)
        link = &(*link)->next;
    *link = hidden->next;
    free(TAKE(hidden->path));
}

bool hidden_reveal(struct hidden *hidden, const char *place)
{
    struct stat old;
    if (stat(place, &old) == 0 && S_ISREG(old.st_mode))
        chmod(hidden->path, old.st_mode & ACCESSPERMS);
    if (rename(hidden->path, place) != 0)
        return false;
    forget(hidden);
    return true;
}

void hidden_remove(struct hidden *hidden)
{
    if (!hidden->path)
        return;
    remove_path(hidden->path);
    forget(hidden);
}
