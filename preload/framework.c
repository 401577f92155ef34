#include "preload/definitions.h"
#include "preload/framework_stack.h"
#include "preload/python/python.h"
#include "preload/settings.h"

void (*_Atomic framework)(struct framework_place *place, bool is_release);

bool recorder_wants_frameworks(void)
{
    process_start();
    return settings.frameworks;
}

uint32_t framework_epoch(void)
{
    const struct trace *trace = trace_current();
    return trace && settings.frameworks ? trace->epoch : 0;
}

uint32_t framework_stack_define(struct trace *trace, struct record_framework_stack record)
{
    struct fingerprint print = fingerprint_start(SEEN_FRAMEWORK_STACK);
    fingerprint_add(&print, record.stack << 32 | record.forward);
    fingerprint_add(&print, record.module << 32 | record.operation);
    fingerprint_add(&print, record.work << 32 | record.phase);
    uint32_t id = seen_find(&trace->seen, print);
    if (id)
        return id;
    record.id = id = trace_new_id(trace);
    if (!id || !trace_define(trace, RECORD(framework_stack, &record)))
        return (uint32_t)record.stack;
    seen_add(&trace->seen, print, id);
    return id;
}

uint32_t framework_stack(struct trace *trace, const struct call *call, uint32_t native, bool is_release)
{
    struct framework_place place = {0};
    framework(&place, is_release);
    uint32_t stack = python_stack(trace, call, native, place.waiting);
    if (!place.phase)
        return stack;

    struct record_framework_stack record = {.stack = stack,
                                            .phase = place.phase,
                                            .module = name_id(trace, place.module),
                                            .operation = name_id(trace, place.operation),
                                            .forward = place.forward};
    return framework_stack_define(trace, record);
}

uint32_t recorder_python_stack(uint32_t left_out)
{
    struct trace *trace = trace_current();
    return trace ? python_stack(trace, NULL, 0, left_out) : 0;
}

void recorder_count_pass(enum gmt_phase phase)
{
    static _Atomic uint64_t forward, backward, update;
    _Atomic uint64_t *count = phase == GMT_PHASE_FORWARD    ? &forward
                              : phase == GMT_PHASE_BACKWARD ? &backward
                                                            : &update;
    ++*count;
    struct trace *trace = trace_current();
    if (!trace)
        return;
    struct record_passes record = {clock_now(), forward, backward, update, thread_id(trace)};
    trace_write(trace, RECORD(passes, &record));
}

void recorder_claim(uint64_t address, enum gmt_role role, struct name *module)
{
    struct trace *trace = trace_current();
    if (!trace)
        return;
    struct record_claim record = {clock_now(), address, name_id(trace, module), role, thread_id(trace)};
    trace_write(trace, RECORD(claim, &record));
}

void recorder_hold(const struct call *call, uint64_t address, uint64_t size, uint64_t stream, uint64_t pool)
{
    struct trace *trace = trace_current();
    if (!trace)
        return;
    struct record_hold record = {call->time, address, size, stream, pool, thread_id(trace)};
    trace_write(trace, RECORD(hold, &record));
}

void recorder_wait(const struct call *call, uint64_t address, uint64_t stream)
{
    struct trace *trace = trace_current();
    if (!trace)
        return;
    struct record_wait record = {call->time, address, stream, thread_id(trace)};
    trace_write(trace, RECORD(wait, &record));
}

void recorder_ready(uint64_t address)
{
    struct trace *trace = trace_current();
    if (!trace)
        return;
    struct record_ready record = {clock_now(), address, thread_id(trace)};
    trace_write(trace, RECORD(ready, &record));
}
