#include "analyzer/model/holds.h"

#include "analyzer/model/books.h"

static uint64_t place_of(const struct block *block)
{
    return (uint64_t)block->process << 8 | block->layer;
}

struct tenant ledger_tenant(const struct ledger *ledger, const struct block *segment)
{
    const struct tenant *tenant =
        segment->is_held ? map_find(&ledger->tenants, segment->address, place_of(segment)) : NULL;
    return tenant ? *tenant : (struct tenant){0};
}

struct error *ledger_tenant_at(const struct ledger *ledger, uint32_t process, uint64_t pointer,
                               struct tenant *result)
{
    const struct block *segment = NULL;
    uint64_t left;
    if (ledger->tenants.count) // The search changes only an index.
        TRY(ledger_find_beneath((struct ledger *)ledger, process, pointer, &segment, &left));
    *result = segment ? ledger_tenant(ledger, segment) : (struct tenant){0};
    return NULL;
}

static struct error *hold_segment(struct ledger *ledger, const struct step *step, const struct block *found)
{
    const struct event *event = step->event;
    struct tenant *tenant = map_insert(&ledger->tenants, found->address, place_of(found));
    TRY_MEMORY(tenant);
    *tenant = (struct tenant){event->stream, event->handle};
    struct block *segment = block_table_find(table_of(ledger, step), found->layer, found->address);
    segment->is_held = true;
    segment->is_private |= event->handle != 0;
    return NULL;
}

/** Compaction may have removed some of the pages. Only then is it necessary to look through every block. */
static struct error *hold_scattered(struct ledger *ledger, const struct step *step)
{
    struct block_table *table = table_of(ledger, step);
    uint32_t place = 0;
    for (const struct block *block; (block = block_table_next(table, &place));) {
        if (block->layer != LAYER_MAPPING || block->address - step->event->address >= step->event->size)
            continue;
        const struct block *page = block_table_find(table, LAYER_BACKING, block->backing);
        TRY(page ? hold_segment(ledger, step, page) : NULL);
    }
    return NULL;
}

/** A block can lie across several pages of an expandable segment. */
static struct error *hold(struct ledger *ledger, const struct step *step)
{
    const struct event *event = step->event;
    uint64_t left;
    for (uint64_t rest = event->size; rest; rest -= left < rest ? left : rest) {
        const struct block *found;
        TRY(ledger_find_beneath(ledger, event->process, event->address + event->size - rest, &found, &left));
        if (!found)
            return hold_scattered(ledger, step);
        TRY(hold_segment(ledger, step, found));
    }
    return NULL;
}

static struct error *begin_wait(struct ledger *ledger, const struct step *step)
{
    const struct event *event = step->event;
    const struct block *block = block_table_find(table_of(ledger, step), LAYER_POOL, event->address);
    if (!block)
        return NULL;
    struct wait *wait = map_insert(&ledger->waits, event->address, event->process);
    TRY_MEMORY(wait);
    *wait = (struct wait){block->address, block->size,  event->stream, step->number, UINT64_MAX,
                          block->process, block->stack, block->device, block->memory};
    return NULL;
}

struct error *holds_apply(struct ledger *ledger, const struct step *step)
{
    const struct event *event = step->event;
    if (event->kind != EVENT_READY)
        return event->kind == EVENT_HOLD ? hold(ledger, step) : begin_wait(ledger, step);
    struct wait *wait = map_find(&ledger->waits, event->address, event->process);
    if (wait && wait->until == UINT64_MAX)
        wait->until = step->number;
    return NULL;
}

const struct wait *ledger_wait_ended(const struct ledger *ledger, const struct step *step)
{
    const struct event *event = step->event;
    const struct wait *wait =
        event->kind == EVENT_READY ? map_find(&ledger->waits, event->address, event->process) : NULL;
    return wait && wait->until == step->number ? wait : NULL;
}

const struct wait *ledger_waits(const struct ledger *ledger, size_t *count)
{
    *count = ledger->waits.count;
    return ledger->waits.values;
}
