/*
 * The library's own string functions, which exports.map keeps private. A traced program's ThreadSanitizer
 * wraps libc's but cannot see our atomics, and so would report races in our memory and fail the program.
 */
#include <stddef.h>
#include <stdint.h>

typedef uint64_t word __attribute__((may_alias, aligned(1)));

size_t strnlen(const char *text, size_t limit)
{
    size_t length = 0;
    while (length < limit && text[length])
        length++;
    return length;
}

size_t strlen(const char *text)
{
    return strnlen(text, SIZE_MAX);
}

void *mempcpy(void *target, const void *source, size_t size)
{
    char *to = target;
    const char *from = source;
    for (; size >= sizeof(word); size -= sizeof(word), to += sizeof(word), from += sizeof(word))
        *(word *)to = *(const word *)from;
    while (size--)
        *to++ = *from++;
    return to;
}

void *memcpy(void *target, const void *source, size_t size)
{
    mempcpy(target, source, size);
    return target;
}

void *memmove(void *target, const void *source, size_t size)
{
    if ((uintptr_t)target - (uintptr_t)source >= size)
        return memcpy(target, source, size);
    while (size--)
        ((char *)target)[size] = ((const char *)source)[size];
    return target;
}

void *memset(void *target, int byte, size_t size)
{
    unsigned char *to = target;
    for (; size >= sizeof(word); size -= sizeof(word), to += sizeof(word))
        *(word *)to = (unsigned char)byte * 0x0101010101010101u;
    while (size--)
        *to++ = (unsigned char)byte;
    return target;
}

char *stpcpy(char *target, const char *source)
{
    return (char *)mempcpy(target, source, strlen(source) + 1) - 1;
}

// The compiler puts this in place of an stpcpy whose result is not used.
char *strcpy(char *target, const char *source)
{
    stpcpy(target, source);
    return target;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *one = left, *other = right;
    for (size_t i = 0; i < size; i++)
        if (one[i] != other[i])
            return one[i] - other[i];
    return 0;
}

int strncmp(const char *left, const char *right, size_t limit)
{
    size_t i = 0;
    while (i < limit && left[i] && left[i] == right[i])
        i++;
    return i < limit ? (unsigned char)left[i] - (unsigned char)right[i] : 0;
}

int strcmp(const char *left, const char *right)
{
    return strncmp(left, right, SIZE_MAX);
}

char *strchr(const char *text, int byte)
{
    while (*text && *text != (char)byte)
        text++;
    return *text == (char)byte ? (char *)text : NULL;
}

char *strrchr(const char *text, int byte)
{
    for (size_t end = strlen(text) + 1; end--;)
        if (text[end] == (char)byte)
            return (char *)text + end;
    return NULL;
}
