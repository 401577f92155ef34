#include "analyzer/import/torch/history.h"
#include "analyzer/trace/status.h"

/** What the history and the dump say of one address. */
struct block_state {
    const struct extent *last; // Its last event.
    bool dumped;
    bool waits;
};

/** Add an event that says more of @extent, and changes no total. */
static struct error *tell_about(struct teller *teller, enum event_kind kind, const struct extent *extent)
{
    struct event event = teller->event;
    event.kind = kind;
    event.address = extent->address;
    // A snapshot does not say which stream a block waits for.
    if (kind == EVENT_HOLD) {
        event.size = extent->size;
        event.stream = extent->stream;
        event.handle = extent->pool;
    }
    return vector_push(&teller->store->events, event) ? NULL : &error_no_memory;
}

static struct error *tell(struct teller *teller, enum event_kind kind, struct extent extent, unsigned flags)
{
    struct event event = teller->event;
    event.kind = kind;
    event.layer = extent.action->layer;
    bool is_segment = event.layer == LAYER_DRIVER;
    event.flags = flags | extent.action->flags | (event.layer == LAYER_DRIVER ? EVENT_BACKS_POOL : 0);
    event.hooked = flags & EVENT_INFERRED ? "inferred" : extent.action->name;
    event_set_status(&event, extent.action->status);
    event.address = extent.knows_free ? 0 : extent.address;
    event.handle = extent.knows_free ? extent.address : 0;
    event.flags |=
        (extent.knows_free ? EVENT_KNOWS_FREE : 0) | (is_segment && extent.pool ? EVENT_PRIVATE : 0);
    event.owner = extent.knows_free ? extent.pool : 0;
    event.size = extent.size;
    event.stream = extent.stream;
    event.stack = extent.stack;
    TRY_MEMORY(vector_push(&teller->store->events, event));
    bool is_held = is_segment && kind == EVENT_ALLOCATE && (extent.stream || extent.pool);
    return is_held ? tell_about(teller, EVENT_HOLD, &extent) : NULL;
}

/** What the history frees first is known only by that free, whose stack is a hint at best. */
static struct error *tell_allocation(struct teller *teller, struct extent extent, unsigned flags)
{
    if (extent.action->kind == EVENT_FREE) {
        struct stacks *stacks = teller->store->trace->stacks;
        size_t count;
        bool truncated;
        const uint32_t *hint = stacks_locations(stacks, extent.stack, &count, &truncated);
        SCOPED(free) uint32_t *locations = calloc(count + 1, sizeof *locations);
        TRY_MEMORY(locations);
        for (size_t i = 0; i < count; i++)
            locations[i + 1] = hint[i];
        TRY(stacks_add_frame(stacks, (struct frame){.function = count ? OLDER_HINT_TEXT : OLDER_TEXT},
                             locations));
        TRY(stacks_add(stacks, locations, count + 1, truncated, &extent.stack));
    }
    return tell(teller, EVENT_ALLOCATE, extent, flags);
}

/** Put back @part, what is left of a range, and say so if @told. */
static struct error *keep_part(struct teller *teller, struct extent part, bool told)
{
    TRY(mapped_add(&teller->mapped, part));
    return told ? tell_allocation(teller, part, 0) : NULL;
}

/**
 * Unmap @range, and then map it if @maps. The ledger frees whole blocks only, so a range that loses some
 * pages is freed, and what is left of it is allocated again.
 */
static struct error *change_range(struct teller *teller, struct extent range, bool maps, bool told)
{
    teller->met_pool = 0;
    if (!range.size)
        return NULL;
    uint64_t end = range.address + range.size;
    for (struct extent old; mapped_take(&teller->mapped, range, &old);) {
        struct extent freed = range, below = old, above = old;
        teller->met_pool = old.pool ? old.pool : teller->met_pool;
        freed.address = old.address;
        freed.size = old.size;
        below.size = range.address - old.address;
        above.address = end;
        above.size = old.address + old.size - end;
        if (told)
            TRY(tell(teller, EVENT_FREE, freed, 0));
        if (old.address < range.address)
            TRY(keep_part(teller, below, told));
        if (old.address + old.size > end)
            TRY(keep_part(teller, above, told));
    }
    return maps ? keep_part(teller, range, told) : NULL;
}

static struct error *tell_older_segments(struct teller *teller)
{
    struct history *history = teller->history;
    VECTOR_FOR_EACH(segment, &history->segments)
        TRY(change_range(teller, *segment, true, false));
    for (size_t i = history->events.count; i--;) {
        struct extent *event = &history->events.items[i];
        if (event->action->layer != LAYER_DRIVER)
            continue;
        TRY(change_range(teller, *event, event->action->kind == EVENT_FREE, false));
        // In most releases only the dump names pools.
        event->pool = event->pool ? event->pool : teller->met_pool;
    }

