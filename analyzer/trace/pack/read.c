/*
 * Opens a packed trace: see docs/pack.md. Every block is verified here, so all replays stop at the same flaw,
 * and the warning is known before the first event.
 */
#include <endian.h>
#include <inttypes.h>

#include "analyzer/trace/file.h"
#include "analyzer/trace/pack/newer.h"
#include "analyzer/trace/pack/read_blocks.h"
#include "analyzer/trace/pack/replay.h"
#include "analyzer/trace/reader.h"

#define HEADER_TEXT_OFFSET (2 * sizeof(uint32_t))
#define HEADER_SIZE (HEADER_TEXT_OFFSET + sizeof PACK_HEADER - 1)

struct opening {
    struct unpacker unpacker;
    struct pack_source *source;
    bool defined; // The first row of "trace" has come, and with it everything that events refer to.

    // Rows wait here for the location or the stack that takes them.
    VECTOR(struct frame) frames;
    VECTOR(uint32_t) calls;
    size_t frames_taken, calls_taken;
};

static void opening_free(struct opening *opening)
{
    unpacker_free(&opening->unpacker);
    vector_free(&opening->frames);
    vector_free(&opening->calls);
}

static bool recognises(const char *path, const unsigned char *head, size_t size)
{
    (void)path;
    return size >= HEADER_TEXT_OFFSET + strlen(PACK_SIGNATURE) &&
           memcmp(head, &(uint32_t){htole32(PACK_SKIPPABLE)}, sizeof(uint32_t)) == 0 &&
           memcmp(head + HEADER_TEXT_OFFSET, PACK_SIGNATURE, strlen(PACK_SIGNATURE)) == 0;
}

static struct error *check_header(const char *path)
{
    unsigned char head[HEADER_SIZE];
    size_t size;
    TRY(file_read(path, 0, sizeof head, head, &size));
    if (size < sizeof head || !recognises(path, head, size))
        return error_format("%s: the packed trace is cut short or damaged in its header", path);
    if (memcmp(head + HEADER_TEXT_OFFSET, PACK_HEADER, strlen(PACK_HEADER)) != 0)
        return error_format("%s: the packed trace is not of version 1; a newer gpumemtrace may read it",
                            path);
    return NULL;
}

static struct error *add_location(struct opening *opening, struct pack_location location)
{
    if (location.frames > PACK_INLINE_LIMIT ||
        location.frames > opening->frames.count - opening->frames_taken)
        return unpacker_error(&opening->unpacker, "has a location with too many frames");
    const struct frame *frames = location.frames ? &opening->frames.items[opening->frames_taken] : NULL;
    opening->frames_taken += location.frames;
    return stacks_add_resolved(opening->unpacker.trace->stacks, frames, location.frames);
}

static struct error *add_stack(struct opening *opening, struct pack_stack stack)
{
    struct stacks *stacks = opening->unpacker.trace->stacks;
    if (stack.depth > opening->calls.count - opening->calls_taken)
        return unpacker_error(&opening->unpacker, "has a stack with more calls than the file");
    const uint32_t *calls = stack.depth ? &opening->calls.items[opening->calls_taken] : NULL;
    opening->calls_taken += stack.depth;
    size_t expected = stacks_count(stacks);
    uint32_t id;
    TRY(stacks_add_placed(stacks, calls, stack.depth, stack.truncated, stack.place, &id));
    return id == expected ? NULL : unpacker_error(&opening->unpacker, "repeats a stack");
}

static struct error *add_region(const struct unpacker *unpacker, struct region region)
{
    struct regions *regions = &unpacker->trace->regions;
    if (region.parent > regions->list.count)
        return unpacker_error(unpacker, "has a region before its parent");
    uint32_t id;
    return regions_add(regions, region.parent, region.name, &id);
}

static struct error *add_folded(const struct unpacker *unpacker, struct folded_blocks blocks)
{
    struct trace *trace = unpacker->trace;
    if (blocks.process >= trace->processes.count || !trace_knows_device(trace, blocks.device))
        return unpacker_error(unpacker, "names a process or a GPU that the file lacks");
    return vector_push(&trace->folded_blocks, blocks) ? NULL : &error_no_memory;
}

/** Add the row at @place of a table that events refer to. */
static struct error *add_definition(struct opening *opening, size_t place)
{
    const struct unpacker *unpacker = &opening->unpacker;
    struct trace *trace = unpacker->trace;
    if (opening->defined)
        return unpacker_error(unpacker, "comes too late");
    union {
        struct process process;
        struct device device;
        struct pack_ordinal ordinal;
        struct folded_blocks folded;
        struct gap gap;
        struct region region;
        struct frame frame;
        struct pack_location location;
        struct pack_call call;
        struct pack_stack stack;
    } row;
    memset(&row, 0, sizeof row);
    unpacker_fill(unpacker, place, &row);

