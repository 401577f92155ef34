#include "analyzer/findings/misuse/misuse.h"

#define FREED_KEPT 8192 // A power of two.
#define SEARCHES_MAX 64 // Of the freed blocks, for one stack. Its later calls are taken to be like the last.

/** Each stack may have one search of each sort. */
enum {
    SEARCH_FREED,
    SEARCH_BENEATH,
    SEARCH_SOURCE,
    SEARCH_DESTINATION
};

struct search {
    uint32_t count;
    bool has_found;
};

static struct error *remember(struct misuses *misuses, const struct step *step)
{
    const struct block *block = step->block;
    const struct event *event = step->event;
    if (event->kind == EVENT_POOL || event->kind == EVENT_TEARDOWN)
        misuses->pooled = (__typeof__(misuses->pooled)){.since = step->time};
    // Any other event only shows that the block had gone unseen.
    if (block->layer == LAYER_POOL || !event_is_release(event) || !block_pointer(block))
        return NULL;
    if (misuses->freed.count < FREED_KEPT)
        TRY_MEMORY(vector_push(&misuses->freed, (struct known_block){0}));
    struct known_block *kept = &misuses->freed.items[misuses->freed_count++ % FREED_KEPT];
    *kept = known_block_of(block);
    kept->freed_at = step->time;
    kept->freed_by = event->stack;
    kept->was_torn_down = event->kind == EVENT_TEARDOWN;
    kept->is_pooled = !(block->views & VIEW_BIT(VIEW_RESERVED));
    if (kept->is_pooled && (!misuses->pooled.end || block->address < misuses->pooled.start))
        misuses->pooled.start = block->address;
    if (kept->is_pooled && block->address + block->size > misuses->pooled.end)
        misuses->pooled.end = block->address + block->size;
    return NULL;
}

/** The block that was freed last at @pointer, or NULL. */
static const struct known_block *recall(const struct misuses *misuses, const struct event *call,
                                        uint64_t pointer)
{
    for (size_t age = 1; age <= misuses->freed.count; age++) {
        const struct known_block *block = &misuses->freed.items[(misuses->freed_count - age) % FREED_KEPT];
        bool has_it = call->layer >= LAYER_ARRAY || block->layer == LAYER_ARRAY
                          ? block->address == pointer && block->layer == call->layer
                          : pointer - block->address < block->size;
        if (has_it && block->process == call->process)
            return block;
    }
    return NULL;
}

static struct error *is_vacant(const struct ledger *ledger, const struct event *call, uint64_t pointer,
                               bool *result)
{
    const struct block *block;
    struct block *inner = NULL;
    uint64_t left;
    TRY(ledger_find_beneath((struct ledger *)ledger, call->process, pointer, &block, &left));
    if (!block)
        TRY(ledger_find_inner((struct ledger *)ledger, call->process, pointer, &inner));
    *result = !block && !inner;
    return NULL;
}

/** Whether a pool still has the memory at @pointer, so that it cannot have become anything else. */
static bool may_be_pooled(const struct misuses *misuses, uint64_t pointer)
{
    return pointer >= misuses->pooled.start && pointer < misuses->pooled.end;
}

/** An address may come back as memory that is not recorded, such as the host's or a module's. */
static bool proves_fault(const struct misuses *misuses, const struct event *call,
                         const struct known_block *block)
{
    if (!call->status)
        return block->is_pooled && block->freed_at > misuses->pooled.since && block->freed_at <= call->time;
    return call->kind == EVENT_FREE || (call->flags & EVENT_BAD_POINTER) || block->was_torn_down;
}

static struct error *look_among_freed(struct misuses *misuses, const struct ledger *ledger,
                                      const struct event *call, bool writes, struct misuse *result)
{
    uint64_t pointer = call->kind == EVENT_FREE ? call->address
                       : writes                 ? call->destination.address
                                                : call->source.address;
    bool vacant = pointer && (call->status || may_be_pooled(misuses, pointer));
    if (vacant)
        TRY(is_vacant(ledger, call, pointer, &vacant));
    if (!vacant)
        return NULL;
    struct search *search = map_insert(&misuses->searches, call->stack,
                                       call->kind == EVENT_FREE ? SEARCH_FREED : SEARCH_SOURCE + writes);
    TRY_MEMORY(search);
    if (search->count < SEARCHES_MAX) {
        search->count++;
        const struct known_block *block = recall(misuses, call, pointer);
        search->has_found = block && proves_fault(misuses, call, block);
        if (search->has_found)
            result->block = *block;
    }
    result->fault = search->has_found ? FAULT_FREED : FAULT_NONE;
    result->pointer = pointer;
    result->writes = writes;
    return NULL;
}

