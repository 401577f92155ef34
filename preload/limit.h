/*
 * GPUMEMTRACE_MAX_SIZE. The library has no ledger and cannot fold. It makes its files small enough for `run`
 * to do so, and stops at the limit where no `run` is there.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/** The bytes that @text stands for: digits, and perhaps a unit. 0 if it is no limit that can be kept. */
uint64_t limit_parse(const char *text);

uint64_t limit_segment_size(void);
uint64_t limit_ring_slots(void);

/** Whether a `run` on this host folds the trace. @path is scratch space of PATH_MAX bytes. */
bool limit_is_kept(char *path);
