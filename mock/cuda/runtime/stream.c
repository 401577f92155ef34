/* Streams, events and capture, whose handles are the driver's. */
#include "mock/cuda/runtime/runtime.h"

WITH_CONTEXT(cudaStreamCreate, (cudaStream_t * stream), driver->cuStreamCreate(stream, 0))
WITH_CONTEXT(cudaStreamCreateWithFlags, (cudaStream_t * stream, unsigned flags),
             driver->cuStreamCreate(stream, flags))
WITH_CONTEXT(cudaStreamCreateWithPriority, (cudaStream_t * stream, unsigned flags, int priority),
             driver->cuStreamCreateWithPriority(stream, flags, priority))
WITH_CONTEXT(cudaStreamDestroy, (cudaStream_t stream), driver->cuStreamDestroy_v2(stream))
TWINS(cudaStreamSynchronize, _ptsz, (cudaStream_t stream), driver->cuStreamSynchronize(stream))
TWINS(cudaStreamQuery, _ptsz, (cudaStream_t stream), driver->cuStreamQuery(stream))
TWINS(cudaStreamWaitEvent, _ptsz, (cudaStream_t stream, cudaEvent_t event, unsigned flags),
      driver->cuStreamWaitEvent(stream, event, flags))
TWINS(cudaStreamGetPriority, _ptsz, (cudaStream_t stream, int *priority),
      driver->cuStreamGetPriority(stream, priority))
TWINS(cudaStreamGetFlags, _ptsz, (cudaStream_t stream, unsigned *flags),
      driver->cuStreamGetFlags(stream, flags))
TWINS(cudaStreamGetId, _ptsz, (cudaStream_t stream, unsigned long long *id),
      driver->cuStreamGetId(stream, id))
TWINS(cudaStreamGetDevice, _ptsz, (cudaStream_t stream, int *device),
      driver->cuStreamGetDevice(stream, device))
TWINS(cudaStreamGetAttribute, _ptsz, (cudaStream_t stream, cudaStreamAttrID id, cudaStreamAttrValue *value),
      driver->cuStreamGetAttribute(stream, id, value))
TWINS(cudaStreamSetAttribute, _ptsz,
      (cudaStream_t stream, cudaStreamAttrID id, const cudaStreamAttrValue *value),
      driver->cuStreamSetAttribute(stream, id, value))
TWINS(cudaStreamCopyAttributes, _ptsz, (cudaStream_t to, cudaStream_t from),
      driver->cuStreamCopyAttributes(to, from))
TWINS(cudaStreamAddCallback, _ptsz,
      (cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned flags),
      driver->cuStreamAddCallback(stream, callback, data, flags))
TWINS(cudaLaunchHostFunc, _ptsz, (cudaStream_t stream, cudaHostFn_t function, void *data),
      driver->cuLaunchHostFunc(stream, function, data))

WITH_CONTEXT(cudaEventCreate, (cudaEvent_t * event), driver->cuEventCreate(event, 0))
WITH_CONTEXT(cudaEventCreateWithFlags, (cudaEvent_t * event, unsigned flags),
             driver->cuEventCreate(event, flags))
WITH_CONTEXT(cudaEventDestroy, (cudaEvent_t event), driver->cuEventDestroy_v2(event))
TWINS(cudaEventRecord, _ptsz, (cudaEvent_t event, cudaStream_t stream), driver->cuEventRecord(event, stream))
WITH_CONTEXT(cudaEventQuery, (cudaEvent_t event), driver->cuEventQuery(event))
WITH_CONTEXT(cudaEventSynchronize, (cudaEvent_t event), driver->cuEventSynchronize(event))
WITH_CONTEXT(cudaEventElapsedTime, (float *milliseconds, cudaEvent_t start, cudaEvent_t end),
             driver->cuEventElapsedTime(milliseconds, start, end))
TWINS(cudaEventRecordWithFlags, _ptsz, (cudaEvent_t event, cudaStream_t stream, unsigned flags),
      driver->cuEventRecordWithFlags(event, stream, flags))
