/* A checkpoint is a process's first segments, less the calls that nothing needs, and with their counts. */
#pragma once

#include "analyzer/fold/sieve.h"
#include "analyzer/read/native/recording.h"

/** Set the verdict's cut to the end of the first @segment_count files of @recording. */
struct error *checkpoint_count_calls(const struct recording *recording, size_t segment_count,
                                     struct verdict *verdict);

/** Write the checkpoint for those files. The caller checks @file for errors. */
struct error *checkpoint_write(const struct recording *recording, size_t segment_count,
                               const struct verdict *verdict, FILE *file);