    SCOPED_VALUE(vector_free) extents older = {0};
    TRY(mapped_take_all(&teller->mapped, &older));
    VECTOR_FOR_EACH(segment, &older) {
        TRY(mapped_add(&teller->mapped, *segment));
        TRY(tell_allocation(teller, *segment, EVENT_INFERRED));
    }
    return NULL;
}

static struct error *tell_older_blocks(struct teller *teller)
{
    teller->blocks = MAP_OF(struct block_state);
    VECTOR_FOR_EACH(event, &teller->history->events) {
        if (event->action->layer != LAYER_POOL || event->action->status || event->action->kind == EVENT_WAIT)
            continue;
        struct block_state *state = map_insert(&teller->blocks, event->address, 0);
        TRY_MEMORY(state);
        if (!state->last && event->action->kind == EVENT_FREE)
            TRY(tell_allocation(teller, *event, EVENT_INFERRED));
        state->last = event;
    }
    VECTOR_FOR_EACH(block, &teller->history->blocks) {
        struct block_state *state = map_find(&teller->blocks, block->address, 0);
        if (state)
            state->dumped = true;
        else
            TRY(tell(teller, EVENT_ALLOCATE, *block, EVENT_INFERRED));
    }
    return NULL;
}

struct error *history_tell_older(struct teller *teller)
{
    TRY(tell_older_segments(teller));
    return tell_older_blocks(teller);
}

static struct error *correct(struct teller *teller, enum event_kind kind, const struct extent *extent)
{
    teller->disagrees = true;
    return tell(teller, kind, *extent, EVENT_INFERRED);
}

static struct error *correct_blocks(struct teller *teller)
{
    const struct block_state *states = teller->blocks.values;
    for (size_t i = 0; i < teller->blocks.count; i++)
        if (states[i].last->action->kind == EVENT_ALLOCATE && !states[i].dumped)
            TRY(correct(teller, EVENT_FREE, states[i].last));

    VECTOR_FOR_EACH(block, &teller->history->blocks) {
        const struct block_state *state = map_find(&teller->blocks, block->address, 0);
        bool live = !state || state->last->action->kind == EVENT_ALLOCATE;
        if (live && (!state || state->last->size == block->size))
            continue;
        if (live)
            TRY(correct(teller, EVENT_FREE, state->last));
        TRY(correct(teller, EVENT_ALLOCATE, block));
    }
    return NULL;
}

static struct error *correct_segments(struct teller *teller)
{
    uint64_t dumped = 0;
    VECTOR_FOR_EACH(segment, &teller->history->segments)
        dumped += segment->size;
    if (dumped == teller->mapped.bytes)
        return NULL;

    SCOPED_VALUE(vector_free) extents mapped = {0};
    TRY(mapped_take_all(&teller->mapped, &mapped));
    VECTOR_FOR_EACH(segment, &mapped)
        TRY(correct(teller, EVENT_FREE, segment));
    VECTOR_FOR_EACH(segment, &teller->history->segments)
        TRY(correct(teller, EVENT_ALLOCATE, segment));
    return NULL;
}

static struct error *tell_block(struct teller *teller, const struct extent *event)
{
    enum event_kind kind = event->action->kind;
    struct block_state *state = kind == EVENT_ALLOCATE ? NULL : map_find(&teller->blocks, event->address, 0);
    if (state && state->waits && kind == EVENT_FREE)
        TRY(tell_about(teller, EVENT_READY, event));
    if (state)
        state->waits = kind == EVENT_WAIT;
    return kind == EVENT_WAIT ? tell_about(teller, kind, event) : tell(teller, kind, *event, 0);
}

/** Those whose request is older than the history, or was skipped, are known to wait only at the end. */
static struct error *tell_dumped_waits(struct teller *teller)
{
    SCOPED_VALUE(map_free) struct map told = MAP_OF(bool);
    VECTOR_FOR_EACH(event, &teller->history->events)
        TRY_MEMORY(event->action->kind != EVENT_WAIT || map_insert(&told, event->address, 0));
    VECTOR_FOR_EACH(block, &teller->history->blocks) {
        const struct block_state *state = map_find(&teller->blocks, block->address, 0);
        if (block->awaits_free && !(state ? state->waits : map_find(&told, block->address, 0) != NULL))
            TRY(tell_about(teller, EVENT_WAIT, block));
    }
    return NULL;
}

struct error *history_tell_events(struct teller *teller)
{
    VECTOR_FOR_EACH(event, &teller->history->events) {
        // The order of the list is the truth, whatever the clock did.
        if (event->time > teller->event.time)
            teller->event.time = event->time;
        if (event->action->layer == LAYER_DRIVER)
            TRY(change_range(teller, *event, event->action->kind == EVENT_ALLOCATE, true));
        else
            TRY(tell_block(teller, event));
    }
    // With no segment at all there is no dump to go by.
    if (!teller->history->segments.count)
        return NULL;
    TRY(correct_blocks(teller));
    TRY(tell_dumped_waits(teller));
    return correct_segments(teller);
}

void teller_free(struct teller *teller)
{
    mapped_free(&teller->mapped);
    map_free(&teller->blocks);
}
