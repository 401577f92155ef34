/*
 * Device times on HIP. Any call may change the thread's last error, so we make ours only while it has none.
 */
#include "hooks/rocm/rocm_hooks.h"

static bool enter(const struct timer *timer, int *saved)
{
    if (!ASK(timer->instance, hipPeekAtLastError, ))
        return false;
    if (events_enter(timer, saved))
        return true;
    (void)ASK(timer->instance, hipGetLastError, );
    return false;
}

static void leave(const struct timer *timer, int saved)
{
    events_leave(timer, saved);
    (void)ASK(timer->instance, hipGetLastError, );
}

static void start(struct call *call)
{
    // In HIP 5, reading an event waits for the thread that runs callbacks, which may be waiting for the
    // program.
    if (hip_version(call) >= HIP_RELEASE(6, 0))
        events_start(timer_open(call, (uintptr_t)call->device), call);
    else if (hip_version(call))
        recorder_cannot_time("HIP 6 or later");
}

const struct event_method hip_timing = {
    .method = {enter, leave, start, events_stop, events_read, events_release},
    .legacy_stream_is_null = true,
    .create = QUERY_hipEventCreateWithFlags,
    .record = QUERY_hipEventRecord,
    .elapsed = QUERY_hipEventElapsedTime,
    .destroy = QUERY_hipEventDestroy,
    .is_capturing = QUERY_hipStreamIsCapturing,
    .exchange_mode = QUERY_hipThreadExchangeStreamCaptureMode,
};
