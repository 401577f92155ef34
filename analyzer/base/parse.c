#include "analyzer/base/parse.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/** Append the digits at @text to @value. Returns what follows them, or NULL if there are none or too many. */
static const char *take_digits(const char *text, uint64_t *value)
{
    if (!isdigit((unsigned char)*text))
        return NULL;
    for (; isdigit((unsigned char)*text); text++)
        if (__builtin_mul_overflow(*value, 10, value) || __builtin_add_overflow(*value, *text - '0', value))
            return NULL;
    return text;
}

bool parse_unsigned(const char *text, uint64_t *result)
{
    uint64_t value = 0;
    const char *rest = take_digits(text, &value);
    if (!rest || *rest)
        return false;
    *result = value;
    return true;
}

/** The bytes in @unit, or 0 if it is none. */
static uint64_t unit_bytes(const char *unit)
{
    static const char prefixes[] = "KMGTP";
    if (!*unit || strcasecmp(unit, "B") == 0)
        return 1;
    const char *prefix = strchr(prefixes, toupper((unsigned char)*unit));
    bool decimal = strcasecmp(unit + 1, "B") == 0;
    if (!prefix || (unit[1] && !decimal && strcasecmp(unit + 1, "iB") != 0))
        return 0;
    uint64_t bytes = 1;
    for (const char *step = prefixes; step <= prefix; step++)
        bytes *= decimal ? 1000 : 1024;
    return bytes;
}

bool parse_size(const char *text, uint64_t *result)
{
    uint64_t digits = 0;
    size_t decimals = 0;
    const char *rest = take_digits(text, &digits);
    if (rest && *rest == '.') {
        const char *fraction = rest + 1;
        rest = take_digits(fraction, &digits);
        decimals = rest ? (size_t)(rest - fraction) : 0;
    }
    uint64_t unit = rest ? unit_bytes(rest + (rest[0] == ' ' && rest[1])) : 0;
    if (!unit || (unit == 1 && decimals))
        return false;

    unsigned __int128 bytes = (unsigned __int128)digits * unit;
    while (decimals--)
        bytes /= 10;
    if (bytes > UINT64_MAX)
        return false;
    *result = (uint64_t)bytes;
    return true;
}
