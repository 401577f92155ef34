/*
 * A GPU's neighbours are the processes on it that are not in the trace. `run` samples what NVML says of each
 * process, and this adds the neighbours' share to each of the device's own readings.
 */
#pragma once

#include "analyzer/trace/read/recording.h"

struct neighbours;

/** The file of samples of one @run on one @boot, from malloc(). NULL means no memory. */
char *neighbours_path(const char *folder, const char *boot, const char *run);

/** Read the samples beside @all. @result stays NULL if there are none. */
struct error *neighbours_read(struct trace *trace, const recordings *all, struct neighbours **result);

/** Make @replay tell of @neighbours, which may be NULL. On error it is closed. */
struct error *neighbours_wrap(const struct neighbours *neighbours, struct replay **replay);

void neighbours_free(struct neighbours *neighbours);
