#include "analyzer/output/export/perfetto/tracks.h"

#include <inttypes.h>

#include "analyzer/base/digits.h"

#define LINUX_PID_LIMIT (1u << 22)

struct tracks tracks_create(const struct trace *trace, FILE *file)
{
    return (struct tracks){
        .json = {.file = file, .style = JSON_COMPACT},
        .trace = trace,
        .pids = MAP_OF(uint32_t),
        .threads = MAP_OF(struct track),
        .devices = MAP_OF(struct device_tracks),
        .taken = MAP_OF(uint32_t),
    };
}

void tracks_free(struct tracks *tracks)
{
    map_free(&tracks->pids);
    map_free(&tracks->threads);
    map_free(&tracks->devices);
    map_free(&tracks->taken);
}

void tracks_write_microseconds(struct json *json, const char *key, uint64_t nanoseconds)
{
    char text[2 * DIGITS_ROOM], *point = digits_write(text, nanoseconds / 1000);
    *digits_write(point, 1000 + nanoseconds % 1000) = '\0';
    *point = '.';
    json_number(json, key, text);
}

void tracks_begin_event(struct tracks *tracks, const char *phase, const char *name, struct track track,
                        uint64_t time)
{
    struct json *json = &tracks->json;
    json_begin_object(json, NULL);
    json_string(json, "ph", phase);
    json_string(json, "name", name);
    json_unsigned(json, "pid", track.pid);
    json_unsigned(json, "tid", track.tid);
    tracks_write_microseconds(json, "ts", trace_elapsed(tracks->trace, time));
}

void tracks_begin_arguments(struct tracks *tracks)
{
    json_begin_object(&tracks->json, "args");
}

void tracks_end_event(struct tracks *tracks)
{
    json_end_object(&tracks->json);
    json_end_object(&tracks->json);
    putc_unlocked('\n', tracks->json.file);
}

void tracks_begin_async(struct tracks *tracks, const char *phase, const char *name, uint32_t pid,
                        uint64_t time, const char *category, uint64_t id)
{
    tracks_begin_event(tracks, phase, name, (struct track){.pid = pid, .tid = pid}, time);
    json_string(&tracks->json, "cat", category);
    json_begin_object(&tracks->json, "id2");
    json_address(&tracks->json, "local", id);
    json_end_object(&tracks->json);
    tracks_begin_arguments(tracks);
}

static void write_name(struct tracks *tracks, const char *kind, struct track track, const char *name)
{
    tracks_begin_event(tracks, "M", kind, track, 0);
    tracks_begin_arguments(tracks);
    json_string(&tracks->json, "name", name);
    tracks_end_event(tracks);
}

/** The real pid or tid @wanted, unless another process has it or it is none. */
static struct error *take_number(struct tracks *tracks, uint32_t process, uint64_t wanted, uint32_t *number)
{
    uint32_t *owner = map_insert(&tracks->taken, wanted, 0);
    TRY_MEMORY(owner);
    *owner = *owner ? *owner : process + 1;
    bool usable = wanted && wanted < LINUX_PID_LIMIT && *owner == process + 1;
    *number = usable ? (uint32_t)wanted : LINUX_PID_LIMIT + tracks->made_up++;
    return NULL;
}

static struct error *find_pid(struct tracks *tracks, uint32_t place, uint32_t *pid)
{
    uint32_t *known = map_insert(&tracks->pids, place, 0);
    TRY_MEMORY(known);
    if (!*known) {
        const struct process *process = &tracks->trace->processes.items[place];
        TRY(take_number(tracks, place, (uint64_t)process->pid, known));
        char rank[NAME_ROOM] = "", real[NAME_ROOM] = "", *text;
        if (process->rank != NO_RANK)
            snprintf(rank, sizeof rank, "rank %" PRId64 ": ", process->rank);
        if (process->pid != NO_PID && process->pid != *known)
            snprintf(real, sizeof real, " (pid %" PRId64 ")", process->pid);
        TRY_MEMORY(asprintf(&text, "%s%s%s%s%s", rank, *process->command ? process->command : "process",
                            *process->host ? " on " : "", process->host, real) >= 0);
        write_name(tracks, "process_name", (struct track){.pid = *known, .tid = *known}, text);
        free(text);
    }
    *pid = *known;
    return NULL;
}

struct error *tracks_of_thread(struct tracks *tracks, const struct event *event, struct track **result)
{
    struct track *track = *result = map_insert(&tracks->threads, event->process, event->thread);
    TRY_MEMORY(track);
    if (track->pid)
        return NULL;
    TRY(find_pid(tracks, event->process, &track->pid));
    TRY(take_number(tracks, event->process, event->thread, &track->tid));
    if (track->tid != event->thread) {
        char name[NAME_ROOM];
        snprintf(name, sizeof name, "thread %" PRIu64, event->thread);
        write_name(tracks, "thread_name", *track, name);
    }
    return NULL;
}

struct error *tracks_of_steps(struct tracks *tracks, uint32_t process, struct track **result)
{
    struct track *track = *result = map_insert(&tracks->threads, (uint64_t)1 << 32 | process, 0);
    TRY_MEMORY(track);
    if (track->pid)
        return NULL;
    TRY(find_pid(tracks, process, &track->pid));
    track->tid = LINUX_PID_LIMIT + tracks->made_up++;
    write_name(tracks, "thread_name", *track, "steps");
    return NULL;
}

struct error *tracks_of_device(struct tracks *tracks, int32_t place, struct device_tracks **result)
{
    struct device_tracks *device = *result = map_insert(&tracks->devices, (uint32_t)place, 0);
    TRY_MEMORY(device);
    if (device->pid)
        return NULL;
    char name[NAME_ROOM / 2] = "Outside any GPU";
    if (place != NO_DEVICE)
        snprintf(name, sizeof name, "GPU %u", tracks->trace->devices.items[place].index);
    device->pid = LINUX_PID_LIMIT + tracks->made_up++;
    snprintf(device->counter, sizeof device->counter, "%s", name);
    snprintf(device->lifetimes, sizeof device->lifetimes, "%s block", name);
    write_name(tracks, "process_name", (struct track){.pid = device->pid, .tid = device->pid}, name);
    return NULL;
}
