#include "analyzer/query/scan.h"

#include "analyzer/query/narrow.h"

#define ACCUMULATORS_MAX 32
#define CHANGE_COUNT (CHANGE_ENDED + 1)
#define EVENT_KIND_COUNT (EVENT_SAMPLE + 1)

_Static_assert(ON_EVENTS < ONLY_SELECTED, "each kind of event needs a bit of its own in `wants`");

/** For each sort of step, a bit for each accumulator that wants it. */
struct audiences {
    uint32_t of_change[CHANGE_COUNT], of_event[EVENT_KIND_COUNT];
    uint32_t of_unselected[STANDING_COUNT];
    bool keeps_order;
};

static struct error *enlist(struct audiences *audiences, const struct accumulator *accumulators, size_t count)
{
    unsigned slots = 0;
    if (count > ACCUMULATORS_MAX)
        return error_format("a scan takes at most %d accumulators", ACCUMULATORS_MAX);
    for (size_t i = 0; i < count; i++) {
        uint64_t wants = accumulators[i].wants;
        for (int change = CHANGE_ALLOCATED; change < CHANGE_COUNT; change++)
            audiences->of_change[change] |= wants & ON_CHANGE(change) ? 1u << i : 0;
        for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
            audiences->of_event[kind] |= wants & ON_EVENT(kind) ? 1u << i : 0;
        audiences->of_unselected[STANDING_INSIDE] |= wants & ONLY_SELECTED ? 0 : 1u << i;
        audiences->of_unselected[STANDING_EXCLUDED] |= wants & EXCLUDED_TOO ? 1u << i : 0;
        audiences->of_unselected[STANDING_EARLY] |= wants & EARLY_TOO ? 1u << i : 0;
        audiences->keeps_order |= (wants & IN_STORED_ORDER) != 0;
        if (accumulators[i].slot)
            *accumulators[i].slot = slots++;
    }
    return slots > BLOCK_SLOT_COUNT ? error_format("a block has only %d slots", BLOCK_SLOT_COUNT) : NULL;
}

static bool filter_has_event(const struct filter *filter, const struct event *event)
{
    switch (event->kind) {
    case EVENT_COPY:
        return filter_has_device(filter, event->device) || filter_has_device(filter, event->source.device) ||
               filter_has_device(filter, event->destination.device);
    case EVENT_PROCESS_END:
    case EVENT_PUSH:
    case EVENT_POP:
    case EVENT_MARK:
    case EVENT_PASSES:
    case EVENT_SAMPLE:
        return true;
    default:
        return filter_has_device(filter, event->device) && (filter->memory & MEMORY_BIT(event->memory));
    }
}

static struct error *play(struct scan *scan, struct playback *playback, struct narrow *narrow,
                          const struct accumulator *accumulators, const struct audiences *audiences)
{
    struct step *step = &playback->step;
    while (!scan->stop) {
        TRY(narrow ? narrow_step(narrow) : playback_step(playback));
        scan->event_count = playback->event_count;
        if (!playback->event)
            break;

        uint32_t audience = audiences->of_change[step->change];
        if (step_is_own(step)) {
            audience |= audiences->of_event[step->event->kind];
            playback->event = NULL;
        }
        const struct block *block = step->block ? step->block : step->labelled;
        step->selected =
            step->standing == STANDING_INSIDE &&
            (block ? filter_has_block(scan->filter, block) : filter_has_event(scan->filter, step->event));
        if (!step->selected)
            audience &= audiences->of_unselected[step->standing];
        for (; audience; audience &= audience - 1) {
            const struct accumulator *accumulator = &accumulators[(unsigned)__builtin_ctz(audience)];
            TRY(accumulator->observe(accumulator->state, scan, step));
        }
    }
    return NULL;
}

struct error *scan(struct trace *trace, const struct filter *filter, const struct accumulator *accumulators,
                   size_t count)
{
    struct audiences audiences = {0};
    TRY(enlist(&audiences, accumulators, count));
    SCOPED_VALUE(playback_close) struct playback playback = {0};
    SCOPED_VALUE(narrow_free) struct narrow narrow = {0};
    TRY(playback_open(&playback, trace, filter, audiences.keeps_order));
    if (filter_is_narrow(filter))
        TRY(narrow_start(&narrow, &playback));

    struct scan scan = {trace, filter, .ledger = playback.ledger};
    TRY(play(&scan, &playback, narrow.playback ? &narrow : NULL, accumulators, &audiences));
    scan.step_count = playback.step.number;
    scan.time = playback.step.time;
    for (size_t i = 0; i < count; i++)
        if (accumulators[i].finish)
            TRY(accumulators[i].finish(accumulators[i].state, &scan));
    return NULL;
}
