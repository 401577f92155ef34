/* Text in UTF-16, which is what PowerShell's ">" and Notepad's "Unicode" write. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum utf16_order {
    UTF16_NONE,
    UTF16_LITTLE_ENDIAN,
    UTF16_BIG_ENDIAN,
};

/** What the byte-order mark at the start of a file says. */
enum utf16_order utf16_order_of(const unsigned char *head, size_t size);

/** Whether the two bytes at @unit are the first half of a character. */
bool utf16_starts_pair(enum utf16_order order, const unsigned char *unit);

/** Convert @size bytes and return the length of @result, which is at most half as much again. */
size_t utf16_to_utf8(enum utf16_order order, const unsigned char *text, size_t size, char *result);
