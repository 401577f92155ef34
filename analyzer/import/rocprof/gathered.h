/* What the lines of a rocprof trace said. Records come in any order, so they are joined only at the end. */
#pragma once

#include "analyzer/import/rocprof/line.h"
#include "analyzer/trace/store.h"

/** HIP and HSA each number their own activity records. */
enum runtime {
    RUNTIME_HIP,
    RUNTIME_HSA,
    RUNTIME_COUNT,
};

/** A call that gave an event, which has the same place in the store's events. */
struct gathered_call {
    enum runtime runtime;
    uint64_t pid, id;
    bool id_is_counted; // The line has none, so it is the call's place in its file.
    size_t file;        // From 1.
    uint64_t source_agent, destination_agent;
};

/** Any HIP call. */
struct gathered_interval {
    uint64_t pid, thread, begin, end;
};

/** What a device did for one call. */
struct gathered_activity {
    uint64_t begin, end;
    bool is_copy, joined;
    enum memory_kind source, destination; // Where its name tells.
};

struct gathered {
    struct store *store;
    VECTOR(struct gathered_call) calls;
    VECTOR(struct gathered_interval) intervals;
    struct map activities[RUNTIME_COUNT]; // By pid and id. The pid is 0 where the line has none.
    struct map agents;                    // By handle: the GPU's number, or NO_DEVICE for a CPU.

    // The current file, and what its calls have done so far.
    size_t file;
    struct map counts;    // By pid and runtime: how many calls can have an activity record.
    struct map devices;   // By pid and thread: the current GPU's number.
    struct map capturing; // By pid and stream: whether it is being captured into a graph.
    struct map elements;  // By pid and array: the size of an element.
};

/** Add the event for a ROCPROF_CALL or ROCPROF_ROCTX line, if it has one. False in @fits: it lacks a part. */
struct error *rocprof_add_call(struct gathered *gathered, const struct rocprof_line *line, bool *fits);
struct error *rocprof_add_roctx(struct gathered *gathered, const struct rocprof_line *line);

/** Keep what a ROCPROF_OPERATION or ROCPROF_ASYNC_COPY line says. */
struct error *rocprof_add_activity(struct gathered *gathered, const struct rocprof_line *line);

/** Whether the SQLite file at @path is rocprof's, and all that the three above do for its rows. */
bool rocprof_has_tables(const char *path);
struct error *rocprof_read_tables(struct gathered *gathered, const char *path);

/** Complete the events from what other lines say, and warn of what cannot be known. */
struct error *rocprof_join(struct gathered *gathered);
