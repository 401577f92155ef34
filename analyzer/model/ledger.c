#include "analyzer/model/ledger.h"

#include "analyzer/model/backing.h"

struct ledger *ledger_create(size_t process_count, size_t device_count, unsigned memory)
{
    SCOPED(ledger_destroy) struct ledger *ledger = calloc(1, sizeof *ledger);
    if (!ledger || !vector_resize(&ledger->processes, process_count) ||
        !vector_resize(&ledger->devices, device_count + 1))
        return NULL;
    ledger->memory = memory;
    ledger->tenants = MAP_OF(struct tenant);
    ledger->waits = MAP_OF(struct wait);
    return TAKE(ledger);
}

// NOLINTNEXTLINE(misc-no-recursion): a part has no part
void ledger_destroy(struct ledger *ledger)
{
    if (!ledger)
        return;
    for (size_t i = 0; i < ledger->processes.count; i++)
        block_table_free(&ledger->processes.items[i]);
    vector_free(&ledger->processes);
    vector_free(&ledger->devices);
    vector_free(&ledger->departures);
    map_free(&ledger->tenants);
    map_free(&ledger->waits);
    ledger_destroy(ledger->part);
    free(ledger);
}

const struct totals *ledger_whole_totals(const struct ledger *ledger, int32_t device)
{
    return &ledger->devices.items[device + 1];
}

const struct totals *ledger_device_totals(const struct ledger *ledger, int32_t device)
{
    return ledger_whole_totals(ledger->part ? ledger->part : ledger, device);
}

struct counters totals_resident(const struct totals *totals, enum view view)
{
    const struct counters *all = &totals->views[view], *managed = &totals->managed[view];
    return (struct counters){
        .live = all->live - managed->live,
        .live_blocks = all->live_blocks - managed->live_blocks,
        .allocations = all->allocations - managed->allocations,
        .frees = all->frees - managed->frees,
        .peak = managed->peak ? totals->unmanaged_peaks[view] : all->peak,
        .ended_processes = totals->views[view].ended_processes,
        .ended = all->ended - managed->ended,
        .ended_blocks = all->ended_blocks - managed->ended_blocks,
    };
}

const struct totals *ledger_memory_totals(const struct ledger *ledger, enum memory_kind memory)
{
    return &(ledger->part ? ledger->part : ledger)->memories[memory];
}

struct block *ledger_next_of_all(const struct ledger *ledger, struct ledger_position *position)
{
    for (; position->process < ledger->processes.count; position->process++, position->place = 0) {
        for (struct block *block;
             (block = block_table_next(&ledger->processes.items[position->process], &position->place));)
            if (block->views)
                return block;
    }
    return NULL;
}

const struct block *ledger_next_block(const struct ledger *ledger, struct ledger_position *position)
{
    const struct block *block;
    do
        block = ledger_next_of_all(ledger, position);
    while (block && block->excluded);
    return block;
}

bool ledger_narrow(struct ledger *ledger)
{
    ledger->part = ledger_create(0, ledger->devices.count - 1, ledger->memory);
    return ledger->part;
}

void ledger_count_in_part(struct ledger *ledger, struct step *step)
{
    record_change(ledger->part, step->change, step->block, step);
}

void ledger_count_folded(struct ledger *ledger, const struct folded_blocks *blocks)
{
    struct totals *device = &ledger->devices.items[blocks->device + 1];
    struct counters *sums[] = {ledger->memories[blocks->memory].views, device->views, device->managed};
    size_t count = !ledger_counts_memory(ledger, blocks->memory) ? 1
                   : blocks->memory == MEMORY_MANAGED            ? 3
                                                                 : 2;
    for (int view = 0; view < VIEW_COUNT; view++) {
        for (size_t i = 0; i < count && (blocks->views & VIEW_BIT(view)); i++) {
            sums[i][view].allocations += blocks->allocations;
            sums[i][view].frees += blocks->frees;
        }
    }
}

bool ledger_counts_memory(const struct ledger *ledger, enum memory_kind memory)
{
    return ledger->memory & MEMORY_BIT(memory);
}

struct error *ledger_find_beneath(struct ledger *ledger, uint32_t process, uint64_t pointer,
                                  const struct block **result, uint64_t *left)
{
    struct block_table *table = &ledger->processes.items[process];
    const struct block *range;
    TRY_MEMORY(block_table_covering(table, pointer, &range));
    bool holds = range && pointer - range->address < range->size;
    *left = holds ? range->size - (pointer - range->address) : 0;
    *result = holds ? range : NULL;
    if (holds && range->layer == LAYER_MAPPING)
        *result = block_table_find(table, LAYER_BACKING, range->backing);
    return NULL;
}

