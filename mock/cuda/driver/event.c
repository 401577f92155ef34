#include "mock/cuda/driver/event.h"

#include <stdlib.h>
#include <unistd.h>

#include "mock/cuda/driver/capture.h"

enum {
    SHARE_MARK = 0x746e7665 // tells a handle of ours from stray bytes
};

struct event {
    unsigned flags;
    bool recorded;
    atomic_int references;
    uint64_t time;
    CUcontext context;
    struct charge charge;
    struct capture_point point; // of its last recording
};

CUresult cuEventCreate(CUevent *result, unsigned flags)
{
    CUcontext context;
    TRY(context_current(&context));
    if (!result || flags > (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS) ||
        ((flags & CU_EVENT_INTERPROCESS) && !(flags & CU_EVENT_DISABLE_TIMING)))
        return CUDA_ERROR_INVALID_VALUE;
    struct charge charge;
    CUevent event = malloc(sizeof *event);
    if (!event || overhead_take(context, OVERHEAD_EVENT, mock_costs()->event, &charge)) {
        free(event);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *event = (struct event){.flags = flags, .references = 1, .context = context, .charge = charge};
    *result = event;
    return CUDA_SUCCESS;
}

void event_retain(CUevent event)
{
    event->references++;
}

void event_release(CUevent event)
{
    if (--event->references)
        return;
    edges_release(&event->point.nodes);
    overhead_return(&event->charge);
    free(event);
}

CUresult cuEventDestroy_v2(CUevent event)
{
    if (!event)
        return CUDA_ERROR_INVALID_HANDLE;
    event_release(event);
    return CUDA_SUCCESS;
}

static CUresult check_readable(CUevent event)
{
    if (!event)
        return CUDA_ERROR_INVALID_HANDLE;
    TRY(context_check(event->context));
    if (!event->point.capture)
        return capture_refuse_unsafe();
    capture_ruin(event->point.capture);
    return CUDA_ERROR_CAPTURED_EVENT;
}

CUresult cuEventQuery(CUevent event)
{
    TRY(check_readable(event));
    return event->time > pace_now() ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event)
{
    TRY(check_readable(event));
    pace_wait_until(event->time);
    pools_release();
    return CUDA_SUCCESS;
}

static bool has_time(CUevent event)
{
    return event && event->recorded && !(event->flags & CU_EVENT_DISABLE_TIMING);
}

CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end)
{
    if (!milliseconds)
        return CUDA_ERROR_INVALID_VALUE;
    if (!has_time(start) || !has_time(end))
        return CUDA_ERROR_INVALID_HANDLE;
    TRY(cuEventQuery(start));
    TRY(cuEventQuery(end));
    *milliseconds = (float)((double)(int64_t)(end->time - start->time) / 1e6);
    return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    return cuEventElapsedTime_v2(milliseconds, start, end);
}

void event_happen(CUevent event, struct pace *pace)
{
    event->point.capture = 0;
    event->time = pace_add_event(pace);
    event->recorded = true;
}

/** An external event is a node of the graph, where any other only orders the capture's streams. */
static CUresult add_external(struct graph *graph, CUgraphNodeType type, CUevent event)
{
    if (!graph)
        return CUDA_ERROR_ILLEGAL_STATE;
    return graph_add(graph, &(CUgraphNodeParams){.type = type, .eventRecord = {event}});
}

static CUresult record(CUevent event, CUstream stream, unsigned flags)
{
    CUcontext context;
    struct graph *graph;
    TRY(stream_context(stream, &context));
    if (!event || context != event->context)
        return CUDA_ERROR_INVALID_HANDLE;
    if (flags > CU_EVENT_RECORD_EXTERNAL)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(capture_find(stream, &graph));
    if (flags)
        return add_external(graph, CU_GRAPH_NODE_TYPE_EVENT_RECORD, event);
    if (graph) {
        event->recorded = true;
        return capture_mark(stream, &event->point);
    }
    event_happen(event, stream_pace(stream, context));
    return CUDA_SUCCESS;
}

static CUresult wait_for(CUstream stream, CUevent event, unsigned flags)
{
    CUcontext context;
    struct graph *graph;
    TRY(stream_context(stream, &context));
    if (!event)
        return CUDA_ERROR_INVALID_HANDLE;
    if (flags > CU_EVENT_WAIT_EXTERNAL)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(capture_find(stream, &graph));
    if (flags)
        return add_external(graph, CU_GRAPH_NODE_TYPE_WAIT_EVENT, event);
    if (!event->recorded)
        return CUDA_SUCCESS;
    if (graph || event->point.capture)
        return capture_join(stream, context, &event->point);
    pace_add_wait(stream_pace(stream, context), event->time);
    return CUDA_SUCCESS;
}

TWINS(cuEventRecord, _ptsz, (CUevent event, CUstream stream), record(event, OR_NULL_STREAM(stream), 0))
TWINS(cuEventRecordWithFlags, _ptsz, (CUevent event, CUstream stream, unsigned flags),
      record(event, OR_NULL_STREAM(stream), flags))
TWINS(cuStreamWaitEvent, _ptsz, (CUstream stream, CUevent event, unsigned flags),
      wait_for(OR_NULL_STREAM(stream), event, flags))

static CUresult check_whole_context(CUcontext context, CUevent event)
{
    TRY(context_check(context));
    if (!event)
        return CUDA_ERROR_INVALID_HANDLE;
    return capture_refuse_context(context);
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent event)
{
    TRY(check_whole_context(context, event));
    if (context != event->context)
        return CUDA_ERROR_INVALID_HANDLE;
    event_happen(event, &(struct pace){.busy_until = pace_idle_time(NULL)});
    return CUDA_SUCCESS;
}

CUresult cuCtxWaitEvent(CUcontext context, CUevent event)
{
    TRY(check_whole_context(context, event));
    if (!event->point.capture)
        return CUDA_SUCCESS;
    capture_ruin(event->point.capture);
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

CUresult cuIpcGetEventHandle(CUipcEventHandle *handle, CUevent event)
{
    if (!handle)
        return CUDA_ERROR_INVALID_VALUE;
    if (!event || !(event->flags & CU_EVENT_INTERPROCESS))
        return CUDA_ERROR_INVALID_HANDLE;
    *handle = (CUipcEventHandle){.mark = SHARE_MARK, .process = (unsigned)getpid()};
    return CUDA_SUCCESS;
}

// The other process's work is done when it is submitted, so an event of our own has the same answers.
CUresult cuIpcOpenEventHandle(CUevent *event, CUipcEventHandle handle)
{
    if (handle.mark != SHARE_MARK)
        return CUDA_ERROR_INVALID_HANDLE;
    if (handle.process == (unsigned)getpid())
        return CUDA_ERROR_INVALID_CONTEXT;
    return cuEventCreate(event, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING);
}