/** A loop that goes one part too far starts its last copy just where a block ends. */
static struct error *look_before(const struct ledger *ledger, const struct event *copy, bool writes,
                                 struct misuse *result)
{
    uint64_t pointer = writes ? copy->destination.address : copy->source.address, left;
    const struct block *block;
    bool vacant;
    TRY(is_vacant(ledger, copy, pointer, &vacant));
    TRY(ledger_find_beneath((struct ledger *)ledger, copy->process, pointer - 1, &block, &left));
    if (vacant && block && block->layer == LAYER_DRIVER && memory_is_on_gpu(block->memory))
        *result = (struct misuse){FAULT_OVERRUN, .pointer = pointer, writes, known_block_of(block)};
    return NULL;
}

static struct error *judge_copy(struct misuses *misuses, const struct ledger *ledger,
                                const struct event *copy, struct misuse *result)
{
    for (int writes = 0; writes < 2 && !result->fault && (copy->status || misuses->pooled.end); writes++)
        TRY(look_among_freed(misuses, ledger, copy, writes, result));
    for (int writes = 0; writes < 2 && !result->fault && (copy->flags & EVENT_BAD_POINTER); writes++)
        TRY(look_before(ledger, copy, writes, result));
    return NULL;
}

static struct error *judge_free(struct misuses *misuses, const struct ledger *ledger,
                                const struct event *call, struct misuse *result)
{
    if (result->fault == FAULT_INSIDE) {
        // A newer block may lie over the one that is freed twice.
        struct search *search = map_insert(&misuses->searches, call->stack, SEARCH_BENEATH);
        TRY_MEMORY(search);
        if (search->count < SEARCHES_MAX) {
            search->count++;
            const struct known_block *block = recall(misuses, call, call->address);
            search->has_found = block && block->address == call->address;
            result->block = search->has_found ? *block : result->block;
        }
        result->fault = search->has_found ? FAULT_FREED : FAULT_INSIDE;
    }
    if (result->fault || (call->flags & EVENT_MATCHED))
        return NULL;
    TRY(look_among_freed(misuses, ledger, call, false, result));
    if (!result->fault && call->address && (call->flags & EVENT_BAD_POINTER))
        *result = (struct misuse){FAULT_UNKNOWN, .pointer = call->address, .block.device = call->device};
    return NULL;
}

static __attribute__((noinline)) struct error *examine(struct misuses *misuses, const struct scan *scan,
                                                       const struct event *call)
{
    struct misuse misuse;
    misuse.block = (struct known_block){.device = call->device};
    TRY(misuse_judge(scan->ledger, call, &misuse));
    TRY((call->kind == EVENT_FREE ? judge_free : judge_copy)(misuses, scan->ledger, call, &misuse));
    if (!misuse.fault ||
        (misuse.block.device != NO_DEVICE && !filter_has_device(scan->filter, misuse.block.device)))
        return NULL;
    struct misuse *first =
        map_insert(&misuses->found, call->stack, 2 * misuse.fault + (call->kind == EVENT_COPY));
    TRY_MEMORY(first);
    if (!first->count)
        *first = (struct misuse){misuse.fault, *call, misuse.pointer, misuse.writes, misuse.block, 0};
    first->count++;
    return NULL;
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    const struct event *call = step->event;
    if (step->block)
        return step->block->layer == LAYER_POOL ? NULL : remember(state, step);
    if (step->standing != STANDING_INSIDE || (call->flags & (EVENT_NESTED | EVENT_CAPTURED)) ||
        (call->kind == EVENT_FREE && !call->status))
        return NULL;
    return examine(state, scan, call);
}

struct accumulator misuses_accumulator(struct misuses *misuses)
{
    *misuses = (struct misuses){.found = MAP_OF(struct misuse), .searches = MAP_OF(struct search)};
    uint64_t wants = ON_EVENT(EVENT_FREE) | ON_EVENT(EVENT_COPY) | ON_CHANGE(CHANGE_RELEASED);
    return (struct accumulator){misuses, wants | EARLY_TOO | EXCLUDED_TOO, .observe = observe};
}

void misuses_free(struct misuses *misuses)
{
    map_free(&misuses->found);
    map_free(&misuses->searches);
    vector_free(&misuses->freed);
}
