/* Writes a checkpoint file: a preamble, and records in blocks. The caller checks the file for errors. */
#pragma once

#include "analyzer/trace/read/recording.h"

/** Set `file`, `schema` and `dropped`, and leave the rest zero. */
struct encoder {
    FILE *file;
    const struct schema *schema;
    uint64_t dropped;
    struct map *mentions; // If set, nothing is written, and this gets the names and threads of the records.
    byte_buffer block;    // With room for its header.
    uint64_t ids;
    VECTOR(uint64_t) previous;
};

enum mention {
    MENTION_NAME,
    MENTION_THREAD,
};

struct assignment {
    enum known_scalar scalar;
    uint64_t value;
};

/** Write the preamble of @first, changed to say that the file stands for the segments up to @last. */
struct error *encoder_begin(struct encoder *encoder, const struct preamble *first, uint64_t last);

/** Copy the decoder's current record, with @added_flags. */
struct error *encoder_copy(struct encoder *encoder, const struct decoder *decoder, uint64_t added_flags);

/** Add a record of scalars alone, which the schema must declare. Those that are not given are 0. */
struct error *encoder_make(struct encoder *encoder, enum known_record known, const struct assignment *values,
                           size_t count);

#define MAKE(encoder, known, ...)                                          \
    encoder_make(encoder, known, (const struct assignment[]){__VA_ARGS__}, \
                 COUNT_OF(((const struct assignment[]){__VA_ARGS__})))

/** Add to @mentions what a record of @type names. @scalars are laid out as a decoder's. */
struct error *encoder_mention(struct map *mentions, const struct record_type *type, const uint64_t *scalars);

/** Write the last block, which ends at the ring position @next. */
void encoder_finish(struct encoder *encoder, uint64_t next);

void encoder_free(struct encoder *encoder);
