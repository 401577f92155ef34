/*
 * The library keeps no books, so it cannot know a peak. Readings come often while the device's figure sets
 * records, and ever more rarely once it does not. A caller may hold its allocator's lock meanwhile, and a
 * reading can take milliseconds, so they are also timed, and held to a share of the run.
 */
#include "preload/usage.h"

#include "preload/definitions.h"
#include "preload/settings.h"

#define PAUSE_LEAST UINT64_C(10000000)
#define PAUSE_MOST (2 * USAGE_CREDIT_MAX)

#define RUN_TIME_PER_READING_TIME 100
#define READING_TIME_LEAST UINT64_C(10000)  // What one takes on a real driver, at best.
#define READING_TIME_GIFT UINT64_C(1000000) // So that a short run has readings too.

static _Atomic uint64_t time_spent;

// These take no memory from the device themselves, or are part of a call that is measured.
#define UNMEASURED (GMT_FLAG_NESTED | GMT_FLAG_CAPTURED | GMT_FLAG_IMPORTED)

static void schedule(struct usage_schedule *usage, uint64_t now, uint64_t used)
{
    uint64_t pause = 4 * usage->pause;
    if (used > usage->highest || !pause)
        pause = PAUSE_LEAST;
    if (used > usage->highest)
        usage->highest = used;
    usage->pause = pause < PAUSE_MOST ? pause : PAUSE_MOST;
    usage->due = now + usage->pause;
}

/** When the run will have lasted long enough for the readings so far. */
static uint64_t paid_off_at(void)
{
    uint64_t spent = time_spent;
    return spent < READING_TIME_GIFT
               ? 0
               : process_birth_time() + (spent - READING_TIME_GIFT) * RUN_TIME_PER_READING_TIME;
}

void call_measure(struct call *call, enum gmt_usage_reason reason)
{
    struct device *device = call->device;
    if (!device || call->silent || (call->flags & UNMEASURED))
        return;
    // Nor does a pool's block. But a pool that fails has just given back the pages that it took to try.
    if ((call->flags & GMT_FLAG_INNER) && reason != GMT_USAGE_FAILURE)
        return;
    struct trace *trace = settings.usage && device->measure ? trace_open() : NULL;
    if (!trace) {
        device->usage.due = UINT64_MAX;
        return;
    }

    KEEP_ERRNO;
    call_stop_clock(call);
    uint64_t used = 0, start = clock_now();
    // The figures at a failure and around a context cannot be had later.
    if (reason == GMT_USAGE_ALLOCATION && start < paid_off_at())
        return;
    bool known = device->measure(device, &used);
    uint64_t now = clock_now();
    time_spent += now > start + READING_TIME_LEAST ? now - start : READING_TIME_LEAST;
    schedule(&device->usage, now, used);
    if (known) {
        struct record_usage record = {now, used, device_id(trace, device), reason};
        trace_write(trace, RECORD(usage, &record));
    }
}

void call_saw_usage(struct call *call, uint64_t used)
{
    struct trace *trace = call->silent ? NULL : trace_open();
    if (!trace)
        return;
    struct record_usage record = {clock_now(), used, device_id(trace, call->device), GMT_USAGE_ALLOCATION};
    trace_write(trace, RECORD(usage, &record));
}

uint64_t recorder_run_time(void)
{
    return clock_since(process_birth_time());
}

bool recorder_wants_usage(void)
{
    return settings.usage;
}
