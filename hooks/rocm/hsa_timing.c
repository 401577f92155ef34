/*
 * Device times on HSA. The runtime notes them in a copy's completion signal. That stays the program's own,
 * and we only read it: at the latest when the program gives it to another copy or destroys it.
 */
#include "hooks/rocm/rocm_hooks.h"

#define HOOK_LIBRARY hsa_runtime

static hsa_signal_t signal_of(const struct stopwatch *stopwatch)
{
    return (hsa_signal_t){(uintptr_t)stopwatch->stop};
}

/** -1 if it cannot be read. */
static hsa_signal_value_t value_of(const struct timer *timer, hsa_signal_t signal)
{
    hsa_signal_value_t (*load)(hsa_signal_t) = timer->instance->queries[QUERY_hsa_signal_load_scacquire];
    return load ? load(signal) : -1;
}

static uint64_t nanoseconds(uint64_t ticks, uint64_t frequency)
{
    return ticks / frequency * 1000000000 + ticks % frequency * 1000000000 / frequency;
}

static enum reading read_times(struct stopwatch *stopwatch, uint64_t *begin, uint64_t *duration)
{
    const struct instance *runtime = stopwatch->timer->instance;
    hsa_amd_profiling_async_copy_time_t times;
    uint64_t frequency, ticks;
    if (!ASK(runtime, hsa_amd_profiling_get_async_copy_time, signal_of(stopwatch), &times) ||
        !ASK(runtime, hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &frequency) || !frequency ||
        !ASK(runtime, hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP, &ticks) || !times.start ||
        times.end <= times.start || times.start > ticks)
        return READING_LOST;
    *begin = clock_now() - nanoseconds(ticks - times.start, frequency);
    *duration = nanoseconds(times.end - times.start, frequency);
    // If someone has switched profiling off, the signal still holds the times of an earlier copy.
    return *begin + *duration > stopwatch->issued ? READING_DONE : READING_LOST;
}

static enum reading read_if_over(struct stopwatch *stopwatch, uint64_t *begin, uint64_t *duration)
{
    hsa_signal_value_t value = value_of(stopwatch->timer, signal_of(stopwatch));
    if (value)
        return value > 0 ? READING_NOT_YET : READING_LOST;
    return read_times(stopwatch, begin, duration);
}

static bool enter(const struct timer *timer, int *saved)
{
    (void)timer;
    *saved = 0;
    return true;
}

static void leave(const struct timer *timer, int saved)
{
    (void)timer;
    (void)saved;
}

const struct timing_method hsa_timing = {.enter = enter, .leave = leave, .read = read_if_over};

void hsa_time_copy(struct call *call, hsa_signal_t done)
{
    KEEP_ERRNO;
    bool wanted = !call->silent && !(call->flags & GMT_FLAG_NESTED) && done.handle;
    struct timer *timer = wanted ? timer_open(call, call->owner) : NULL;
    if (!timer)
        return;
    // A signal that counts several copies holds the times of whichever ended last.
    bool is_alone = value_of(timer, done) == 1;
    timer_let_go(call->owner, (void *)done.handle, is_alone ? read_times : NULL);
    if (is_alone && !timer->prepared)
        timer->prepared = ASK(timer->instance, hsa_amd_profiling_async_copy_enable, true);
    struct stopwatch *stopwatch = is_alone && timer->prepared ? stopwatch_take(timer) : NULL;
    if (stopwatch) {
        stopwatch->stop = (void *)done.handle;
        stopwatch->queue = 0;
        stopwatch_start(stopwatch, call);
    }
}

static int destroy_signal(struct call *call, hsa_signal_t signal)
{
    if (recorder_times_copies)
        timer_let_go((uintptr_t)route_of(call)->instance, (void *)signal.handle, read_times);
    return REAL(call, hsa_signal_destroy)(signal);
}

HSA_SIGNAL_HOOKS(DEFINE_HOOK)