struct error *ledger_find_inner(struct ledger *ledger, uint32_t process, uint64_t pointer,
                                struct block **result)
{
    struct block_table *table = &ledger->processes.items[process];
    const struct block *covering = NULL;
    *result = block_table_find(table, LAYER_POOL, pointer);
    TRY_MEMORY(*result || block_table_covering_inner(table, pointer, &covering));
    if (covering)
        *result = block_table_find(table, LAYER_POOL, covering->address);
    return NULL;
}

static unsigned views_of(const struct event *event)
{
    if (event->flags & EVENT_IMPORTED)
        return 0;
    // No driver's block lies beneath a host tensor.
    bool inside =
        (event->layer == LAYER_POOL && event->memory != MEMORY_HOST) || (event->flags & EVENT_POOLED);
    return (inside ? 0 : VIEW_BIT(VIEW_RESERVED)) |
           (event->flags & EVENT_BACKS_POOL ? 0 : VIEW_BIT(VIEW_ALLOCATED));
}

static void drop_block(struct ledger *ledger, enum change change, struct block *block, struct step *step)
{
    struct block *pool = backing_pool_of(table_of(ledger, step), block);
    if (pool)
        backing_leave_pool(ledger, pool, step);
    if (step->block)
        return;
    if (block->layer == LAYER_HANDLE)
        backing_let_go(ledger, change, block, step);
    else
        remove_block(ledger, change, block, step);
}

/** A custom pool gives only addresses, and PyTorch does not know that a plugged-in allocator's memory is
 * managed. */
static bool needs_placing(const struct ledger *ledger, const struct event *event)
{
    return event->memory == MEMORY_UNKNOWN ||
           (event->memory == MEMORY_DEVICE && ledger->memories[MEMORY_MANAGED].views[VIEW_RESERVED].live);
}

/** A pool's blocks are where the memory that they lie in is. */
static struct error *place_like_beneath(struct ledger *ledger, struct block *block)
{
    const struct block *beneath;
    uint64_t left;
    TRY(ledger_find_beneath(ledger, block->process, block->address, &beneath, &left));
    if (beneath && (block->memory == MEMORY_UNKNOWN || beneath->memory == MEMORY_MANAGED)) {
        block->memory = beneath->memory;
        block->device = beneath->device;
    }
    return NULL;
}

static struct error *apply_allocate(struct ledger *ledger, struct event *event, struct step *step)
{
    struct block *live = block_table_find(table_of(ledger, step), event->layer, event->address);
    if (live && (event->layer == LAYER_REGISTERED || (event->flags & EVENT_IMPORTED))) {
        live->references++;
        return NULL;
    }
    if (live)
        drop_block(ledger, CHANGE_RELEASED, live, step);
    if (step->block)
        return NULL;
    if (event->layer == LAYER_HANDLE)
        return backing_create(ledger, views_of(event), step);
    if (event->layer == LAYER_POOL && needs_placing(ledger, event)) {
        struct block block = block_of(step, event->layer, event->address, views_of(event));
        TRY(place_like_beneath(ledger, &block));
        if (event->memory == MEMORY_UNKNOWN) {
            event->memory = block.memory;
            event->device = block.device;
        }
        return add_block(ledger, &block, step);
    }

    // As add_block(), but built in its place: copying a block whose fields were just written stalls a
    // processor.
    struct block *added = block_table_make_room(table_of(ledger, step));
    TRY_MEMORY(added);
    *added = block_of(step, event->layer, event->address, views_of(event));
    if (event->flags & EVENT_POOLED)
        backing_enter_pool(ledger, added, step);
    block_table_enter(table_of(ledger, step), added);
    record_change(ledger, CHANGE_ALLOCATED, added, step);
    return NULL;
}

static void apply_free(struct ledger *ledger, struct event *event, struct step *step)
{
    struct block *block = block_table_find(table_of(ledger, step), event->layer, event->address);
    if (!block)
        return;
    event->flags |= EVENT_MATCHED;
    event->size = block->size;
    event->memory = block->memory;
    event->device = block->device;
    if (!event_counts(event))
        return;
    if (block->references > 1)
        block->references--;
    else
        drop_block(ledger, CHANGE_FREED, block, step);
}

static struct error *classify_side(struct block_table *table, const struct event *copy,
                                   struct copy_side *side)
{
    const struct block *block;
    TRY_MEMORY(block_table_covering(table, side->address, &block));
    if (block && block->memory != MEMORY_UNKNOWN) {
        side->memory = block->memory;
        side->device = memory_is_on_gpu(block->memory) ? block->device : NO_DEVICE;
    } else if (side->memory == MEMORY_UNKNOWN && !(copy->flags & EVENT_OPAQUE)) {
        // With no word from the call either, memory that no GPU library handed out is ordinary host memory.
        side->memory = MEMORY_HOST;
    }
    return NULL;
}

