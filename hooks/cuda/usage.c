/*
 * The device's own figure. Asking needs a current context, and is left undone while any stream is captured.
 */
#include "hooks/cuda/cuda_hooks.h"

bool cuda_measure(const struct device *device, uint64_t *used)
{
    const struct instance *driver = device->runtime;
    CUdevice current;
    size_t free_bytes, total;
    if (cuda_is_capturing() || !ASK(driver, cuCtxGetDevice, &current) || current != device->ordinal)
        return false;
    // Another thread may begin a capture at any moment.
    if (!ASK_RELAXED(driver, cuThreadExchangeStreamCaptureMode, cuMemGetInfo_v2, &free_bytes, &total) ||
        free_bytes > total)
        return false;
    *used = total - free_bytes;
    return true;
}

void cuda_measure_before_context(struct call *call, CUdevice ordinal)
{
    if (call->device && call->device->ordinal == ordinal)
        call_measure(call, GMT_USAGE_BEFORE_CONTEXT);
}

// Retaining a primary context does not make it current.
void cuda_measure_in_context(struct call *call, CUcontext context)
{
    if (!recorder_wants_usage() || cuda_is_capturing() || !ASK_DRIVER(call, cuCtxPushCurrent_v2, context))
        return;
    call_measure(call, GMT_USAGE_CONTEXT);
    (void)ASK_DRIVER(call, cuCtxPopCurrent_v2, &context);
}
