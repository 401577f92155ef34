#include "preload/notice.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/system.h"

static struct stat first_stderr;

void notice_initialize(void)
{
    file_status(STDERR_FILENO, &first_stderr);
}

static bool stderr_is_for_messages(void)
{
    struct stat now;
    struct winsize window;
    if (!file_status(STDERR_FILENO, &now))
        return false;
    return (now.st_dev == first_stderr.st_dev && now.st_ino == first_stderr.st_ino) ||
           syscall(SYS_ioctl, STDERR_FILENO, TIOCGWINSZ, &window) == 0;
}

void notice_print(const char *const *parts)
{
    KEEP_ERRNO;
    char line[768] = "gpumemtrace: ";
    size_t length = strlen(line);
    for (; *parts; parts++)
        for (const char *byte = *parts; *byte && length < sizeof line - 1; byte++)
            line[length++] = (char)((unsigned char)*byte < ' ' || *byte == 127 ? '?' : *byte);
    line[length++] = '\n';

    BLOCK_SIGNALS;
    if (stderr_is_for_messages() && syscall(SYS_write, STDERR_FILENO, line, length) < 0)
        signals_discard(errno);
}

const char *error_text(int error)
{
    static const char *const texts[] = {
        [EPERM] = "operation not permitted",
        [ENOENT] = "no such file or directory",
        [EIO] = "input/output error",
        [ENOMEM] = "out of memory",
        [EACCES] = "permission denied",
        [EEXIST] = "file exists",
        [ENOTDIR] = "not a directory",
        [ENFILE] = "too many open files",
        [EMFILE] = "too many open files",
        [EFBIG] = "file size limit reached",
        [ENOSPC] = "no space left on device",
        [EROFS] = "read-only file system",
        [ENAMETOOLONG] = "file name too long",
        [ELOOP] = "too many levels of symbolic links",
        [ETIMEDOUT] = "the file system does not answer",
        [ESTALE] = "stale file handle",
        [EDQUOT] = "disk quota exceeded",
    };
    return (size_t)error < COUNT(texts) && texts[error] ? texts[error] : "the file system refused";
}
