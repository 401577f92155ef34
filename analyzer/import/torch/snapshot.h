/* What a PyTorch memory snapshot says, in the same terms for every layout that PyTorch has written. */
#pragma once

#include "analyzer/import/torch/pickle.h"
#include "analyzer/model/trace.h"

#define PINNED_HISTORY UINT32_MAX

struct action {
    const char *name;
    enum event_kind kind; // EVENT_ALLOCATE, EVENT_FREE or EVENT_WAIT.
    enum layer layer;     // LAYER_POOL for a tensor's block, and LAYER_DRIVER for a segment.
    int64_t status;
    unsigned flags;
};

/** The memory that an event of the history names, or a block or segment at the moment of the dump. */
struct extent {
    const struct action *action;
    uint64_t address, size, stream;
    uint64_t time; // Nanoseconds since 1970, or 0.
    uint32_t stack;
    uint64_t pool;    // The private one of a segment or a failure, or 0.
    bool awaits_free; // A dumped block that the program has let go of.
    bool knows_free;  // A failure whose `address` is how many bytes the device had free.
};

typedef VECTOR(struct extent) extents;

/** One device, or the pinned host memory. */
struct history {
    uint32_t device; // Its ordinal, or PINNED_HISTORY.
    extents events;  // Oldest first.
    extents segments, blocks;
};

struct annotation {
    const char *name; // Interned in the trace's strings.
    uint64_t time;
    bool starts;
};

struct snapshot {
    struct map histories; // Of struct history, by device. None is empty.
    VECTOR(struct annotation) annotations;
    uint64_t first_time, last_time; // Of the events. 0 if none has a time.
};

#define SNAPSHOT_EMPTY ((struct snapshot){.histories = MAP_OF(struct history)})

/** Fill the empty @snapshot from the pickle at @cursor. Its stacks and warnings go into @trace. */
struct error *snapshot_read(struct cursor cursor, struct trace *trace, struct snapshot *snapshot);

void snapshot_free(struct snapshot *snapshot);
