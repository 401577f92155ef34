/*
 * What was charged under each handle. Its end gives back just that, and is not measured, so however wrong a
 * reading was, a program that releases what it makes is never left with a leak.
 */
#include "hooks/gauge.h"
#include "hooks/traffic.h"

#define SLOT_BITS 16
#define SLOTS (1 << SLOT_BITS)
#define WINDOW 32 // A key lives in one of this many slots. All are searched, so a removal needs no marker.

static _Atomic uint64_t keys[SLOTS + WINDOW];
static struct charge {
    _Atomic uint64_t owner, bytes;
    struct device *device;
    _Atomic enum gmt_overhead kind;
} charges[SLOTS + WINDOW];
static _Atomic size_t count;

#define FOR_EACH_SLOT(slot, key) \
    for (size_t slot = (key)*0x9e3779b97f4a7c15u >> (64 - SLOT_BITS), end = slot + WINDOW; slot < end; slot++)

static bool keep(const struct call *call, const struct overhead *overhead)
{
    FOR_EACH_SLOT(slot, overhead->key)
    {
        struct charge *charge = &charges[slot];
        if (keys[slot] == overhead->key && charge->kind == overhead->kind && charge->owner == call->owner) {
            charge->bytes += (uint64_t)overhead->size;
            return true;
        }
    }
    FOR_EACH_SLOT(slot, overhead->key)
    {
        if (atomic_compare_exchange_strong(&keys[slot], &(uint64_t){0}, overhead->key)) {
            charges[slot].device = call->device;
            charges[slot].owner = call->owner;
            charges[slot].bytes = (uint64_t)overhead->size;
            charges[slot].kind = overhead->kind;
            count++;
            return true;
        }
    }
    return false;
}

static void drop(size_t slot)
{
    charges[slot].kind = 0;
    charges[slot].owner = 0;
    count -= atomic_exchange(&keys[slot], 0) != 0;
}

// What could not be given back would read as a leak, so it is left unexplained.
void gauge_book(struct call *call, struct overhead overhead)
{
    if (overhead.size && !call->silent && (!overhead.key || keep(call, &overhead)))
        call_overhead(call, 0, overhead);
}

void gauge_refund(struct call *call, enum gmt_overhead kind, uint64_t key)
{
    traffic_stir();
    if (!key || !count || call->silent)
        return;
    struct device *device = call->device;
    uint64_t owner = call->owner;
    // A library has a charge in each context that loaded it.
    FOR_EACH_SLOT(slot, key)
    {
        if (keys[slot] != key || charges[slot].kind != kind)
            continue;
        struct overhead overhead = {kind, -(int64_t)charges[slot].bytes, key, .estimated = true};
        call->device = charges[slot].device;
        call->owner = charges[slot].owner;
        drop(slot);
        call_overhead(call, 0, overhead);
    }
    call->device = device;
    call->owner = owner;
}

void gauge_forget(uint64_t context)
{
    for (size_t slot = 0; context && count && slot < COUNT(keys); slot++)
        if (keys[slot] && charges[slot].owner == context)
            drop(slot);
}
