/* From a hook's account of a call to its records. */
#include "preload/definitions.h"
#include "preload/modules.h"
#include "preload/stacks.h"
#include "preload/unwind.h"

// A free that is quicker than this, and succeeds, needs no second record.
#define SLOW_FREE_NANOSECONDS 1000

// Further than a vendor's frames reach: an open call that far away is on another stack.
#define NESTING_BYTES_MAX (1u << 20)

static THREAD_LOCAL struct call *innermost;

void recorder_prepare(void)
{
    static _Atomic bool prepared;
    if (prepared)
        return;
    // Racing threads each do this, which is harmless. Making one wait could deadlock with the loader.
    KEEP_LOADER_STATE;
    modules_prepare();
    unwind_prepare();
    prepared = true;
}

static uintptr_t seal_of(const struct call *call)
{
    return (uintptr_t)call ^ 0x5ea1ed5ea1ed5ea1u;
}

/** A longjmp or an exception can leave a hook without closing its call, and a signal handler is no part of
 * one. */
__attribute__((no_sanitize("address"))) static bool is_inside(const struct call *call,
                                                              const struct call *outer)
{
    if ((uintptr_t)outer - (uintptr_t)call - 1 >= NESTING_BYTES_MAX || outer->seal != seal_of(outer))
        return false;
    return span_holds(outer->library, call->caller) || address_is_ours(call->caller) ||
           !unwind_disproves(outer);
}

void call_begin(struct call *call)
{
    struct call *outer = innermost && is_inside(call, innermost) ? innermost : NULL;
    call->device = NULL;
    call->stream = call->owner = call->time = call->duration = call->stack = 0;
    call->served = call->freeing = false;
    call->silent = outer && call->layer <= outer->layer;
    call->flags = outer && call->layer == LAYER_BENEATH ? GMT_FLAG_NESTED : 0;
    if (call->silent) // So that nothing beneath it is recorded on top of the outer call either.
        call->layer = outer->layer;
    call->outer = outer;
    call->previous = innermost;
    call->seal = seal_of(call);
    atomic_signal_fence(memory_order_seq_cst);
    innermost = call;
}

static uint64_t duration_of(struct call *call)
{
    if (!call->duration)
        call->duration = clock_now() - call->time;
    return call->duration;
}

/** The fields that every call's record has. */
struct common {
    struct trace *trace;
    uint64_t stack, thread, api, outer, device;
};

#define COMMON_FIELDS(call, common)                                                                   \
    .stack = (common).stack, .thread = (common).thread, .api = (common).api, .outer = (common).outer, \
    .device = (common).device, .stream = (call)->stream, .flags = (call)->flags

/** Returns false if @call is not to be recorded. */
static bool describe(struct call *call, struct common *common)
{
    struct trace *trace = call->silent ? NULL : trace_open();
    if (!trace)
        return false;
    // The stack is the outermost call's: what lies between is the vendor's own business.
    struct call *outermost = call;
    while (outermost->outer) {
        outermost = outermost->outer;
        outermost->served |= call->layer == LAYER_DRIVER;
    }
    if (!outermost->stack)
        outermost->stack = stack_of_call(trace, outermost);

    bool named_outside = outermost != call && outermost->layer == LAYER_FACADE && call->layer == LAYER_DRIVER;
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

int call_allocated(struct call *call, int status, uint64_t address, uint64_t size, enum gmt_memory memory)
{
    struct common common;
    uint64_t duration = duration_of(call);
    if ((!status && !address) || !describe(call, &common))
        return status;
    struct record_allocate record = {
        COMMON_FIELDS(call, common),
        .time = call->time,
        .duration = duration,
        .address = address,
        .size = size,
        .status = (uint64_t)(int64_t)status,
        .memory = memory,
        .owner = call->owner,
    };
    trace_write(common.trace, RECORD(allocate, &record));
    trace_secure(common.trace, status != 0);
    return status;
}

void call_freeing(struct call *call, uint64_t address)
{
    struct common common;
    if (call->time) // Only now known to need a record, which must not count in its duration.
        duration_of(call);
    if (!address || !describe(call, &common))
        return;
    call_start_clock(call);
    struct record_free record = {COMMON_FIELDS(call, common), .time = call->time, .address = address};
    call->freeing = trace_write(common.trace, RECORD(free, &record));
}

int call_copied(struct call *call, int status, uint64_t source, uint64_t destination, uint64_t size,
                unsigned sides)
{
    struct common common;
    uint64_t duration = duration_of(call);
    if (!describe(call, &common))
        return status;
    struct record_copy record = {
        COMMON_FIELDS(call, common),
        .time = call->time,
        .duration = duration,
        .source = source,
        .destination = destination,
        .size = size,
        .sides = sides,
        .status = (uint64_t)(int64_t)status,
    };
    trace_write(common.trace, RECORD(copy, &record));
    trace_secure(common.trace, status != 0);
    return status;
}

static void finish_free(struct call *call, int status)
{
    struct trace *trace = trace_open();
    if (!trace)
        return;
    if (duration_of(call) > SLOW_FREE_NANOSECONDS || status) {
        struct record_outcome record = {call->time, call->duration, thread_id(trace),
                                        (uint64_t)(int64_t)status};
        trace_write(trace, RECORD(outcome, &record));
    }
    trace_secure(trace, status != 0);
}

void call_end(struct call *call, int status)
{
    if (call->freeing)
        finish_free(call, status);
    innermost = call->previous;
    atomic_signal_fence(memory_order_seq_cst);
    call->seal = 0;
}
