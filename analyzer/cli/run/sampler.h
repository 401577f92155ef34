/*
 * Samples of who uses each GPU, which analyzer/trace/read/neighbours.h reads. A process of its own takes
 * them, so that a driver that hangs or crashes there holds up neither the program nor its signals. Of the
 * `run`s that share a job and a host, one samples at a time.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/** All zeros is none. */
struct sampler {
    pid_t pid;
    char *path;
};

/** Start it, once the run id is exported. Where there is nothing to ask, it does nothing. */
void sampler_start(struct sampler *sampler, const char *folder, bool on_mock);

void sampler_stop(struct sampler *sampler);

/** Stop it and remove its file, for a run that recorded nothing. */
void sampler_withdraw(struct sampler *sampler);
