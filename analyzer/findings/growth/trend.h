/*
 * The trend of one site's live bytes in one process, from a history of fixed size.
 *
 * The clock is the process's own work: it ticks at each allocation and copy, so pauses do not bend it. A
 * level counts only if it lasts over a tick, which hides the gap while a buffer is replaced by a larger one.
 * The history runs from the site's first allocation to its last, which leaves out a clean-up at exit.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define WINDOWS_MAX 32

/** How far a process has come. */
struct work {
    uint64_t ticks, frees, freed_bytes;
    uint64_t time; // Of the latest tick.
};

struct floor {
    uint64_t bytes; // The fewest that were live in a window of ticks.
    uint64_t time;  // Of the allocation before the window began.
};

/** Start from all zeros. */
struct history {
    uint64_t live;
    uint64_t changed;    // The tick of the latest change.
    uint64_t low;        // The lowest level since the latest allocation.
    uint64_t held;       // The level just after it.
    uint64_t window_end; // The last tick of the open window.
    struct floor open;
    uint64_t allocations;
    struct work first, last; // At its first and latest allocations.
    uint8_t count, shift;    // How many windows are closed. Each is 1 << shift ticks long.
    bool freed;              // It freed something between two of its allocations.
    struct floor *windows;   // WINDOWS_MAX of them, or NULL before the second allocation.
};

/** Close windows until the open one has @tick. False means no memory. */
bool history_advance(struct history *history, uint64_t tick);

/** The lowest level that lasted since the latest allocation. */
static inline uint64_t history_floor(const struct history *history, const struct work *work)
{
    // All ones for a level that did not last. A branch here would often be mispredicted.
    uint64_t lasted = history->live | -(uint64_t)(history->changed == work->ticks);
    return lasted < history->low ? lasted : history->low;
}

static inline void history_change(struct history *history, const struct work *work, uint64_t live)
{
    history->low = history_floor(history, work);
    history->changed = work->ticks;
    history->live = live;
}

/** An allocation at @time, which is a tick of @work. False means no memory. */
static inline bool history_allocate(struct history *history, struct work *work, uint64_t size, uint64_t time)
{
    history->freed |= history->live < history->held;
    history_change(history, work, history->live + size);
    struct work now = {work->ticks + 1, work->frees, work->freed_bytes, time};
    work->ticks = history->changed = now.ticks;
    work->time = time;
    if (!history->allocations++) {
        history->first = now;
        history->window_end = now.ticks;
        history->open = (struct floor){history->live, time};
    } else {
        history->open.bytes = history->low < history->open.bytes ? history->low : history->open.bytes;
        if (now.ticks - 1 > history->window_end && !history_advance(history, now.ticks - 1))
            return false;
    }
    history->low = history->held = history->live;
    history->last = now;
    return true;
}

enum trend_kind {
    TREND_NONE, // Steady, a sawtooth, or too short to tell.
    TREND_LEVELLED,
    TREND_GROWING,
};

struct trend {
    enum trend_kind kind;
    uint64_t bytes, duration; // If it is growing: by how much after its warm-up, and in how many nanoseconds.
};

/** @work is all that the process did, between the times @start and @end. */
struct trend history_trend(const struct history *history, const struct work *work, uint64_t start,
                           uint64_t end);

/** "growing" or "levelled". */
const char *trend_name(enum trend_kind kind);
