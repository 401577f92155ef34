#include "preload/python/objects.h"

uint64_t code_contents(const struct layout *layout, uintptr_t code)
{
    uintptr_t lines = WORD(code, layout->code_lines);
    return digest_string(layout, WORD(code, layout->code_name)) +
           FIELD(uint32_t, code, layout->code_first_line) +
           3 * digest_string(layout, WORD(code, layout->code_file)) +
           digest_bytes(lines + BYTES_DATA, WORD(lines, OBJECT_LENGTH));
}

struct table {
    const uint8_t *next, *end;
    int64_t line;
};

/** 3.9: pairs of how far the next line's code starts, and how far that line is. */
static int64_t line_from_starts(struct table table, intptr_t offset)
{
    for (; table.end - table.next >= 2 && (offset -= table.next[0]) >= 0; table.next += 2)
        table.line += (int8_t)table.next[1];
    return table.line;
}

/** 3.10: pairs of a range's length and how far its line is, where -128 means that it has none. */
static int64_t line_from_ranges(struct table table, intptr_t offset)
{
    for (; table.end - table.next >= 2; table.next += 2) {
        bool has_line = (int8_t)table.next[1] != INT8_MIN;
        table.line += has_line ? (int8_t)table.next[1] : 0;
        if ((offset -= table.next[0]) < 0)
            return has_line ? table.line : 0;
    }
    return 0;
}

/** Six bits a byte, lowest first, with the sign in the lowest of all. */
static int64_t read_signed(const uint8_t *next, const uint8_t *end)
{
    uint64_t value = 0;
    for (unsigned shift = 0; next < end && shift < 36; shift += 6) {
        value |= (uint64_t)(*next & 63) << shift;
        if (!(*next++ & 64))
            break;
    }
    return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

/** From 3.11: only the first byte of an entry has its top bit set. It holds a form and a length. */
static int64_t line_from_locations(struct table table, intptr_t offset)
{
    enum {
        SAME_LINE = 10, // And then one and two lines on.
        NO_COLUMNS = 13,
        LONG = 14,
        NOWHERE = 15,
    };
    while (table.next < table.end) {
        int first = *table.next++, form = first >> 3 & 15;
        if (form == NO_COLUMNS || form == LONG)
            table.line += read_signed(table.next, table.end);
        else if (form > SAME_LINE && form != NOWHERE)
            table.line += form - SAME_LINE;
        if ((offset -= 2 * (intptr_t)((first & 7) + 1)) < 0)
            return form == NOWHERE ? 0 : table.line;
        while (table.next < table.end && *table.next < 128)
            table.next++;
    }
    return 0;
}

uint32_t code_line(const struct layout *layout, uintptr_t code, intptr_t offset)
{
    uintptr_t lines = WORD(code, layout->code_lines);
    const uint8_t *start = (const uint8_t *)(lines + BYTES_DATA);
    struct table table = {start, start + WORD(lines, OBJECT_LENGTH),
                          FIELD(int, code, layout->code_first_line)};
    int64_t line = offset < 0            ? table.line
                   : layout->minor == 9  ? line_from_starts(table, offset)
                   : layout->minor == 10 ? line_from_ranges(table, offset)
                                         : line_from_locations(table, offset);
    return line < 0 ? 0 : (uint32_t)line;
}

static char *put_character(char *out, uint32_t character)
{
    // Python keeps a byte that is no UTF-8 as a lone surrogate.
    if (character < 0xdc80 || character > 0xdcff)
        return put_utf8(out, character);
    *out = (char)character;
    return out + 1;
}

size_t string_encode(const struct layout *layout, uintptr_t string, char *out, size_t capacity)
{
    return characters_encode(string_characters(layout, string), out, capacity);
}

size_t characters_encode(struct characters text, char *out, size_t capacity)
{
    char *next = out;
    for (size_t i = 0; i < text.count && next + 4 <= out + capacity; i++)
        next = put_character(next, text.width == 1   ? FIELD(uint8_t, text.data, i)
                                   : text.width == 2 ? FIELD(uint16_t, text.data, 2 * i)
                                                     : FIELD(uint32_t, text.data, 4 * i));
    return (size_t)(next - out);
}
