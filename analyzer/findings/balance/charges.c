#include "analyzer/findings/balance/charges.h"

static size_t *top_of(struct charges *charges, const struct event *event)
{
    if (!charges->tops.count)
        charges->tops = MAP_OF(size_t);
    return map_insert(&charges->tops, (uint64_t)event->process << 32 | event_overhead_kind(event),
                      event->handle);
}

static struct error *open_charge(struct charges *charges, size_t *top, struct charge charge)
{
    charge.below = *top;
    charge.departure = NOT_DEPARTED;
    TRY_MEMORY(vector_push(&charges->open, charges->all.count) && vector_push(&charges->all, charge));
    *top = charges->all.count;
    charges->bytes += charge.bytes;
    return NULL;
}

static bool is_open(const struct charge *charge)
{
    return charge->departure.step == UINT64_MAX;
}

static void close_charge(struct charges *charges, struct charge *charge, struct departure departure)
{
    charge->departure = departure;
    charges->bytes -= charge->bytes;
}

/**
 * The latest go first. Contexts may use one key, such as 0, so those of other contexts are passed over. No
 * more is given back than was charged.
 */
static struct error *refund(struct charges *charges, size_t *top, const struct step *step)
{
    uint64_t left = -step->event->size, owner = step->event->owner;
    for (size_t *link = top; *link && left;) {
        struct charge *charge = &charges->all.items[*link - 1];
        if (is_open(charge) && owner && charge->owner && charge->owner != owner) {
            link = &charge->below;
            continue;
        }
        *link = charge->below;
        if (!is_open(charge))
            continue;
        close_charge(charges, charge, (struct departure){step->number, false});
        if (charge->bytes > left) {
            struct charge rest = *charge;
            rest.bytes -= left;
            rest.step = step->number;
            return open_charge(charges, top, rest);
        }
        left -= charge->bytes;
    }
    return NULL;
}

struct error *charges_apply(struct charges *charges, const struct step *step)
{
    const struct event *event = step->event;
    if (!event->size)
        return NULL;
    size_t *top = top_of(charges, event);
    TRY_MEMORY(top);
    if (event_overhead_bytes(event) < 0)
        return refund(charges, top, step);
    struct charge charge = {
        .kind = event_overhead_kind(event),
        .estimated = event->flags & EVENT_ESTIMATED,
        .process = event->process,
        .stack = event->stack,
        .hooked = event->hooked,
        .outer = event->outer,
        .symbol = event->label,
        .owner = event->owner,
        .key = event->handle,
        .bytes = event->size,
        .step = step->number,
        .time = event->time,
    };
    return open_charge(charges, top, charge);
}

void charges_close(struct charges *charges, const struct step *step)
{
    const struct event *event = step->event;
    bool ended = event->kind == EVENT_PROCESS_END;
    size_t kept = 0;
    VECTOR_FOR_EACH(place, &charges->open) {
        struct charge *charge = &charges->all.items[*place];
        if (is_open(charge) && charge->process == event->process &&
            (ended || (event->owner && charge->owner == event->owner)))
            close_charge(charges, charge, (struct departure){step->number, ended});
        if (is_open(charge))
            charges->open.items[kept++] = *place;
    }
    charges->open.count = kept;
}

uint64_t charges_bytes_at(const struct charges *charges, uint64_t step)
{
    uint64_t bytes = 0;
    VECTOR_FOR_EACH(charge, &charges->all)
        bytes += is_there_at(step, charge->step, charge->departure) ? charge->bytes : 0;
    return bytes;
}

void charges_free(struct charges *charges)
{
    vector_free(&charges->all);
    vector_free(&charges->open);
    map_free(&charges->tops);
}
