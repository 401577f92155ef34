#include "analyzer/read/native/pools.h"

#include "analyzer/model/ledger.h"
#include "analyzer/read/native/stream.h"

// An allocator tries again a few times, from different lines, before it reports.
#define FAILURES_REMEMBERED 8
// How many frames deep an allocator's report may lie beneath the function that also calls the driver.
#define REPORT_DEPTH_MAX 3

/** The stacks of a thread's failed driver calls since its last report. */
struct attempts {
    uint32_t stacks[FAILURES_REMEMBERED];
    uint64_t count;
};

struct search {
    struct pools found;
    struct trace *trace;
    struct stream *stream;
    struct ledger *ledger; // Of driver memory alone. A block's tag is the number of its allocation, plus one.
    struct step step;
    struct map attempts; // By thread.
    uint64_t count;
};

static void search_free(struct search *search)
{
    if (search->stream)
        stream_free(search->stream);
    free(search->stream);
    ledger_destroy(search->ledger);
    map_free(&search->attempts);
    pools_free(&search->found);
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
        TRY(is_same_request(search->trace->stacks, report->stack, attempts->stacks[i], &same));
        TRY_MEMORY(!same || map_insert(&search->found.failed_stacks, attempts->stacks[i], 0));
    }
    attempts->count = 0;
    return NULL;
}

/** A block can lie across several mappings. */
static struct error *claim_memory(struct search *search, const struct event *report)
{
    for (uint64_t offset = 0; offset < report->size;) {
        const struct block *memory;
        uint64_t left;
        TRY(ledger_find_beneath(search->ledger, report->process, report->address + offset, &memory, &left));
        if (!memory || !memory->tag)
            break;
        uint64_t number = memory->tag - 1;
        if (number / 64 >= search->found.backing.count)
            TRY_MEMORY(vector_resize(&search->found.backing, number / 64 + 1));
        search->found.backing.items[number / 64] |= UINT64_C(1) << number % 64;
        offset += left < report->size - offset ? left : report->size - offset;
    }
    return NULL;
}

static struct error *follow_driver(struct search *search, struct event *event)
{
    search->count += event->kind == EVENT_ALLOCATE;
    if (event->kind == EVENT_ALLOCATE && event->status && !(event->flags & EVENT_NESTED)) {
        struct attempts *attempts = map_insert(&search->attempts, event->thread, 0);
        TRY_MEMORY(attempts);
        attempts->stacks[attempts->count++ % FAILURES_REMEMBERED] = event->stack;
    }
    struct step *step = &search->step;
    do {
        step->number++;
        TRY(ledger_apply(search->ledger, event, step));
    } while (!step_is_own(step));
    if (event->kind == EVENT_ALLOCATE && step->change == CHANGE_ALLOCATED)
        step->block->tag = search->count;
    return NULL;
}

static struct error *follow(struct search *search, struct event *event)
{
    if (event->layer != LAYER_POOL)
        return event->kind == EVENT_COPY ? NULL : follow_driver(search, event);
    if (event->kind != EVENT_ALLOCATE || event->memory == MEMORY_HOST)
        return NULL;
    TRY(claim_attempts(search, event));
    return event_counts(event) ? claim_memory(search, event) : NULL;
}

static bool reports_blocks(const struct recording *recording)
{
    VECTOR_FOR_EACH(spot, &recording->blind_spots)
        if (spot->kind == GMT_NOTE_INNER_BLOCKS)
            return true;
    return false;
}

struct error *pools_find(struct recording *recording, struct trace *trace, uint32_t process)
{
    if (!reports_blocks(recording))
        return NULL;
    SCOPED_VALUE(search_free)
    struct search search = {
        .found = {.any = true, .failed_stacks = MAP_OF(char)},
        .trace = trace,
        .stream = calloc(1, sizeof *search.stream),
        .ledger = ledger_create(trace->processes.count, trace->devices.count, 0),
        .attempts = MAP_OF(struct attempts),
    };
    TRY_MEMORY(search.stream && search.ledger);
    search.stream->walk.recording = recording;
    search.stream->process = process;

    struct event *event;
    TRY(stream_next(search.stream, &event));
    while (event) {
        TRY(follow(&search, event));
        TRY(stream_next(search.stream, &event));
    }
    recording->pools = search.found;
    search.found = (struct pools){0};
    return NULL;
}

void pools_mark(const struct pools *pools, uint64_t *count, struct event *allocation)
{
    if (allocation->layer == LAYER_POOL)
        return;
    uint64_t number = (*count)++;
    bool backs = number / 64 < pools->backing.count && pools->backing.items[number / 64] >> number % 64 & 1;
    // A request for many pages of virtual memory can fail halfway, and those that it got never hold a block.
    bool may_be_in_vain = allocation->status || allocation->layer == LAYER_HANDLE;
    if (backs || (may_be_in_vain && map_find(&pools->failed_stacks, allocation->stack, 0)))
        allocation->flags |= EVENT_BACKS_POOL;
}

void pools_free(struct pools *pools)
{
    vector_free(&pools->backing);
    map_free(&pools->failed_stacks);
}
