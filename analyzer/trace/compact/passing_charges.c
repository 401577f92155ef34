#include "analyzer/trace/compact/passing_charges.h"

struct error *passing_charges_follow(struct map *charges, const struct moments *moments,
                                     struct verdict *verdict, const struct step *step, uint64_t call,
                                     bool *is_needed)
{
    const struct event *event = step->event;
    struct passing_charge *charge =
        map_insert(charges, (uint64_t)event->process << 32 | event_overhead_kind(event), event->handle);
    TRY_MEMORY(charge);
    const struct passing_charge last = *charge;
    if (event_overhead_bytes(event) >= 0) {
        *is_needed |= !event->handle || last.bytes;
        *charge = (struct passing_charge){last.bytes + event->size, call, step->number, !*is_needed};
    } else {
        uint64_t refund = -event->size;
        const struct block life = {.process = event->process, .device = event->device, .serial = last.step};
        *is_needed |= !last.is_pending || refund != last.bytes || moments_need(moments, &life, step->number);
        *charge = (struct passing_charge){.bytes = last.bytes > refund ? last.bytes - refund : 0};
    }
    return last.is_pending && *is_needed ? call_fate_add(&verdict->fates, last.call, FATE_KEPT) : NULL;
}

struct error *passing_charges_finish(const struct map *charges, struct verdict *verdicts)
{
    const struct passing_charge *all = charges->values;
    for (size_t i = 0; i < charges->count; i++)
        if (all[i].is_pending)
            TRY(call_fate_add(&verdicts[charges->keys[i].first >> 32].fates, all[i].call, FATE_KEPT));
    return NULL;
}
