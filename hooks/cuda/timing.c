/* Device times on CUDA. A context has a timer only if we saw it made, and so will see it end. */
#include "hooks/cuda/cuda_hooks.h"

static void start(struct call *call)
{
    events_start(timer_find(call->owner), call);
}

const struct event_method cuda_timing = {
    .method = {events_enter, events_leave, start, events_stop, events_read, events_release},
    .create = QUERY_cuEventCreate,
    .record = QUERY_cuEventRecord,
    .elapsed = QUERY_cuEventElapsedTime,
    .destroy = QUERY_cuEventDestroy_v2,
    .is_capturing = QUERY_cuStreamIsCapturing,
    .exchange_mode = QUERY_cuThreadExchangeStreamCaptureMode,
};
