#include "analyzer/trace/read/follow.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>

#include <gpumemtrace/launch.h>

#include "analyzer/base/text.h"
#include "analyzer/trace/read/definitions.h"
#include "analyzer/trace/read/files.h"
#include "analyzer/trace/read/lookahead.h"
#include "analyzer/trace/read/stream.h"
#include "analyzer/trace/symbolize.h"

#define DEVICES_MAX 256 // A ledger must know beforehand how many there can be.
#define POLL_MILLISECONDS 20

struct follower {
    struct source source;
    struct trace *trace;
    const char *stem;
    struct follow_client client;
    struct follow_stop stop;

    struct schemas schemas;
    recordings one; // Its recording has the definitions, and no files.
    struct definitions definitions;
    size_t devices_placed;

    segments held;        // Those that are not read to their ends. The first one's `end` is how far it is.
    uint64_t next_number; // Of the segment after them.
    uint64_t position;    // Where the blocks so far end.
    struct file_buffer buffer;

    struct stream stream;
    struct replay inner, outer;
    struct replay *ahead; // Lies between those two.
};

#define FOLLOWER_OF(pointer, member) \
    ((struct follower *)((char *)(pointer)-offsetof(struct follower, member)))

static struct error *hold_new_segments(struct follower *follower)
{
    struct interner *strings = &follower->trace->strings;
    for (;;) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s.%" PRIu64 ".segment", follower->stem, follower->next_number);
        int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (file < 0)
            return errno == ENOENT || errno == EMFILE ? NULL : error_errno("%s", path);
        TRY_MEMORY(vector_push(&follower->held, (struct segment){.descriptor = file}));
        struct segment *segment = &follower->held.items[follower->held.count - 1];
        const char *source = intern_format(strings, "/proc/self/fd/%d", file);
        TRY_MEMORY(source);
        TRY(preamble_read(source, strings, &follower->schemas, &segment->preamble));
        TRY_MEMORY(segment->preamble.path = intern_string(strings, path));
        segment->end = segment->preamble.size;
        follower->next_number = segment->preamble.segment + 1;
        if (!follower->one.items->identity.path)
            follower->one.items->identity = segment->preamble;
    }
}

static void drop_first_segment(struct follower *follower)
{
    segments *held = &follower->held;
    close(held->items->descriptor);
    memmove(held->items, held->items + 1, --held->count * sizeof *held->items);
}

static bool is_whole(const struct stored_block *block)
{
    uint64_t sum = block->fault ? 0 : gmt_block_checksum(block->bytes, block->header.length);
    return !block->fault && (block->header.checksum == sum || block->header.checksum == ~sum);
}

/** Leaves @block with a fault if the next one is not written yet. */
static struct error *read_block(struct follower *follower, struct stored_block *block)
{
    block->fault = "is not written";
    // The writer has finished with a segment before the next one appears.
    TRY(hold_new_segments(follower));
    for (; follower->held.count; drop_first_segment(follower)) {
        struct segment *segment = follower->held.items;
        file_buffer_free(&follower->buffer); // What it has may have been half written.
        TRY(block_read(&follower->buffer, &segment->preamble, segment->end, block));
        if (is_whole(block)) {
            if (block->header.first != follower->position)
                return error_format("%s: the records before byte %" PRIu64 " are missing",
                                    segment->preamble.path, segment->end);
            segment->end += sizeof block->header + block->header.length;
            follower->position = block->header.next;
            return NULL;
        }
        block->fault = "is not written";
        if (follower->held.count == 1)
            break;
    }
    return NULL;
}

static struct error *take_definitions(struct follower *follower, const struct payload *payload)
{
    struct recording *recording = follower->one.items;
    TRY(definitions_read(&follower->definitions, payload, false));
    for (; follower->devices_placed < recording->device_definitions.count; follower->devices_placed++) {
        struct device_definition *known = &recording->device_definitions.items[follower->devices_placed];
        known->place =
            known->ordinal >= 0 && known->ordinal < DEVICES_MAX ? (int32_t)known->ordinal : NO_DEVICE;
        follower->trace->mock |= text_after(known->device.name, GMT_MOCK_NAME) != NULL;
    }
    follower->trace->folded = recording->folded;
    return NULL;
}

