/*
 * An event is one thing that a process did, in the same terms for every input format. What a format does not
 * have is zero, NULL or NO_DEVICE. Consumers ignore kinds that they do not know.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NO_DEVICE (-1)
#define EVENT_FORESIGHT 16

enum event_kind {
    EVENT_ALLOCATE,
    EVENT_FREE,
    EVENT_COPY,

    // These only keep the ledger right, and are not counted as events.
    EVENT_MAP,         // Virtual memory `handle` appears at `address`.
    EVENT_UNMAP,       // Every mapping within `size` bytes of `address` ends.
    EVENT_RETAIN,      // `handle` is one more reference to the virtual memory at `address`.
    EVENT_POOL,        // The stream-ordered pool `handle` now reserves `size` bytes.
    EVENT_CONTEXT,     // The context `owner` is created.
    EVENT_TEARDOWN,    // The context `owner` is destroyed.
    EVENT_PROCESS_END, // Follows the last event of a process that is over.

    // What else occupies a GPU. These are not counted as events either.
    EVENT_USAGE, // The device says that `size` bytes are in use. `handle` is an enum usage_reason.
    EVENT_SHARE, // The block at `address` is exported (or, with EVENT_IMPORTED, imported) as `handle`.
    // What the driver keeps for itself changes by event_overhead_bytes(), until the end of `owner`. `handle`
    // is the module, stream or graph, and `label` the kernel's symbol. A failed one has the size that it
    // wanted.
    EVENT_OVERHEAD,

    // What the program says about itself. These are not counted as events either.
    EVENT_PUSH,  // The thread enters the region `label`.
    EVENT_POP,   // The thread leaves its innermost region.
    EVENT_MARK,  // The instant is called `label`.
    EVENT_LABEL, // The live allocation that covers `address` is called `label`.

    // What a framework says about itself. These are not counted as events either.
    EVENT_PASSES, // The process has got as far as event_passes() says.
    EVENT_CLAIM,  // The block that covers `address` has the role `handle`, in the module `label`.
    EVENT_HOLD,   // The segments beneath `size` bytes at `address` serve only `stream` and the pool `handle`.
    EVENT_WAIT,   // The pool's block at `address` is being freed, but waits for `stream`, if that is known.
    EVENT_READY,  // It waits no longer.

    EVENT_CLOCK, // The process had an event at this instant, which was compacted away.
    EVENT_LOOP,  // The process's main loop had got as far as loop_state.h says.

    EVENT_SAMPLE, // A profiler gave `stack` the weight `size` in `measure`, on the thread called `label`.
};

/** What a device's own figure was read after. */
enum usage_reason {
    USAGE_OTHER,
    USAGE_CONTEXT,
    USAGE_FAILURE, // Its event comes next.
    USAGE_ALLOCATION,
};

/** What the driver takes memory of its own for. */
enum overhead_kind {
    OVERHEAD_OTHER, // Such as page tables.
    OVERHEAD_CODE,
    OVERHEAD_LOCAL_MEMORY,
    OVERHEAD_STREAM,
    OVERHEAD_EVENT,
    OVERHEAD_GRAPH,
    OVERHEAD_HEAP,
    OVERHEAD_BUFFERS,
    OVERHEAD_CACHE,
    OVERHEAD_PLACEMENT, // No charge, but a block at `handle` that no allocation shows. It bears on rounding.
    OVERHEAD_ROUNDING,  // To whole pages. No event has it: it follows from the blocks.
    OVERHEAD_KIND_COUNT,
};

/** What a framework's block is for. */
enum role {
    ROLE_NONE, // It is no framework's, or nothing is known.
    ROLE_PARAMETER,
    ROLE_GRADIENT,
    ROLE_OPTIMIZER,
    ROLE_ACTIVATION,
    ROLE_INPUT,
    ROLE_TEMPORARY,
    ROLE_WORKSPACE,
    ROLE_OTHER,
    ROLE_COUNT,
};

/** How far a process has got. The last two count starts and ends alike, so an odd one is under way. */
struct passes {
    uint64_t forward; // The calls of a model, or of any module that is not called by another.
    uint64_t backward, update;
};

/** What a weight counts. A sample's times are microseconds. */
enum measure {
    MEASURE_CPU_TIME,
    MEASURE_WALL_TIME,
    MEASURE_ALLOCATION,
    MEASURE_DEALLOCATION,
    MEASURE_COUNT,
};

