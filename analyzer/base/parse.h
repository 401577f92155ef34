/* Numbers and sizes as people type them. Each function takes the whole string or returns false. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/** Decimal digits, with no sign or space. */
bool parse_unsigned(const char *text, uint64_t *result);

/**
 * Bytes, or a number with a unit in either case: K, M, G, T and KiB... are binary, and kB, MB... are decimal.
 * A fraction is rounded down to whole bytes.
 */
bool parse_size(const char *text, uint64_t *result);
