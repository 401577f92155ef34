/* Folding makes a trace smaller while it is written and read. docs/format.md has the rules. */
#pragma once

#include <stdint.h>

#include "analyzer/base/error.h"

/**
 * Fold the older segments among @paths, which are all the files of one run on this host as they were listed
 * after the time @listed. Only one process at a time may do so.
 */
struct error *fold_files(const char *const *paths, size_t count, uint64_t listed);