enum memory_kind {
    MEMORY_UNKNOWN,
    MEMORY_DEVICE,
    MEMORY_MANAGED,
    MEMORY_PINNED,
    MEMORY_HOST, // As one side of a copy, this is pageable memory.
    MEMORY_KIND_COUNT,
};
#define MEMORY_BIT(kind) (1u << (kind))
#define MEMORY_ON_GPU (MEMORY_BIT(MEMORY_DEVICE) | MEMORY_BIT(MEMORY_MANAGED))
#define MEMORY_ALL (MEMORY_BIT(MEMORY_KIND_COUNT) - 1)

static inline bool memory_is_on_gpu(enum memory_kind kind)
{
    return MEMORY_BIT(kind) & MEMORY_ON_GPU;
}

/**
 * Each layer has addresses of its own: a pool's first block has the address of the driver's block beneath it.
 */
enum layer {
    LAYER_DRIVER,
    LAYER_POOL,       // Inside a framework's pool.
    LAYER_REGISTERED, // Host memory that is pinned in place.
    LAYER_MAPPING,

    // From here on, an address is no pointer.
    LAYER_ARRAY,
    LAYER_HANDLE,      // Of virtual memory.
    LAYER_RESERVATION, // Of a stream-ordered pool.
    LAYER_BACKING, // The memory behind handles, mappings and reservations. The ledger makes its addresses up.
};

enum event_flag {
    EVENT_NESTED = 1 << 0, // A runtime's own call, made for one that has its own event. Never counted.
    EVENT_ASYNC = 1 << 1,
    EVENT_CAPTURED = 1 << 2,    // It only added a node to a graph. Never counted.
    EVENT_MATCHED = 1 << 3,     // Set by the ledger on a free whose allocation it knows.
    EVENT_INFERRED = 1 << 4,    // Never recorded, but implied: a block that is older than the history, say.
    EVENT_OPAQUE = 1 << 5,      // A side of the copy that nothing is known of need not be host memory.
    EVENT_IMPORTED = 1 << 6,    // Someone else's memory, or a second address for our own. In no total.
    EVENT_POOLED = 1 << 7,      // From a stream-ordered pool: allocated, but not itself reserved.
    EVENT_ESTIMATED = 1 << 8,   // `size` is a lower bound, or for an overhead, a difference of readings.
    EVENT_UNPLACED = 1 << 9,    // The file does not show where the allocation is. Never counted.
    EVENT_BACKS_POOL = 1 << 10, // A driver call for a pool that reports its blocks: reserved, not allocated.
    EVENT_EXPANDABLE = 1 << 11, // Part of a segment that grows and shrinks by pages.
    EVENT_IN_VAIN = 1 << 12, // A page that a pool took for a request that failed, and gave back. In no total.
    EVENT_FINAL = 1 << 13,   // A teardown that is part of its process's exit. No allocation follows.
    EVENT_PRIVATE = 1 << 14, // A segment of a private pool, which serves no other pool's requests.
    EVENT_KNOWS_FREE = 1 << 15,    // A failure whose `handle` is how many bytes the device had free.
    EVENT_OUT_OF_MEMORY = 1 << 16, // It failed for lack of memory, and not for a bad argument, say.
    EVENT_BAD_POINTER = 1 << 17,   // It failed for an argument that is not valid, as a wrong pointer is.
    EVENT_OPTIONAL = 1 << 20,      // A failed request to a pool that its caller can do without.
    EVENT_LIMITED = 1 << 22,       // A request that a pool's own limit refused.
    EVENT_IN_GRAPH = 1 << 24,      // A graph's launch did it. Its stack is the one that made the node.
    EVENT_REMAINDER = 1 << 27, // It makes a total come out: its bytes count, but it is no allocation or free.
};

/** One side of a copy. */
struct copy_side {
    uint64_t address;
    enum memory_kind memory; // A reader gives what the call says; the ledger prefers the live allocation.
    int32_t device;          // That of the allocation, where the ledger knows one on a GPU.
};

struct event {
    enum event_kind kind;
    unsigned flags;
    uint32_t process; // A place in trace->processes.
    int32_t device;   // A place in trace->devices, or NO_DEVICE.
    uint32_t stack;   // An id in trace->stacks, or NO_STACK.
    enum layer layer;
    uint64_t thread;
    uint64_t time;      // When the call began on the trace's clock, in nanoseconds.
    uint64_t duration;  // How long it blocked.
    const char *hooked; // The function that was recorded. For the name to show, see trace_event_api().
    const char *outer;  // The runtime function around it, where that was recorded too.
    uint64_t stream;
    int64_t status; // The vendor's, to be shown. A call whose status is not 0 changed nothing.