    switch (unpacker->table) {
    case PACK_PROCESSES:
        return vector_push(&trace->processes, row.process) ? NULL : &error_no_memory;
    case PACK_DEVICES:
        return vector_push(&trace->devices, row.device) ? NULL : &error_no_memory;
    case PACK_ORDINALS:
        return trace_set_ordinal(trace, row.ordinal.process, row.ordinal.device, row.ordinal.ordinal);
    case PACK_FOLDED:
        return add_folded(unpacker, row.folded);
    case PACK_GAPS:
        return vector_push(&trace->gaps, row.gap) ? NULL : &error_no_memory;
    case PACK_REGIONS:
        return add_region(unpacker, row.region);
    case PACK_FRAMES:
        return vector_push(&opening->frames, row.frame) ? NULL : &error_no_memory;
    case PACK_LOCATIONS:
        return add_location(opening, row.location);
    case PACK_CALLS:
        if (row.call.location >= stacks_location_count(trace->stacks))
            return unpacker_error(unpacker, "names a location that the file lacks");
        return vector_push(&opening->calls, row.call.location) ? NULL : &error_no_memory;
    default:
        return add_stack(opening, row.stack);
    }
}

static struct error *add_row(struct opening *opening, size_t place)
{
    const struct unpacker *unpacker = &opening->unpacker;
    struct trace *trace = unpacker->trace;
    if (unpacker->table == PACK_TRACE) {
        bool lossy = trace->lossy;
        unpacker_fill(unpacker, place, trace);
        trace->lossy |= lossy;
        opening->defined = true;
        return NULL;
    }
    if (unpacker->table != PACK_WARNINGS && unpacker->table != PACK_NOTES)
        return add_definition(opening, place);
    struct pack_message message = {0};
    unpacker_fill(unpacker, place, &message);
    trace_messages *messages = unpacker->table == PACK_WARNINGS ? &trace->warnings : &trace->notes;
    return vector_push(messages, message.text) ? NULL : &error_no_memory;
}

static struct error *take_block(struct opening *opening)
{
    struct unpacker *unpacker = &opening->unpacker;
    if (unpacker->table == PACK_TABLE_COUNT)
        return tell_of_newer(unpacker->trace, false, "table", unpacker->table_name, "it is left out");
    if (unpacker->table == PACK_EVENTS) {
        struct pack_place place = {unpacker->offset, unpacker->number};
        return !unpacker->rows || vector_push(&opening->source->blocks, place) ? NULL : &error_no_memory;
    }
    TRY(unpacker_decode(unpacker));
    for (size_t place = 0; place < unpacker->rows; place++)
        TRY(add_row(opening, place));
    return NULL;
}

static struct error *stop_at_flaw(const struct opening *opening)
{
    const struct unpacker *unpacker = &opening->unpacker;
    if (!opening->defined)
        return error_format("%s: the packed trace %s at byte %" PRIu64 ", before its first event",
                            unpacker->path, unpacker->flaw, unpacker->offset);
    unpacker->trace->lossy = true;
    return trace_warn(unpacker->trace,
                      "%s: the packed trace %s at byte %" PRIu64 "; only the events before that were read",
                      unpacker->path, unpacker->flaw, unpacker->offset);
}

static struct error *stop_at_end(const struct opening *opening)
{
    const struct unpacker *unpacker = &opening->unpacker;
    if (!opening->defined)
        return unpacker_error(unpacker, "ends a file that describes no trace");
    unsigned char byte;
    size_t count;
    TRY(file_read(unpacker->path, unpacker->next_offset, 1, &byte, &count));
    return count ? trace_warn(unpacker->trace,
                              "%s: the packed trace ends at byte %" PRIu64 "; the rest is left out",
                              unpacker->path, unpacker->next_offset)
                 : NULL;
}

static struct error *open_pack(struct trace *trace, const char *const *paths, size_t count)
{
    if (count > 1)
        return error_format("%s: a packed trace is read alone, not together with %s", paths[1], paths[0]);
    TRY(check_header(paths[0]));
    SCOPED_VALUE(opening_free) struct opening opening = {.unpacker = {.trace = trace, .path = paths[0]}};
    TRY(pack_source_create(trace, paths[0], &opening.source));

    struct unpacker *unpacker = &opening.unpacker;
    for (uint64_t offset = HEADER_SIZE, number = 0;; offset = unpacker->next_offset, number++) {
        TRY(unpacker_load(unpacker, offset, number));
        if (unpacker->flaw)
            return stop_at_flaw(&opening);
        if (unpacker->table == PACK_END)
            return stop_at_end(&opening);
        TRY(take_block(&opening));
    }
}

// The file gives the format and the capabilities: those of the trace that was packed.
const struct reader pack_reader = {
    .format = "packed trace",
    .refuses_gzip = true,
    .recognises = recognises,
    .open = open_pack,
};