/** A pointer into the block will do: Kokkos names the data that follows its own header. */
static struct error *apply_label(struct ledger *ledger, const struct event *event, struct step *step)
{
    struct block_table *table = table_of(ledger, step);
    const struct block *found;
    TRY_MEMORY(block_table_covering_inner(table, event->address, &found));
    if (!found)
        TRY_MEMORY(block_table_covering(table, event->address, &found));
    if (!found)
        return NULL;
    struct block *block = found->layer == LAYER_MAPPING
                              ? block_table_find(table, LAYER_BACKING, found->backing)
                              : block_table_find(table, found->layer, found->address);
    if (block && block->views) {
        block->label = event->label;
        step->labelled = block;
    }
    return NULL;
}

static struct error *apply_share(struct ledger *ledger, const struct event *event, const struct step *step)
{
    struct block_table *table = table_of(ledger, step);
    const struct block *found = block_table_find(table, event->layer, event->address);
    if (!found && event->layer == LAYER_DRIVER)
        TRY_MEMORY(block_table_covering(table, event->address, &found));
    struct block *block = NULL;
    if (found && (found->layer == LAYER_HANDLE || found->layer == LAYER_MAPPING))
        block = block_table_find(table, LAYER_BACKING, found->backing);
    else if (found)
        block = block_table_find(table, found->layer, found->address);

    if (block && !block->watch) {
        TRY_MEMORY(vector_push(&ledger->departures, NOT_DEPARTED));
        block->watch = (uint32_t)ledger->departures.count;
    }
    ledger->shared = block;
    return NULL;
}

const struct block *ledger_just_shared(const struct ledger *ledger)
{
    return ledger->shared;
}

struct departure ledger_departure(const struct ledger *ledger, uint32_t watch)
{
    return ledger->departures.items[watch - 1];
}

static bool dies_with(const struct block *block, const struct event *event)
{
    if (event->kind == EVENT_PROCESS_END)
        return true;
    return event->owner && block->owner == event->owner && block->began <= event->time;
}

/** Remove the next block that dies with the step's event, if one is left. */
static void sweep(struct ledger *ledger, enum change change, struct step *step)
{
    struct block *block;
    while (!step->block && (block = block_table_next(table_of(ledger, step), &ledger->sweep_place)))
        if (dies_with(block, step->event))
            remove_block(ledger, change, block, step);
    if (!step->block)
        ledger->sweep_place = 0;
}

static void foresee_sweep(struct block_table *table, uint32_t place)
{
    if (block_table_is_large(table) && place < table->entries.count)
        block_table_foresee(table, table->entries.items[place].block.address);
}

struct error *ledger_apply(struct ledger *ledger, struct event *event, struct step *step)
{
    step->event = event;
    step->change = CHANGE_NONE;
    step->block = NULL;
    step->labelled = NULL;
    if (event->upcoming && block_table_is_large(table_of(ledger, step)))
        block_table_foresee(table_of(ledger, step), event->upcoming);
    // A free or a copy is completed even if it does not count.
    if (!event_counts(event) && event->kind != EVENT_FREE && event->kind != EVENT_COPY)
        return NULL;

    switch (event->kind) {
    case EVENT_ALLOCATE:
        return apply_allocate(ledger, event, step);
    case EVENT_FREE:
        apply_free(ledger, event, step);
        break;
    case EVENT_COPY:
        TRY(classify_side(table_of(ledger, step), event, &event->source));
        return classify_side(table_of(ledger, step), event, &event->destination);
    case EVENT_MAP:
        return backing_map(ledger, step);
    case EVENT_UNMAP:
        backing_unmap(ledger, step);
        break;
    case EVENT_RETAIN:
        return backing_retain(ledger, step);
    case EVENT_POOL:
        return backing_reserve(ledger, step);
    case EVENT_LABEL:
        return apply_label(ledger, event, step);
    case EVENT_SHARE:
        return apply_share(ledger, event, step);
    case EVENT_HOLD:
    case EVENT_WAIT:
    case EVENT_READY:
        return holds_apply(ledger, step);
    case EVENT_USAGE:
    case EVENT_OVERHEAD:
    case EVENT_PUSH:
    case EVENT_POP:
    case EVENT_PASSES:
    case EVENT_CLAIM:
    case EVENT_CLOCK:
    case EVENT_LOOP:
    case EVENT_MARK:
    case EVENT_SAMPLE:
    case EVENT_CONTEXT:
        break;
    case EVENT_TEARDOWN:
        sweep(ledger, event->flags & EVENT_FINAL ? CHANGE_ENDED : CHANGE_RELEASED, step);
        break;
    case EVENT_PROCESS_END:
        foresee_sweep(table_of(ledger, step), ledger->sweep_place + EVENT_FORESIGHT);
        sweep(ledger, CHANGE_ENDED, step);
        if (!step->block)
            block_table_free(table_of(ledger, step));
        break;
    }
    return NULL;
}
