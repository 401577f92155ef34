/*
 * Whether a copy is over is learnt by asking for the time between its events. HIP's query of an event would
 * ruin a capture that has begun on the event's stream since it was recorded.
 */
#include "hooks/timing_events.h"

#include "hooks/hook.h"

// Both vendors number these alike.
enum {
    CAPTURE_NONE = 0,
    NOT_READY = 600,
};

// More than a GPU's clock gains on the host's.
#define DRIFT_MAX 1e-4

typedef int event_create(void **event, unsigned flags);
typedef int event_record(void *event, void *stream);
typedef int event_elapsed(float *milliseconds, void *start, void *stop);
typedef int event_destroy(void *event);
typedef int event_is_capturing(void *stream, int *status);
typedef int event_exchange_mode(int *mode);

static const struct event_method *method_of(const struct timer *timer)
{
    return (const struct event_method *)timer->method;
}

#define FUNCTION(timer, name) ((event_##name *)(timer)->instance->queries[method_of(timer)->name])
#define CALL(timer, name, ...) (FUNCTION(timer, name) ? FUNCTION(timer, name)(__VA_ARGS__) : -1)

// In any other mode, our calls could ruin a capture, even another thread's.
bool events_enter(const struct timer *timer, int *saved)
{
    *saved = CAPTURE_MODE_RELAXED;
    return CALL(timer, exchange_mode, saved) == 0;
}

void events_leave(const struct timer *timer, int saved)
{
    (void)CALL(timer, exchange_mode, &saved);
}

static void *stream_of(const struct timer *timer, const struct call *call)
{
    return call->stream == STREAM_LEGACY && method_of(timer)->legacy_stream_is_null ? NULL
                                                                                    : (void *)call->stream;
}

static bool provide(const struct timer *timer, void **event)
{
    void *created;
    if (!*event && CALL(timer, create, &created, 0) == 0)
        *event = created;
    return *event;
}

void events_start(struct timer *timer, struct call *call)
{
    int saved, capture;
    if (!timer || !timer->method->enter(timer, &saved))
        return;
    // For the legacy stream the question fails if work on it would join a capture.
    void *stream = stream_of(timer, call);
    bool is_free = CALL(timer, is_capturing, stream, &capture) == 0 && capture == CAPTURE_NONE;
    struct stopwatch *stopwatch = is_free ? stopwatch_take(timer) : NULL;
    if (stopwatch && provide(timer, &stopwatch->start) && provide(timer, &stopwatch->stop)) {
        stopwatch->queue = stream_identity(call);
        stopwatch_start(stopwatch, call);
        if (CALL(timer, record, stopwatch->start, stream) != 0)
            call->timing = NULL;
    }
    if (stopwatch && !call->timing)
        stopwatch_give_back(stopwatch);
    timer->method->leave(timer, saved);
}

bool events_stop(struct stopwatch *stopwatch, const struct call *call)
{
    const struct timer *timer = stopwatch->timer;
    int saved;
    if (!timer->method->enter(timer, &saved))
        return false;
    bool recorded = CALL(timer, record, stopwatch->stop, stream_of(timer, call)) == 0;
    timer->method->leave(timer, saved);
    return recorded;
}

/**
 * Events tell only differences. But none happens before it was submitted, and each passes that bound on to
 * the next, so from the first copy that found its stream idle the bound is close.
 */
static uint64_t earliest_begin(struct stopwatch *stopwatch)
{
    struct timer *timer = stopwatch->timer;
    uint64_t begin = stopwatch->issued;
    float milliseconds;
    if (timer->anchor && CALL(timer, elapsed, &milliseconds, timer->anchor, stopwatch->start) == 0) {
        double later = (double)milliseconds * 1e6 * (milliseconds > 0 ? 1 - DRIFT_MAX : 1 + DRIFT_MAX);
        uint64_t bound = timer->anchor_time + (uint64_t)(int64_t)later;
        if (bound > begin && bound < clock_now())
            begin = bound;
    }
    void *spare = timer->anchor;
    timer->anchor = stopwatch->start;
    timer->anchor_time = begin;
    stopwatch->start = spare;
    return begin;
}

enum reading events_read(struct stopwatch *stopwatch, uint64_t *begin, uint64_t *duration)
{
    float milliseconds = 0;
    int status = CALL(stopwatch->timer, elapsed, &milliseconds, stopwatch->start, stopwatch->stop);
    if (status || !(milliseconds > 0))
        return status == NOT_READY ? READING_NOT_YET : READING_LOST;
    *duration = (uint64_t)((double)milliseconds * 1e6);
    *begin = earliest_begin(stopwatch);
    return READING_DONE;
}

void events_release(const struct timer *timer, void *event)
{
    (void)CALL(timer, destroy, event);
}
