#include "analyzer/trace/read/pools.h"

#include <inttypes.h>

#include "analyzer/model/block_table.h"
#include "analyzer/model/ledger.h"
#include "analyzer/stacks/classify.h"
#include "analyzer/trace/read/stream.h"

// An allocator tries again a few times, from different lines, before it reports.
#define FAILURES_REMEMBERED 8
// How many frames deep an allocator's report may lie beneath the function that also calls the driver.
#define REPORT_DEPTH_MAX 3
#define SPANS_REMEMBERED 512
#define CUSTOM_POOL_CALL "gpumemtrace_pool_allocate"

typedef VECTOR(uint64_t) allocation_set; // Bit N stands for driver allocation N.

/** Addresses that are known to be a pool's, as long as no driver call has followed the step `since`. */
struct span {
    uint64_t start, end, since;
};

/** The stacks of a thread's failed driver calls since its last report. */
struct attempts {
    uint32_t stacks[FAILURES_REMEMBERED];
    uint64_t count;
};

/** Virtual memory that was mapped where a pool's had been. */
struct remapping {
    uint64_t number;
    uint32_t stack;
};

/** What following the events takes. It goes at the process's end. */
struct search {
    struct pools *found;
    struct ledger *ledger; // Of driver memory alone, as if this were the only process.
    allocation_set live;   // Those that a block may yet come to lie in.
    struct step step;
    struct map attempts; // By thread.
    uint64_t count;
    struct span claimed[SPANS_REMEMBERED]; // By where they start, since pools use addresses again and again.

    bool maps;           // The process may map memory, and so the rest is kept.
    bool has_bare_block; // One has had no memory beneath it. Until then, no mapping can come beneath one.
    struct block_table blocks; // The live ones that pools have reported.
    struct map pages;          // Keys alone: the addresses at which pools have had virtual memory.
    struct map waking_stacks;  // Keys alone: those of memory that was mapped beneath a live block.
    VECTOR(struct remapping) remappings;
};

struct pools {
    struct trace *trace;
    const struct recording *recording;
    struct search *search; // NULL once every event has been followed.
    uint64_t followed;     // How many events have.
    bool has_custom_pool;  // The program can make one of any memory, whoever allocated that.

    allocation_set backing;   // A reported block lay in them.
    allocation_set unmapped;  // Handles that were released without ever being mapped.
    allocation_set ruled_out; // By their stacks.
    struct map failed_stacks; // Those from which a call failed while a pool served a request.
    struct call_times idle_handles;
};

/** Which of the process's driver allocations made @block. Its first slot holds that plus one. */
static uint64_t number_of(const struct block *block)
{
    return block->slots[0] - 1;
}

static bool set_has(const allocation_set *set, uint64_t number)
{
    return number / 64 < set->count && set->items[number / 64] >> number % 64 & 1;
}

static struct error *set_add(allocation_set *set, uint64_t number)
{
    if (number / 64 >= set->count)
        TRY_MEMORY(vector_resize(set, number / 64 + 1));
    set->items[number / 64] |= UINT64_C(1) << number % 64;
    return NULL;
}

static void set_remove(allocation_set *set, uint64_t number)
{
    if (number / 64 < set->count)
        set->items[number / 64] &= ~(UINT64_C(1) << number % 64);
}

static void search_destroy(struct search *search)
{
    if (!search)
        return;
    vector_free(&search->live);
    ledger_destroy(search->ledger);
    map_free(&search->attempts);
    block_table_free(&search->blocks);
    map_free(&search->pages);
    map_free(&search->waking_stacks);
    vector_free(&search->remappings);
    free(search);
}

static bool have_same_callers(const struct stacks *stacks, uint32_t report, uint32_t call)
{
    size_t report_count, call_count;
    bool report_truncated, call_truncated;
    const uint32_t *left = stacks_locations(stacks, report, &report_count, &report_truncated);
    const uint32_t *right = stacks_locations(stacks, call, &call_count, &call_truncated);
    while (report_count && call_count && left[report_count - 1] == right[call_count - 1])
        report_count--, call_count--;
    return report_count <= REPORT_DEPTH_MAX || report_truncated || call_truncated;
}

