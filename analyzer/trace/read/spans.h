/* When each launch ran, on one time line that a step of the wall clock does not disorder. */
#pragma once

#include "analyzer/trace/read/launch.h"
#include "analyzer/trace/read/recording.h"

/** A launch in one folder. The processes of a run id that name no launch count as one. */
struct span {
    const char *folder, *run, *host, *clock;
    const char *machine; // One host name for all containers of a boot.
    struct launch launch;
    const struct marker *marker; // Or NULL.
    uint64_t start, end;
    bool alive;

    // For the reader that chooses among them.
    uint32_t run_key;
    size_t seat, round;
    bool superseded;
};

/** All zeros is empty. */
struct spans {
    markers markers;
    struct map found;             // Of struct span.
    VECTOR(struct span *) sorted; // By start.
    VECTOR(uint32_t) places;      // For each recording, that of its span in `found`.
};

/** Gather the launches of @all, and those that are marked in trace->folders. */
struct error *spans_collect(struct spans *spans, struct trace *trace, const recordings *all);

static inline struct span *spans_of_recording(const struct spans *spans, size_t recording)
{
    return (struct span *)spans->found.values + spans->places.items[recording];
}

/** Whether @span was over before @time. */
static inline bool span_ended_before(const struct span *span, uint64_t time)
{
    return !span->alive && span->end < time;
}

/** The folder of the file at @path, interned in @trace. NULL means no memory. */
const char *folder_of(struct trace *trace, const char *path);

/** What names the monotonic clock of a process. */
static inline const char *clock_name(const char *boot, const char *host)
{
    return *boot ? boot : host;
}

void spans_free(struct spans *spans);
