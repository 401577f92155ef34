/* A trial runs a command under a time limit, reads its trace back, and leaves no file and no process. */
#pragma once

#include <stdbool.h>

#include "analyzer/base/error.h"
#include "analyzer/cli/doctor/evidence.h"
#include "analyzer/cli/doctor/probe.h"

struct trial {
    const char *place; // A folder in which to make the trace's.
    uint64_t seconds;
    const char *probe; // The probe to run, or NULL for `command`.
    char *const *command;
    bool traced, on_mock;
};

struct trial_result {
    int start_error; // As an errno.
    char ending[64]; // "was killed by SIGSEGV", say. Empty if it exited with 0.
    char said[512];  // The last line of its stderr.
    struct probe_report report;
    struct evidence evidence;
};

/** A signal that ends us takes effect once the trial has cleaned up. */
struct error *trial_run(const struct trial *trial, struct trial_result *result);
