#include "analyzer/cli/run/inventory.h"

#include <limits.h>
#include <sys/stat.h>

#include "analyzer/base/boot.h"
#include "analyzer/base/text.h"
#include "analyzer/cli/run/folder.h"
#include "analyzer/trace/file.h"
#include "analyzer/trace/folder_walk.h"
#include "analyzer/trace/read/native.h"
#include "gpumemtrace/gap.h"
#include "gpumemtrace/launch.h"
#include "gpumemtrace/limit.h"
#include "gpumemtrace/names.h"

#define HIDDEN_SIZE 8192 // Allowed for the marker, the tally and the marks' folder.

enum answer {
    ANSWER_UNKNOWN,
    ANSWER_OURS,
    ANSWER_EARLIER,
    ANSWER_FOREIGN,
};

/** How much of @name is the same for all files of a process, or 0 if it is no such name. */
static size_t stem_length_of(const char *name)
{
    const char *suffix = strrchr(name, '.');
    if (!suffix)
        return 0;
    if (strcmp(suffix, ".segment") == 0)
        suffix = memrchr(name, '.', (size_t)(suffix - name));
    else if (strcmp(suffix, ".ring") != 0)
        return 0;
    return suffix ? (size_t)(suffix - name) : 0;
}

static void note_start(struct inventory *inventory, const struct preamble *file)
{
    if (!inventory->start || file->realtime < inventory->start)
        inventory->start = file->realtime;
}

/** A process that began just before the run, and made its files just after, overlaps it as well. */
static bool is_of_earlier_run(const struct inventory *inventory, const struct preamble *file,
                              const char *path)
{
    struct stat status;
    return file->monotonic < inventory->run_monotonic &&
           (*file->launch ? gmt_launch_time(file->launch) : file->realtime) < inventory->run_realtime &&
           (stat(path, &status) != 0 || gmt_written_at(&status) < inventory->run_realtime);
}

static enum answer ask(struct inventory *inventory, const char *path)
{
    SCOPED_VALUE(interner_free) struct interner strings = {0};
    SCOPED_VALUE(schemas_free) struct schemas schemas = {0};
    struct preamble file;
    SCOPED(error_destroy) struct error *error = preamble_read(path, &strings, &schemas, &file);
    if (error)
        return ANSWER_UNKNOWN;

    struct utsname machine = {0};
    uname(&machine);
    bool is_ours = strcmp(file.boot, boot_id().text) == 0 && strcmp(file.host, machine.nodename) == 0 &&
                   file.limit == inventory->limit && !is_of_earlier_run(inventory, &file, path) &&
                   (!inventory->run || strncmp(file.run, inventory->run, GMT_ID_MAX - 1) == 0);
    if (is_ours)
        note_start(inventory, &file);
    return is_ours ? ANSWER_OURS : ANSWER_FOREIGN;
}

/** That of the ring in shared memory that goes with the file called @name, if that is a first segment. */
static uint64_t shared_ring_size(const char *name)
{
    char path[PATH_MAX];
    struct stat status;
    int length = first_segment_stem_length(name);
    (void)snprintf(path, sizeof path, GMT_SHARED_RING_PREFIX "%.*s.ring", length, name);
    return length && lstat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static struct error *consider(struct inventory *inventory, const char *name)
{
    char path[PATH_MAX];
    size_t length = stem_length_of(name);
    if (!length || snprintf(path, sizeof path, "%s/%s", inventory->folder, name) >= PATH_MAX)
        return NULL;
    uint32_t stem;
    TRY_MEMORY(intern_bytes(&inventory->stems, name, length, &stem) &&
               vector_resize(&inventory->answers, inventory->stems.entries.count));
    uint8_t *answer = &inventory->answers.items[stem];
    if (*answer == ANSWER_UNKNOWN)
        *answer = ask(inventory, path);

    struct stat status;
    if ((*answer != ANSWER_OURS && *answer != ANSWER_EARLIER) || stat(path, &status) != 0)
        return NULL;
    if (*answer == ANSWER_OURS)
        inventory->size +=
            (uint64_t)status.st_size + (inventory->has_shared_rings ? shared_ring_size(name) : 0);
    const char *kept = intern_string(&inventory->names, path);
    return kept && vector_push(&inventory->paths, kept) ? NULL : &error_no_memory;
}

/** Symbols, names and gap files cannot be compacted, so the rest must leave room for those of this run. */
static uint64_t side_files_size(const struct inventory *inventory)
{
    uint64_t size = HIDDEN_SIZE;
    SCOPED(closedir) DIR *listing = inventory->start ? opendir(inventory->folder) : NULL;
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        struct stat status;
        if ((gmt_keeps_names(entry->d_name) || gmt_has_suffix(entry->d_name, GMT_GAP_SUFFIX)) &&
            fstatat(dirfd(listing), entry->d_name, &status, 0) == 0 &&
            gmt_written_at(&status) + GMT_FILE_TIME_LAG >= inventory->start)
            size += (uint64_t)status.st_size;
    }
    return size;
}

struct error *inventory_take(struct inventory *inventory)
{
    interner_free(&inventory->names);
    inventory->names = (struct interner){0};
    inventory->paths.count = 0;
    inventory->size = 0;
    // Other hosts' files are many, and slow to open. A name's first character may have been changed.
    struct utsname machine = {0};
    uname(&machine);
    gmt_make_plain(machine.nodename);
    const char *host = machine.nodename + 1;
    SCOPED_VALUE(folder_walk_free) struct folder_walk walk = {.folder = inventory->folder};
    for (const char *name; (name = folder_walk_next(&walk));)
        if (strncmp(name + 1, host, strlen(host)) == 0)
            TRY(consider(inventory, name));
    inventory->size += side_files_size(inventory);
    return TAKE(walk.error);
}

struct error *inventory_narrow(struct inventory *inventory, const struct trace *trace)
{
    VECTOR_FOR_EACH(answer, &inventory->answers)
        *answer = *answer == ANSWER_OURS ? ANSWER_EARLIER : *answer;
    inventory->start = 0;
    VECTOR_FOR_EACH(recording, native_recordings(trace)) {
        note_start(inventory, &recording->identity);
        const char *name = text_file_name(recording->identity.path);
        uint32_t stem;
        TRY_MEMORY(intern_bytes(&inventory->stems, name, stem_length_of(name), &stem));
        inventory->answers.items[stem] = ANSWER_OURS;
    }
    return NULL;
}

void inventory_free(struct inventory *inventory)
{
    vector_free(&inventory->paths);
    interner_free(&inventory->names);
    interner_free(&inventory->stems);
    vector_free(&inventory->answers);
}
