/* Doctor's checks. Each adds findings, and returns an error only if doctor itself cannot go on. */
#pragma once

#include <stdbool.h>

#include "analyzer/cli/doctor/findings.h"
#include "analyzer/cli/doctor/trial.h"

struct examination {
    struct findings findings;
    char place[PATH_MAX];     // Where trials write their traces.
    uint64_t seconds;         // The limit of each trial.
    char libraries[PATH_MAX]; // The folder of our library, or empty if that cannot be preloaded.
    bool has_mock;
};

/* installation.c */
void check_library(struct examination *examination);
void check_mocks(struct examination *examination);
void check_unwinder(struct examination *examination);

/* output.c */

/** Whether a trace can be written at @path. @existing gets the nearest folder of that path that exists. */
bool check_output(struct findings *findings, const char *path, char existing[PATH_MAX]);

/* rivals.c */
void check_preloads(struct findings *findings);
void check_tools(struct findings *findings);

/* tracing.c. These need the library, and the first two the mock. */
struct error *check_capture(struct examination *examination);
struct error *check_python(struct examination *examination);
struct error *check_gpus(struct examination *examination);
