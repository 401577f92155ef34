/* Streams and their capture into graphs. */
#pragma once

#include <stdbool.h>

#include "mock/cuda/common.h"
#include "mock/cuda/driver/attributes.h"
#include "mock/cuda/driver/overhead.h"
#include "mock/cuda/driver/pace.h"

/** The context of @stream, which may be one of the two default handles but not 0. */
CUresult stream_context(CUstream stream, CUcontext *result);

struct stream {
    CUcontext context; // NULL in a thread's default stream, which follows the current context
    bool non_blocking;
    struct pace pace;
    unsigned long long id; // 0 until it is asked for
    struct attributes attributes;
    struct charge charge;
};

/** What @stream stands for; NULL for the legacy stream. */
struct stream *stream_object(CUstream stream);
struct pace *stream_pace(CUstream stream, CUcontext context);

/**
 * Before work is put on @stream: set @graph to the one that captures it, or to NULL if it is to be done now.
 * In the first case, the thread's next graph_add_*() puts the work behind what @stream has captured so far.
 */
CUresult capture_find(CUstream stream, struct graph **graph);
/** Before a call that cannot be captured, on @stream. */
CUresult capture_refuse_stream(CUstream stream);
/** Before a call that a capture's mode may forbid on any stream, such as a plain allocation. */
CUresult capture_refuse_unsafe(void);
/** Before @stream is destroyed. */
void capture_abandon(CUstream stream);
