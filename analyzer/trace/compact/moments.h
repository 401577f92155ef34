/*
 * The moments whose live blocks a compaction keeps: every peak so far, each GPU's fullest, the latest
 * failures, and the readings of a GPU's own figure that explain those. Removing other blocks only lowers
 * other moments, so whichever of these stays the peak is exact.
 */
#pragma once

#include "analyzer/query/iterations/iterations.h"

typedef VECTOR(uint64_t) step_numbers;

/** What one process did. */
struct career {
    uint64_t first_step, end_step; // The latter is 0 if its end was not reached.
    uint64_t peak, left;           // Its largest in any view, and what it held at its end.
    bool has_oom, exports;
};

/** All zeros can be freed. */
struct moments {
    size_t device_slots;        // One for each device, for no device, and for all together.
    VECTOR(step_numbers) lists; // In order, for all processes and then for each, by device slot.
    struct map calls;           // The steps of the failures that a report would list, and of those readings.
    struct map awaited; // Keys alone: a process, and the number of a call of its that may not have returned.
    step_numbers
        vital; // In order: each GPU's peaks and the readings around them, and the outermost failures.
    VECTOR(struct career) careers; // By process.
    struct iterations iterations;  // Paused at the cuts.
    uint64_t last_step;            // The last that was looked at, which is an event's own.
};

/**
 * Look at the steps up to the time @horizon, before which no process may have events yet to come. @cuts says
 * for each process how many of its calls may be compacted.
 */
struct error *moments_find(struct moments *moments, struct trace *trace, uint64_t horizon,
                           const uint64_t *cuts);

/** Whether @block, which goes at step @end, was live at one of them. */
bool moments_need(const struct moments *moments, const struct block *block, uint64_t end);

/** Whether the process has ended, and was not there at any vital moment. */
bool moments_can_spare(const struct moments *moments, size_t process);

void moments_free(struct moments *moments);
