#include "analyzer/output/export/snapshot/snapshot.h"

#include "analyzer/findings/failures.h"
#include "analyzer/output/export/snapshot/segments.h"
#include "analyzer/query/roles.h"
#include "analyzer/query/scan.h"

#define MADE_UP_ADDRESSES (1ull << 47) // Above those of a process.
#define PROCESS_SHIFT 48
#define MADE_UP_ALIGNMENT 512

struct writer {
    struct pickler pickler;
    struct trace *trace;
    const struct filter *filter;
    struct failures failures;
    struct map last_steps; // By device: the step of its last allocation, failed or not.
    struct map pages;      // By serial: where a page of a pool's virtual memory comes to be mapped.
    struct map tenants;    // By serial: those of segments, which are recorded after the allocation.
    pieces held;           // At the end, on all devices.

    // Of the device in hand.
    int32_t device;
    uint32_t list;
    unsigned slot; // It has the block's address in the snapshot.
    size_t next_failure;
    uint64_t last_step, made_up;
    struct map shifts; // By process: its place among those that use the device, plus one.
};

static void writer_free(struct writer *writer)
{
    pickler_free(&writer->pickler);
    failures_free(&writer->failures);
    map_free(&writer->last_steps);
    map_free(&writer->pages);
    map_free(&writer->tenants);
    vector_free(&writer->held);
    map_free(&writer->shifts);
}

static struct error *note_step(struct map *map, uint64_t key, uint64_t value)
{
    uint64_t *place = map_insert(map, key, 0);
    TRY_MEMORY(place);
    *place = value;
    return NULL;
}

/** Learn what the events will need before they are reached. */
static struct error *survey(void *state, struct scan *scan, const struct step *step)
{
    struct writer *writer = state;
    const struct block *block = step->block;
    TRY(failures_observe(&writer->failures, scan->trace->stacks, scan->filter, scan->ledger, step));
    if (step->selected && step->event->kind == EVENT_ALLOCATE && step->event->status)
        TRY(note_step(&writer->last_steps, (uint32_t)step->event->device, step->number));
    if (!block || !filter_has_place(scan->filter, block))
        return NULL;
    if (step->change == CHANGE_ALLOCATED)
        return note_step(&writer->last_steps, (uint32_t)block->device, step->number);
    if (block->is_held) {
        struct tenant *tenant = map_insert(&writer->tenants, block->serial, 0);
        TRY_MEMORY(tenant);
        *tenant = ledger_tenant(scan->ledger, block);
    }
    if (block->layer == LAYER_BACKING && block->views == VIEW_BIT(VIEW_RESERVED) && block_pointer(block))
        return note_step(&writer->pages, block->serial, block_pointer(block));
    return NULL;
}

/** The viewer has one address space for each device, so other processes are moved out of the first's way. */
static struct error *place_block(struct writer *writer, struct block *block, bool is_new, struct piece *piece)
{
    const uint64_t *page = block->layer == LAYER_BACKING ? map_find(&writer->pages, block->serial, 0) : NULL;
    bool placeless = block->layer >= LAYER_ARRAY && !page;
    if (is_new && placeless) {
        block->slots[writer->slot] = MADE_UP_ADDRESSES + writer->made_up;
        writer->made_up += (block->size / MADE_UP_ALIGNMENT + 1) * MADE_UP_ALIGNMENT;
    } else if (is_new) {
        uint64_t *shift = map_insert(&writer->shifts, block->process, 0);
        TRY_MEMORY(shift);
        *shift = *shift ? *shift : writer->shifts.count;
        block->slots[writer->slot] = (page ? *page : block->address) + ((*shift - 1) << PROCESS_SHIFT);
    }
    *piece = (struct piece){
        block->slots[writer->slot],      block->size,           writer->list, block->stack, block->views,
        block->expandable && !placeless, .placeless = placeless};
    return NULL;
}

static void write_event(struct writer *writer, const char *action, const char *key, uint64_t value,
                        uint64_t size, struct tenant tenant, const struct step *step)
{
    struct pickler *pickler = &writer->pickler;
    bool is_woken = step->block && step->change == CHANGE_ALLOCATED && step->block->woken;
    pickler_begin_dict(pickler);
    pickler_set_text(pickler, "action", action);
    pickler_set_number(pickler, key, value);
    pickler_set_number(pickler, "size", size);
    pickler_set_number(pickler, "stream", tenant.stream);
    pool_write(pickler, "pool_id", tenant.pool);
    if (writer->trace->capabilities & HAS_TIMES)
        pickler_set_number(pickler, "time_us", step->time / 1000);
    // The viewer colours blocks by it.
    if (step->block && step->block->role)
        pickler_set_text(pickler, "category", role_name(step->block->role));
    pickler_set_frames(pickler, is_woken ? step->block->stack : step->event->stack);
    pickler_end_dict(pickler);
    pickler_append(pickler);
}

