/* Timing a copy by an event before it and one after it on its stream, which CUDA and HIP do alike. */
#pragma once

#include "hooks/timing.h"

struct event_method {
    struct timing_method method; // First, since that is what a timer points to.
    bool legacy_stream_is_null;  // Not every release knows it by the handle 1.

    // Places among an instance's queries.
    unsigned create, record, elapsed, destroy, is_capturing, exchange_mode;
};

/** Start a stopwatch of @timer, which may be NULL, unless the stream of @call is being captured. */
void events_start(struct timer *timer, struct call *call);

/* For `struct timing_method`. */
bool events_enter(const struct timer *timer, int *saved);
void events_leave(const struct timer *timer, int saved);
bool events_stop(struct stopwatch *stopwatch, const struct call *call);
enum reading events_read(struct stopwatch *stopwatch, uint64_t *begin, uint64_t *duration);
void events_release(const struct timer *timer, void *event);
