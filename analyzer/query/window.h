/*
 * Makes the time between a filter's edges look like a whole trace, by adding events at both. Each process has
 * its own opening, with a push for each region that is open and one event that wakes its live blocks, and its
 * own closing, which is its end. For narrow.c.
 */
#pragma once

#include "analyzer/query/filter.h"

enum window_state {
    WINDOW_AHEAD,
    WINDOW_OPEN,
    WINDOW_CLOSED,
    WINDOW_MISSED, // It would close before it opens, so all that the process does is early.
};

struct window_process {
    enum window_state state;
    uint64_t events; // So far.
    bool is_over;    // The window has nothing more to do for it.
};

struct window {
    const struct trace *trace;
    const struct filter *filter;
    VECTOR(struct window_process) processes;
    size_t remaining;              // The processes that are not over.
    uint32_t latest;               // The process of the trace's last event so far.
    bool is_past_from, is_past_to; // The first cut of each.
    uint64_t added_steps;          // The caller counts those of the events that were added.
    VECTOR(struct event) added;    // Those still to come, the next one last.
    struct event current;
};

/** @window must be freed even after an error. */
struct error *window_start(struct window *window, const struct trace *trace, const struct filter *filter);

/**
 * Set @result to what follows the step @last, when the trace's own next event is @next: that one, or one that
 * is added before it, or NULL to pass over it. @open_regions is as for regions_follow().
 */
struct error *window_admit(struct window *window, const struct step *last, const struct map *open_regions,
                           struct event *next, struct event **result);

/** Whether it has closed for every process. */
static inline bool window_is_shut(const struct window *window)
{
    return window->is_past_to && !window->remaining && !window->added.count;
}

static inline bool window_added(const struct window *window, const struct event *event)
{
    return event == &window->current;
}

/** Whether @event is the one that wakes the live blocks of its process. */
static inline bool window_wakes(const struct window *window, const struct event *event)
{
    return window_added(window, event) && event->kind == EVENT_CLOCK;
}

/** Whether @event, which window_admit() gave last, comes before its process's opening. */
static inline bool window_is_ahead_of(const struct window *window, const struct event *event)
{
    enum window_state state = window->processes.items[event->process].state;
    return state == WINDOW_AHEAD || state == WINDOW_MISSED;
}

void window_finish(struct window *window);