/** Whether the driver was called, from the stack @call, by the allocator and for the request of @report. */
static struct error *is_same_request(struct stacks *stacks, uint32_t report, uint32_t call, bool *result)
{
    *result = false;
    if (report == NO_STACK || call == NO_STACK || !have_same_callers(stacks, report, call))
        return NULL;
    struct stack reported, called;
    TRY(stacks_resolve(stacks, report, &reported));
    TRY(stacks_resolve(stacks, call, &called));
    const char *allocator = reported.count ? reported.frames[0]->module : NULL;
    for (size_t i = 0; allocator && i < called.count && !*result; i++)
        *result = called.frames[i]->module && strcmp(called.frames[i]->module, allocator) == 0;
    return NULL;
}

static struct error *claim_attempts(struct search *search, const struct event *report)
{
    struct attempts *attempts = map_find(&search->attempts, report->thread, 0);
    if (!attempts)
        return NULL;
    for (uint64_t i = 0; i < attempts->count && i < FAILURES_REMEMBERED; i++) {
        bool same;
        TRY(is_same_request(search->found->trace->stacks, report->stack, attempts->stacks[i], &same));
        TRY_MEMORY(!same || map_insert(&search->found->failed_stacks, attempts->stacks[i], 0));
    }
    attempts->count = 0;
    return NULL;
}

/** A replay may have handed out an allocation that was ruled out, and all replays must agree. */
static struct error *add_backing(struct pools *pools, uint64_t number)
{
    if (!set_has(&pools->ruled_out, number))
        return set_add(&pools->backing, number);
    const struct preamble *identity = &pools->recording->identity;
    return trace_warn(pools->trace,
                      "%s: process %" PRIu64 " put tensors in memory that a library had taken for itself; "
                      "both count as allocated",
                      identity->path, identity->pid);
}

static struct error *claim(struct search *search, const struct block *memory)
{
    if (set_has(&search->found->backing, number_of(memory)))
        return NULL;
    TRY_MEMORY(memory->layer != LAYER_BACKING || map_insert(&search->pages, block_pointer(memory), 0));
    return add_backing(search->found, number_of(memory));
}

/** A block can lie across several mappings. */
static struct error *claim_memory(struct search *search, const struct event *report)
{
    struct span *claimed = &search->claimed[(report->address >> 21) % SPANS_REMEMBERED];
    if (claimed->since == search->step.number && report->address >= claimed->start &&
        report->address + report->size <= claimed->end)
        return NULL;
    for (uint64_t offset = 0; offset < report->size;) {
        const struct block *memory;
        uint64_t left;
        TRY(ledger_find_beneath(search->ledger, 0, report->address + offset, &memory, &left));
        if (!memory)
            search->maps = search->has_bare_block = true;
        if (!memory || !memory->slots[0])
            break;
        TRY(claim(search, memory));
        *claimed = (struct span){report->address, report->address + offset + left, search->step.number};
        offset += left < report->size - offset ? left : report->size - offset;
    }
    return NULL;
}

static bool meets_block(struct search *search, const struct event *event)
{
    return block_table_next_inner(&search->blocks, event->address, event->size, &(uint32_t){0});
}

static struct error *add_waking_stack(struct search *search, uint32_t stack)
{
    if (stack == NO_STACK || map_find(&search->waking_stacks, stack, 0))
        return NULL;
    TRY_MEMORY(map_insert(&search->waking_stacks, stack, 0));
    VECTOR_FOR_EACH(remapping, &search->remappings)
        if (remapping->stack == stack)
            TRY(add_backing(search->found, remapping->number));
    return NULL;
}

/**
 * Memory that is mapped beneath a live block wakes it, and is the pool's. So is what the same stack maps
 * where the pool had a segment with no block in it.
 */
