/*
 * Streams and events. The driver takes memory for them a page at a time, so most creations show nothing. One
 * that cannot be measured is charged the mean of those that were.
 */
#include "hooks/cuda/known.h"

#define HOOK_LIBRARY cuda_driver

#define RISE_MOST (64 << 20)        // An H100's stream takes 560 KiB.
#define SAMPLE_BYTES_MOST (4 << 20) // A larger rise is charged, but is no guide to the next.
#define STREAM_SAMPLES_LEAST 4
#define EVENT_SAMPLES_LEAST 256
#define EVENT_BATCH 1024 // So many share one record.

static void sample_add(struct sample *sample, uint64_t bytes)
{
    if (bytes <= SAMPLE_BYTES_MOST) {
        sample->bytes += bytes;
        sample->count++;
    }
}

static uint64_t sample_predict(const struct sample *sample, uint64_t count, uint64_t least_samples)
{
    uint64_t samples = sample->count;
    return samples >= least_samples ? sample->bytes * count / samples : 0;
}

static struct gauge open_gauge(struct call *call)
{
    struct gauge gauge = gauge_open(call);
    gauge.most = RISE_MOST;
    return gauge;
}

static int failed(struct call *call, int status, enum gmt_overhead kind)
{
    return status == CUDA_ERROR_OUT_OF_MEMORY ? call_overhead(call, status, (struct overhead){.kind = kind})
                                              : status;
}

static int stream_created(struct gauge *gauge, int status, const CUstream *stream)
{
    struct call *call = gauge->call;
    uint64_t bytes;
    bool is_measured = gauge_close(gauge, &bytes);
    struct known_context *context = known_context(call->owner);
    if (status || !context)
        return failed(call, status, GMT_OVERHEAD_STREAM);
    if (is_measured)
        sample_add(&context->streams_seen, bytes);
    else
        bytes = sample_predict(&context->streams_seen, 1, STREAM_SAMPLES_LEAST);
    gauge_book(call, (struct overhead){GMT_OVERHEAD_STREAM, (int64_t)bytes, RESULT(status, stream),
                                       .estimated = true});
    gauge_report(gauge);
    return status;
}

static int create_stream(struct call *call, CUstream *stream, unsigned flags)
{
    struct gauge gauge = open_gauge(call);
    return stream_created(&gauge, REAL(call, cuStreamCreate)(stream, flags), stream);
}

static int create_with_priority(struct call *call, CUstream *stream, unsigned flags, int priority)
{
    struct gauge gauge = open_gauge(call);
    return stream_created(&gauge, REAL(call, cuStreamCreateWithPriority)(stream, flags, priority), stream);
}

// Programs make and destroy events all the time, but only one more than there have ever been can need memory.
static int create_event(struct call *call, CUevent *event, unsigned flags)
{
    struct known_context *context = call->silent ? NULL : known_context(call->owner);
    bool is_most = context && ++context->events > context->most_events;
    struct gauge gauge = is_most ? open_gauge(call) : (struct gauge){.call = call};
    int status = REAL(call, cuEventCreate)(event, flags);
    uint64_t bytes;
    bool is_measured = gauge_close(&gauge, &bytes);
    if (status && context)
        context->events--;
    if (status || !is_most)
        return failed(call, status, GMT_OVERHEAD_EVENT);

    context->most_events++;
    if (is_measured)
        sample_add(&context->events_seen, bytes);
    else if (++context->unmeasured_events % EVENT_BATCH == 0)
        bytes = sample_predict(&context->events_seen, EVENT_BATCH, EVENT_SAMPLES_LEAST);
    context->event_bytes += bytes;
    call_overhead(call, 0, (struct overhead){GMT_OVERHEAD_EVENT, (int64_t)bytes, .estimated = true});
    gauge_report(&gauge);
    return status;
}

// Once half of many have gone, so has their share. If the driver kept it after all, it is now unexplained.
static int destroy_event(struct call *call, CUevent event)
{
    int status = REAL(call, cuEventDestroy_v2)(event);
    traffic_stir();
    struct known_context *context = status || call->silent ? NULL : known_context(call->owner);
    if (!context || context->events <= 0)
        return status;
    int64_t left = --context->events, most = context->most_events;
    if (left < 0 || left > most / 2 || most < EVENT_BATCH ||
        !atomic_compare_exchange_strong(&context->most_events, &most, left))
        return status;
    uint64_t bytes =
        (uint64_t)((unsigned __int128)context->event_bytes * (uint64_t)(most - left) / (uint64_t)most);
    context->event_bytes -= bytes;
    return call_overhead(call, status,
                         (struct overhead){GMT_OVERHEAD_EVENT, -(int64_t)bytes, .estimated = true});
}

CUDA_DRIVER_STREAM_HOOKS(DEFINE_HOOK)
