#include "analyzer/cli/run/shared_memory.h"

#include <gpumemtrace/format.h>

#include "analyzer/base/text.h"
#include "analyzer/cli/run/folder.h"

#define FOLDER "/dev/shm/"

// Files that nobody has mapped, but whose names go on with their maker's pid: a batch on its way from one of
// PyTorch's workers, and the mark of LLVM's or Intel's OpenMP.
static const char *const signed_names[] = {"torch_", "__KMP_REGISTERED_LIB_"};

static bool has(const struct map *inodes, ino_t inode)
{
    return map_find(inodes, inode, 0);
}

static bool is_signed_by(const struct family *family, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(signed_names); i++) {
        const char *maker = text_after(name, signed_names[i]);
        if (maker && family_find(family, (pid_t)strtol(maker, NULL, 10)))
            return true;
    }
    return false;
}

/** Names do not tell, since a semaphore is mapped before it gets its own. */
static void add_mapped(const relatives *processes, struct map *mapped)
{
    VECTOR_FOR_EACH(process, processes) {
        char line[1024];
        (void)snprintf(line, sizeof line, "/proc/%d/maps", process->pid);
        SCOPED(fclose) FILE *file = fopen(line, "re");
        while (file && fgets(line, sizeof line, file)) {
            int start = 0;
            if (strstr(line, " " FOLDER) && sscanf(line, "%*s %*s %*s %*s %n", &start) == 0 && start)
                (void)map_insert(mapped, strtoull(line + start, NULL, 10), 0);
        }
    }
}

void shared_memory_begin(struct shared_memory *shared)
{
    *shared = (struct shared_memory){MAP_OF(bool), MAP_OF(bool)};
    SCOPED(closedir) DIR *listing = opendir(FOLDER);
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        (void)map_insert(&shared->earlier, entry->d_ino, 0);
}

/** A ring holds events, which salvage.h moves into the trace. */
static bool is_new(const struct shared_memory *shared, const struct dirent *entry)
{
    return !has(&shared->earlier, entry->d_ino) && !has(&shared->made, entry->d_ino) &&
           !text_after(entry->d_name, text_file_name(GMT_SHARED_RING_PREFIX));
}

void shared_memory_note(struct shared_memory *shared, struct family *family)
{
    SCOPED_VALUE(map_free) struct map mapped = MAP_OF(bool);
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
        if (has(&mapped, entry->d_ino) || is_signed_by(family, entry->d_name))
            (void)map_insert(&shared->made, entry->d_ino, 0);
    }
}

void shared_memory_remove(struct shared_memory *shared)
{
    if (!shared->made.count)
        return;
    SCOPED_VALUE(vector_free) relatives others = {0};
    SCOPED_VALUE(map_free) struct map mapped = MAP_OF(bool);
    family_list_all(&others);
    add_mapped(&others, &mapped);
    SCOPED(closedir) DIR *listing = opendir(FOLDER);
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        if (has(&shared->made, entry->d_ino) && !has(&mapped, entry->d_ino))
            unlinkat(dirfd(listing), entry->d_name, 0);
    map_free(&shared->made);
}

void shared_memory_free(struct shared_memory *shared)
{
    map_free(&shared->earlier);
    map_free(&shared->made);
}
