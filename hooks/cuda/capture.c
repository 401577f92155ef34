/* Which streams are being captured. A capture also ends with its stream, and with that stream's context. */
#include "hooks/cuda/capture.h"

#include "hooks/cuda/cuda_hooks.h"

#define HOOK_LIBRARY cuda_driver

#define CAPTURES_MAX 64 // Any more are not followed, which leaves them to ASK_RELAXED.

static struct capture {
    _Atomic uint64_t stream; // Its identity, or 0 if the place is free.
    _Atomic uint64_t context;
} captures[CAPTURES_MAX];

#define FOR_EACH_CAPTURE(each) for (struct capture *each = captures; each < captures + CAPTURES_MAX; each++)

bool cuda_is_capturing(void)
{
    FOR_EACH_CAPTURE(capture)
        if (capture->stream)
            return true;
    return false;
}

bool cuda_stream_is_capturing(uint64_t stream)
{
    // The legacy stream cannot be captured.
    if (stream <= STREAM_LEGACY || !cuda_is_capturing())
        return false;
    const struct instance *driver = instance_find(&cuda_driver);
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return ASK(driver, cuStreamIsCapturing, (CUstream)stream, &status) &&
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}

static void remember(uint64_t stream, uint64_t context)
{
    FOR_EACH_CAPTURE(capture) {
        if (atomic_compare_exchange_strong(&capture->stream, &(uint64_t){0}, stream)) {
            capture->context = context;
            return;
        }
    }
}

/** Returns whether @stream was being captured, and if so stores its @context. */
static bool forget(uint64_t stream, uint64_t *context)
{
    FOR_EACH_CAPTURE(capture) {
        if (stream && capture->stream == stream) {
            *context = atomic_exchange(&capture->context, 0);
            capture->stream = 0;
            return true;
        }
    }
    return false;
}

void cuda_forget_captures(uint64_t context)
{
    FOR_EACH_CAPTURE(capture)
        if (context && atomic_compare_exchange_strong(&capture->context, &(uint64_t){context}, 0))
            capture->stream = 0;
}

static int began(struct call *call, int status, CUstream stream)
{
    if (status || call->silent)
        return status;
    KEEP_ERRNO;
    call_set_stream(call, stream);
    cuda_note_context(call, route_of(call)->instance);
    remember(stream_identity(call), call->owner);
    return status;
}

static int begin(struct call *call, CUstream stream, CUstreamCaptureMode mode)
{
    return began(call, REAL(call, cuStreamBeginCapture_v2)(stream, mode), stream);
}

static int begin_in_graph(struct call *call, CUstream stream, CUgraph graph, const CUgraphNode *after,
                          const CUgraphEdgeData *edges, size_t count, CUstreamCaptureMode mode)
{
    int status = REAL(call, cuStreamBeginCaptureToGraph)(stream, graph, after, edges, count, mode);
    return began(call, status, stream);
}

// A capture that was ruined ends with an error, so only the stream can tell whether it is over.
static int end(struct call *call, CUstream stream, CUgraph *graph)
{
    int status = REAL(call, cuStreamEndCapture)(stream, graph);
    uint64_t context;
    cuda_use_stream(call, stream);
    if (!call->silent && !(call->flags & GMT_FLAG_CAPTURED))
        forget(stream_identity(call), &context);
    return status;
}

// It is forgotten first, since another thread may get the same handle at once.
static int destroy_stream(struct call *call, CUstream stream)
{
    uint64_t context;
    bool was_captured = forget((uintptr_t)stream, &context);
    gauge_refund(call, GMT_OVERHEAD_STREAM, (uintptr_t)stream);
    int status = REAL(call, cuStreamDestroy_v2)(stream);
    if (status && was_captured)
        remember((uintptr_t)stream, context);
    return status;
}

CUDA_DRIVER_CAPTURE_HOOKS(DEFINE_HOOK)
