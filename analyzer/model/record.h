/* A record as its file stores it: a name and named fields, whatever they mean. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "analyzer/base/error.h"

enum field_type {
    FIELD_UNSIGNED,
    FIELD_SIGNED,
    FIELD_TEXT,
    FIELD_LIST,
    FIELD_SIGNED_LIST,
    FIELD_BOOLEAN,
};

struct field {
    const char *name;
    enum field_type type;
    uint64_t value;   // The number, or how many bytes or words `data` has.
    const void *data; // A text, with no NUL at its end, or a list's uint64_t words.
};

struct record {
    const char *name;
    uint32_t process;
    const struct field *fields;
    size_t count;
};

/** @record is valid during the call. An error ends the visit. */
typedef struct error *(*record_visitor)(void *context, const struct record *record);
