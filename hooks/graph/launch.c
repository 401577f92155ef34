/* The life of an executable graph: instantiation, uploads, launches and its end. */
#include "hooks/graph/model.h"
#include "hooks/pools.h"

static bool read_pool(struct call *call, void *device, uint64_t *reserved)
{
    return vendor_of(call) && vendor_of(call)->reserved(call, device, reserved);
}

/** The pool that all graphs share on @device, or NULL if the vendor does not tell what it reserves. */
static struct pool *pool_on(struct call *call, struct device *device)
{
    uint64_t era = pools_era(), reserved;
    struct pool *pool = pool_find(device);
    if (!pool && device && read_pool(call, device, &reserved)) {
        struct device *own = call->device;
        call->device = device;
        pool = pool_follow(call, device, GMT_MEMORY_DEVICE, era);
        call->device = own;
    }
    if (pool)
        pool->own_reader = read_pool;
    return pool;
}

static struct device *block_device(const struct entry *entry)
{
    return entry->work.type == NODE_ALLOCATE && entry->work.memory == GMT_MEMORY_DEVICE ? entry->work.device
                                                                                        : NULL;
}

/** Record what graphs reserve on @device, and keep its rise out of the graph's own cost. */
static void look_at_pool(struct graph_use *use, struct device *device)
{
    struct call *call = use->gauge.call;
    struct pool *pool = pool_on(call, device);
    if (!pool)
        return;
    uint64_t before = pool->reserved;
    pool_refresh(call, pool);
    if (device == call->device)
        use->gauge.explained += pool->reserved - before;
}

static void look_at_pools(struct graph_use *use)
{
    const struct executable *executable = use->executable;
    struct device *last = executable ? executable->device : NULL;
    if (last)
        look_at_pool(use, last);
    for (uint32_t i = 0; last && executable->spans_devices && i < executable->outline.count; i++) {
        struct device *device = block_device(entry_at(&executable->outline, i));
        if (device && device != last)
            look_at_pool(use, last = device);
    }
}

struct graph_use graph_using(struct call *call, void *handle)
{
    KEEP_ERRNO;
    struct graph_use use = {.gauge.call = call, .handle = handle};
    if (call->silent || (call->flags & GMT_FLAG_CAPTURED))
        return use;
    use.executable = handle ? executable_find(handle) : NULL;
    if (vendor_of(call)->is_gauged && (!handle || (use.executable && !use.executable->has_run))) {
        use.has_stack = vendor_of(call)->stack_limit(call, &use.stack);
        use.gauge = gauge_open(call);
    }
    return use;
}

static const struct entry *running_at(const struct outline *outline, uint32_t turn)
{
    return entry_at(outline, entry_at(outline, turn)->runner);
}

/** The most that the graph's own blocks hold at once. */
static uint64_t peak_of(const struct outline *outline)
{
    uint64_t live = 0, peak = 0;
    for (uint32_t turn = 0; turn < outline->count; turn++) {
        const struct node_work *work = &running_at(outline, turn)->work;
        live += work->type == NODE_ALLOCATE ? work->size : 0;
        peak = live > peak ? live : peak;
        for (uint32_t earlier = work->type == NODE_FREE ? turn : 0; earlier-- > 0;) {
            const struct node_work *block = &running_at(outline, earlier)->work;
            if (block->type == NODE_ALLOCATE && block->address == work->address) {
                live -= block->size;
                break;
            }
        }
    }
    return peak;
}

/** The stacks that its kernels need belong to the context, and outlive the graph. Returns their part of
 * @rise. */
static uint64_t charge_stacks(const struct graph_use *use, uint64_t rise)
{
    struct call *call = use->gauge.call;
    size_t stack;
    bool has_grown = use->has_stack && vendor_of(call)->stack_limit(call, &stack) && stack > use->stack;
    return has_grown ? vendor_of(call)->charge_stacks(call, use->stack, stack, rise, NULL) : 0;
}

/** Record what the call took from the device, or that it failed for want of that. */
static int settle(struct graph_use *use, int status)
{
    struct call *call = use->gauge.call;
    const struct executable *executable = use->executable;
    call_stop_clock(call);
    look_at_pools(use);
    uint64_t rise;
    bool is_measured = gauge_close(&use->gauge, &rise);
    uint64_t local = charge_stacks(use, is_measured ? rise : UINT64_MAX);
    struct overhead own = {GMT_OVERHEAD_GRAPH, .key = (uintptr_t)use->handle};
    if (!status && rise) {
        own.size = (int64_t)(rise - local);
        own.estimated = true;
        gauge_book(call, own);
        gauge_report(&use->gauge);
    }
    if (status != STATUS_OUT_OF_MEMORY)
        return status;
    if (!executable || !executable->device)
        return call_overhead(call, status, own);
    call->device = executable->spans_devices ? call->device : executable->device;
    return call_allocated(call, status, 0, peak_of(&executable->outline), GMT_MEMORY_DEVICE);
}

