/*
 * A trace of one process that is read while it is written, each event once. Its one replay waits for events
 * until the client ends it, and so one scan can answer any number of questions as they come. It stays ahead
 * of compaction by holding segments open. A GPU's place in trace->devices is the process's own number for it.
 */
#pragma once

#include "analyzer/model/trace.h"

/** Where the replay is to stop. */
struct follow_stop {
    bool is_set;
    bool is_last;      // The replay ends at once.
    uint64_t position; // In the process's ring. The segments have reached it.
};

struct follow_client {
    void *state;
    /** Set @stop if one comes within @milliseconds. */
    struct error *(*await)(void *state, int milliseconds, struct follow_stop *stop);
    /** The scan has seen every event before the stop. If it cannot, the replay fails instead. */
    struct error *(*reached)(void *state);
};

/**
 * @stem is the path of the process's files without their endings. The trace's `folded.events` is not 0 if it
 * starts with a checkpoint. On error, @result is untouched.
 */
struct error *follow_open(const char *stem, struct follow_client client, struct trace **result);
