/* Bytes by which a test program tells that a copy arrived whole, and from the right place. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

static inline unsigned char pattern_byte(size_t index, unsigned seed)
{
    return (unsigned char)(index % 251 + seed);
}

static inline void pattern_write(void *memory, size_t size, unsigned seed)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)memory)[i] = pattern_byte(i, seed);
}

static inline bool pattern_holds(const void *memory, size_t size, unsigned seed)
{
    for (size_t i = 0; i < size; i++)
        if (((const unsigned char *)memory)[i] != pattern_byte(i, seed))
            return false;
    return true;
}
