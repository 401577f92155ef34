#include "analyzer/trace/read/recording.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "analyzer/trace/read/blocks.h"
#include "analyzer/trace/read/definitions.h"
#include "analyzer/trace/read/ending.h"
#include "analyzer/trace/read/files.h"

struct indexer {
    struct recording *recording;
    struct definitions definitions;
    struct file_buffer buffer;
    struct ring_copy ring;
    bool has_ring;
    uint64_t position;       // Where the good blocks end.
    const char *promise;     // The segment of the last good block, if that says that another follows.
    struct error *bad_block; // What is at that position instead of a good block, if anything.
};

static void indexer_free(struct indexer *indexer)
{
    definitions_free(&indexer->definitions);
    file_buffer_free(&indexer->buffer);
    ring_copy_free(&indexer->ring);
    error_destroy(indexer->bad_block);
}

/** Take ownership of @damage, of which only the first is kept. */
static void note_damage(struct recording *recording, struct error *damage)
{
    if (recording->damage)
        error_destroy(damage);
    else
        recording->damage = damage;
}

/** Records are missing just before the file at @path. */
static void note_gap(struct indexer *indexer, const char *path)
{
    note_damage(indexer->recording,
                indexer->bad_block ? TAKE(indexer->bad_block)
                                   : error_format("%s: the segment before it is missing or cut short", path));
}

static const char *block_fault(struct stored_block *block, uint64_t position)
{
    if (block->fault)
        return block->fault;
    uint64_t sum = gmt_block_checksum(block->bytes, block->header.length);
    block->promises_more = block->header.checksum == ~sum;
    if (CHECKSUMS_MATTER && block->header.checksum != sum && !block->promises_more)
        return "fails its checksum";
    return block->header.first == position ? NULL : "does not follow the one before it";
}

static struct error *index_segment(struct indexer *indexer, struct segment *segment)
{
    const struct preamble *file = &segment->preamble;
    struct stat status;
    if (stat(file->source, &status) != 0)
        return error_errno("%s", file->path);

    for (segment->end = file->size; segment->end < (uint64_t)status.st_size;) {
        struct stored_block block;
        TRY(block_read(&indexer->buffer, file, segment->end, &block));
        const char *fault = block_fault(&block, indexer->position);
        if (fault) {
            indexer->bad_block =
                error_format("%s: the block at byte %" PRIu64 " %s", file->path, segment->end, fault);
            break;
        }
        segment->end += sizeof block.header + block.header.length;
        indexer->position = block.header.next;
        indexer->promise = block.promises_more ? file->path : NULL;
        indexer->recording->dropped = block.header.dropped;
        TRY(definitions_read(&indexer->definitions, &block.payload,
                             segment->end >= (uint64_t)status.st_size));
    }
    return NULL;
}

/**
 * A writer that could not finish a block may go on in a new segment, so only a gap in positions is a loss.
 */
static struct error *index_segments(struct indexer *indexer)
{
    struct recording *recording = indexer->recording;
    for (size_t i = 0; i < recording->segments.count; i++) {
        struct segment *segment = &recording->segments.items[i];
        if (segment->preamble.position != indexer->position) {
            note_gap(indexer, segment->preamble.path);
            // The rest stay listed, with no good blocks, since they may hold descriptors.
            break;
        }
        error_destroy(TAKE(indexer->bad_block));
        TRY(index_segment(indexer, segment));
    }
    return NULL;
}

static void copy_ring(struct indexer *indexer)
{
    struct recording *recording = indexer->recording;
    struct error *error = ring_copy(&recording->ring, &indexer->ring);
    indexer->has_ring = !error;
    // A process that exits moves its last records to a segment, and then removes the ring.
    if (error && file_is_gone(recording->ring.path))
        error_destroy(error);
    else if (error)
        note_damage(recording, error);
}

static struct error *index_ring(struct indexer *indexer)
{
    struct recording *recording = indexer->recording;
    if (indexer->ring.dropped > recording->dropped)
        recording->dropped = indexer->ring.dropped;
    if (indexer->position < indexer->ring.tail) {
        note_gap(indexer, recording->ring.path);
        return NULL;
    }

    uint64_t damaged = 0;
    recording->backlog = indexer->ring.slots.count;
    TRY(ending_append(&indexer->ring));
    TRY(ring_pack(&indexer->ring, indexer->position, &recording->pending, &damaged));
    if (damaged)
        note_damage(recording, error_format("%s: %" PRIu64 " of the ring's records are damaged",
                                            recording->ring.path, damaged));
    struct payload payload = block_of_ring(recording);
    return definitions_read(&indexer->definitions, &payload, true);
}

struct error *recording_index(struct recording *recording, struct trace *trace, struct schemas *schemas)
{
    SCOPED_VALUE(indexer_free)
    struct indexer indexer = {recording, .definitions = {.recording = recording, .trace = trace}};
    recording->late_outcomes = MAP_OF(struct outcome);
    recording->last_time = recording->last_instant = recording->identity.monotonic;
    TRY(files_find_ring(recording, trace, schemas));

    // The ring comes first: whatever leaves it later is then in the segments by the time that they are read.
    if (recording->ring.path)
        copy_ring(&indexer);
    if (recording->ring.path && !indexer.has_ring &&
        strcmp(recording->ring.path, recording->identity.ring) == 0) {
        // It may have just moved from shared memory into the folder.
        recording->ring = (struct preamble){0};
        TRY(files_find_ring(recording, trace, schemas));
        if (recording->ring.path)
            copy_ring(&indexer);
    }
    TRY(files_find_segments(recording, trace, schemas));
    TRY(index_segments(&indexer));
    if (indexer.position == GMT_POSITION_FINAL)
        return NULL;
    if (indexer.has_ring)
        return index_ring(&indexer);
    if (indexer.bad_block)
        note_damage(recording, TAKE(indexer.bad_block));
    if (indexer.promise)
        note_damage(recording, error_format("%s: the blocks after its last are missing", indexer.promise));
    const struct preamble *identity = &recording->identity;
    if (!recording->finished && *identity->ring)
        note_damage(recording,
                    error_format("%s: the process has no end record, and kept its last records in %s on %s",
                                 identity->path, identity->ring, identity->host));
    else if (!recording->finished)
        note_damage(recording, error_format("%s: the process has no end record, and its ring file is missing",
                                            recording->identity.path));
    return NULL;
}

void recording_free(struct recording *recording)
{
    files_release(&recording->segments);
    vector_free(&recording->pending);
    ids_free(&recording->names);
    vector_free(&recording->name_texts);
    ids_free(&recording->stacks);
    ids_free(&recording->devices);
    vector_free(&recording->device_definitions);
    map_free(&recording->late_outcomes);
    vector_free(&recording->blind_spots);
    vector_free(&recording->folded_blocks);
    pools_destroy(TAKE(recording->pools));
    error_destroy(TAKE(recording->damage));
}
