/* The events of one process in its own order, with ids translated and each outcome joined to its free. */
#pragma once

#include "analyzer/trace/read/blocks.h"
#include "analyzer/trace/read/device_times.h"
#include "analyzer/trace/read/graphs.h"

#define STREAM_QUEUE_SIZE (2 * GMT_OUTCOME_REACH)

/** The last call of one kind. */
struct pattern {
    const struct record_type *type; // NULL if the block has had none.
    uint64_t steady;                // The type's scalars that `event` was made from, as in decoder->changed.
    struct event event;
};

/** Start with only `walk.recording` and `process` set. */
struct stream {
    struct block_walk walk;
    uint32_t process;
    // If set, it gives the decoder each block in place of the walk. With none, the stream only pauses.
    struct error *(*feed)(struct stream *stream);

    uint64_t taken, decoded; // The queue holds the events between these counts.
    uint64_t teardowns;
    struct device_times *device_times;
    bool exhausted;
    bool saw_undefined_id;
    struct pattern allocation, free;
    struct graphs graphs;
    struct event queue[STREAM_QUEUE_SIZE];
};

/** After its last event, add to @trace what was wrong with the others. */
struct error *stream_warn(const struct stream *stream, struct trace *trace);

struct error *stream_refill(struct stream *stream);

/** Free what it holds. The events in its queue stay valid. */
void stream_free(struct stream *stream);

/**
 * Point @event at the next event, valid until the next call. The last is EVENT_PROCESS_END, and NULL follows.
 */
static inline struct error *stream_next(struct stream *stream, struct event **event)
{
    if (stream->decoded - stream->taken <= GMT_OUTCOME_REACH && !stream->exhausted)
        TRY(stream_refill(stream));
    *event = NULL;
    if (stream->taken == stream->decoded)
        return NULL;
    *event = &stream->queue[stream->taken % STREAM_QUEUE_SIZE];
    (*event)->upcoming = stream->queue[(stream->taken++ + EVENT_FORESIGHT) % STREAM_QUEUE_SIZE].address;
    return NULL;
}
