/*
 * Writing LEB128 numbers, which cursor.h reads, and the mapping that makes small differences small numbers.
 */
#pragma once

#include <stdint.h>

#include "analyzer/base/vector.h"

#define VARINT_SIZE_MAX 10

/** Write @value at @end, and return the new end. */
static inline unsigned char *varint_write(unsigned char *end, uint64_t value)
{
    for (; value >= 128; value >>= 7)
        *end++ = value | 128;
    *end++ = value;
    return end;
}

/** False means no memory. */
static inline bool varint_append(byte_buffer *bytes, uint64_t value)
{
    if (!vector_reserve(bytes, bytes->count + VARINT_SIZE_MAX))
        return false;
    bytes->count = (size_t)(varint_write(bytes->items + bytes->count, value) - bytes->items);
    return true;
}

/** 0, -1, 1, -2 become 0, 1, 2, 3. @difference is in two's complement. */
static inline uint64_t zigzag_encode(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t zigzag_decode(uint64_t packed)
{
    return packed >> 1 ^ -(packed & 1);
}
