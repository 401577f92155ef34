/*
 * Taking words and numbers off the front of a line that ends in NUL. Each function moves *@text past what it
 * took, or returns false and leaves it alone. A word ends at a blank or at the end, and its blanks go with
 * it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define SCAN_BLANKS " \t"

static inline const char *scan_past_blanks(const char *text)
{
    return text + strspn(text, SCAN_BLANKS);
}

/** @prefix, whatever follows it. */
static inline bool scan_prefix(const char **text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncmp(*text, prefix, length) != 0)
        return false;
    *text += length;
    return true;
}

static inline bool scan_word_end(const char **text)
{
    const char *start = *text;
    while (**text == ' ' || **text == '\t')
        ++*text;
    return *text != start || !*start;
}

/** @word may be several, with single spaces between them. */
static inline bool scan_word(const char **text, const char *word)
{
    const char *place = *text;
    for (; *word; word++, place++)
        if (*place != *word)
            return false;
    if (!scan_word_end(&place))
        return false;
    *text = place;
    return true;
}

/** One or more digits in base 10 or 16 that fit 64 bits, whatever follows them. */
static inline bool scan_digits(const char **text, unsigned base, uint64_t *result)
{
    const char *place = *text;
    uint64_t value = 0;
    for (;; place++) {
        unsigned digit = (unsigned)(*place - '0'), letter = (unsigned)((*place | 32) - 'a');
        if (digit > 9 && (base != 16 || letter > 5))
            break;
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit > 9 ? letter + 10 : digit, &value))
            return false;
    }
    if (place == *text)
        return false;
    *text = place;
    *result = value;
    return true;
}

/** A word that is all digits. */
static inline bool scan_number(const char **text, unsigned base, uint64_t *result)
{
    const char *place = *text;
    if (!scan_digits(&place, base, result) || !scan_word_end(&place))
        return false;
    *text = place;
    return true;
}