static struct error *claim_mapping(struct search *search, const struct event *map)
{
    search->maps = true;
    const struct block *memory;
    uint64_t left;
    TRY(ledger_find_beneath(search->ledger, 0, map->address, &memory, &left));
    if (!memory || !memory->slots[0])
        return NULL;
    if (search->has_bare_block && meets_block(search, map)) {
        TRY(add_waking_stack(search, memory->stack));
        return claim(search, memory);
    }
    if (memory->views == VIEW_BIT(VIEW_RESERVED)) // A checkpoint says so.
        return claim(search, memory);
    if (!map_find(&search->pages, map->address, 0))
        return NULL;
    if (map_find(&search->waking_stacks, memory->stack, 0))
        return add_backing(search->found, number_of(memory));
    TRY_MEMORY(vector_push(&search->remappings, (struct remapping){number_of(memory), memory->stack}));
    return NULL;
}

static struct error *follow_block(struct search *search, const struct event *event)
{
    struct block *live = block_table_find(&search->blocks, LAYER_POOL, event->address);
    if (live)
        block_table_remove(&search->blocks, live);
    struct block block = {
        .address = event->address, .size = event->size, .references = 1, .layer = LAYER_POOL};
    TRY_MEMORY(event->kind != EVENT_ALLOCATE || block_table_add(&search->blocks, &block));
    return NULL;
}

static void follow_handles(struct call_times *idle, const struct event *event)
{
    if (event->kind == EVENT_MAP || (event->layer == LAYER_POOL && event->memory != MEMORY_HOST))
        *idle = (struct call_times){0};
    else if (event->layer == LAYER_HANDLE)
        *idle = (struct call_times){idle->first ? idle->first : event->time, event->time};
}

static struct error *follow_step(struct search *search, const struct step *step)
{
    struct block *block = step->block;
    if (step->change == CHANGE_ALLOCATED && step->event->kind == EVENT_ALLOCATE) {
        block->slots[0] = search->count;
        return block->layer == LAYER_ARRAY ? NULL : set_add(&search->live, number_of(block));
    }
    if (!block || !block->slots[0])
        return NULL;
    set_remove(&search->live, number_of(block));
    if (step->change == CHANGE_FREED && block->layer == LAYER_BACKING && !block_pointer(block))
        return set_add(&search->found->unmapped, number_of(block));
    return NULL;
}

/** Out of line, so that a pool's own events stay cheap. */
__attribute__((noinline)) static struct error *follow_driver(struct search *search, const struct event *event)
{
    search->count += event->kind == EVENT_ALLOCATE;
    if (event->kind == EVENT_ALLOCATE && event->status && !(event->flags & EVENT_NESTED)) {
        struct attempts *attempts = map_insert(&search->attempts, event->thread, 0);
        TRY_MEMORY(attempts);
        attempts->stacks[attempts->count++ % FAILURES_REMEMBERED] = event->stack;
    }
    struct event copy = *event; // The ledger writes to it.
    copy.process = 0;
    struct step *step = &search->step;
    do {
        step->number++;
        TRY(ledger_apply(search->ledger, &copy, step));
        TRY(follow_step(search, step));
    } while (!step_is_own(step));
    if (event->kind == EVENT_UNMAP && !search->has_bare_block)
        search->has_bare_block = meets_block(search, event);
    return event->kind == EVENT_MAP && event_counts(event) ? claim_mapping(search, event) : NULL;
}

static bool changes_no_memory(const struct event *event)
{
    return event->kind == EVENT_COPY || event->kind == EVENT_USAGE || event->kind == EVENT_OVERHEAD ||
           event->kind >= EVENT_PUSH;
}

static struct error *follow(struct search *search, const struct event *event)
{
    follow_handles(&search->found->idle_handles, event);
    if (event->layer != LAYER_POOL)
        return changes_no_memory(event) ? NULL : follow_driver(search, event);
    if (event->memory == MEMORY_HOST)
        return NULL;
    if (event->kind == EVENT_ALLOCATE && search->attempts.count)
        TRY(claim_attempts(search, event));
    if (!event_counts(event))
        return NULL;
    if (event->kind == EVENT_ALLOCATE)
        TRY(claim_memory(search, event));
    return search->maps ? follow_block(search, event) : NULL;
}

