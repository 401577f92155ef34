/*
 * Reads LEB128 numbers that follow one another, as cursor_varint() would, but with no branch on their
 * lengths, which a processor cannot predict: it first finds where all those in the next sixteen bytes end.
 */
#pragma once

#include <endian.h>
#include <string.h>

#include "analyzer/base/cursor.h"

struct varint_run {
    size_t offset; // The cursor's own is not kept up to date.
    unsigned ends; // Bit N is set if a number is known to end N bytes from there.
};

static inline uint64_t varint_word(const unsigned char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

/** A bit for each of eight bytes, set if its high bit is clear. The product gathers them in its top byte. */
static inline unsigned varint_ends(const unsigned char *bytes)
{
    return (~varint_word(bytes) & 0x8080808080808080) * 0x0002040810204081 >> 56;
}

static inline struct varint_run varint_run_at(const struct cursor *cursor, size_t offset)
{
    // A whole word is read for each number, even one that starts in the sixteenth byte.
    if (cursor->size - offset < 3 * sizeof(uint64_t))
        return (struct varint_run){offset, 0};
    const unsigned char *bytes = cursor->data + offset;
    return (struct varint_run){offset, varint_ends(bytes) | varint_ends(bytes + 8) << 8};
}

static inline struct error *varint_run_next(struct varint_run *run, const struct cursor *cursor,
                                            uint64_t *result)
{
    if (__builtin_expect(!(run->ends & 0xff), 0)) {
        struct cursor rest = *cursor;
        rest.offset = run->offset;
        TRY(cursor_varint(&rest, result));
        *run = varint_run_at(cursor, rest.offset);
        return NULL;
    }
    static const uint64_t digits[] = {
        0x7f,         0x7f7f,         0x7f7f7f,         0x7f7f7f7f,
        0x7f7f7f7f7f, 0x7f7f7f7f7f7f, 0x7f7f7f7f7f7f7f, 0x7f7f7f7f7f7f7f7f,
    };
    unsigned last = __builtin_ctz(run->ends);
    uint64_t word = varint_word(cursor->data + run->offset) & digits[last];
    run->offset += last + 1;
    run->ends >>= last + 1;

    // Close the gaps between the digits: in pairs, then fours, then all eight.
    word -= (word & 0xff00ff00ff00ff00) >> 1;
    word -= ((word & 0xffff0000ffff0000) >> 2) * 3;
    *result = (uint32_t)word | word >> 32 << 28;
    return NULL;
}
