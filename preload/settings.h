/* The GPUMEMTRACE_* variables, read once at start-up. */
#pragma once

#include <gpumemtrace/settings.h>

struct settings {
    enum gmt_unwind_choice unwind;
    bool free_stacks;
    bool python;
    bool frameworks;
    bool arguments;
    bool host;
    bool regions;
    bool usage;
    enum gmt_filesystem_choice filesystem;
    unsigned long long max_size; // Or 0.
    bool in_valgrind;
    char library_path[4 * PATH_MAX]; // LD_LIBRARY_PATH as a keeper gets it, or empty.
    long rank;                       // At start-up.
    char launch[GMT_LAUNCH_MAX];
    char run[GMT_ID_MAX];
    int output_error;      // Why there is no `output`, or 0.
    char output[PATH_MAX]; // Absolute, since the program may change directory.
};

extern struct settings settings;

/** The rank, or -1. It is read anew, since a worker may set its own after it has started or forked. */
long settings_rank(void);

/**
 * When the launch began on the wall clock, if whatever had ended by then is of an earlier run. Otherwise, as
 * for one rank of a job, 0.
 */
unsigned long long settings_run_start(void);

/** Also exports the folder, the run id and the launch, so that descendants share them. */
void settings_load(void);

/**
 * setenv, or unsetenv if @value is NULL. It needs no malloc, and does not reach the setenv of a program that
 * defines its own, as bash does. For start-up only.
 */
void settings_export(const char *name, const char *value);

/** Name a bad setting. Left until the first event, so that a script's many children stay quiet. */
void settings_complain(void);
