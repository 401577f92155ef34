#include "analyzer/base/intern.h"

#include <stdio.h>
#include <string.h>

#include <gpumemtrace/format.h>

static bool store(struct interner *interner, const void *data, size_t size, struct map_key key)
{
    char *copy = malloc(size + 1);
    uint32_t *number = NULL;
    if (copy && vector_reserve(&interner->entries, interner->entries.count + 1))
        number = map_insert(&interner->numbers, key.first, key.second);
    if (!number) {
        free(copy);
        return false;
    }
    memcpy(copy, data, size);
    copy[size] = '\0';
    *number = (uint32_t)interner->entries.count;
    interner->entries.items[interner->entries.count++] = (struct interned){copy, size};
    return true;
}

bool intern_bytes(struct interner *interner, const void *data, size_t size, uint32_t *number)
{
    if (!size)
        data = "";
    interner->numbers.value_size = sizeof *number;

    // Different bytes with one hash are told apart by the key's second word.
    for (struct map_key key = {gmt_checksum(data, size), 0};; key.second++) {
        const uint32_t *found = map_find(&interner->numbers, key.first, key.second);
        if (!found) {
            *number = (uint32_t)interner->entries.count;
            return store(interner, data, size, key);
        }
        const struct interned *entry = &interner->entries.items[*found];
        if (entry->size == size && memcmp(entry->data, data, size) == 0) {
            *number = *found;
            return true;
        }
    }
}

const char *intern_text(struct interner *interner, const char *text, size_t length)
{
    uint32_t number;
    return intern_bytes(interner, text, length, &number) ? interner->entries.items[number].data : NULL;
}

const char *intern_string(struct interner *interner, const char *string)
{
    return intern_text(interner, string, strlen(string));
}

const char *intern_format(struct interner *interner, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *stored = intern_format_list(interner, format, arguments);
    va_end(arguments);
    return stored;
}

const char *intern_format_list(struct interner *interner, const char *format, va_list arguments)
{
    char *text;
    int length = vasprintf(&text, format, arguments);
    if (length < 0)
        return NULL;
    const char *stored = intern_text(interner, text, (size_t)length);
    free(text);
    return stored;
}

void interner_free(struct interner *interner)
{
    for (size_t i = 0; i < interner->entries.count; i++)
        free((void *)interner->entries.items[i].data);
    vector_free(&interner->entries);
    map_free(&interner->numbers);
}
