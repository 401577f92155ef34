/* Integers in decimal, for outputs that are mostly numbers. printf would take most of their time. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define DIGITS_ROOM 20

/**
 * The eight digits of @value, which is below 10^8, one a byte and the first lowest. Each split is a
 * multiplication.
 */
static inline uint64_t digits_spread(uint64_t value)
{
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007full;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000full;
    return tens | (twos - tens * 10) << 8;
}

/** Store eight bytes, of which the last @skipped are not digits, and return the end of those that are. */
static inline char *digits_store(char *buffer, uint64_t digits, unsigned skipped)
{
    uint64_t text = htole64((digits | 0x3030303030303030ull) >> 8 * skipped);
    memcpy(buffer, &text, sizeof text);
    return buffer + sizeof text - skipped;
}

static inline char *digits_store_first(char *buffer, uint64_t value)
{
    uint64_t digits = digits_spread(value);
    return digits_store(buffer, digits, (unsigned)__builtin_ctzll(digits | 1ull << 56) / 8);
}

/** Write @value at @buffer and return the end. It adds no NUL, and may change any of DIGITS_ROOM bytes. */
__attribute__((always_inline)) static inline char *digits_write(char *buffer, uint64_t value)
{
    const uint64_t group = 100000000;
    if (value < group)
        return digits_store_first(buffer, value);

    uint64_t high = value / group;
    if (high < group)
        buffer = digits_store_first(buffer, high);
    else
        buffer = digits_store(digits_store_first(buffer, high / group), digits_spread(high % group), 0);
    return digits_store(buffer, digits_spread(value % group), 0);
}

static inline void digits_print(FILE *file, uint64_t value)
{
    char digits[DIGITS_ROOM];
    fwrite_unlocked(digits, 1, (size_t)(digits_write(digits, value) - digits), file);
}
