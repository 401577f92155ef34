#include "analyzer/findings/comparison/driver_share.h"

#include "analyzer/findings/balance/driver_items.h"
#include "analyzer/findings/balance/overheads.h"

// An estimate is a difference of two readings. Those move by pages, and other processes disturb them.
#define NOISE_BYTES (UINT64_C(4) << 20)
#define NOISE_PARTS 100

static void add(struct driver_share *share, size_t part, uint64_t bytes, bool estimated)
{
    share->bytes += bytes;
    share->parts[part].bytes += bytes;
    share->parts[part].estimated |= estimated;
}

struct error *driver_share_take(struct driver_share *share, struct trace *trace,
                                const struct gpu_occupancy *gpu, uint64_t step)
{
    *share = (struct driver_share){.known = trace->has_overheads && gpu->readings.count};
    if (!share->known)
        return NULL;
    VECTOR_FOR_EACH(context, &gpu->contexts)
        if (context_is_open(context, step))
            add(share, DRIVER_CONTEXTS, context->bytes, true);
    const char *symbol = NULL;
    VECTOR_FOR_EACH(charge, &gpu->charges.all) {
        if (charge->kind >= DRIVER_CONTEXTS || !is_there_at(step, charge->step, charge->departure))
            continue;
        add(share, charge->kind, charge->bytes, charge->estimated);
        if (charge->kind == OVERHEAD_LOCAL_MEMORY)
            symbol = charge->symbol;
    }
    return kernel_name(trace, symbol, &share->parts[OVERHEAD_LOCAL_MEMORY].kernel);
}

const char *driver_part_name(size_t part)
{
    return part == DRIVER_CONTEXTS ? "contexts" : overhead_kind_name((enum overhead_kind)part);
}

const char *driver_part_phrase(size_t part)
{
    return part == DRIVER_CONTEXTS ? "contexts" : overhead_kind_phrase((enum overhead_kind)part);
}

static uint64_t distance(const struct driver_change *change)
{
    return change->bytes > change->old_bytes ? change->bytes - change->old_bytes
                                             : change->old_bytes - change->bytes;
}

static int compare_changes(const void *first, const void *second)
{
    const struct driver_change *left = first, *right = second;
    int order = COMPARE(distance(right), distance(left));
    return order ? order : COMPARE(left->part, right->part);
}

size_t driver_shares_compare(const struct driver_share *old, const struct driver_share *new,
                             struct driver_change changes[DRIVER_PART_COUNT])
{
    size_t count = 0;
    for (size_t part = 0; old->known && new->known &&part < DRIVER_PART_COUNT; part++) {
        const struct driver_part *before = &old->parts[part], *after = &new->parts[part];
        const struct driver_part *larger = after->bytes > before->bytes ? after : before;
        struct driver_change change = {part, before->bytes, after->bytes,
                                       before->estimated || after->estimated, larger->kernel};
        bool is_noise = distance(&change) <= NOISE_BYTES || distance(&change) <= larger->bytes / NOISE_PARTS;
        if (distance(&change) && !(change.estimated && is_noise))
            changes[count++] = change;
    }
    qsort(changes, count, sizeof *changes, compare_changes);
    return count;
}
