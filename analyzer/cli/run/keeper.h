/*
 * The keeper holds this host's files of the run within a size limit, by folding them. It is a process of its
 * own, so that neither its work nor its end can come between the program and its signals.
 */
#pragma once

#include <sys/types.h>

#include "analyzer/base/error.h"

/** All zeros is none. */
struct keeper {
    pid_t pid;
    int leash; // The keeper ends when this closes.
};

/** Start one for @folder, if GPUMEMTRACE_MAX_SIZE is set. */
struct error *keeper_start(struct keeper *keeper, const char *folder);

/** Wait for its last fold. */
void keeper_stop(struct keeper *keeper);
