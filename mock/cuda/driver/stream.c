/* Streams and their properties. */
#include <stdlib.h>

#include "mock/cuda/driver/driver.h"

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

struct pace *stream_pace(CUstream stream, CUcontext context)
{
    return stream == CU_STREAM_LEGACY ? &context->legacy_pace : &stream_object(stream)->pace;
}

static CUresult stream_idle_time(CUstream stream, uint64_t *time)
{
    CUcontext context;
    TRY(stream_context(stream, &context));
    *time = pace_idle_time(stream_pace(stream, context));
    return capture_refuse_stream(stream);
}

static CUresult stream_query(CUstream stream)
{
    uint64_t time;
    TRY(stream_idle_time(stream, &time));
    return time > pace_now() ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

static CUresult stream_synchronize(CUstream stream)
{
    uint64_t time;
    TRY(stream_idle_time(stream, &time));
    pace_wait_until(time);
    pools_release();
    return CUDA_SUCCESS;
}

CUresult cuStreamCreateWithPriority(CUstream *result, unsigned flags, int priority)
{
    struct stream stream = {.non_blocking = flags == CU_STREAM_NON_BLOCKING};
    TRY(context_current(&stream.context));
    if (!result || flags > CU_STREAM_NON_BLOCKING)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(attributes_set(&stream.attributes, CU_LAUNCH_ATTRIBUTE_PRIORITY,
                       &(CUstreamAttrValue){.priority = priority}));
    CUstream made = malloc(sizeof stream);
    if (!made || overhead_take(stream.context, OVERHEAD_STREAM, mock_costs()->stream, &stream.charge)) {
        free(made);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *made = stream;
    *result = made;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *result, unsigned flags)
{
    return cuStreamCreateWithPriority(result, flags, 0);
}

CUresult cuStreamDestroy_v2(CUstream stream)
{
    if (!stream || is_default(stream))
        return CUDA_ERROR_INVALID_HANDLE;
    capture_abandon(stream);
    attributes_release(&stream->attributes);
    overhead_return(&stream->charge);
    free(stream);
    return CUDA_SUCCESS;
}

static CUresult get_contexts(CUstream stream, CUcontext *context, CUgreenCtx *green)
{
    if (green)
        *green = NULL;
    return stream_context(stream, context);
}

static CUresult get_device(CUstream stream, CUdevice *device)
{
    CUcontext context;
    TRY(stream_context(stream, device ? &context : NULL));
    *device = context->device;
    return CUDA_SUCCESS;
}

/** Where the properties of @stream are kept, for a call that reads or writes them through @argument. */
static CUresult properties(CUstream stream, const void *argument, struct stream **result)
{
    static struct stream legacy_streams[MOCK_MAX_GPUS];
    CUdevice device;
    TRY(get_device(stream, &device));
    *result = stream == CU_STREAM_LEGACY ? &legacy_streams[device] : stream_object(stream);
    return argument ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult get_priority(CUstream stream, int *priority)
{
    TRY(properties(stream, priority, &stream));
    *priority = stream->attributes.priority;
    return CUDA_SUCCESS;
}

static CUresult get_flags(CUstream stream, unsigned *flags)
{
    TRY(properties(stream, flags, &stream));
    *flags = stream->non_blocking ? CU_STREAM_NON_BLOCKING : 0;
    return CUDA_SUCCESS;
}

static CUresult get_id(CUstream stream, unsigned long long *id)
{
    static unsigned long long last_id;
    TRY(properties(stream, id, &stream));
    LOCK_SCOPE();
    if (!stream->id)
        stream->id = ++last_id;
    *id = stream->id;
    return CUDA_SUCCESS;
}

static CUresult get_attribute(CUstream stream, CUstreamAttrID id, CUstreamAttrValue *value)
{
    TRY(properties(stream, value, &stream));
    LOCK_SCOPE();
    return attributes_get(&stream->attributes, id, value);
}

static CUresult set_attribute(CUstream stream, CUstreamAttrID id, const CUstreamAttrValue *value)
{
    TRY(properties(stream, value, &stream));
    LOCK_SCOPE();
    return attributes_set(&stream->attributes, id, value);
}

static CUresult copy_attributes(CUstream to, CUstream from)
{
    TRY(properties(to, from, &to));
    TRY(properties(from, to, &from));
    LOCK_SCOPE();
    return attributes_copy(&to->attributes, &from->attributes);
}

TWINS(cuStreamSynchronize, _ptsz, (CUstream stream), stream_synchronize(OR_NULL_STREAM(stream)))
TWINS(cuStreamQuery, _ptsz, (CUstream stream), stream_query(OR_NULL_STREAM(stream)))
TWINS(cuStreamGetCtx, _ptsz, (CUstream stream, CUcontext *context),
      stream_context(OR_NULL_STREAM(stream), context))
TWINS(cuStreamGetCtx_v2, _ptsz, (CUstream stream, CUcontext *context, CUgreenCtx *green),
      get_contexts(OR_NULL_STREAM(stream), context, green))
TWINS(cuStreamGetDevice, _ptsz, (CUstream stream, CUdevice *device),
      get_device(OR_NULL_STREAM(stream), device))
TWINS(cuStreamGetPriority, _ptsz, (CUstream stream, int *priority),
      get_priority(OR_NULL_STREAM(stream), priority))
TWINS(cuStreamGetFlags, _ptsz, (CUstream stream, unsigned *flags), get_flags(OR_NULL_STREAM(stream), flags))
TWINS(cuStreamGetId, _ptsz, (CUstream stream, unsigned long long *id), get_id(OR_NULL_STREAM(stream), id))
TWINS(cuStreamGetAttribute, _ptsz, (CUstream stream, CUstreamAttrID id, CUstreamAttrValue *value),
      get_attribute(OR_NULL_STREAM(stream), id, value))
TWINS(cuStreamSetAttribute, _ptsz, (CUstream stream, CUstreamAttrID id, const CUstreamAttrValue *value),
      set_attribute(OR_NULL_STREAM(stream), id, value))
TWINS(cuStreamCopyAttributes, _ptsz, (CUstream to, CUstream from),
      copy_attributes(OR_NULL_STREAM(to), OR_NULL_STREAM(from)))
