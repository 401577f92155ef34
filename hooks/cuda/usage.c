/* The device's own figure. Asking needs a current context, and is left undone while any stream is captured.
 */
#include "hooks/cuda/cuda_hooks.h"

#define HOOK_LIBRARY cuda_driver

static _Atomic int captures;

bool cuda_measure(const struct device *device, uint64_t *used)
{
    const struct instance *driver = device->runtime;
    CUdevice current;
    // Another thread may begin a capture at any moment. In the relaxed mode, the question cannot ruin it.
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    if (captures || !ASK(driver, cuCtxGetDevice, &current) || current != device->ordinal ||
        !ASK(driver, cuThreadExchangeStreamCaptureMode, &mode))
        return false;
    size_t free_bytes, total;
    bool known = ASK(driver, cuMemGetInfo_v2, &free_bytes, &total) && free_bytes <= total;
    (void)ASK(driver, cuThreadExchangeStreamCaptureMode, &mode);
    if (known)
        *used = total - free_bytes;
    return known;
}

void cuda_measure_before_context(struct call *call, CUdevice ordinal)
{
    if (call->device && call->device->ordinal == ordinal)
        call_measure(call, GMT_USAGE_BEFORE_CONTEXT);
}

// Retaining a primary context does not make it current.
void cuda_measure_in_context(struct call *call, CUcontext context)
{
    if (!recorder_wants_usage() || captures || !ASK_DRIVER(call, cuCtxPushCurrent_v2, context))
        return;
    call_measure(call, GMT_USAGE_CONTEXT);
    (void)ASK_DRIVER(call, cuCtxPopCurrent_v2, &context);
}

static int began_capture(struct call *call, int status)
{
    if (!status && !call->silent)
        captures++;
    return status;
}

// A capture that was ruined ends with an error, so only the stream can tell whether it is over.
static int end_capture(struct call *call, CUstream stream, CUgraph *graph)
{
    cuda_use_stream(call, stream);
    bool was_captured = call->flags & GMT_FLAG_CAPTURED;
    int status = REAL(call, cuStreamEndCapture)(stream, graph);
    call->flags &= ~(uint64_t)GMT_FLAG_CAPTURED;
    cuda_use_stream(call, stream);
    int open = was_captured && !(call->flags & GMT_FLAG_CAPTURED) ? captures : 0;
    while (open && !atomic_compare_exchange_weak(&captures, &open, open - 1))
        continue;
    return status;
}

CUDA_DRIVER_CAPTURE_START_HOOKS(DEFINE_FORWARDING_HOOK)
CUDA_DRIVER_CAPTURE_END_HOOKS(DEFINE_HOOK)
