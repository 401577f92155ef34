/* Small pieces of text, made without stdio, a locale or malloc. */
#include "preload/preload.h"

char *put_number(char *out, uint64_t value, unsigned base, int least_digits)
{
    int digits = 0;
    for (uint64_t rest = value; rest || digits < least_digits; rest /= base)
        digits++;
    out[digits] = '\0';
    for (int i = digits - 1; i >= 0; i--, value /= base)
        out[i] = "0123456789abcdef"[value % base];
    return out + digits;
}

char *put_utf8(char *out, uint32_t character)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    *out++ = (char)(leads[following] | character >> 6 * following);
    while (following--)
        *out++ = (char)(0x80 | (character >> 6 * following & 0x3f));
    return out;
}

const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
