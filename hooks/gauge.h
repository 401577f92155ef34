/*
 * What the driver takes for itself in a call, as the difference of the device's figure around it:
 *
 *     struct gauge gauge = gauge_open(call);
 *     int status = REAL(call, cuStreamCreate)(stream, flags);
 *     return gauge_charge(&gauge, status, (struct overhead){GMT_OVERHEAD_STREAM, .key = handle});
 *
 * It serves any vendor whose devices have a `measure`. The call needs its `device` and `owner`. Nothing is
 * charged where the figure cannot be had, would take too much of the run, or cannot be trusted because
 * another thread or process is moving it. All of these keep errno.
 */
#pragma once

#include "preload/preload.h"

#define STATUS_OUT_OF_MEMORY 2 // CUDA and HIP number it alike.

struct gauge {
    struct call *call;

    // The hook may set these.
    uint64_t explained; // Bytes of the rise that have a record of their own.
    uint64_t most;      // If not 0, a larger rise is someone else's doing.
    bool may_fall;      // Otherwise a fall is someone else's doing.

    uint64_t before, after; // The device's figure, once gauge_close() has said that it is known.

    // The gauge's own.
    enum {
        GAUGE_CLOSED,
        GAUGE_BLIND,
        GAUGE_OPEN
    } state;
    struct device *device;
    uint64_t reading_time, mark;
};

/** Just before the real call. Every gauge must be closed, by gauge_close() or gauge_charge(). */
struct gauge gauge_open(struct call *call);

/** After the real call. Whether the @rise is known. A fall is a rise of 0. */
bool gauge_close(struct gauge *gauge, uint64_t *rise);

/** After a rise has been recorded: record the device's figure too, unless another thread has outdated it. */
void gauge_report(const struct gauge *gauge);

/**
 * After the real call: record the rise as @overhead, whose size and `estimated` this fills in, or record the
 * failure if @status is a lack of memory. Returns @status.
 */
int gauge_charge(struct gauge *gauge, int status, struct overhead overhead);

/** Record @overhead, and keep it for gauge_refund() if it has a key. */
void gauge_book(struct call *call, struct overhead overhead);

/** Before the real call that ends the handle @key: give back all that was charged under it. */
void gauge_refund(struct call *call, enum gmt_overhead kind, uint64_t key);

/** For the end of @context, which takes its charges with it. */
void gauge_forget(uint64_t context);
