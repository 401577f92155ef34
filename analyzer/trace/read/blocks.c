#include "analyzer/trace/read/blocks.h"

#include <inttypes.h>

struct error *block_read(struct file_buffer *buffer, const struct preamble *file, uint64_t offset,
                         struct stored_block *block)
{
    const size_t header_size = sizeof block->header;
    block->fault = "is cut short";
    TRY(file_buffer_read(buffer, file->source, offset, header_size, &block->bytes));
    if (!block->bytes)
        return NULL;
    memcpy(&block->header, block->bytes, header_size);
    if (block->header.magic != GMT_BLOCK_MAGIC || block->header.length > GMT_BLOCK_MAX) {
        block->fault = "has a damaged header";
        return NULL;
    }
    TRY(file_buffer_read(buffer, file->source, offset, header_size + block->header.length, &block->bytes));
    if (!block->bytes)
        return NULL;

    struct cursor cursor = {block->bytes + header_size, block->header.length, 0, file->path,
                            offset + header_size};
    block->payload = (struct payload){cursor, file->schema, block->header.records};
    block->fault = NULL;
    return NULL;
}

struct payload block_of_ring(const struct recording *recording)
{
    struct cursor cursor = {
        .data = recording->pending.items, .size = recording->pending.count, .path = recording->ring.path};
    return (struct payload){cursor, recording->ring.schema, UINT64_MAX};
}

struct error *block_walk_next(struct block_walk *walk)
{
    const struct recording *recording = walk->recording;
    while (walk->segment < recording->segments.count) {
        const struct segment *segment = &recording->segments.items[walk->segment];
        uint64_t offset = segment->preamble.size + walk->offset;
        if (offset >= segment->end) {
            walk->segment++;
            walk->offset = 0;
            continue;
        }
        struct stored_block block;
        TRY(block_read(&walk->buffer, &segment->preamble, offset, &block));
        if (block.fault)
            return error_format("%s: the file changed at byte %" PRIu64 " while it was read",
                                segment->preamble.path, offset);
        walk->offset += sizeof block.header + block.header.length;
        if (block.header.length)
            return decoder_start(&walk->decoder, &block.payload);
    }
    if (walk->segment++ > recording->segments.count || !recording->pending.count)
        return NULL;
    struct payload payload = block_of_ring(recording);
    return decoder_start(&walk->decoder, &payload);
}

void block_walk_free(struct block_walk *walk)
{
    file_buffer_free(&walk->buffer);
    decoder_free(&walk->decoder);
}

struct error *blocks_visit(const struct recording *recording, size_t first, record_taker take, void *context)
{
    SCOPED_VALUE(block_walk_free) struct block_walk walk = {.recording = recording, .segment = first};
    TRY(block_walk_next(&walk));
    while (decoder_has_more(&walk.decoder)) {
        TRY(decoder_next(&walk.decoder));
        TRY(take(context, &walk.decoder));
        if (!decoder_has_more(&walk.decoder))
            TRY(block_walk_next(&walk));
    }
    return NULL;
}
