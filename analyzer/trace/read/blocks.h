/* The blocks of a recording: those in its segments, and then one made of what was still in its ring. */
#pragma once

#include "analyzer/trace/read/recording.h"

struct stored_block {
    struct gmt_block_header header;
    struct payload payload;
    const unsigned char *bytes; // Header and payload.
    const char *fault;          // Why there is no block here, or NULL.
    bool promises_more;         // Its checksum is inverted.
};

/** Read the block at @offset of @file, without verifying it. It is valid as long as @buffer's bytes are. */
struct error *block_read(struct file_buffer *buffer, const struct preamble *file, uint64_t offset,
                         struct stored_block *block);

struct payload block_of_ring(const struct recording *recording);

/** Goes through the good blocks of an indexed recording. Start with only `recording` set. */
struct block_walk {
    const struct recording *recording;
    size_t segment;
    uint64_t offset;
    struct file_buffer buffer;
    struct decoder decoder;
};

/** Give the decoder the next block that has records. After the last, it has no more. */
struct error *block_walk_next(struct block_walk *walk);
void block_walk_free(struct block_walk *walk);

typedef struct error *(*record_taker)(void *context, const struct decoder *decoder);

/** Give @take each record of @recording, from its segment @first on. */
struct error *blocks_visit(const struct recording *recording, size_t first, record_taker take, void *context);
