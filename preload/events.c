/* From a hook's account of a call to its records. */
#include "preload/events.h"

#include "preload/definitions.h"
#include "preload/framework.h"
#include "preload/peers.h"
#include "preload/regions.h"
#include "preload/settings.h"
#include "preload/stacks.h"
#include "preload/supply.h"
#include "preload/unwind.h"
#include "preload/usage.h"

// A call that is quicker than this, and succeeds, needs no outcome.
#define SLOW_CALL_NANOSECONDS 1000

/** What every call's record holds. */
struct common {
    struct trace *trace;
    uint64_t stack, thread, api, outer, device;
};

enum stack_use {
    NO_STACK,
    STACK_OF_RELEASE,
    WHOLE_STACK,
};

/** Returns false if @call is not to be recorded. The time that this takes is no part of the call's. */
static bool describe(struct call *call, enum stack_use use, struct common *common)
{
    call_stop_clock(call);
    struct trace *trace = call->silent ? NULL : trace_open();
    if (!trace)
        return false;
    regions_catch_up(trace);
    // The stack is the outermost call's: what lies between is the vendor's own business.
    struct call *outermost = call;
    while (outermost->outer)
        outermost = outermost->outer;
    if (!outermost->stack && use != NO_STACK)
        outermost->stack = stack_of_call(trace, outermost, use == STACK_OF_RELEASE);

    bool named_outside = outermost->level == LEVEL_FACADE && call->level == LEVEL_DRIVER;
    *common = (struct common){
        .trace = trace,
        .stack = outermost->stack,
        .thread = thread_id(trace),
        .api = name_id(trace, call->api),
        .outer = named_outside ? name_id(trace, outermost->api) : 0,
        .device = device_id(trace, call->device),
    };
    return true;
}

/** Tell the calls around @call that they need no record of their own. */
static void serve(struct call *call)
{
    for (struct call *outer = call->outer; outer && call->level == LEVEL_DRIVER; outer = outer->outer)
        outer->served = true;
}

/** The first record of a call carries its whole duration, so that those of a batch add up. */
static uint64_t take_duration(struct call *call)
{
    bool first = !call->timed;
    call->timed = true;
    return first ? call->duration : 0;
}

#define COMMON_FIELDS                                                                      \
    .time = call->time, .stack = common.stack, .thread = common.thread, .api = common.api, \
    .outer = common.outer, .device = common.device, .stream = call->stream, .flags = call->flags

static inline void secure(struct trace *trace, int status, uint64_t allocated)
{
    if (status)
        trace_secure(trace, true);
    else
        trace_secure_block(trace, allocated);
}

/** Write a record of @type for `call`, which has returned `status`. */
#define RECORD_AFTER(type, ...) RECORD_SIZED(type, 0, __VA_ARGS__)
#define RECORD_SIZED(type, allocated, ...)                                                    \
    do {                                                                                      \
        struct common common;                                                                 \
        if (describe(call, WHOLE_STACK, &common)) {                                           \
            struct record_##type record = {COMMON_FIELDS, .duration = take_duration(call),    \
                                           .status = (uint64_t)(int64_t)status, __VA_ARGS__}; \
            trace_write(common.trace, RECORD(type, &record));                                 \
            secure(common.trace, status, allocated);                                          \
        }                                                                                     \
    } while (0)

/** Write a record of @type ahead of `call`. */
#define RECORD_AHEAD(type, with_stack, ...)                                        \
    do {                                                                           \
        struct common common;                                                      \
        if (describe(call, (with_stack) ? STACK_OF_RELEASE : NO_STACK, &common)) { \
            call_start_clock(call);                                                \
            struct record_##type record = {COMMON_FIELDS, __VA_ARGS__};            \
            call->announced = trace_write(common.trace, RECORD(type, &record));    \
        }                                                                          \
    } while (0)

void record_outcome(struct call *call, int status)
{
    struct trace *trace = trace_open();
    if (!trace)
        return;
    call_stop_clock(call);
    if (call->duration > SLOW_CALL_NANOSECONDS || status) {
        struct record_outcome record = {call->time, call->duration, thread_id(trace),
                                        (uint64_t)(int64_t)status,
                                        status ? device_id(trace, call->device) : 0};
        trace_write(trace, RECORD(outcome, &record));
    }
    trace_secure(trace, status != 0);
}

static void note_inner_blocks(void)
{
    static _Atomic bool noted;
    if (!noted) {
        recorder_note(GMT_NOTE_INNER_BLOCKS, "");
        noted = true;
    }
}

static THREAD_LOCAL bool has_new_memory, has_inner_request;

bool recorder_take_new_memory(void)
{
    bool had = has_new_memory;
    has_new_memory = false;
    return had;
}

bool recorder_take_inner_request(void)
{
    bool had = has_inner_request;
    has_inner_request = false;
    return had;
}

int call_allocated(struct call *call, int status, uint64_t address, uint64_t size, enum gmt_memory memory)
{
    if ((call->flags & GMT_FLAG_INNER) && memory != GMT_MEMORY_HOST) {
        note_inner_blocks();
        has_inner_request = true;
    } else if (!status && !(call->flags & GMT_FLAG_INNER)) {
        has_new_memory = true;
    }
    if (supply_is_requested)
        supply_see_allocation(call, status, address, size, memory);
    serve(call);
    if (status || peers_look_is_due(call, size))
        peers_look(call);
    bool on_device = memory == GMT_MEMORY_DEVICE && call->device;
    if (status && on_device)
        call_measure(call, GMT_USAGE_FAILURE);
    if (status || address)
        RECORD_SIZED(allocate, size, .address = address, .size = size, .memory = memory, .owner = call->owner,
                     .pool = call->pool);
    if (!status && address && on_device && usage_is_due(call, size))
        call_measure(call, GMT_USAGE_ALLOCATION);
    return status;
}

