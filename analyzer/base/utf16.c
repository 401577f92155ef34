/* iconv() would need the C library's conversion modules, which small container images leave out. */
#include "analyzer/base/utf16.h"

#include <stdint.h>

#include "analyzer/base/text.h"

#define FIRST_HALF 0xd800
#define SECOND_HALF 0xdc00
#define HALF_MASK 0xfc00
#define BYTE_ORDER_MARK 0xfeff

static uint32_t unit_at(enum utf16_order order, const unsigned char *bytes)
{
    return (uint32_t)(order == UTF16_BIG_ENDIAN ? bytes[0] << 8 | bytes[1] : bytes[1] << 8 | bytes[0]);
}

enum utf16_order utf16_order_of(const unsigned char *head, size_t size)
{
    if (size >= 2 && unit_at(UTF16_LITTLE_ENDIAN, head) == BYTE_ORDER_MARK)
        return UTF16_LITTLE_ENDIAN;
    return size >= 2 && unit_at(UTF16_BIG_ENDIAN, head) == BYTE_ORDER_MARK ? UTF16_BIG_ENDIAN : UTF16_NONE;
}

bool utf16_starts_pair(enum utf16_order order, const unsigned char *unit)
{
    return (unit_at(order, unit) & HALF_MASK) == FIRST_HALF;
}

static size_t write_utf8(uint32_t character, char *result)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t following = (size_t)(character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    for (size_t i = following; i; i--, character >>= 6)
        result[i] = (char)(0x80 | (character & 0x3f));
    result[0] = (char)(leads[following] | character);
    return following + 1;
}

size_t utf16_to_utf8(enum utf16_order order, const unsigned char *text, size_t size, char *result)
{
    size_t length = 0;
    for (size_t i = 0; i + 2 <= size; i += 2) {
        uint32_t character = unit_at(order, text + i), half = character & HALF_MASK;
        uint32_t next = i + 4 <= size ? unit_at(order, text + i + 2) : 0;
        if (half == FIRST_HALF && (next & HALF_MASK) == SECOND_HALF) {
            character = 0x10000 + ((character - FIRST_HALF) << 10) + (next - SECOND_HALF);
            i += 2;
        } else if (half == FIRST_HALF || half == SECOND_HALF) {
            character = TEXT_REPLACEMENT;
        }
        length += write_utf8(character, result + length);
    }
    return length;
}
