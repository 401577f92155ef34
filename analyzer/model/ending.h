/* How a process ended. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum ending_kind {
    ENDING_UNKNOWN, // Only `finished` and `running` say anything, as of a process on another host.
    ENDING_EXITED,
    ENDING_EXEC,
    ENDING_DISMISSED, // The process that started it asked it to end, and went on. That is no failure.
    ENDING_KILLED,    // It crashed, or was killed.
    ENDING_STOPPED,   // `run --stop-when-steady` ended it in the midst of its work. That is no failure.
};

struct process_ending {
    enum ending_kind kind;
    bool has_status;
    uint32_t status; // What it gave to exit(), if `has_status`.
    uint32_t signal; // What ended it, or 0 if nobody saw that.
    // If nobody saw when it ended: the instant of its last event, after which it may have. Otherwise 0.
    uint64_t silent_since;
};

/** "exited", "exec", "dismissed", "killed" or "stopped", and NULL if that is unknown. */
static inline const char *ending_name(enum ending_kind kind)
{
    static const char *const names[] = {[ENDING_EXITED] = "exited",
                                        [ENDING_EXEC] = "exec",
                                        [ENDING_DISMISSED] = "dismissed",
                                        [ENDING_KILLED] = "killed",
                                        [ENDING_STOPPED] = "stopped"};
    return names[kind];
}
