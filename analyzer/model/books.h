/* The inside of the ledger: its tables and totals, and the two ways in which they change. */
#pragma once

#include "analyzer/model/block_table.h"
#include "analyzer/model/counters.h"
#include "analyzer/model/holds.h"

struct ledger {
    VECTOR(struct block_table) processes;
    VECTOR(struct totals) devices; // NO_DEVICE comes first.
    struct totals memories[MEMORY_KIND_COUNT];
    unsigned memory;
    VECTOR(struct departure) departures; // By `watch`, less one.
    const struct block *shared;
    struct map tenants;  // Of struct tenant, by the address and the place of a block that `is_held`.
    struct map waits;    // Of struct wait, by address and process: the latest there.
    struct ledger *part; // The totals of the blocks that are not excluded, if any may be.

    uint32_t sweep_place; // How far the current event has swept its process's blocks.
    uint32_t inner_place; // And how far it has put them to sleep, or woken them.
    bool has_mapped;      // The current map has entered its mapping.
    uint64_t unmapped;    // How many bytes of its range the current unmap has passed.
    struct block removed; // Keeps a step's block readable after it has left its table.
};

static inline void book_on_device(struct totals *totals, enum view view, enum change change,
                                  const struct block *block, const struct step *step)
{
    struct counters *all = &totals->views[view], *managed = &totals->managed[view];
    uint64_t *unmanaged_peak = &totals->unmanaged_peaks[view];
    if (block->memory == MEMORY_MANAGED) {
        *unmanaged_peak = managed->peak ? *unmanaged_peak : all->peak;
        book(managed, change, block, step);
    }
    book(all, change, block, step);
    if (managed->peak && all->live - managed->live > *unmanaged_peak)
        *unmanaged_peak = all->live - managed->live;
}

static inline void record_change(struct ledger *ledger, enum change change, struct block *block,
                                 struct step *step)
{
    if (!block->views)
        return;
    step->change = change;
    step->block = block;
    for (int view = 0; view < VIEW_COUNT; view++) {
        if (!(block->views & VIEW_BIT(view)))
            continue;
        book(&ledger->memories[block->memory].views[view], change, block, step);
        if (ledger->memory & MEMORY_BIT(block->memory))
            book_on_device(&ledger->devices.items[block->device + 1], view, change, block, step);
    }
}

static inline struct block_table *table_of(struct ledger *ledger, const struct step *step)
{
    return &ledger->processes.items[step->event->process];
}

/** The block that the step's event describes. */
static inline struct block block_of(const struct step *step, enum layer layer, uint64_t address,
                                    unsigned views)
{
    const struct event *event = step->event;
    return (struct block){
        .address = address,
        .size = event->size,
        .time = step->time,
        .serial = step->number,
        .owner = event->owner,
        .began = event->time,
        .call = event->outer ? event->outer : event->hooked,
        .label = event->label,
        .region = event->region,
        .references = 1,
        .process = event->process,
        .stack = event->stack,
        .thread = (uint32_t)event->thread,
        .device = event->device,
        .memory = event->memory,
        .layer = layer,
        .views = views,
        .expandable = event->flags & EVENT_EXPANDABLE,
        .is_private = event->flags & EVENT_PRIVATE,
    };
}

/* A block with no views comes and goes without changing the step. A step has room for one that has some. */

static inline struct error *add_block(struct ledger *ledger, const struct block *block, struct step *step)
{
    struct block *added = block_table_add(table_of(ledger, step), block);
    TRY_MEMORY(added);
    record_change(ledger, CHANGE_ALLOCATED, added, step);
    return NULL;
}

static inline void remove_block(struct ledger *ledger, enum change change, struct block *block,
                                struct step *step)
{
    if (block->watch)
        ledger->departures.items[block->watch - 1] = (struct departure){step->number, change == CHANGE_ENDED};
    ledger->removed = *block;
    block_table_remove(table_of(ledger, step), block);
    record_change(ledger, change, &ledger->removed, step);
}
