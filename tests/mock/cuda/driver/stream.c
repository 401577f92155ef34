/* Streams and events. */
#include <stdlib.h>
#include <time.h>

#include "tests/mock/cuda/driver/driver.h"

struct event {
    bool timed, recorded;
    struct timespec time;
};

static bool is_default(CUstream stream)
{
    return stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

CUresult stream_context(CUstream stream, CUcontext *result)
{
    if (!result)
        return CUDA_ERROR_INVALID_VALUE;
    if (is_default(stream))
        return context_current(result);
    *result = stream->context;
    return context_check(*result);
}

struct stream *stream_object(CUstream stream)
{
    static __thread struct stream per_thread;
    return stream == CU_STREAM_PER_THREAD ? &per_thread : stream == CU_STREAM_LEGACY ? NULL : stream;
}

static CUresult stream_check(CUstream stream)
{
    CUcontext context;
    return stream_context(stream, &context);
}

static CUresult stream_query(CUstream stream)
{
    TRY(stream_check(stream));
    return capture_refuse_stream(stream);
}

static CUresult stream_synchronize(CUstream stream)
{
    TRY(stream_query(stream));
    pools_release();
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *result, unsigned flags)
{
    CUcontext context;
    TRY(context_current(&context));
    if (!result || flags > CU_STREAM_NON_BLOCKING)
        return CUDA_ERROR_INVALID_VALUE;
    *result = malloc(sizeof **result);
    if (!*result)
        return CUDA_ERROR_OUT_OF_MEMORY;
    **result = (struct stream){.context = context, .non_blocking = flags == CU_STREAM_NON_BLOCKING};
    return CUDA_SUCCESS;
}

CUresult cuStreamCreateWithPriority(CUstream *result, unsigned flags, UNUSED int priority)
{
    return cuStreamCreate(result, flags);
}

CUresult cuStreamDestroy_v2(CUstream stream)
{
    if (!stream || is_default(stream))
        return CUDA_ERROR_INVALID_HANDLE;
    capture_abandon(stream);
    free(stream);
    return CUDA_SUCCESS;
}

static CUresult get_contexts(CUstream stream, CUcontext *context, CUgreenCtx *green)
{
    if (green)
        *green = NULL;
    return stream_context(stream, context);
}

CUresult cuEventCreate(CUevent *result, unsigned flags)
{
    TRY(stream_check(CU_STREAM_LEGACY));
    if (!result)
        return CUDA_ERROR_INVALID_VALUE;
    *result = malloc(sizeof **result);
    if (!*result)
        return CUDA_ERROR_OUT_OF_MEMORY;
    **result = (struct event){.timed = !(flags & CU_EVENT_DISABLE_TIMING)};
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event)
{
    return event ? capture_refuse_unsafe() : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventSynchronize(CUevent event)
{
    TRY(cuEventQuery(event));
    pools_release();
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent event)
{
    if (!event)
        return CUDA_ERROR_INVALID_HANDLE;
    free(event);
    return CUDA_SUCCESS;
}

static CUresult record_event(CUevent event, CUstream stream)
{
    if (!event)
        return CUDA_ERROR_INVALID_HANDLE;
    TRY(stream_check(stream));
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    event->recorded = true;
    return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end)
{
    if (!milliseconds)
        return CUDA_ERROR_INVALID_VALUE;
    if (!start || !end || !start->timed || !end->timed || !start->recorded || !end->recorded)
        return CUDA_ERROR_INVALID_HANDLE;
    *milliseconds = (float)((double)(end->time.tv_sec - start->time.tv_sec) * 1e3 +
                            (double)(end->time.tv_nsec - start->time.tv_nsec) / 1e6);
    return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    return cuEventElapsedTime_v2(milliseconds, start, end);
}

TWINS(cuStreamSynchronize, _ptsz, (CUstream stream), stream_synchronize(OR_NULL_STREAM(stream)))
TWINS(cuStreamQuery, _ptsz, (CUstream stream), stream_query(OR_NULL_STREAM(stream)))
TWINS(cuStreamGetCtx, _ptsz, (CUstream stream, CUcontext *context),
      stream_context(OR_NULL_STREAM(stream), context))
TWINS(cuStreamGetCtx_v2, _ptsz, (CUstream stream, CUcontext *context, CUgreenCtx *green),
      get_contexts(OR_NULL_STREAM(stream), context, green))
TWINS(cuStreamWaitEvent, _ptsz, (CUstream stream, CUevent event, UNUSED unsigned flags),
      event ? stream_check(OR_NULL_STREAM(stream)) : CUDA_ERROR_INVALID_HANDLE)
TWINS(cuEventRecord, _ptsz, (CUevent event, CUstream stream), record_event(event, OR_NULL_STREAM(stream)))
