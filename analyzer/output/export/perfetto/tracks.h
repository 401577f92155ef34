/* Trace events in JSON, and the processes and threads on which Perfetto shows them. */
#pragma once

#include "analyzer/base/json.h"
#include "analyzer/model/trace.h"

#define NAME_ROOM 64

/** A thread. Perfetto wants its number to be positive and unique, whatever the host. */
struct track {
    uint32_t pid, tid;
    uint64_t busy_until;
};

struct device_tracks {
    uint32_t pid;
    char counter[NAME_ROOM], lifetimes[NAME_ROOM];
    uint64_t by_role[ROLE_COUNT]; // Live bytes.
};

struct tracks {
    struct json json;
    const struct trace *trace;
    struct map pids, threads, devices; // By process; by process and thread; by device.
    struct map taken;                  // By a real pid or tid: the process that has it, plus one.
    uint32_t made_up;                  // How many numbers were.
};

struct tracks tracks_create(const struct trace *trace, FILE *file);
void tracks_free(struct tracks *tracks);

/* These write a new track's name, so call them between events. The next call may move @result. */

struct error *tracks_of_thread(struct tracks *tracks, const struct event *event, struct track **result);

struct error *tracks_of_steps(struct tracks *tracks, uint32_t process, struct track **result);

/** A GPU is shown as a process, since several real ones may share it. */
struct error *tracks_of_device(struct tracks *tracks, int32_t place, struct device_tracks **result);

/** Start an event. Its own keys follow, then tracks_begin_arguments() and those, then tracks_end_event(). */
void tracks_begin_event(struct tracks *tracks, const char *phase, const char *name, struct track track,
                        uint64_t time);
void tracks_begin_arguments(struct tracks *tracks);
void tracks_end_event(struct tracks *tracks);

/** Start one end of a slice that may overlap others, up to its arguments. */
void tracks_begin_async(struct tracks *tracks, const char *phase, const char *name, uint32_t pid,
                        uint64_t time, const char *category, uint64_t id);

void tracks_write_microseconds(struct json *json, const char *key, uint64_t nanoseconds);
