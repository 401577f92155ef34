#include "analyzer/import/torch/skipped.h"

#include "analyzer/import/torch/mapped.h"

static const struct action wait = {"free_requested", EVENT_WAIT, LAYER_POOL, 0, 0};

static bool is_request(const struct extent *event)
{
    return event->action->flags & EVENT_INFERRED;
}

static bool is_of(const struct extent *event, enum layer layer, enum event_kind kind)
{
    return event->action->layer == layer && event->action->kind == kind && !event->action->status;
}

static bool has(const struct history *history, enum layer layer, enum event_kind kind)
{
    VECTOR_FOR_EACH(event, &history->events)
        if (is_of(event, layer, kind) && !is_request(event))
            return true;
    return false;
}

static bool completes(const struct extent *event, const struct extent *request)
{
    return is_of(event, LAYER_POOL, EVENT_FREE) && event->address == request->address;
}

/** A block that the dump still has waits for another stream, and so its last request has not freed it. So
 * does one whose request is not completed at once. */
static struct error *settle_requests(struct history *history, bool *stand_in)
{
    bool are_needed = !has(history, LAYER_POOL, EVENT_FREE);
    SCOPED_VALUE(map_free) struct map waiting = MAP_OF(bool);
    for (size_t i = 0; are_needed && i < history->blocks.count; i++) {
        bool *waits = map_insert(&waiting, history->blocks.items[i].address, 0);
        TRY_MEMORY(waits);
        *waits = history->blocks.items[i].awaits_free;
    }
    struct extent *events = history->events.items;
    size_t first = history->events.count;
    for (size_t i = history->events.count; i--;) {
        bool *waits = is_request(&events[i]) ? map_find(&waiting, events[i].address, 0) : NULL;
        if (waits && *waits) {
            *waits = false;
        } else if (are_needed || !is_request(&events[i])) {
            *stand_in |= is_request(&events[i]);
            events[--first] = events[i];
        } else if (first == history->events.count || !completes(&events[first], &events[i])) {
            events[--first] = events[i];
            events[first].action = &wait;
        }
    }
    history->events.count -= first;
    if (first)
        memmove(events, events + first, history->events.count * sizeof *events);
    return NULL;
}

/** Add @range to @ranges in place of whatever it overlaps, and set @found if there was any. */
static struct error *overlay(struct mapped *ranges, const struct extent *range, bool *found)
{
    if (!range->size)
        return NULL;
    for (struct extent old; mapped_take(ranges, *range, &old);)
        *found = true;
    return mapped_add(ranges, *range);
}

/** With no allocation in @layer, all that is freed or dumped was there at once, and so cannot overlap. */
static struct error *find_reuse(const struct history *history, enum layer layer, const extents *dumped,
                                bool *found)
{
    SCOPED_VALUE(mapped_free) struct mapped ranges = {0};
    VECTOR_FOR_EACH(extent, dumped)
        TRY(overlay(&ranges, extent, &(bool){false}));
    VECTOR_FOR_EACH(event, &history->events)
        if (is_of(event, layer, EVENT_FREE))
            TRY(overlay(&ranges, event, found));
    return NULL;
}

/** A segment is made for a block, whose event comes next. */
static bool has_segment_without_block(const struct history *history)
{
    for (size_t i = 0; i + 1 < history->events.count; i++)
        if (is_of(&history->events.items[i], LAYER_DRIVER, EVENT_ALLOCATE))
            return true;
    return false;
}

/** With no free in @layer, all that is allocated is still in the dump. */
static bool exceeds_dump(const struct history *history, enum layer layer, const extents *dumped)
{
    unsigned __int128 allocated = 0, held = 0;
    VECTOR_FOR_EACH(event, &history->events)
        allocated += is_of(event, layer, EVENT_ALLOCATE) ? event->size : 0;
    VECTOR_FOR_EACH(extent, dumped)
        held += extent->size;
    return history->segments.count && allocated > held;
}

static struct error *find_missing(const struct history *history, bool has_frees, const char **missing)
{
    bool found = false;
    if (!has(history, LAYER_POOL, EVENT_ALLOCATE)) {
        found = (has_frees || history->blocks.count) && has_segment_without_block(history);
        TRY(find_reuse(history, LAYER_POOL, &history->blocks, &found));
        *missing = found ? "`alloc`" : NULL;
    } else if (!has_frees && exceeds_dump(history, LAYER_POOL, &history->blocks)) {
        *missing = "`free_requested` or `free_completed`";
    }
    if (*missing)
        return NULL;
    if (!has(history, LAYER_DRIVER, EVENT_ALLOCATE)) {
        TRY(find_reuse(history, LAYER_DRIVER, &history->segments, &found));
        *missing = found ? "`segment_alloc` or `segment_map`" : NULL;
    } else if (!has(history, LAYER_DRIVER, EVENT_FREE) &&
               exceeds_dump(history, LAYER_DRIVER, &history->segments)) {
        *missing = "`segment_free` or `segment_unmap`";
    }
    return NULL;
}

/**
 * The block for which a segment is made comes next, in that segment and with its stack. `filter_freed` leaves
 * no completed free, and the segments of the blocks that it removed.
 */
static bool is_filtered(const struct history *history)
{
    if (history->device == PINNED_HISTORY || has(history, LAYER_POOL, EVENT_FREE))
        return false;
    for (size_t i = 0; i < history->events.count; i++) {
        const struct extent *segment = &history->events.items[i], *next = segment + 1;
        if (!is_of(segment, LAYER_DRIVER, EVENT_ALLOCATE))
            continue;
        if (i + 1 == history->events.count)
            return true;
        // Pages are mapped in several runs, and a request that gets only some of them unmaps or fails.
        bool are_pages = segment->action->flags & EVENT_EXPANDABLE;
        bool is_block = is_of(next, LAYER_POOL, EVENT_ALLOCATE);
        if (are_pages && !is_block && !is_of(next, LAYER_DRIVER, EVENT_ALLOCATE))
            continue;
        if (next->stack != segment->stack || (!are_pages && (!is_block || next->address != segment->address)))
            return true;
    }
    return false;
}

struct error *skipped_mend(struct history *history, struct trace *trace, const char *path)
{
    bool stand_in = false;
    const char *missing = NULL;
    TRY(settle_requests(history, &stand_in));
    TRY(find_missing(history, stand_in || has(history, LAYER_POOL, EVENT_FREE), &missing));
    if (missing)
        return error_format("%s: the history has no %s, and the rest does not add up without; record it with "
                            "no skip_actions, dump it before the recording stops, and use no filter_freed",
                            path, missing);
    if (is_filtered(history))
        TRY(trace_warn(trace,
                       "%s: the history lacks the blocks that were freed, as with filter_freed=True, so the "
                       "allocated peak is too low; give the whole snapshot",
                       path));
    return stand_in ? trace_note(trace,
                                 "%s: the history has no `free_completed`, as with skip_actions, so a block "
                                 "ends at its `free_requested`; in `export timeline` it never ends",
                                 path)
                    : NULL;
}