void call_freeing(struct call *call, uint64_t address)
{
    serve(call);
    if (address)
        RECORD_AHEAD(free, settings.free_stacks, .address = address);
}

static uint64_t stop_timing(struct call *call, int status)
{
    struct copy_timing *timing = call->timing;
    call->timing = NULL;
    call_stop_clock(call);
    return timing->stop(timing, call, status);
}

int call_copied(struct call *call, int status, uint64_t source, uint64_t destination, uint64_t size,
                unsigned sides)
{
    serve(call);
    uint64_t timing = call->timing ? stop_timing(call, status) : 0;
    RECORD_AFTER(copy, .source = source, .destination = destination, .size = size, .sides = sides,
                 .timing = timing);
    return status;
}

void recorder_device_time(uint64_t id, uint64_t start, uint64_t end)
{
    struct trace *trace = trace_current();
    struct record_device_time record = {id, start, end};
    if (trace)
        trace_write(trace, RECORD(device_time, &record));
}

int call_mapped(struct call *call, int status, uint64_t address, uint64_t size, uint64_t handle)
{
    if (supply_is_requested && !status)
        supply_see_range(address, size);
    RECORD_AFTER(map, .address = address, .size = size, .handle = handle);
    return status;
}

void call_unmapping(struct call *call, uint64_t address, uint64_t size)
{
    RECORD_AHEAD(unmap, settings.free_stacks, .address = address, .size = size);
}

int call_retained(struct call *call, int status, uint64_t address, uint64_t handle)
{
    RECORD_AFTER(retain, .address = address, .handle = handle);
    return status;
}

void call_saw_pool(struct call *call, uint64_t pool, struct device *device, enum gmt_memory memory,
                   uint64_t reserved)
{
    struct common common;
    if (!describe(call, WHOLE_STACK, &common))
        return;
    common.device = device_id(common.trace, device);
    struct record_pool record = {COMMON_FIELDS, .pool = pool, .reserved = reserved, .memory = memory};
    record.time = clock_now();
    trace_write(common.trace, RECORD(pool, &record));
}

int call_created_context(struct call *call, int status)
{
    peers_look(call);
    RECORD_AFTER(context, .owner = call->owner);
    return status;
}

int call_overhead(struct call *call, int status, struct overhead overhead)
{
    if (!status && !overhead.size)
        return status;
    if (status) {
        peers_look(call);
        call_measure(call, GMT_USAGE_FAILURE);
    }
    call_stop_clock(call);
    call_start_clock(call);
    struct name name = {.text = overhead.name};
    uint64_t flags = call->flags;
    // Whatever the call adds to a graph, the driver takes this at once.
    call->flags &= ~(uint64_t)(GMT_FLAG_CAPTURED | GMT_FLAG_ESTIMATED | GMT_FLAG_REGISTERED);
    call->flags |= overhead.estimated ? GMT_FLAG_ESTIMATED : 0;
    call->flags |= overhead.is_pinned ? GMT_FLAG_PINNED : 0;
    RECORD_AFTER(overhead, .size = (uint64_t)overhead.size, .key = overhead.key, .kind = overhead.kind,
                 .name = name_id(common.trace, name.text ? &name : NULL), .owner = call->owner);
    call->flags = flags;
    return status;
}

struct call_origin call_origin(struct call *call, bool is_release)
{
    struct common common;
    if (!describe(call,
                  !is_release            ? WHOLE_STACK
                  : settings.free_stacks ? STACK_OF_RELEASE
                                         : NO_STACK,
                  &common))
        return (struct call_origin){0};
    return (struct call_origin){(uint32_t)common.stack, (uint32_t)common.api, (uint32_t)common.outer,
                                common.trace->epoch};
}

void call_launched_graph(struct call *call, const definition *graph, bool frees, uint64_t allocated)
{
    struct common common;
    if (allocated && peers_look_is_due(call, allocated))
        peers_look(call);
    if (!describe(call, NO_STACK, &common))
        return;
    struct record_graph_launch record = {.time = clock_now(),
                                         .graph = defined_id(common.trace, graph),
                                         .thread = common.thread,
                                         .stream = call->stream,
                                         .device = common.device,
                                         .frees = frees,
                                         .owner = call->owner};
    trace_write(common.trace, RECORD(graph_launch, &record));
    secure(common.trace, 0, allocated);
    if (allocated && call->device && usage_is_due(call, allocated))
        call_measure(call, GMT_USAGE_ALLOCATION);
}

void call_shared(struct call *call, uint64_t address, uint64_t key)
{
    struct common common;
    if (!key || !address || !describe(call, NO_STACK, &common))
        return;
    struct record_share record = {call->time, address, key, common.api, call->flags};
    trace_write(common.trace, RECORD(share, &record));
}

void call_tearing_down(struct call *call)
{
    if (call->owner && !call->silent && thread_is_exiting())
        call->flags |= GMT_FLAG_CLOSING;
    if (call->owner)
        RECORD_AHEAD(teardown, true, .owner = call->owner);
}