static struct error *write_change(struct writer *writer, const struct ledger *ledger, const struct step *step)
{
    bool is_new = step->change == CHANGE_ALLOCATED;
    struct piece piece;
    TRY(place_block(writer, step->block, is_new, &piece));
    const struct tenant *tenant = map_find(&writer->tenants, step->block->serial, 0);
    if (tenant)
        piece.tenant = *tenant;
    else if (step->block->layer == LAYER_POOL)
        TRY(ledger_tenant_at(ledger, step->block->process, step->block->address, &piece.tenant));
    // A process that ends while others go on allocating must make room, or the viewer's peak would be too
    // high.
    if (step->change == CHANGE_ENDED && step->number > writer->last_step) {
        TRY_MEMORY(vector_push(&writer->held, piece));
        return NULL;
    }
    bool reserved = piece.views & VIEW_BIT(VIEW_RESERVED), allocated = piece.views & VIEW_BIT(VIEW_ALLOCATED);
    bool pages = piece.expandable && !allocated;
    const char *const actions[] = {
        is_new && reserved ? pages ? "segment_map" : "segment_alloc" : NULL,
        is_new && allocated ? "alloc" : NULL,
        !is_new && allocated ? "free_requested" : NULL,
        !is_new && allocated ? "free_completed" : NULL,
        !is_new && reserved ? pages ? "segment_unmap" : "segment_free" : NULL,
    };
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        if (actions[i])
            write_event(writer, actions[i], "addr", piece.address, piece.size, piece.tenant, step);
    return NULL;
}

/** The viewer needs a figure, so without the device's own it gets what was not reserved, or else 0. */
static uint64_t free_bytes(const struct trace *trace, const struct failure *failure)
{
    if (failure_free_bytes(failure, trace) >= 0)
        return (uint64_t)failure_free_bytes(failure, trace);
    int32_t device = failure->event.device;
    uint64_t capacity = device == NO_DEVICE ? 0 : trace->devices.items[device].capacity;
    return capacity > failure->held ? capacity - failure->held : 0;
}

static struct error *write_step(void *state, struct scan *scan, const struct step *step)
{
    struct writer *writer = state;
    const struct block *block = step->block;
    if (block && block->device == writer->device && filter_has_place(scan->filter, block))
        TRY(write_change(writer, scan->ledger, step));
    scan->stop = ferror_unlocked(writer->pickler.file);

    size_t next = writer->next_failure;
    if (next == writer->failures.all.count || writer->failures.all.items[next].step != step->number)
        return NULL;
    const struct failure *failure = &writer->failures.all.items[writer->next_failure++];
    struct tenant asker = {0};
    if (failure->event.layer == LAYER_POOL)
        asker = (struct tenant){failure->event.stream, event_asked_pool(&failure->event)};
    if (failure->event.device == writer->device && step->selected && failure_could_be_oom(failure))
        write_event(writer, "oom", "device_free", free_bytes(writer->trace, failure), failure->event.size,
                    asker, step);
    return NULL;
}

static struct error *write_device(struct writer *writer, int32_t device)
{
    map_free(&writer->shifts);
    writer->device = device;
    writer->made_up = writer->next_failure = 0;
    const struct accumulator accumulator = {writer, ON_EVERY_STEP, write_step, .slot = &writer->slot};
    return scan(writer->trace, writer->filter, &accumulator, 1);
}

/** A GPU's list is at its index, and the memory outside any comes after them. */
static struct error *write_devices(struct writer *writer)
{
    struct trace *trace = writer->trace;
    for (size_t place = 0; place <= trace->devices.count; place++) {
        int32_t device = place < trace->devices.count ? (int32_t)place : NO_DEVICE;
        const uint64_t *last_step = map_find(&writer->last_steps, (uint32_t)device, 0);
        if (device == NO_DEVICE && !last_step)
            break;
        for (; device != NO_DEVICE && writer->list < trace->devices.items[place].index; writer->list++) {
            pickler_list(&writer->pickler);
            pickler_append(&writer->pickler);
        }
        pickler_list(&writer->pickler);
        writer->last_step = last_step ? *last_step : 0;
        if (last_step)
            TRY(write_device(writer, device));
        pickler_append(&writer->pickler);
        if (device == NO_DEVICE)
            TRY(trace_note(trace, "the memory outside any GPU is device %u of the snapshot", writer->list));
        writer->list++;
    }
    return NULL;
}

struct error *snapshot_write(const struct export_request *request, FILE *file)
{
    SCOPED_VALUE(writer_free)
    struct writer writer = {
        .trace = request->trace,
        .filter = request->filter,
        .last_steps = MAP_OF(uint64_t),
        .pages = MAP_OF(uint64_t),
        .tenants = MAP_OF(struct tenant),
        .shifts = MAP_OF(uint64_t),
    };
    TRY(roles_foresee(writer.trace));
    TRY(scan(writer.trace, writer.filter, &(struct accumulator){&writer, ON_EVERY_STEP, .observe = survey},
             1));
    TRY(failures_finish(&writer.failures, writer.trace));

    struct pickler *pickler = &writer.pickler;
    pickler_start(pickler, file, request->trace->stacks);
    pickler_begin_dict(pickler);
    pickler_text(pickler, "device_traces");
    pickler_list(pickler);
    TRY(write_devices(&writer));
    pickler_text(pickler, "segments");
    pickler_list(pickler);
    segments_write(pickler, &writer.held);
    pickler_end_dict(pickler);
    return pickler_finish(pickler);
}
