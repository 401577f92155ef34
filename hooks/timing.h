/*
 * Device times: when the GPU ran an asynchronous copy. A copy takes a stopwatch from a bounded pool, and a
 * later hook reads it if the copy is over by then. Nothing here waits for a device, so a copy that finds no
 * stopwatch, or is never seen to be over, simply has no times. Everything keeps errno.
 *
 * Call these functions only if `recorder_times_copies` is set.
 */
#pragma once

#include "preload/preload.h"

#define STOPWATCHES 512 // For each timer.

struct instance;

struct stopwatch {
    struct copy_timing timing; // First, since that is what a call points to.
    struct timer *timer;
    uint64_t id;
    uint64_t issued;    // No later than the copy was submitted.
    uint64_t queue;     // Copies of one queue end in order. 0 is none.
    void *start, *stop; // The method's own: two events, or a signal. They outlast the copy.
};

/** The stopwatches of one CUDA context, one HIP device or one HSA runtime. */
struct timer {
    _Atomic uint64_t owner; // 0 if the timer is not in use.
    struct instance *instance;
    const struct timing_method *_Atomic method;
    _Atomic bool locked;    // By whoever reads stopwatches. Taking one needs no lock.
    _Atomic bool abandoned; // The lock was not given back, so nothing of the owner's is touched again.
    _Atomic bool prepared;  // The method's own.
    _Atomic bool watches_exit;
    _Atomic unsigned next, running;
    void *anchor; // The method's own: an event, and when it is thought to have happened.
    uint64_t anchor_time;
    _Atomic uint8_t states[STOPWATCHES];
    struct stopwatch stopwatches[STOPWATCHES];
};

enum reading {
    READING_DONE,
    READING_NOT_YET,
    READING_LOST,
};

/** How one vendor's library times its copies. */
struct timing_method {
    /** These bracket our calls into the library. If enter() returns false, none may be made now. */
    bool (*enter)(const struct timer *timer, int *saved);
    void (*leave)(const struct timer *timer, int saved);

    /** Begin to time @call, whose stream is known. May be NULL. */
    void (*start)(struct call *call);

    /** After the copy was submitted. Returns whether @stopwatch can be read later. May be NULL. */
    bool (*stop)(struct stopwatch *stopwatch, const struct call *call);

    /** With the lock. @begin is on our clock, and is then held between the copy's submission and now. */
    enum reading (*read)(struct stopwatch *stopwatch, uint64_t *begin, uint64_t *duration);

    /** Give back an event or forget a signal. May be NULL. */
    void (*release)(const struct timer *timer, void *handle);
};

/** The timer of @owner, or NULL. */
struct timer *timer_find(uint64_t owner);

/** The same, but made if need be for the library that serves @call. NULL if there is no room. */
struct timer *timer_open(const struct call *call, uint64_t owner);

/** Before a call that may end @owner: read what is over, and drop the rest. */
void timer_empty(uint64_t owner);

/** The same before a call that is certain to end it, which frees the timer for another owner. */
void timer_close(uint64_t owner);

/** A stopwatch that is the caller's until stopwatch_start() or stopwatch_give_back(), or NULL. */
struct stopwatch *stopwatch_take(struct timer *timer);
void stopwatch_give_back(struct stopwatch *stopwatch);

/** Just before the real call. call_copied() stops it. */
void stopwatch_start(struct stopwatch *stopwatch, struct call *call);

/**
 * The program is about to destroy or reuse @handle. If @read is given, it has a last look at each of the
 * stopwatches of @owner that have this as their `stop`. None of them is used again.
 */
void timer_let_go(uint64_t owner, const void *handle,
                  enum reading (*read)(struct stopwatch *stopwatch, uint64_t *begin, uint64_t *duration));

/** For call_set_stream(). */
void timing_start(struct call *call);

/** Record the times of the copies that are over, in the library that serves @call. */
void timing_collect(const struct call *call);
