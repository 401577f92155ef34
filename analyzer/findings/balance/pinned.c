#include "analyzer/findings/balance/pinned.h"

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    (void)scan;
    struct pinned_overhead *overhead = state;
    const struct event *event = step->event;
    if (event->kind == EVENT_PROCESS_END)
        charges_close(&overhead->charges, step);
    if (event->kind != EVENT_OVERHEAD || event->memory != MEMORY_PINNED || !event_counts(event))
        return NULL;
    TRY(charges_apply(&overhead->charges, step));
    if (overhead->charges.bytes > overhead->most) {
        overhead->most = overhead->charges.bytes;
        overhead->step = step->number;
    }
    return NULL;
}

static struct error *finish(void *state, struct scan *scan)
{
    struct pinned_overhead *overhead = state;
    TRY(driver_items_add_charges(&overhead->items, scan->trace, &overhead->charges, overhead->step));
    driver_items_rank(&overhead->items);
    return NULL;
}

struct accumulator pinned_overhead_accumulator(struct pinned_overhead *overhead)
{
    uint64_t wants = ON_EVENT(EVENT_OVERHEAD) | ON_EVENT(EVENT_PROCESS_END) | EARLY_TOO | EXCLUDED_TOO;
    return (struct accumulator){overhead, wants, observe, .finish = finish};
}

void pinned_overhead_free(struct pinned_overhead *overhead)
{
    driver_items_free(&overhead->items);
    charges_free(&overhead->charges);
}
