/*
 * What the driver takes for itself in a call, as the difference of the device's figure around it:
 *
 *     struct gauge gauge = gauge_open(call);
 *     int status = REAL(call, cuStreamCreate)(stream, flags);
 *     return gauge_charge(&gauge, status, (struct overhead){GMT_OVERHEAD_STREAM, .key = RESULT(status,
 * stream)});
 *
 * It serves any vendor whose devices have a `measure`. The call needs its `device` and `owner`. Where the
 * figure cannot be had, or cannot be trusted, nothing is charged. All of these keep errno.
 */
#pragma once

#include "preload/preload.h"

#define STATUS_OUT_OF_MEMORY 2 // CUDA and HIP number it alike.

struct gauge {
    struct call *call;
    bool is_open;
    uint64_t before;
    uint64_t explained; // The hook may set this: bytes of the rise that have a record of their own.
};

/** Just before the real call. Every gauge must be closed, by gauge_close() or gauge_charge(). */
struct gauge gauge_open(struct call *call);

/** After the real call. Whether the @rise is known. A fall is a rise of 0. */
bool gauge_close(struct gauge *gauge, uint64_t *rise);

/**
 * After the real call: record the rise as @overhead, whose size and `estimated` this fills in, or record the
 * failure if @status is a lack of memory. Returns @status.
 */
int gauge_charge(struct gauge *gauge, int status, struct overhead overhead);

/** Before the real call that ends the handle @key: give back all that gauge_charge() put under it. */
void gauge_refund(struct call *call, enum gmt_overhead kind, uint64_t key);