    // For a free, the ledger takes size, memory and device from the allocation.
    uint64_t address, size;
    enum memory_kind memory;
    uint64_t owner;    // The context that an allocation dies with.
    uint64_t handle;   // For an allocation with EVENT_POOLED, its pool.
    uint64_t upcoming; // Only a hint, for speed: the address of the process's event EVENT_FORESIGHT later.

    const char *label; // Interned in trace->strings, or NULL. An allocation or a free may have one too.
    uint32_t region;   // Set by the scan: an id in trace->regions, or NO_REGION.
    enum measure measure;
    // Set by a scan whose filter has iterations: the event's own, or 0, and if it is the last of one, how
    // many have then ended.
    uint32_t iteration, iterations_ended;

    struct copy_side source, destination;
    uint64_t device_begin, device_end; // When the device ran a copy, where that was recorded.
    uint64_t row; // A copy's place in the copy table, from 1, where its format has an order of its own.
};

static inline struct event event_process_end(uint32_t process, uint64_t time)
{
    return (struct event){.kind = EVENT_PROCESS_END, .process = process, .device = NO_DEVICE, .time = time};
}

static inline struct passes event_passes(const struct event *event)
{
    return (struct passes){event->address, event->size, event->handle};
}

static inline void event_set_passes(struct event *event, struct passes passes)
{
    event->address = passes.forward;
    event->size = passes.backward;
    event->handle = passes.update;
}

/** How many of an allocation's bytes a pool added to the request. */
static inline uint64_t event_padding(const struct event *event)
{
    bool is_known = event->kind == EVENT_ALLOCATE && event->layer == LAYER_POOL && !event->status &&
                    event->handle < event->size;
    return is_known ? event->handle : 0;
}

static inline enum overhead_kind event_overhead_kind(const struct event *event)
{
    return event->address < OVERHEAD_ROUNDING ? (enum overhead_kind)event->address : OVERHEAD_OTHER;
}

/** Negative for what is given back. */
static inline int64_t event_overhead_bytes(const struct event *event)
{
    return (int64_t)event->size;
}

/** Whether it needs memory, and so may run out: an allocation, or a call for which the driver takes some. */
static inline bool event_is_request(const struct event *event)
{
    return event->kind == EVENT_ALLOCATE || event->kind == EVENT_CONTEXT || event->kind == EVENT_OVERHEAD;
}

/** What a GPU's neighbours, the processes that are not in the trace, have of it. All zeros if unknown. */
struct neighbour_share {
    uint64_t bytes;
    uint64_t pid; // Of the one that has most of that, or 0.
};

static inline struct neighbour_share event_neighbours(const struct event *usage)
{
    return (struct neighbour_share){usage->address, usage->owner};
}

static inline void event_set_neighbours(struct event *usage, struct neighbour_share share)
{
    usage->address = share.bytes;
    usage->owner = share.pid;
}

/** The private pool that a pool's failed request was for, or 0. */
static inline uint64_t event_asked_pool(const struct event *failure)
{
    return failure->flags & EVENT_KNOWS_FREE ? failure->owner : failure->handle;
}

/** Whether the event goes into totals: it is not failed, nested, captured or unplaced. */
static inline bool event_counts(const struct event *event)
{
    return event->status == 0 && !(event->flags & (EVENT_NESTED | EVENT_CAPTURED | EVENT_UNPLACED));
}

/** Whether it is counted as an event: an allocation, a free or a copy. */
static inline bool event_is_listed(const struct event *event)
{
    return event->kind <= EVENT_COPY;
}

/** Whether it gives memory back: a free, an unmap or a teardown. */
static inline bool event_is_release(const struct event *event)
{
    return event->kind == EVENT_FREE || event->kind == EVENT_UNMAP || event->kind == EVENT_TEARDOWN;
}

/** When the event took effect: the end of an allocation, and the beginning of anything else. */
static inline uint64_t event_instant(const struct event *event)
{
    return event->time + (event->kind == EVENT_ALLOCATE ? event->duration : 0);
}

/** "allocate", "free", "copy"... */
const char *event_kind_name(enum event_kind kind);

/** "code", "local_memory"... */
const char *overhead_kind_name(enum overhead_kind kind);

/** "parameter", "gradient"... NULL for ROLE_NONE. */
const char *role_name(enum role role);

/** "device", "managed", "pinned", "host" or "unknown". */
const char *memory_kind_name(enum memory_kind kind);

/** As memory_kind_name(), but host memory is "pageable". */
const char *copy_side_name(const struct copy_side *side);

/** "HtoD", "DtoH", "DtoD", "HtoH" or "unknown". Managed memory is on the device side. */
const char *copy_direction_name(const struct event *copy);
