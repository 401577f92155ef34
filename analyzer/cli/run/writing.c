#include "analyzer/cli/run/writing.h"

#include <sys/stat.h>

#include <gpumemtrace/limit.h>
#include <gpumemtrace/liveness.h>

#include "analyzer/base/text.h"
#include "analyzer/cli/run/folder.h"

static bool overwrites(pid_t pid, int descriptor)
{
    char path[64], text[128] = "";
    (void)snprintf(path, sizeof path, "/proc/%d/fdinfo/%d", pid, descriptor);
    gmt_read_in(AT_FDCWD, path, text, sizeof text - 1);
    const char *digits = strstr(text, "flags:");
    long flags = digits ? strtol(digits + strlen("flags:"), NULL, 8) : O_RDONLY;
    return (flags & O_ACCMODE) != O_RDONLY && !(flags & O_APPEND);
}

static void list_process(pid_t pid, const char *folder, written_files *result)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "/proc/%d/fd", pid);
    SCOPED(closedir) DIR *listing = opendir(path);
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        struct stat status;
        if (descriptor <= STDERR_FILENO || fstatat(dirfd(listing), entry->d_name, &status, 0) != 0 ||
            !S_ISREG(status.st_mode) || !status.st_nlink || !overwrites(pid, descriptor))
            continue;
        ssize_t length = readlinkat(dirfd(listing), entry->d_name, path, sizeof path - 1);
        path[length > 0 ? length : 0] = '\0';
        if (!text_after(text_after(path, folder), "/") && !text_after(path, GMT_SHARED_RING_PREFIX))
            (void)vector_push(result, (struct written_file){status.st_dev, status.st_ino, status.st_size,
                                                            gmt_written_at(&status)});
    }
}

void writing_list(const struct family *family, const char *folder, written_files *result)
{
    result->count = 0;
    VECTOR_FOR_EACH(member, &family->members)
        list_process(member->pid, folder, result);
}

bool writing_keep_logs(written_files *logs, const written_files *open)
{
    size_t kept = 0;
    bool is_any_rewritten = false;
    VECTOR_FOR_EACH(log, logs) {
        VECTOR_FOR_EACH(file, open) {
            if (file->device == log->device && file->inode == log->inode && file->size >= log->size) {
                is_any_rewritten |= file->size == log->size && file->written_at != log->written_at;
                logs->items[kept++] = *file;
                break;
            }
        }
    }
    logs->count = kept;
    return is_any_rewritten;
}