static struct executable *adopt(struct call *call, void *handle, void *graph, uint64_t flags)
{
    executable_remove(handle); // One that ended with its context.
    struct executable *executable = executable_add(handle);
    if (!executable)
        return NULL;
    struct outline *outline = &executable->outline;
    executable->is_read = outline_read(call, graph, outline);
    executable->frees_on_launch = flags & GRAPH_FREES_ON_LAUNCH;
    for (uint32_t i = 0; i < outline->count; i++) {
        const struct entry *entry = entry_at(outline, i);
        struct device *device = block_device(entry);
        entry_at(outline, entry->turn)->runner = i;
        executable->allocated += entry->work.type == NODE_ALLOCATE ? entry->work.size : 0;
        executable->spans_devices |= device && executable->device && device != executable->device;
        executable->device = device ? device : executable->device;
    }
    if ((flags & GRAPH_LAUNCHES_FROM_DEVICE) && outline->count)
        recorder_note(GMT_NOTE_GRAPH_COPIES, "a kernel launches it");
    return executable;
}

int graph_instantiated(struct graph_use *use, int status, void *const *handle, void *graph, uint64_t flags)
{
    KEEP_ERRNO;
    struct call *call = use->gauge.call;
    call_stop_clock(call);
    if (!status && !call->silent && handle)
        use->executable = adopt(call, use->handle = *handle, graph, flags);
    return settle(use, status);
}

int graph_uploaded(struct graph_use *use, int status)
{
    KEEP_ERRNO;
    return settle(use, status);
}

static struct graph_node describe(struct call *call, const struct entry *entry)
{
    static const enum gmt_node kinds[] = {
        [NODE_ALLOCATE] = GMT_NODE_ALLOCATE, [NODE_FREE] = GMT_NODE_FREE, [NODE_COPY] = GMT_NODE_COPY};
    const struct node_work *work = &entry->work;
    if (entry->is_disabled || !touches_memory(work))
        return (struct graph_node){.place = entry->turn};
    return (struct graph_node){
        .place = entry->turn,
        .kind = kinds[work->type],
        .origin = entry->origin,
        .device = work->device,
        .address = work->address,
        .source = work->source,
        .size = work->size,
        .sides = work->sides,
        .memory = work->memory,
        .pool = pool_on(call, block_device(entry)) ? (uintptr_t)work->device : 0,
        .estimated = work->estimated,
    };
}

/** Threads that launch one graph at once may each write a node, which is harmless. */
static bool write_nodes(struct call *call, struct executable *executable)
{
    const struct outline *outline = &executable->outline;
    bool is_new = !recorder_knows_graph(&executable->id);
    if (executable->is_written && !is_new)
        return true;
    for (uint32_t turn = 0; turn < outline->count; turn++) {
        struct entry *entry = entry_at(outline, entry_at(outline, turn)->runner);
        if (entry->is_written && !is_new)
            continue;
        struct graph_node node = describe(call, entry);
        if (!(entry->is_written = recorder_set_node(&executable->id, &node)))
            return false;
    }
    executable->is_written = true;
    return true;
}

int graph_launched(struct graph_use *use, int status)
{
    KEEP_ERRNO;
    struct call *call = use->gauge.call;
    struct executable *executable = use->executable;
    if (status || call->silent || (call->flags & GMT_FLAG_CAPTURED))
        return settle(use, status);
    settle(use, status);
    if (executable)
        executable->has_run = true;
    if (!executable || !executable->is_read) {
        recorder_note(GMT_NOTE_UNSEEN_CALL, call->api->text);
        if (graphs_allocate())
            recorder_note(GMT_NOTE_GRAPH_MEMORY, call->api->text);
        return status;
    }
    if (executable->outline.has_hidden_work)
        recorder_note(GMT_NOTE_GRAPH_COPIES, "they are inside a conditional node");
    if (executable->outline.count && write_nodes(call, executable)) {
        call->owner = use->block_owner;
        call_launched_graph(call, &executable->id, executable->frees_on_launch, executable->allocated);
    }
    return status;
}

void graph_destroying(struct call *call, void *handle)
{
    KEEP_ERRNO;
    if (call->silent)
        return;
    executable_remove(handle);
    if (vendor_of(call)->is_gauged)
        gauge_refund(call, GMT_OVERHEAD_GRAPH, (uintptr_t)handle);
}

int graph_trimmed(struct call *call, int status, struct device *device)
{
    KEEP_ERRNO;
    struct pool *pool = status || call->silent ? NULL : pool_find(device);
    if (pool)
        pool_refresh(call, pool);
    return status;
}
