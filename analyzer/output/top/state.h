/*
 * What `top` shows: the present state of a trace that may still grow, in both views, taken in one scan. It
 * owns all that it points at, so the trace can be closed, and read again, while it is shown.
 */
#pragma once

#include "analyzer/query/filter.h"
#include "analyzer/query/group_by.h"

#define TOP_COLUMNS 128
#define TOP_RECENT_SECONDS 10

struct top_group {
    const char *name; // The values of its keys.
    uint64_t bytes, count;
    int64_t change; // Within the last TOP_RECENT_SECONDS.
};

struct top_view {
    uint64_t now, peak;
    uint64_t managed;                // The part of `now` that may lie on the host.
    uint64_t summed;                 // At exit, `now` is a sum over so many processes.
    uint64_t history[TOP_COLUMNS];   // The most that was held in each part of the run.
    uint64_t by_role[ROLE_COUNT];    // The parts of `now`.
    VECTOR(struct top_group) groups; // The largest, in order.
};

struct top_device {
    const char *name; // "GPU 0", with its host if there are several.
    uint64_t capacity;
    struct top_view views[VIEW_COUNT];
};

struct top_process {
    struct process process;
    VECTOR(uint64_t) held[VIEW_COUNT]; // By place in `devices`.
};

struct top_failure {
    const char *site;
    int64_t pid;
    uint64_t elapsed, size;
    bool recovered, is_oom;
};

/** All zeros is empty. */
struct top_state {
    VECTOR(struct top_device) devices;
    VECTOR(struct top_process) processes;
    VECTOR(struct top_failure) failures; // The latest first.
    uint64_t failure_count, event_count, dropped, elapsed;
    const char *heading;        // What the groups are: "sites", or "by line".
    size_t running, unfinished; // Processes.
    size_t not_over;            // When this is 0, "now" is what they held at exit.
    const char *warning;        // The trace's first, or NULL.
    bool mock;
    struct interner strings;
};

/** With no keys in @grouping, the groups are sites. @state starts empty, and must be freed even after an
 * error. */
struct error *top_state_take(struct top_state *state, struct trace *trace, const struct filter *filter,
                             const struct grouping *grouping);

void top_state_free(struct top_state *state);
