/*
 * Interning: each distinct run of bytes is stored once and numbered from 0, so equal strings have equal
 * pointers. A stored copy is followed by a NUL, is aligned for any type, and lives as long as the interner.
 * All zeros is an empty interner.
 */
#pragma once

#include <stdarg.h>

#include <stdint.h>

#include "analyzer/base/error.h"
#include "analyzer/base/map.h"
#include "analyzer/base/vector.h"

struct interned {
    const void *data;
    size_t size;
};

struct interner {
    VECTOR(struct interned) entries; // By number.
    struct map numbers;
};

/** Set @number to that of the bytes, storing them if they are new. False means no memory. */
bool intern_bytes(struct interner *interner, const void *data, size_t size, uint32_t *number);

/** The stored copy of @length bytes of @text. NULL means no memory. */
const char *intern_text(struct interner *interner, const char *text, size_t length);

/** As intern_text(), for a string that ends in NUL. */
const char *intern_string(struct interner *interner, const char *string);

/** As intern_string(), for what printf() would print. */
const char *intern_format(struct interner *interner, const char *format, ...) PRINTF_LIKE(2);
const char *intern_format_list(struct interner *interner, const char *format, va_list arguments);

void interner_free(struct interner *interner);
