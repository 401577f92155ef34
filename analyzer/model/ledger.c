#include "analyzer/model/ledger.h"

#include "analyzer/model/block_table.h"

struct ledger {
    VECTOR(struct block_table) processes;
    VECTOR(struct totals) devices; // NO_DEVICE comes first.
    struct totals memories[MEMORY_KIND_COUNT];
    unsigned memory;

    uint32_t sweep_place; // How far the current event has swept its process's blocks.
    struct block removed; // Keeps a step's block readable after it has left its table.
};

struct ledger *ledger_create(size_t process_count, size_t device_count, unsigned memory)
{
    SCOPED(ledger_destroy) struct ledger *ledger = calloc(1, sizeof *ledger);
    if (!ledger || !vector_resize(&ledger->processes, process_count) ||
        !vector_resize(&ledger->devices, device_count + 1))
        return NULL;
    ledger->memory = memory;
    return TAKE(ledger);
}

void ledger_destroy(struct ledger *ledger)
{
    if (!ledger)
        return;
    for (size_t i = 0; i < ledger->processes.count; i++)
        block_table_free(&ledger->processes.items[i]);
    vector_free(&ledger->processes);
    vector_free(&ledger->devices);
    free(ledger);
}

const struct totals *ledger_device_totals(const struct ledger *ledger, int32_t device)
{
    return &ledger->devices.items[device + 1];
}

const struct totals *ledger_memory_totals(const struct ledger *ledger, enum memory_kind memory)
{
    return &ledger->memories[memory];
}

const struct block *ledger_next_block(const struct ledger *ledger, struct ledger_position *position)
{
    for (; position->process < ledger->processes.count; position->process++, position->place = 0) {
        const struct block *block =
            block_table_next(&ledger->processes.items[position->process], &position->place);
        if (block)
            return block;
    }
    return NULL;
}

static inline void book(struct balance *balance, enum change change, uint64_t size, const struct step *step)
{
    if (change == CHANGE_ALLOCATED) {
        balance->live += size;
        balance->live_blocks++;
        balance->allocations++;
        if (balance->live > balance->peak) {
            balance->peak = balance->live;
            balance->peak_step = step->number;
            balance->peak_time = step->time;
        }
        return;
    }
    balance->live -= size;
    balance->live_blocks--;
    if (change == CHANGE_FREED) {
        balance->frees++;
    } else if (change == CHANGE_ENDED) {
        balance->ended += size;
        balance->ended_blocks++;
    }
}

static inline void record_change(struct ledger *ledger, enum change change, struct block *block,
                                 struct step *step)
{
    step->change = change;
    step->block = block;
    for (int view = 0; view < VIEW_COUNT; view++) {
        if (!(block->views & VIEW_BIT(view)))
            continue;
        book(&ledger->memories[block->memory].views[view], change, block->size, step);
        if (ledger->memory & MEMORY_BIT(block->memory))
            book(&ledger->devices.items[block->device + 1].views[view], change, block->size, step);
    }
}

static inline void remove_block(struct ledger *ledger, enum change change, struct block *block,
                                struct step *step)
{
    ledger->removed = *block;
    block_table_remove(&ledger->processes.items[block->process], block);
    record_change(ledger, change, &ledger->removed, step);
}

static unsigned views_of(const struct event *event)
{
    if (event->layer == LAYER_POOL)
        return VIEW_BIT(VIEW_ALLOCATED);
    return VIEW_BIT(VIEW_RESERVED) | (event->flags & EVENT_BACKS_POOL ? 0 : VIEW_BIT(VIEW_ALLOCATED));
}

static struct error *apply_allocate(struct ledger *ledger, struct block_table *table,
                                    const struct event *event, struct step *step)
{
    struct block *block = block_table_find(table, event->layer, event->address);
    if (block) {
        remove_block(ledger, CHANGE_RELEASED, block, step);
        return NULL;
    }
    struct block added = {
        .address = event->address,
        .size = event->size,
        .time = step->time,
        .serial = step->number,
        .owner = event->owner,
        .process = event->process,
        .stack = event->stack,
        .thread = (uint32_t)event->thread,
        .device = event->device,
        .memory = event->memory,
        .layer = event->layer,
        .views = views_of(event),
    };
    TRY_MEMORY(block = block_table_add(table, &added));
    record_change(ledger, CHANGE_ALLOCATED, block, step);
    return NULL;
}

static void apply_free(struct ledger *ledger, struct block_table *table, struct event *event,
                       struct step *step)
{
    struct block *block = block_table_find(table, event->layer, event->address);
    if (!block)
        return;
    event->size = block->size;
    event->memory = block->memory;
    event->device = block->device;
    if (event_counts(event))
        remove_block(ledger, CHANGE_FREED, block, step);
}

static struct error *classify_side(struct block_table *table, struct copy_side *side)
{
    const struct block *block;
    TRY_MEMORY(block_table_covering(table, side->address, &block));
    if (block && block->memory != MEMORY_UNKNOWN) {
        side->memory = block->memory;
        side->device = memory_is_on_gpu(block->memory) ? block->device : NO_DEVICE;
    } else if (side->memory == MEMORY_UNKNOWN) {
        // With no word from the call either, memory that no GPU library handed out is ordinary host memory.
        side->memory = MEMORY_HOST;
    }
    return NULL;
}

static void apply_process_end(struct ledger *ledger, struct block_table *table, struct step *step)
{
    struct block *block = block_table_next(table, &ledger->sweep_place);
    if (block) {
        remove_block(ledger, CHANGE_ENDED, block, step);
        return;
    }
    ledger->sweep_place = 0;
    block_table_free(table);
}

struct error *ledger_apply(struct ledger *ledger, struct event *event, struct step *step)
{
    struct block_table *table = &ledger->processes.items[event->process];
    step->event = event;
    step->change = CHANGE_NONE;
    step->block = NULL;

    switch (event->kind) {
    case EVENT_ALLOCATE:
        return event_counts(event) ? apply_allocate(ledger, table, event, step) : NULL;
    case EVENT_FREE:
        apply_free(ledger, table, event, step);
        break;
    case EVENT_COPY:
        TRY(classify_side(table, &event->source));
        return classify_side(table, &event->destination);
    case EVENT_PROCESS_END:
        apply_process_end(ledger, table, step);
        break;
    }
    return NULL;
}
