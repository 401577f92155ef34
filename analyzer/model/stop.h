/* Why `run --stop-when-steady` ended a command. */
#pragma once

#include <stdint.h>

/** From the most reassuring to the least. */
enum stop_reason {
    STOP_NONE,
    STOP_STEADY,
    STOP_VARYING, // The step limit came, and the steps differed.
    STOP_GROWING, // The step limit came, and they kept more and more.
    STOP_REASON_COUNT,
};

struct stop {
    enum stop_reason reason;
    uint64_t steps;
};

struct stop_text {
    char text[256];
};

/** "steady", "varying" or "growing". */
const char *stop_reason_name(enum stop_reason reason);

/** A clause that also says what was not reached. Without a reason, it gives none. */
struct stop_text stop_describe(struct stop stop);
