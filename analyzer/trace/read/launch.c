#include "analyzer/trace/read/launch.h"

#include <dirent.h>
#include <fcntl.h>

#include "analyzer/base/parse.h"
#include "analyzer/base/text.h"
#include "analyzer/trace/file.h"

#define MARKER_SIZE_MAX 2048

struct error *launch_parse(struct interner *strings, const char *text, struct launch *result)
{
    SCOPED(free) char *copy = strdup(text);
    char *rest = copy;
    TRY_MEMORY(copy && (result->id = intern_string(strings, strsep(&rest, ":"))));
    int64_t *numbers[] = {&result->rank, &result->ranks, &result->restarts};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uint64_t number;
        *numbers[i] = rest && parse_unsigned(strsep(&rest, ":"), &number) ? (int64_t)number : -1;
    }
    return NULL;
}

bool marker_name_parse(const char *name, uint64_t *sequence, const char **id)
{
    const char *digits = text_after(name, MARKER_PREFIX);
    if (!digits)
        return false;
    char *end;
    *sequence = strtoull(digits, &end, 10);
    *id = end + 1;
    return end > digits && *end == '.';
}

static struct error *take_line(struct interner *strings, struct marker *marker, char *value)
{
    const char *key = strsep(&value, " ");
    const char *const keys[] = {"run", "launch", "host", "boot"};
    const char **texts[] = {&marker->run, &marker->launch, &marker->host, &marker->boot};
    for (size_t i = 0; value && i < COUNT_OF(keys); i++)
        if (strcmp(key, keys[i]) == 0)
            TRY_MEMORY(*texts[i] = intern_string(strings, value));

    uint64_t number;
    if (!value || !parse_unsigned(value, &number))
        return NULL;
    if (strcmp(key, "monotonic") == 0)
        marker->monotonic = marker->end = number;
    else if (strcmp(key, "realtime") == 0)
        marker->realtime = number;
    else if (strcmp(key, "end") == 0)
        marker->end = number;
    else if (strcmp(key, "exit") == 0)
        marker->command = (struct command_ending){.state = COMMAND_EXITED, .number = (int)(number & 255)};
    else if (strcmp(key, "signal") == 0)
        marker->command = (struct command_ending){.state = COMMAND_SIGNALLED, .number = (int)(number & 255)};
    for (enum stop_reason reason = STOP_STEADY; reason < STOP_REASON_COUNT; reason++)
        if (strcmp(key, stop_reason_name(reason)) == 0)
            marker->command = (struct command_ending){.state = COMMAND_STOPPED, .stop = {reason, number}};
    return NULL;
}

static bool is_held(const char *path)
{
    SCOPED(close) int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct flock lock = {.l_type = F_RDLCK};
    return file >= 0 && fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static struct error *read_marker(struct interner *strings, struct marker *marker)
{
    // The lock comes first: once it is gone, the ending has been written.
    marker->command.state = is_held(marker->path) ? COMMAND_RUNNING : COMMAND_LOST;
    char text[MARKER_SIZE_MAX + 1];
    size_t size;
    TRY(file_read(marker->path, 0, MARKER_SIZE_MAX, text, &size));
    text[size] = '\0';
    for (char *rest = text; strchr(rest, '\n');)
        TRY(take_line(strings, marker, strsep(&rest, "\n")));
    if (!size) // It is being created.
        return NULL;
    if (!marker->run || !marker->launch || !marker->host || !marker->boot || !marker->realtime)
        return error_format("%s: the marker of a run is cut short", marker->path);
    return NULL;
}

static struct error *consider(struct trace *trace, const char *folder, const char *name, markers *all)
{
    struct marker marker = {0};
    const char *id;
    if (!marker_name_parse(name, &marker.sequence, &id))
        return NULL;
    SCOPED(free) char *path = text_path_in(folder, name);
    TRY_MEMORY(path && (marker.path = intern_string(&trace->strings, path)));
    SCOPED(error_destroy) struct error *error = read_marker(&trace->strings, &marker);
    if (!error)
        return !marker.run || vector_push(all, marker) ? NULL : &error_no_memory;
    if (file_is_gone(path))
        return NULL;
    trace->lossy = true;
    return trace_warn(trace, "%s; the file is left out", error->message);
}

struct error *markers_read(struct trace *trace, const char *folder, markers *all)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return error_errno("%s", folder);
    struct error *error = NULL;
    for (struct dirent *entry; !error && (entry = readdir(listing));)
        error = consider(trace, folder, entry->d_name, all);
    closedir(listing);
    return error;
}