WITH_CONTEXT(cudaIpcGetEventHandle, (cudaIpcEventHandle_t * handle, cudaEvent_t event),
             driver->cuIpcGetEventHandle(handle, event))
WITH_CONTEXT(cudaIpcOpenEventHandle, (cudaEvent_t * event, cudaIpcEventHandle_t handle),
             driver->cuIpcOpenEventHandle(event, handle))

TWINS(cudaStreamBeginCapture, _ptsz, (cudaStream_t stream, cudaStreamCaptureMode mode),
      driver->cuStreamBeginCapture_v2(stream, mode))
TWINS(cudaStreamEndCapture, _ptsz, (cudaStream_t stream, cudaGraph_t *graph),
      driver->cuStreamEndCapture(stream, graph))
TWINS(cudaStreamBeginCaptureToGraph, _ptsz,
      (cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t *after, const cudaGraphEdgeData *data,
       size_t count, cudaStreamCaptureMode mode),
      driver->cuStreamBeginCaptureToGraph(stream, graph, after, data, count, mode))
TWINS(cudaStreamIsCapturing, _ptsz, (cudaStream_t stream, cudaStreamCaptureStatus *state),
      driver->cuStreamIsCapturing(stream, state))
WITH_DRIVER(cudaThreadExchangeStreamCaptureMode, (cudaStreamCaptureMode * mode),
            driver->cuThreadExchangeStreamCaptureMode(mode))

#define INFO cudaStream_t stream, cudaStreamCaptureStatus *state, unsigned long long *id
#define GET_INFO(name)                                                                               \
    TWINS(name, _ptsz,                                                                               \
          (INFO, cudaGraph_t * graph, const cudaGraphNode_t **nodes, const cudaGraphEdgeData **data, \
           size_t *count),                                                                           \
          driver->cuStreamGetCaptureInfo_v3(stream, state, (cuuint64_t *)id, graph, nodes, data, count))
#define UPDATE(name)                                                                                  \
    TWINS(name, _ptsz,                                                                                \
          (cudaStream_t stream, cudaGraphNode_t * nodes, const cudaGraphEdgeData *data, size_t count, \
           unsigned flags),                                                                           \
          driver->cuStreamUpdateCaptureDependencies_v2(stream, nodes, data, count, flags))

// CUDA 13 gives the plain names to the newest forms.
#if RUNTIME_MAJOR <= 12
GET_INFO(cudaStreamGetCaptureInfo_v3)
UPDATE(cudaStreamUpdateCaptureDependencies_v2)
TWINS(cudaStreamGetCaptureInfo, _ptsz, (INFO),
      driver->cuStreamGetCaptureInfo(stream, state, (cuuint64_t *)id))
TWINS(cudaStreamGetCaptureInfo_v2, _ptsz,
      (INFO, cudaGraph_t *graph, const cudaGraphNode_t **nodes, size_t *count),
      driver->cuStreamGetCaptureInfo_v2(stream, state, (cuuint64_t *)id, graph, nodes, count))
TWINS(cudaStreamUpdateCaptureDependencies, _ptsz,
      (cudaStream_t stream, cudaGraphNode_t *nodes, size_t count, unsigned flags),
      driver->cuStreamUpdateCaptureDependencies(stream, nodes, count, flags))
WITH_CONTEXT(cudaEventElapsedTime_v2, (float *milliseconds, cudaEvent_t start, cudaEvent_t end),
             driver->cuEventElapsedTime_v2(milliseconds, start, end))
#else
GET_INFO(cudaStreamGetCaptureInfo)
UPDATE(cudaStreamUpdateCaptureDependencies)
TWINS(cudaLaunchHostFunc_v2, _ptsz,
      (cudaStream_t stream, cudaHostFn_t function, void *data, unsigned how_to_wait),
      driver->cuLaunchHostFunc_v2(stream, function, data, how_to_wait))
#endif
