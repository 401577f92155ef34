/*
 * The lookout reads the growing trace from outside, and ends the whole command once memory has settled in
 * each of its processes. It kills rather than asks: a handler for SIGTERM often saves a checkpoint.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "analyzer/base/error.h"
#include "analyzer/model/stop.h"

struct lookout;

/** Call it just before the command starts. Its progress on stderr begins with @task. Both texts must outlive
 * it. */
struct error *lookout_open(const char *folder, const char *task, struct lookout **result);

/** How many nanoseconds are left until its next turn. */
uint64_t lookout_rest(const struct lookout *lookout);

/** Return true, and say why in @stop, if it has ended the command, whose first process is @child. */
bool lookout_take_turn(struct lookout *lookout, pid_t child, struct stop *stop);

/** End what is left of the command. If @is_patient, that first gets a moment to end by itself. */
void lookout_sweep(struct lookout *lookout, bool is_patient);

/** Accepts NULL. */
void lookout_close(struct lookout *lookout);
DEFINE_SCOPED(lookout_close)
