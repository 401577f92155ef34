/*
 * An allocation pays two plain stores for this, in a lane that its thread seldom shares. Without a fence it
 * can slip past a hold that is just beginning, but then its lane is still busy at the end, or it has spoiled
 * the hold on leaving.
 */
#include "hooks/traffic.h"

#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "hooks/hook.h"

#define LANES 64
#define PATIENCE_NANOSECONDS 5000000

enum {
    IDLE = 0,
    ANY_DEVICE = DEVICES_MAX + 1, // Otherwise a lane has a crossing's place, plus one.
    OVERDUE = 1 << 16,            // Added to that once a hold has waited for the call in vain.
};

static struct lane {
    _Alignas(64) _Atomic int busy_with;
} lanes[LANES];

static struct crossing {
    _Atomic bool held, spoiled;
    _Atomic bool forced; // Someone has waited for this hold in vain, so nobody else need.
    uint64_t stirs;      // As of the last hold.
    _Atomic uint64_t holds_made;
} crossings[DEVICES_MAX];

static struct {
    _Alignas(64) _Atomic unsigned holds;
    _Atomic bool stirred;
} hot;

static _Atomic unsigned waiters, lanes_given;
static _Atomic uint64_t delay, stirs;
static THREAD_LOCAL struct lane *own_lane;

static int target_of(const struct device *device)
{
    return device ? (int)((unsigned)device->ordinal % DEVICES_MAX) + 1 : ANY_DEVICE;
}

static struct crossing *crossing_of(const struct device *device)
{
    return &crossings[(unsigned)device->ordinal % DEVICES_MAX];
}

#define FOR_EACH_CROSSING(each, target)                                                 \
    for (struct crossing *each = crossings + ((target) == ANY_DEVICE ? 0 : (target)-1); \
         each < crossings + ((target) == ANY_DEVICE ? DEVICES_MAX : (target)); each++)

static void set_lane(int target)
{
    if (!own_lane)
        own_lane = &lanes[lanes_given++ % LANES];
    atomic_store_explicit(&own_lane->busy_with, target, memory_order_release);
}

static bool is_blocked(int target)
{
    FOR_EACH_CROSSING(crossing, target)
    if (crossing->held && !crossing->forced)
        return true;
    return false;
}

#define FOR_EACH_LANE(each) \
    for (struct lane *each = lanes, *end = lanes + MIN(lanes_given, LANES); each < end; each++)

static bool bears_on(int busy_with, int target)
{
    return (busy_with & ~OVERDUE) == target || (busy_with & ~OVERDUE) == ANY_DEVICE;
}

static bool is_busy(int target)
{
    FOR_EACH_LANE(lane)
    if (bears_on(lane->busy_with, target))
        return true;
    return false;
}

// A free or a launch can block for as long as a collective does. It is waited for once, and not at each hold.
static bool has_overdue_call(int target)
{
    FOR_EACH_LANE(lane)
    {
        int busy_with = lane->busy_with;
        if ((busy_with & OVERDUE) && bears_on(busy_with, target))
            return true;
    }
    return false;
}

static void mark_overdue_calls(int target)
{
    FOR_EACH_LANE(lane)
    {
        int busy_with = lane->busy_with;
        if (bears_on(busy_with, target))
            atomic_compare_exchange_strong(&lane->busy_with, &busy_with, busy_with | OVERDUE);
    }
}

// Those who wait go first, or a thread that loads kernel after kernel would starve them.
static bool fails_to_take(int target)
{
    return waiters || atomic_exchange(&crossings[target - 1].held, true);
}

/** Whether @holds stopped being true in time. */
static bool wait_while(bool (*holds)(int target), int target)
{
    if (!holds(target))
        return true;
    KEEP_ERRNO;
    uint64_t start = clock_now();
    bool is_over;
    do
        syscall(SYS_sched_yield);
    while (!(is_over = !holds(target)) && clock_since(start) < PATIENCE_NANOSECONDS);
    uint64_t waited = clock_since(start);
    delay += waited < PATIENCE_NANOSECONDS ? waited : PATIENCE_NANOSECONDS;
    return is_over;
}

__attribute__((cold, noinline)) static void spoil(int target, bool by_force)
{
    FOR_EACH_CROSSING(crossing, target)
    {
        if (crossing->held)
            crossing->spoiled = true;
        if (crossing->held && by_force)
            crossing->forced = true;
    }
}

__attribute__((cold, noinline)) static void give_way(int target)
{
    waiters++;
    set_lane(IDLE);
    if (!wait_while(is_blocked, target))
        spoil(target, true);
    set_lane(target);
    waiters--;
}

void traffic_enter(const struct device *device)
{
    set_lane(target_of(device));
    if (hot.holds)
        give_way(target_of(device));
}

void traffic_stir(void)
{
    if (!hot.stirred)
        hot.stirred = true;
}

void traffic_leave(void)
{
    struct lane *lane = own_lane;
    int target = hot.holds ? lane->busy_with & ~OVERDUE : IDLE; // Read once, since a lane may be shared.
    if (target != IDLE)
        spoil(target, false);
    traffic_stir();
    atomic_store_explicit(&lane->busy_with, IDLE, memory_order_release);
}

bool traffic_hold(const struct device *device)
{
    struct crossing *crossing = crossing_of(device);
    int target = target_of(device);
    set_lane(IDLE);
    bool is_hopeless = (crossing->held && crossing->forced) || has_overdue_call(target);
    if (!is_hopeless && wait_while(fails_to_take, target)) {
        crossing->forced = false;
        crossing->holds_made++;
        hot.holds++;
        if (wait_while(is_busy, target)) {
            crossing->spoiled = false;
            return true;
        }
        mark_overdue_calls(target);
        traffic_release(device);
    }
    set_lane(target);
    spoil(target, true);
    return false;
}

bool traffic_was_stirred(const struct device *device)
{
    uint64_t before = crossing_of(device)->stirs;
    stirs += atomic_exchange(&hot.stirred, false);
    crossing_of(device)->stirs = stirs;
    return crossing_of(device)->stirs != before;
}

bool traffic_is_clear(const struct device *device)
{
    // In this order, since a call that leaves spoils first.
    return !is_busy(target_of(device)) && !crossing_of(device)->spoiled;
}

uint64_t traffic_mark(const struct device *device)
{
    return is_busy(target_of(device)) ? 0 : 1 + crossing_of(device)->holds_made + stirs + hot.stirred;
}

void traffic_release(const struct device *device)
{
    crossing_of(device)->held = false;
    hot.holds--;
}

uint64_t traffic_delay(void)
{
    return delay;
}
