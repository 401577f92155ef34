/* Whether time that a site loses is worth a word. Copies and churn are judged alike. */
#pragma once

#include "analyzer/query/scan.h"

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)

enum gravity {
    GRAVITY_NONE, // It is no finding.
    GRAVITY_MINOR,
    GRAVITY_MAJOR,
};

/** How long the run, or the window, took. For an accumulator's finish(). */
static inline uint64_t scan_length(const struct scan *scan)
{
    const struct edge *from = &scan->filter->from;
    uint64_t start = from->name ? from->arrivals.first.time : scan->trace->start;
    return scan->time > start ? scan->time - start : 0;
}

/** Of the nanoseconds that one process @lost in a run of @length. */
static inline enum gravity gravity_of_time(uint64_t lost, uint64_t length)
{
    enum {
        MINOR_MILLISECONDS = 20,
        MINOR_PERCENT = 2,
        MAJOR_MILLISECONDS = 100,
        MAJOR_PERCENT = 10,
    };
    if (lost >= MAJOR_MILLISECONDS * MILLISECOND && lost >= length / 100 * MAJOR_PERCENT)
        return GRAVITY_MAJOR;
    return lost >= MINOR_MILLISECONDS * MILLISECOND && lost >= length / 100 * MINOR_PERCENT ? GRAVITY_MINOR
                                                                                            : GRAVITY_NONE;
}
