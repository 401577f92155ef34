/* Unpacks the records of one block at a time. All zeros is a decoder with nothing left. */
#pragma once

#include <gpumemtrace/codec.h>

#include "analyzer/base/varint_run.h"
#include "analyzer/model/event.h"
#include "analyzer/trace/read/schema.h"

/** The packed records of a block. */
struct payload {
    struct cursor cursor;
    const struct schema *schema;
    uint64_t ids; // As `records` in a block's header.
};

struct decoder {
    struct cursor cursor;
    const struct schema *schema;
    VECTOR(uint64_t) values; // The latest scalars of each type.

    // The current record.
    const struct record_type *type;
    const uint64_t *scalars;
    uint64_t changed; // A bit for each scalar that differs from the block's last record of this type.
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

_Static_assert((int)GMT_MEMORY_DEVICE == MEMORY_DEVICE && (int)GMT_MEMORY_MANAGED == MEMORY_MANAGED &&
                   (int)GMT_MEMORY_PINNED == MEMORY_PINNED && (int)GMT_MEMORY_HOST == MEMORY_HOST,
               "the format and the model number the kinds of memory alike");

static inline enum memory_kind decoder_memory(const struct decoder *decoder)
{
    uint64_t stored = decoder_scalar(decoder, SCALAR_memory);
    return stored < MEMORY_KIND_COUNT ? (enum memory_kind)stored : MEMORY_UNKNOWN;
}

/** Make the next record the current one. There must be more. */
static inline struct error *decoder_next(struct decoder *decoder)
{
    struct cursor *cursor = &decoder->cursor;
    unsigned id = cursor->data[cursor->offset];
    if (id > GMT_RECORD_ID_MAX || !decoder->schema->types[id].name)
        return cursor_error(cursor, "has an id that the preamble does not declare");
    const struct record_type *type = &decoder->schema->types[id];
    uint64_t *scalars = decoder->values.items + type->first_value;

    struct varint_run run = varint_run_at(cursor, cursor->offset + 1);
    uint64_t changed, delta;
    TRY(varint_run_next(&run, cursor, &changed));
    if (type->scalar_count < 64 && changed >> type->scalar_count)
        return cursor_error(cursor, "has more fields than the preamble declares");
    decoder->changed = changed;
    for (; changed; changed &= changed - 1) {
        TRY(varint_run_next(&run, cursor, &delta));
        scalars[1 + (size_t)__builtin_ctzll(changed)] += gmt_unzigzag(delta);
    }

    cursor->offset = run.offset;
    decoder->type = type;
    decoder->scalars = scalars;
    return type->fields.count > type->scalar_count ? decoder_read_contents(decoder) : NULL;
}