struct error *pools_follow(struct pools *pools, uint64_t place, const struct event *event)
{
    if (event->kind == EVENT_PROCESS_END)
        search_destroy(TAKE(pools->search));
    if (!pools->search || place < pools->followed)
        return NULL;
    pools->followed++;
    return follow(pools->search, event);
}

struct error *pools_follow_to_end(struct pools *pools)
{
    SCOPED_VALUE(stream_free) struct stream stream = {.walk.recording = pools->recording};
    for (uint64_t place = 0; pools->search; place++) {
        struct event *event;
        TRY(stream_next(&stream, &event));
        if (!event)
            break;
        TRY(pools_follow(pools, place, event));
    }
    return NULL;
}

bool pools_can_read_ahead(const struct pools *pools)
{
    return !pools->recording->is_followed;
}

bool pools_are_complete(const struct pools *pools)
{
    return !pools->search;
}

/** A request for many pages of virtual memory can fail halfway, and those that it got never hold a block. */
static bool may_be_attempt(const struct event *allocation)
{
    return (allocation->status || allocation->layer == LAYER_HANDLE) && allocation->stack != NO_STACK &&
           !(allocation->flags & (EVENT_NESTED | EVENT_IMPORTED));
}

static bool is_attempt(const struct pools *pools, const struct event *allocation)
{
    return may_be_attempt(allocation) && map_find(&pools->failed_stacks, allocation->stack, 0);
}

bool pools_is_settled(const struct pools *pools, uint64_t number, const struct event *allocation)
{
    if (!pools->search || set_has(&pools->backing, number) || set_has(&pools->ruled_out, number))
        return true;
    if (set_has(&pools->search->live, number)) // Unless a checkpoint says that it is a segment.
        return allocation->layer != LAYER_HANDLE && (allocation->flags & EVENT_BACKS_POOL);
    return !may_be_attempt(allocation) || is_attempt(pools, allocation);
}

struct error *pools_settle_by_stack(struct pools *pools, uint64_t number, const struct event *allocation)
{
    if (pools->has_custom_pool || !stack_keeps_its_memory(pools->trace->stacks, allocation->stack))
        return NULL;
    return set_add(&pools->ruled_out, number);
}

void pools_mark(const struct pools *pools, uint64_t number, struct event *allocation)
{
    bool attempt = is_attempt(pools, allocation) && !set_has(&pools->ruled_out, number);
    if (attempt || set_has(&pools->backing, number))
        allocation->flags |= EVENT_BACKS_POOL;
    if (attempt && set_has(&pools->unmapped, number))
        allocation->flags |= EVENT_IN_VAIN;
}

struct call_times pools_idle_handles(const struct pools *pools)
{
    return pools->idle_handles;
}

static bool reports_blocks(const struct recording *recording)
{
    VECTOR_FOR_EACH(spot, &recording->blind_spots)
        if (spot->kind == GMT_NOTE_INNER_BLOCKS)
            return true;
    return false;
}

struct error *pools_start(struct recording *recording, struct trace *trace)
{
    if (!reports_blocks(recording) && !recording->is_followed)
        return NULL;
    struct pools *pools = recording->pools = malloc(sizeof *pools);
    TRY_MEMORY(pools);
    *pools = (struct pools){trace, recording, malloc(sizeof *pools->search), .failed_stacks = MAP_OF(char)};
    TRY_MEMORY(pools->search);
    *pools->search = (struct search){
        .found = pools,
        .ledger = ledger_create(1, 0, 0),
        .attempts = MAP_OF(struct attempts),
        .pages = MAP_OF(char),
        .waking_stacks = MAP_OF(char),
    };
    TRY_MEMORY(pools->search->ledger);
    VECTOR_FOR_EACH(name, &recording->name_texts)
        pools->has_custom_pool |= strcmp(*name, CUSTOM_POOL_CALL) == 0;
    return NULL;
}

void pools_destroy(struct pools *pools)
{
    if (!pools)
        return;
    search_destroy(pools->search);
    vector_free(&pools->backing);
    vector_free(&pools->unmapped);
    vector_free(&pools->ruled_out);
    map_free(&pools->failed_stacks);
    free(pools);
}
