/* What a fuzz target does with one input. A target is a name in READERS or FUZZ_PARSERS, or "open". */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define FUZZ_FILE_SEPARATOR "\n--next file--\n"

/**
 * Give @data to the reader @target, as several files if it holds separators, and put what that opens through
 * the analyses and writers. "open" finds the reader by content instead. False means that it was refused.
 */
bool fuzz_drive(const char *target, const unsigned char *data, size_t size);
