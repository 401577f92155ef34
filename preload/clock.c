#include "preload/clock.h"

#include "preload/system.h"

// The rate is taken over at least this long, from readings that were not interrupted.
#define CALIBRATION_NANOSECONDS 5000000
#define READING_TICKS_MAX 1000

THREAD_LOCAL volatile struct clock_anchor clock_anchor;

static struct clock_anchor first;
static _Atomic bool counter_is_usable;
static _Atomic uint64_t scale;

/** Store the time, and return whether the ticks stored with it are those of the same instant. */
static bool take_reading(struct clock_anchor *reading, bool with_ticks)
{
    uint64_t before = 0, after = UINT64_MAX;
    struct timespec now;
#ifdef __x86_64__
    if (with_ticks)
        before = __builtin_ia32_rdtsc();
#endif
    clock_gettime(CLOCK_MONOTONIC, &now);
#ifdef __x86_64__
    if (with_ticks)
        after = __builtin_ia32_rdtsc();
#endif
    reading->time = (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
    reading->ticks = before + (after - before) / 2;
    return with_ticks && after - before < READING_TICKS_MAX;
}

void clock_prepare(void)
{
    char source[8] = {0};
    if (counter_is_usable)
        return;
    file_load("/sys/devices/system/clocksource/clocksource0/current_clocksource", source, sizeof source - 1);
    for (int attempt = 0; attempt < 4 && strcmp(source, "tsc\n") == 0 && !counter_is_usable; attempt++)
        counter_is_usable = take_reading(&first, true);
}

uint64_t clock_read(void)
{
    struct clock_anchor reading;
    if (!take_reading(&reading, counter_is_usable))
        return reading.time;
    if (!scale && reading.time - first.time >= CALIBRATION_NANOSECONDS && reading.ticks > first.ticks) {
        double rate = (double)(reading.time - first.time) / (double)(reading.ticks - first.ticks);
        scale = rate < 2 ? (uint64_t)(rate * 0x1p32) : 0;
    }
    clock_anchor.scale = 0;
    clock_anchor.ticks = reading.ticks;
    clock_anchor.time = reading.time;
    clock_anchor.scale = scale;
    return reading.time;
}
