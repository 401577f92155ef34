/* Unpacks the records of one block at a time. All zeros is a decoder with nothing left. */
#pragma once

#include "analyzer/base/cursor.h"
#include "analyzer/read/native/schema.h"

/** The packed records of a block. */
struct payload {
    struct cursor cursor;
    const struct schema *schema;
    uint64_t ids; // Bit N is set if it holds a record with id N.
};

struct decoder {
    struct cursor cursor;
    const struct schema *schema;
    VECTOR(uint64_t) values; // The latest scalars of each type.

    // The current record.
    const struct record_type *type;
    const uint64_t *scalars;
    VECTOR(struct field) contents; // Its texts and lists, if its type has any.
    VECTOR(uint64_t) words;
};

struct error *decoder_start(struct decoder *decoder, const struct payload *payload);
void decoder_free(struct decoder *decoder);

/** The current record's text or list called @name, or an empty one. */
struct field decoder_content(const struct decoder *decoder, const char *name, enum field_type type);

/** For decoder_next(). */
struct error *decoder_read_contents(struct decoder *decoder);

static inline bool decoder_has_more(const struct decoder *decoder)
{
    return cursor_left(&decoder->cursor) > 0;
}

static inline uint64_t decoder_scalar(const struct decoder *decoder, enum known_scalar scalar)
{
    return decoder->scalars[decoder->type->places[scalar]];
}

static inline uint64_t delta_decode(uint64_t packed)
{
    return packed >> 1 ^ -(packed & 1);
}

/** Make the next record the current one. There must be more. */
static inline struct error *decoder_next(struct decoder *decoder)
{
    struct cursor cursor = decoder->cursor;
    unsigned id = cursor.data[cursor.offset++];
    if (id > GMT_RECORD_ID_MAX || !decoder->schema->types[id].name)
        return cursor_error(&decoder->cursor, "has an id that the preamble does not declare");
    const struct record_type *type = &decoder->schema->types[id];
    uint64_t *scalars = decoder->values.items + type->first_value;

    uint64_t changed, delta;
    TRY(cursor_varint(&cursor, &changed));
    if (type->scalar_count < 64 && changed >> type->scalar_count)
        return cursor_error(&decoder->cursor, "has more fields than the preamble declares");
    for (; changed; changed &= changed - 1) {
        TRY(cursor_varint(&cursor, &delta));
        scalars[1 + __builtin_ctzll(changed)] += delta_decode(delta);
    }

    decoder->cursor.offset = cursor.offset;
    decoder->type = type;
    decoder->scalars = scalars;
    return type->fields.count > type->scalar_count ? decoder_read_contents(decoder) : NULL;
}
