#include "hooks/gauge.h"

#include "hooks/allowance.h"
#include "hooks/hook.h"
#include "hooks/traffic.h"

// Once another process has been seen to move a device's figure, no difference is believed for a while. That
// grows with each further sign, and is forgotten after a calm several times as long.
#define DISTRUST_LEAST UINT64_C(10000000)
#define DISTRUST_MOST UINT64_C(10000000000)
#define DISTRUST_GROWTH 4
#define CALM_PER_DISTRUST 50
#define RECENT UINT64_C(100000000) // A change over a longer time says little about the next moment.

/** Only the thread that holds a device uses its watch. */
static struct watch {
    uint64_t used, time; // The last reading that nothing of ours disturbed.
    uint64_t last_sign, distrust;
} watches[DEVICES_MAX];

static _Atomic uint64_t time_spent;

static struct watch *watch_of(const struct device *device)
{
    return &watches[(unsigned)device->ordinal % DEVICES_MAX];
}

static bool is_affordable(void)
{
    static struct allowance allowance;
    return allowance_is_left(&allowance, recorder_run_time(), time_spent + traffic_delay());
}

static void note_stranger(struct watch *watch)
{
    uint64_t longer = watch->distrust * DISTRUST_GROWTH;
    bool was_calm = clock_since(watch->last_sign) > watch->distrust * CALM_PER_DISTRUST;
    watch->distrust = was_calm ? DISTRUST_LEAST : longer < DISTRUST_MOST ? longer : DISTRUST_MOST;
    watch->last_sign = clock_now();
}

/** A gauge pays for the quickest of its readings, since a slower one was probably preempted. */
static bool read_device(struct gauge *gauge, uint64_t *used)
{
    uint64_t start = clock_now();
    bool known = gauge->device->measure(gauge->device, used);
    uint64_t time = clock_since(start);
    gauge->reading_time = time < gauge->reading_time ? time : gauge->reading_time;
    return known;
}

struct gauge gauge_open(struct call *call)
{
    KEEP_ERRNO;
    struct gauge gauge = {.call = call, .device = call->device, .reading_time = UINT64_MAX};
    if (call->silent || !gauge.device || !gauge.device->measure || !recorder_wants_usage())
        return gauge;
    gauge.state = GAUGE_BLIND;
    if (!is_affordable()) {
        traffic_enter(gauge.device);
        return gauge;
    }
    if (!traffic_hold(gauge.device))
        return gauge;
    if (!read_device(&gauge, &gauge.before)) {
        traffic_release(gauge.device);
        traffic_enter(gauge.device);
        return gauge;
    }
    gauge.state = GAUGE_OPEN;
    // A rise since the last reading proves nothing, since the driver also loads code in calls that we pass
    // by.
    struct watch *watch = watch_of(gauge.device);
    if (!traffic_was_stirred(gauge.device) && gauge.before < watch->used &&
        clock_since(watch->time) < RECENT && traffic_is_clear(gauge.device))
        note_stranger(watch);
    return gauge;
}

/** Take the second reading, and if there was a change a third, which shows whether the figure stands still.
 */
static bool read_again(struct gauge *gauge)
{
    struct watch *watch = watch_of(gauge->device);
    watch->used = 0;
    bool known = read_device(gauge, &gauge->after), changed = known && gauge->after != gauge->before;
    uint64_t third = gauge->after;
    known = known && (!changed || read_device(gauge, &third));
    time_spent += gauge->reading_time * (2 + changed);
    if (!known || !traffic_is_clear(gauge->device))
        return false;

    gauge->mark = traffic_mark(gauge->device);
    watch->used = third;
    watch->time = clock_now();
    if (third != gauge->after || (gauge->after < gauge->before && !gauge->may_fall) ||
        (gauge->most && gauge->after > gauge->before + gauge->explained + gauge->most))
        note_stranger(watch);
    return clock_since(watch->last_sign) >= watch->distrust;
}

bool gauge_close(struct gauge *gauge, uint64_t *rise)
{
    KEEP_ERRNO;
    call_stop_clock(gauge->call);
    bool known = gauge->state == GAUGE_OPEN && read_again(gauge);
    if (gauge->state == GAUGE_OPEN)
        traffic_release(gauge->device);
    else if (gauge->state == GAUGE_BLIND)
        traffic_leave();
    gauge->state = GAUGE_CLOSED;
    if (!known)
        gauge->before = gauge->after = 0;
    uint64_t level = gauge->before + gauge->explained;
    *rise = known && gauge->after > level ? gauge->after - level : 0;
    return known;
}

void gauge_report(const struct gauge *gauge)
{
    if (gauge->after > gauge->before && gauge->device == gauge->call->device && gauge->mark &&
        gauge->mark == traffic_mark(gauge->device))
        call_saw_usage(gauge->call, gauge->after);
}

int gauge_charge(struct gauge *gauge, int status, struct overhead overhead)
{
    uint64_t rise;
    gauge_close(gauge, &rise);
    overhead.size = status ? 0 : (int64_t)rise;
    overhead.estimated = !status;
    if (status)
        return status == STATUS_OUT_OF_MEMORY ? call_overhead(gauge->call, status, overhead) : status;
    gauge_book(gauge->call, overhead);
    if (rise)
        gauge_report(gauge);
    return status;
}
