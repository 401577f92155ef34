#include "hooks/gauge.h"

#include "hooks/rocm/handles.h"

static struct handles charges;

static bool read_device(const struct call *call, uint64_t *used)
{
    KEEP_ERRNO;
    return call->device->measure(call->device, used);
}

struct gauge gauge_open(struct call *call)
{
    struct gauge gauge = {.call = call};
    gauge.is_open = !call->silent && call->device && call->device->measure && recorder_wants_usage() &&
                    read_device(call, &gauge.before);
    return gauge;
}

bool gauge_close(struct gauge *gauge, uint64_t *rise)
{
    uint64_t after, level = gauge->before + gauge->explained;
    call_stop_clock(gauge->call);
    bool known = gauge->is_open && read_device(gauge->call, &after);
    gauge->is_open = false;
    *rise = known && after > level ? after - level : 0;
    return known;
}

int gauge_charge(struct gauge *gauge, int status, struct overhead overhead)
{
    uint64_t rise;
    gauge_close(gauge, &rise);
    if (status && status != STATUS_OUT_OF_MEMORY)
        return status;
    overhead.size = status ? 0 : (int64_t)rise;
    overhead.estimated = !status;
    if (overhead.size)
        handles_add(&charges, (void *)overhead.key, rise);
    return call_overhead(gauge->call, status, overhead);
}

void gauge_refund(struct call *call, enum gmt_overhead kind, uint64_t key)
{
    struct overhead overhead = {kind, .key = key, .estimated = true};
    for (uintptr_t size; (size = handles_take(&charges, (void *)key));)
        overhead.size -= (int64_t)size;
    call_overhead(call, 0, overhead);
}
