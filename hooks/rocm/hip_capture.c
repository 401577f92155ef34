/* Whether an asynchronous HIP call took effect, or only added a node to a graph. */
#include "hooks/rocm/rocm_hooks.h"

// Of the stream of this thread's copy, before the real call.
static THREAD_LOCAL struct capture_progress before;

static bool is_on_own_stream(const struct call *call)
{
    return hip_version(call) && (route_of(call)->hook->traits & ASYNC) && call->stream > STREAM_LEGACY;
}

struct capture_progress hip_capture_progress(const struct call *call)
{
    KEEP_ERRNO;
    hipStreamCaptureStatus capture;
    unsigned long long id;
    hipGraph_t graph;
    const hipGraphNode_t *nodes;
    size_t count;
    if (!ASK(hip_of(call), hipStreamGetCaptureInfo_v2, (hipStream_t)call->stream, &capture, &id, &graph,
             &nodes, &count) ||
        capture != hipStreamCaptureStatusActive)
        return (struct capture_progress){0};
    return (struct capture_progress){true, graph, count ? nodes[0] : NULL};
}

void hip_set_copy_stream(struct call *call, hipStream_t stream)
{
    call_set_stream(call, stream);
    if (is_on_own_stream(call) && hip_keeps_errors(hip_of(call)))
        before = hip_capture_progress(call);
}

/** Up to HIP 6 a question before the call would lose the last error, so this goes by the release. */
static bool can_be_captured(const struct call *call)
{
    const struct hook *hook = route_of(call)->hook;
    if (hook->export == hipMemcpyPeerAsync)
        return hip_version(call) < HIP_RELEASE(6, 0);
    return hook->traits & COPIES ? hook->export != hipDrvMemcpy3DAsync
                                 : hip_version(call) >= HIP_RELEASE(5, 5);
}

// Some calls take effect even during a capture.
static bool was_captured(const struct call *call)
{
    hipStreamCaptureStatus capture;
    if (hip_keeps_errors(hip_of(call)) && (route_of(call)->hook->traits & COPIES))
        return before.is_capturing && hip_capture_progress(call).last != before.last;
    // Up to HIP 6, the only such calls that succeed and leave an earlier error standing are captured ones.
    return can_be_captured(call) && (!hip_may_ask(call) || (ASK(hip_of(call), hipStreamIsCapturing,
                                                                (hipStream_t)call->stream, &capture) &&
                                                            capture == hipStreamCaptureStatusActive));
}

void hip_note_capture(struct call *call, int status)
{
    KEEP_ERRNO;
    if (status || !is_on_own_stream(call))
        return;
    call_stop_clock(call);
    if (was_captured(call))
        call->flags |= GMT_FLAG_CAPTURED;
}
