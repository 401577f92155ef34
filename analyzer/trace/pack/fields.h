/*
 * What the writer and the reader of packed traces agree on. docs/pack.md is the specification.
 *
 * A packed trace is a list of blocks. Each holds rows of one table, column by column. Tables, columns, kinds
 * and flags are stored by name, so the structures may change freely, but a name in fields.c is for ever.
 */
#pragma once

#include "analyzer/model/trace.h"

// The header and each block's prefix are frames that zstd skips, so the whole file is valid zstd.
#define PACK_SKIPPABLE 0x184d2a5au
#define PACK_SIGNATURE "gpumemtrace pack "
#define PACK_HEADER PACK_SIGNATURE "1\n"

#define PACK_ROW_LIMIT 65536u
#define PACK_CONTENT_LIMIT (128u << 20)
#define PACK_INLINE_LIMIT 1024u // Frames of one location.
#define PACK_EXPANSION_LIMIT 500u
#define PACK_ROW_COST 16u
#define PACK_FIELD_LIMIT 48 // Of one table in fields.c. A file may have more.

/** The fewest bytes that a block may take in the file, which bounds the work that a small file can cause. */
static inline uint64_t pack_least_size(uint64_t content_size, uint64_t rows)
{
    return (content_size + rows * PACK_ROW_COST) / PACK_EXPANSION_LIMIT;
}

enum pack_type {
    PACK_NUMBER,
    PACK_SIGNED,
    PACK_BOOLEAN,

    // These are stored as texts.
    PACK_TEXT,
    PACK_REQUIRED_TEXT, // Never NULL.
    PACK_CHOICE,        // One of `names`.
    PACK_FLAGS,         // Any of `names`, joined by commas.
};

enum pack_encoding {
    PACK_OFFSETS,
    PACK_DELTAS,
};

struct pack_name {
    const char *name;
    unsigned value;
};

struct pack_field {
    const char *name;
    size_t offset, size;
    enum pack_type type;
    enum pack_encoding encoding;   // The one that suits it. A reader takes either.
    const struct pack_name *names; // Ends with {0}.
};

struct pack_table {
    const char *name;
    size_t row_size;
    const struct pack_field *fields;
    size_t field_count;
};

enum pack_table_id {
    PACK_PROCESSES,
    PACK_DEVICES,
    PACK_ORDINALS,
    PACK_FOLDED,
    PACK_GAPS,
    PACK_REGIONS,
    PACK_FRAMES,
    PACK_LOCATIONS,
    PACK_CALLS,
    PACK_STACKS,
    PACK_WARNINGS,
    PACK_NOTES,
    PACK_TRACE,
    PACK_EVENTS,
    PACK_END,
    PACK_TABLE_COUNT,
};

extern const struct pack_table pack_tables[PACK_TABLE_COUNT];

/* Rows that the model has no structure for. */

struct pack_ordinal {
    uint32_t process;
    int32_t device;
    int64_t ordinal;
};

struct pack_location {
    uint32_t frames; // It takes this many of the next rows of "frames".
};

struct pack_call {
    uint32_t location;
};

struct pack_stack {
    uint32_t depth; // It takes this many of the next rows of "calls".
    bool truncated;
    struct framework_place place;
};

struct pack_message {
    const char *text;
};

/** What a column of this type is called in the file. */
static inline const char *pack_type_name(enum pack_type type)
{
    return type >= PACK_TEXT ? "text" : type == PACK_SIGNED ? "signed" : "unsigned";
}

/** The field of @row as a 64-bit word. That of a text is its address. */
static inline uint64_t pack_field_get(const struct pack_field *field, const void *row)
{
    const unsigned char *place = (const unsigned char *)row + field->offset;
    if (field->size == sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, place, sizeof word);
        return word;
    }
    if (field->size == sizeof(uint32_t)) {
        uint32_t half;
        memcpy(&half, place, sizeof half);
        return field->type == PACK_SIGNED ? (uint64_t)(int32_t)half : half;
    }
    return *place;
}

static inline void pack_field_set(const struct pack_field *field, void *row, uint64_t word)
{
    unsigned char *place = (unsigned char *)row + field->offset;
    if (field->size == sizeof(uint64_t))
        memcpy(place, &word, sizeof word);
    else if (field->size == sizeof(uint32_t))
        memcpy(place, &(uint32_t){(uint32_t)word}, sizeof(uint32_t));
    else
        *place = (unsigned char)word;
}
