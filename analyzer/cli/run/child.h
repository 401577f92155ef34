/*
 * The traced program as our child. To whoever started us it should look as if we were that program: signals
 * sent to us reach it, and we end as it ended.
 */
#pragma once

#include <stdbool.h>

#include "analyzer/base/error.h"
#include "analyzer/model/stop.h"

struct lookout;

struct supervision {
    struct lookout *lookout; // Ends the command once its memory has settled. Or NULL.
    // A trial is one of several runs, and needs a lookout. It has no input and no terminal, and prints to
    // `log`. A signal that would end us does not reach it, but kills it, so that none of its handlers run.
    bool is_trial;
    int log;
};

struct ending {
    bool is_interrupted; // A signal to us ended a trial, and `wait_status` has it.
    int start_error;     // Why the command could not be executed, as an errno, or 0.
    int pid, wait_status;
    struct stop stop; // If it has a reason, the lookout ended the command, and `wait_status` is 0.
};

/**
 * Run @command in our environment and wait for it. Afterwards signals stay blocked, so that our last work is
 * not cut short. Unless it is a trial, stdin and stdout are /dev/null.
 */
struct error *child_run(char *const *command, const struct supervision *supervision, struct ending *ending);

/** Die of the signal that killed the child. If none did, return the status to exit with. */
int child_end_alike(const struct ending *ending);