static struct error *feed(struct stream *stream)
{
    struct follower *follower = FOLLOWER_OF(stream, stream);
    struct follow_stop *stop = &follower->stop;
    while (!stop->is_last) {
        struct stored_block block;
        TRY(read_block(follower, &block));
        if (!block.fault) {
            if (!block.header.length)
                continue;
            TRY(take_definitions(follower, &block.payload));
            return decoder_start(&stream->walk.decoder, &block.payload);
        }
        if (stop->is_set && follower->position < stop->position)
            return error_format("%s: part of the trace was compacted or removed before it could be read",
                                follower->stem);
        if (stop->is_set)
            break;
        TRY(follower->client.await(follower->client.state, POLL_MILLISECONDS, stop));
    }
    return NULL;
}

/** Gives NULL at a stop, so that the look-ahead hands out all that it holds. */
static struct error *inner_next(struct replay *replay, struct event **event)
{
    return stream_next(&FOLLOWER_OF(replay, inner)->stream, event);
}

static void inner_close(struct replay *replay)
{
    stream_free(&FOLLOWER_OF(replay, inner)->stream);
}

static struct error *outer_next(struct replay *replay, struct event **event)
{
    struct follower *follower = FOLLOWER_OF(replay, outer);
    for (;;) {
        TRY(follower->ahead->next(follower->ahead, event));
        if (*event || follower->stop.is_last)
            return NULL;
        TRY(follower->client.reached(follower->client.state));
        follower->stop = (struct follow_stop){0};
    }
}

static void outer_close(struct replay *replay)
{
    struct replay *ahead = FOLLOWER_OF(replay, outer)->ahead;
    ahead->close(ahead);
}

static struct error *follower_replay(struct source *source, struct replay **result)
{
    struct follower *follower = (struct follower *)source;
    if (follower->ahead)
        return error_format("%s: a process can be followed only once", follower->stem);
    follower->ahead = &follower->inner;
    TRY(lookahead_wrap(&follower->one, &follower->ahead));
    *result = &follower->outer;
    return NULL;
}

static void follower_destroy(struct source *source)
{
    struct follower *follower = (struct follower *)source;
    definitions_free(&follower->definitions);
    VECTOR_FOR_EACH(recording, &follower->one)
        recording_free(recording);
    vector_free(&follower->one);
    files_release(&follower->held);
    file_buffer_free(&follower->buffer);
    schemas_free(&follower->schemas);
    free(follower);
}

struct error *follow_open(const char *stem, struct follow_client client, struct trace **result)
{
    SCOPED(trace_close) struct trace *trace = trace_create(stem);
    TRY_MEMORY(trace);
    struct follower *follower = malloc(sizeof *follower);
    TRY_MEMORY(follower);
    *follower = (struct follower){
        .source = {.replay = follower_replay, .destroy = follower_destroy},
        .trace = trace,
        .stem = trace->path,
        .client = client,
        .inner = {inner_next, inner_close},
        .outer = {outer_next, outer_close},
    };
    trace->source = &follower->source;
    trace->capabilities = HAS_ADDRESSES | HAS_TIMES | HAS_STACKS | HAS_COPIES;

    TRY_MEMORY(vector_push(&follower->one,
                           (struct recording){.late_outcomes = MAP_OF(struct outcome), .is_followed = true}));
    struct recording *recording = follower->one.items;
    follower->definitions = (struct definitions){.recording = recording, .trace = trace};
    follower->stream.walk.recording = recording;
    follower->stream.feed = feed;

    TRY_MEMORY(vector_push(&trace->processes,
                           (struct process){.host = "", .command = "", .rank = NO_RANK, .running = true}));
    for (uint32_t index = 0; index < DEVICES_MAX; index++)
        TRY_MEMORY(vector_push(&trace->devices, (struct device){.host = "", .index = index}));
    TRY(symbolize_on_demand(trace, &follower->stem, 1));
    TRY(pools_start(recording, trace));
    *result = TAKE(trace);
    return NULL;
}
