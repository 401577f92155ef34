#include "analyzer/cli/run/folder.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "analyzer/base/scoped.h"

DEFINE_SCOPED(closedir)

// Ranks share a folder, and one that recorded nothing may remove it between two of our steps.
#define ATTEMPTS 3

static bool make_folders(char *path, bool *created)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        if (!slash[strspn(slash, "/")])
            break;
        *slash = '\0';
        bool exists = mkdir(path, 0777) == 0 || errno == EEXIST;
        *slash = '/';
        if (!exists)
            return false;
    }
    *created = mkdir(path, 0777) == 0;
    return *created || errno == EEXIST;
}

/** Permissions alone do not tell: they mean nothing to root, or on a file system that is full. */
static bool can_create_file(const char *path)
{
    char *probe;
    if (asprintf(&probe, "%s/.probe.XXXXXX", path) < 0)
        return false;
    SCOPED(close) int file = mkstemp(probe);
    if (file >= 0)
        unlink(probe);
    free(probe);
    return file >= 0;
}

static bool learn_names(struct trace_folder *folder)
{
    SCOPED(closedir) DIR *listing = opendir(folder->path);
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        if (entry->d_name[0] != '.' && !intern_string(&folder->names, entry->d_name))
            return false;
    }
    return true;
}

struct error *trace_folder_prepare(struct trace_folder *folder, const char *path)
{
    SCOPED(free) char *copy = strdup(path);
    TRY_MEMORY(copy);
    for (int attempt = 1; !folder->path; attempt++) {
        if (make_folders(copy, &folder->created) && can_create_file(path))
            folder->path = realpath(path, NULL);
        if (!folder->path && (errno != ENOENT || attempt == ATTEMPTS))
            return error_errno("%s: cannot write a trace there", path);
    }
    TRY_MEMORY(learn_names(folder));
    return NULL;
}

bool trace_folder_has_grown(struct trace_folder *folder)
{
    size_t known = folder->names.entries.count;
    return !learn_names(folder) || folder->names.entries.count > known;
}

void trace_folder_close(struct trace_folder *folder)
{
    if (folder->path && folder->created)
        rmdir(folder->path);
    free(folder->path);
    interner_free(&folder->names);
    *folder = (struct trace_folder){0};
}
