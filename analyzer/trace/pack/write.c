#include "analyzer/trace/pack/write.h"

#include "analyzer/trace/pack/write_blocks.h"

static struct error *add_ordinals(struct packer *packer, const struct map *ordinals)
{
    for (size_t i = 0; i < ordinals->count; i++) {
        struct map_key key = ordinals->keys[i];
        struct pack_ordinal row = {(uint32_t)key.first, (int32_t)key.second,
                                   ((int64_t *)ordinals->values)[i]};
        TRY(packer_add(packer, PACK_ORDINALS, &row));
    }
    return NULL;
}

static struct error *add_locations(struct packer *packer, const struct trace *trace)
{
    struct stack location;
    size_t count = stacks_location_count(trace->stacks);
    for (uint32_t id = 0; id < count; id++) {
        TRY(stacks_resolve_location(trace->stacks, id, &location));
        if (location.count > PACK_INLINE_LIMIT)
            return error_format("%s: an address has more than %u inlined calls, which cannot be packed",
                                trace->path, PACK_INLINE_LIMIT);
        for (size_t i = 0; i < location.count; i++)
            TRY(packer_add(packer, PACK_FRAMES, location.frames[i]));
    }
    for (uint32_t id = 0; id < count; id++) {
        TRY(stacks_resolve_location(trace->stacks, id, &location));
        TRY(packer_add(packer, PACK_LOCATIONS, &(struct pack_location){(uint32_t)location.count}));
    }
    return NULL;
}

/** Stacks keep their ids and locations, since rankings break ties by id. */
static struct error *add_stacks(struct packer *packer, const struct stacks *stacks)
{
    size_t depth;
    bool truncated;
    for (uint32_t id = NO_STACK + 1; id < stacks_count(stacks); id++) {
        const uint32_t *locations = stacks_locations(stacks, id, &depth, &truncated);
        for (size_t i = 0; i < depth; i++)
            TRY(packer_add(packer, PACK_CALLS, &(struct pack_call){locations[i]}));
    }
    for (uint32_t id = NO_STACK + 1; id < stacks_count(stacks); id++) {
        stacks_locations(stacks, id, &depth, &truncated);
        TRY(packer_add(packer, PACK_STACKS,
                       &(struct pack_stack){(uint32_t)depth, truncated, *stacks_place(stacks, id)}));
    }
    return NULL;
}

/** How many messages have been packed. */
struct message_counts {
    size_t warnings, notes;
};

/** This comes before the events, for a file that gets cut, and after them, since a replay can add to it. */
static struct error *add_health(struct packer *packer, const struct trace *trace, struct message_counts *done)
{
    while (done->warnings < trace->warnings.count)
        TRY(packer_add(packer, PACK_WARNINGS,
                       &(struct pack_message){trace->warnings.items[done->warnings++]}));
    while (done->notes < trace->notes.count)
        TRY(packer_add(packer, PACK_NOTES, &(struct pack_message){trace->notes.items[done->notes++]}));
    return packer_add(packer, PACK_TRACE, trace);
}

static void replay_release(struct replay *replay)
{
    replay->close(replay);
}
DEFINE_SCOPED(replay_release)

static struct error *add_events(struct packer *packer, struct trace *trace, FILE *file)
{
    size_t stack_count = stacks_count(trace->stacks);
    SCOPED(replay_release) struct replay *replay = NULL;
    TRY(trace->source->replay(trace->source, &replay));
    for (uint64_t count = 0; count % PACK_ROW_LIMIT || !ferror(file); count++) {
        struct event *event;
        TRY(replay->next(replay, &event));
        if (!event)
            break;
        if (event->stack >= stack_count)
            return error_format("%s: the trace changed while it was read", trace->path);
        event->flags &= ~(unsigned)(EVENT_OUT_OF_MEMORY | EVENT_BAD_POINTER); // They follow from the status.
        TRY(packer_add(packer, PACK_EVENTS, event));
    }
    return NULL;
}

struct error *pack_write(struct trace *trace, FILE *file, const char *name)
{
    SCOPED(packer_close) struct packer *packer = NULL;
    TRY(packer_open(file, name, &packer));
    VECTOR_FOR_EACH(process, &trace->processes)
        TRY(packer_add(packer, PACK_PROCESSES, process));
    VECTOR_FOR_EACH(device, &trace->devices)
        TRY(packer_add(packer, PACK_DEVICES, device));
    TRY(add_ordinals(packer, &trace->ordinals));
    VECTOR_FOR_EACH(blocks, &trace->folded_blocks)
        TRY(packer_add(packer, PACK_FOLDED, blocks));
    VECTOR_FOR_EACH(gap, &trace->gaps)
        TRY(packer_add(packer, PACK_GAPS, gap));
    VECTOR_FOR_EACH(region, &trace->regions.list)
        TRY(packer_add(packer, PACK_REGIONS, region));
    TRY(add_locations(packer, trace));
    TRY(add_stacks(packer, trace->stacks));

    struct message_counts done = {0};
    TRY(add_health(packer, trace, &done));
    TRY(add_events(packer, trace, file));
    TRY(add_health(packer, trace, &done));
    return packer_finish(packer);
}
