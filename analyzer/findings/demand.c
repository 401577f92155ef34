#include "analyzer/findings/demand.h"

// A driver hands out whole pages of this size, and never its last.
#define PAGE_SIZE_ON_GPU (INT64_C(2) << 20)

struct segment_use {
    uint64_t address, size, blocks;
};

/** What one process has of one GPU. */
struct tenancy {
    uint32_t process;
    int32_t device;
    VECTOR(struct segment_use) segments; // By address.
    int64_t reserved, allocated, needed;
    int64_t peak_allocated, peak_needed, peak_forward, resting;
    int64_t outside; // What the GPU's own figure last had besides.
};

static struct tenancy *tenancy_of(struct demand_meter *meter, uint32_t process, int32_t device)
{
    VECTOR_FOR_EACH(tenancy, &meter->tenancies)
        if (tenancy->process == process && tenancy->device == device)
            return tenancy;
    if (!vector_push(&meter->tenancies, (struct tenancy){.process = process, .device = device}))
        return NULL;
    return &meter->tenancies.items[meter->tenancies.count - 1];
}

/** How many segments begin at or before @address. */
static size_t count_up_to(const struct tenancy *tenancy, uint64_t address)
{
    size_t low = 0, high = tenancy->segments.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tenancy->segments.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct error *follow_segment(struct tenancy *tenancy, const struct block *block, bool arrives)
{
    size_t place = count_up_to(tenancy, block->address), after = tenancy->segments.count - place;
    if (arrives)
        TRY_MEMORY(vector_resize(&tenancy->segments, tenancy->segments.count + 1));
    struct segment_use *items = tenancy->segments.items;
    if (arrives) {
        memmove(items + place + 1, items + place, after * sizeof *items);
        items[place] = (struct segment_use){.address = block->address, .size = block->size};
    } else if (place && items[place - 1].address == block->address) {
        memmove(items + place - 1, items + place, after * sizeof *items);
        tenancy->segments.count--;
    }
    return NULL;
}

static uint64_t in_pages(uint64_t size)
{
    return size < PAGE_SIZE_ON_GPU ? size
                                   : (size + PAGE_SIZE_ON_GPU - 1) / PAGE_SIZE_ON_GPU * PAGE_SIZE_ON_GPU;
}

/** The bytes that @block keeps from being given back, and that no other block does. */
static uint64_t follow_use(struct tenancy *tenancy, const struct block *block, bool arrives)
{
    size_t place = count_up_to(tenancy, block->address);
    struct segment_use *segment = place ? &tenancy->segments.items[place - 1] : NULL;
    if (!segment || block->address - segment->address >= segment->size)
        return block->layer == LAYER_POOL ? block->size : in_pages(block->size);
    return (arrives ? segment->blocks++ : --segment->blocks) ? 0 : segment->size;
}

static struct error *follow_block(struct tenancy *tenancy, const struct block *block, bool arrives)
{
    int64_t sign = arrives ? 1 : -1;
    tenancy->reserved += block->views & VIEW_BIT(VIEW_RESERVED) ? sign * (int64_t)block->size : 0;
    if (!(block->views & VIEW_BIT(VIEW_ALLOCATED)))
        return block->layer == LAYER_BACKING ? NULL : follow_segment(tenancy, block, arrives);

    if (arrives && tenancy->allocated < tenancy->resting)
        tenancy->resting = tenancy->allocated;
    tenancy->allocated += sign * (int64_t)block->size;
    tenancy->needed += sign * (int64_t)follow_use(tenancy, block, arrives);
    if (tenancy->allocated > tenancy->peak_allocated)
        tenancy->peak_allocated = tenancy->resting = tenancy->allocated;
    if (tenancy->needed > tenancy->peak_needed)
        tenancy->peak_needed = tenancy->needed;
    return NULL;
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    (void)scan;
    const struct block *block = step->block;
    const struct event *event = step->event;
    int32_t device = block ? block->device : event->device;
    if (device == NO_DEVICE || (block && block->memory != MEMORY_DEVICE))
        return NULL;
    struct tenancy *tenancy = tenancy_of(state, block ? block->process : event->process, device);
    TRY_MEMORY(tenancy);
    if (block) {
        bool arrives = step->change == CHANGE_ALLOCATED;
        TRY(follow_block(tenancy, block, arrives));
        if (arrives && tenancy->allocated > tenancy->peak_forward && block->is_tensor &&
            block->tensor.phase == PHASE_FORWARD)
            tenancy->peak_forward = tenancy->allocated;
        return NULL;
    }
    tenancy->outside =
        (int64_t)event->size > tenancy->reserved ? (int64_t)event->size - tenancy->reserved : 0;
    return NULL;
}

static uint64_t larger(uint64_t first, uint64_t second)
{
    return first > second ? first : second;
}

static struct error *finish(void *state, struct scan *scan)
{
    const struct demand_meter *meter = state;
    struct demand *demand = meter->result;
    *demand = (struct demand){.room = INT64_MAX};
    for (size_t place = 0; place < scan->trace->devices.count; place++) {
        const struct counters *views = ledger_device_totals(scan->ledger, (int32_t)place)->views;
        demand->peak_allocated = larger(demand->peak_allocated, views[VIEW_ALLOCATED].peak);
        demand->peak_reserved = larger(demand->peak_reserved, views[VIEW_RESERVED].peak);
        demand->capacity = larger(demand->capacity, scan->trace->devices.items[place].capacity);
    }
    VECTOR_FOR_EACH(tenancy, &meter->tenancies) {
        uint64_t capacity = scan->trace->devices.items[tenancy->device].capacity;
        int64_t room = (int64_t)capacity - PAGE_SIZE_ON_GPU - tenancy->outside - tenancy->peak_needed;
        if (room >= demand->room)
            continue;
        demand->room = room;
        demand->needed = (uint64_t)tenancy->peak_needed;
        demand->allocated = (uint64_t)tenancy->peak_allocated;
        demand->forward = (uint64_t)tenancy->peak_forward;
        demand->resting = (uint64_t)tenancy->resting;
    }
    VECTOR_FOR_EACH(failure, &meter->failures->all) {
        int64_t left = failure->is_oom ? failure_free_bytes(failure, scan->trace) : -1;
        if (left < 0 || failure->event.size > INT64_MAX / 2)
            continue;
        int64_t room = left - PAGE_SIZE_ON_GPU - (int64_t)in_pages(failure->event.size);
        demand->room = room < demand->room ? room : demand->room;
    }
    return NULL;
}

struct accumulator demand_accumulator(struct demand_meter *meter)
{
    return (struct accumulator){meter, (ON_BLOCKS & ~ON_ENDED) | ON_EVENT(EVENT_USAGE), observe,
                                .finish = finish};
}

void demand_meter_free(struct demand_meter *meter)
{
    VECTOR_FOR_EACH(tenancy, &meter->tenancies)
        vector_free(&tenancy->segments);
    vector_free(&meter->tenancies);
}
