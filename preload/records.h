/* Each record as it lies in the ring: one word a field, where a text or a list has its length. */
#pragma once

#include "preload/preload.h"

#define RECORD_MEMBER(name, type) uint64_t name;
#define RECORD_STRUCT(record)              \
    struct record_##record {               \
        GMT_FIELDS_##record(RECORD_MEMBER) \
    };
GMT_RECORDS(RECORD_STRUCT)

#define RECORD_UNION_MEMBER(record) struct record_##record record;
union any_record {
    GMT_RECORDS(RECORD_UNION_MEMBER)
};
#define RECORD_FIELDS_MAX (sizeof(union any_record) / sizeof(uint64_t))

/** The contents of a text or a list. */
struct contents {
    const void *data;
    size_t size;
};

static inline struct contents text_contents(const char *text)
{
    return (struct contents){text, strlen(text)};
}

struct record {
    enum gmt_record id;
    struct contents fields;
    const struct contents *contents; // One for each text and list, in order.
    size_t contents_count;
};

#define RECORD_OF(type, pointer) \
    .id = GMT_RECORD_##type, .fields = {(const struct record_##type *){pointer}, sizeof(struct record_##type)}

/** A record of scalars alone, and one with texts or lists. Both last until the end of the enclosing block. */
#define RECORD(type, pointer) (&(const struct record){RECORD_OF(type, pointer)})
#define RECORD_WITH(type, pointer, array) \
    (&(const struct record){RECORD_OF(type, pointer), .contents = (array), .contents_count = COUNT(array)})
