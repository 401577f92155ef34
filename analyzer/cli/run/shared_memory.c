#include "analyzer/cli/run/shared_memory.h"

#include <gpumemtrace/format.h>

#include "analyzer/base/text.h"
#include "analyzer/cli/run/folder.h"

#define FOLDER "/dev/shm/"

static bool has(const inodes *list, ino_t inode)
{
    VECTOR_FOR_EACH(item, list)
        if (*item == inode)
            return true;
    return false;
}

/** Names do not tell, since a semaphore is mapped before it gets its own. */
static void add_mapped(const relatives *processes, inodes *mapped)
{
    VECTOR_FOR_EACH(process, processes) {
        char line[1024];
        (void)snprintf(line, sizeof line, "/proc/%d/maps", process->pid);
        SCOPED(fclose) FILE *file = fopen(line, "re");
        while (file && fgets(line, sizeof line, file)) {
            int start = 0;
            if (strstr(line, " " FOLDER) && sscanf(line, "%*s %*s %*s %*s %n", &start) == 0 && start)
                (void)vector_push(mapped, strtoull(line + start, NULL, 10));
        }
    }
}

void shared_memory_begin(struct shared_memory *shared)
{
    SCOPED(closedir) DIR *listing = opendir(FOLDER);
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        (void)vector_push(&shared->earlier, entry->d_ino);
}

/** A ring holds events, which salvage.h moves into the trace. */
static bool is_new(const struct shared_memory *shared, const struct dirent *entry)
{
    return !has(&shared->earlier, entry->d_ino) && !has(&shared->made, entry->d_ino) &&
           !text_after(entry->d_name, text_file_name(GMT_SHARED_RING_PREFIX));
}

void shared_memory_note(struct shared_memory *shared, struct family *family)
{
    SCOPED_VALUE(vector_free) inodes mapped = {0};
    bool has_looked = false;
    SCOPED(closedir) DIR *listing = opendir(FOLDER);
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        if (!is_new(shared, entry))
            continue;
        if (!has_looked) {
            family_list(family);
            add_mapped(&family->members, &mapped);
        }
        has_looked = true;
        // A batch that is on its way from a worker is mapped by nobody.
        const char *maker = text_after(entry->d_name, "torch_");
        if (has(&mapped, entry->d_ino) || (maker && family_find(family, (pid_t)strtol(maker, NULL, 10))))
            (void)vector_push(&shared->made, entry->d_ino);
    }
}

void shared_memory_remove(struct shared_memory *shared)
{
    if (!shared->made.count)
        return;
    SCOPED_VALUE(vector_free) relatives others = {0};
    SCOPED_VALUE(vector_free) inodes mapped = {0};
    family_list_all(&others);
    add_mapped(&others, &mapped);
    SCOPED(closedir) DIR *listing = opendir(FOLDER);
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        if (has(&shared->made, entry->d_ino) && !has(&mapped, entry->d_ino))
            unlinkat(dirfd(listing), entry->d_name, 0);
    shared->made.count = 0;
}

void shared_memory_free(struct shared_memory *shared)
{
    vector_free(&shared->earlier);
    vector_free(&shared->made);
}
