/*
 * CLOCK_MONOTONIC in nanoseconds. Where the kernel itself keeps time by the processor's counter, a thread
 * that asked it within the last hundred microseconds or so adds the ticks since then, at half the cost.
 */
#pragma once

#include <stdint.h>

struct clock_anchor {
    uint64_t ticks, time;
    uint64_t scale; // Nanoseconds a tick, times 2^32. 0 if the counter is not to be used.
};

#define CLOCK_ANCHOR_TICKS (1u << 18)

extern __thread __attribute__((tls_model("initial-exec"))) volatile struct clock_anchor clock_anchor;

/** Ask the kernel. */
uint64_t clock_read(void);

/** Find out whether the counter can be used. Until then it is not. */
void clock_prepare(void);

static inline uint64_t clock_now(void)
{
#ifdef __x86_64__
    uint64_t ticks = clock_anchor.ticks, time = clock_anchor.time, scale = clock_anchor.scale;
    if (scale) {
        uint64_t passed = __builtin_ia32_rdtsc() - ticks;
        if (passed < CLOCK_ANCHOR_TICKS && ticks == clock_anchor.ticks) // A signal handler may have moved it.
            return time + (passed * scale >> 32);
    }
#endif
    return clock_read();
}

/**
 * Never negative, though a time that was worked out from ticks can be a little ahead of the kernel's next.
 */
static inline uint64_t clock_since(uint64_t start)
{
    uint64_t now = clock_now();
    return now > start ? now - start : 0;
}
