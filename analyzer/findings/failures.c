#include "analyzer/findings/failures.h"

#include "analyzer/base/clock.h"
#include "analyzer/findings/balance/driver_items.h"
#include "analyzer/stacks/classify.h"
#include "analyzer/stacks/libraries.h"

// A process has outlived a failure once it has got as much as it wanted, in blocks of at least this part of
// that. Smaller ones would let a trickle hide it, and would all have to survive compaction.
#define REGAINED_PARTS_MAX 256
#define TURNOVER_PARTS_MAX 16384 // Likewise.

bool failure_could_be_oom(const struct failure *failure)
{
    return !failure->recovered && (failure->event.flags & EVENT_OUT_OF_MEMORY);
}

static const struct failure *find_oom(const struct process_failures *process)
{
    for (size_t i = process->kept.count; i--;)
        if (failure_could_be_oom(&process->kept.items[i]))
            return &process->kept.items[i];
    return NULL;
}

/**
 * The largest that could be the OOM stays, since a retry that recovers the later ones may be too small for
 * it.
 */
static void forget_older_half(struct process_failures *process)
{
    struct failure *items = process->kept.items;
    size_t forgotten = process->kept.count / 2;
    const struct failure *largest = NULL;
    for (size_t i = 0; i < forgotten; i++)
        if (failure_could_be_oom(&items[i]) && (!largest || items[i].event.size >= largest->event.size))
            largest = &items[i];
    if (largest)
        items[--forgotten] = *largest;
    process->kept.count -= forgotten;
    memmove(items, items + forgotten, process->kept.count * sizeof *items);
}

static struct process_failures *process_of(struct failures *failures, const struct event *event)
{
    if (event->process >= failures->by_process.count &&
        !vector_resize(&failures->by_process, (size_t)event->process + 1))
        return NULL;
    return &failures->by_process.items[event->process];
}

static struct error *keep_reading(struct failures *failures, const struct event *event)
{
    struct process_failures *process = process_of(failures, event);
    TRY_MEMORY(process);
    process->reading.fresh = event->handle == USAGE_FAILURE;
    process->reading.precedes_context = event->handle == USAGE_OTHER;
    process->reading.taken = false;
    process->reading.device = event->device;
    process->reading.used = event->size;
    return NULL;
}

/** Whether it is a driver call that a pool made for the request that its thread reports next. */
static bool awaits_report(const struct failure *failure, const struct event *report)
{
    return (failure->event.flags & EVENT_BACKS_POOL) && failure->awaits_retry &&
           failure->event.thread == report->thread && report->memory != MEMORY_HOST;
}

/** A pool's own failure stands for those of the driver calls that it made. Returns whether there were any. */
static bool forget_attempts(struct failures *failures, struct process_failures *process,
                            const struct event *report)
{
    size_t kept = 0;
    VECTOR_FOR_EACH(failure, &process->kept)
        if (awaits_report(failure, report))
            failures->count -= failure->is_selected;
        else
            process->kept.items[kept++] = *failure;
    bool had_any = kept < process->kept.count;
    process->kept.count = kept;
    return had_any;
}

static struct error *add_failure(struct failures *failures, const struct filter *filter,
                                 const struct ledger *ledger, const struct step *step)
{
    const struct event *event = step->event;
    struct process_failures *process = process_of(failures, event);
    TRY_MEMORY(process);
    bool asked_driver = event->layer == LAYER_POOL && forget_attempts(failures, process, event);
    if (process->kept.count == FAILURES_KEPT_MAX)
        forget_older_half(process);

    struct failure failure = {
        .event = *event, .step = step->number, .time = step->time, .awaits_retry = true};
    const struct library *owner = event->layer == LAYER_POOL ? pool_owner_of_call(event->hooked) : NULL;
    failure.is_of_workers = owner && owner->pool->has_workers;
    failure.asked_driver = asked_driver;
    failure.recovered = event->flags & EVENT_OPTIONAL;
    failure.is_probe = probes_include(&failures->probes, event);
    failure.is_selected = filter_has_device(filter, event->device);
    failure.held = totals_resident(ledger_whole_totals(ledger, event->device), VIEW_RESERVED).live;
    // A context that fails cannot be asked, so the reading before it has to do.
    bool is_read =
        process->reading.fresh || (event->kind == EVENT_CONTEXT && process->reading.precedes_context);
    if (event->kind == EVENT_CONTEXT)
        failure.event.memory = MEMORY_DEVICE;
    failure.has_used = is_read && (!process->reading.taken || event->layer == LAYER_POOL) &&
                       process->reading.device == event->device && failure.event.memory == MEMORY_DEVICE;
    process->reading.taken = true;
    failure.used = process->reading.used;
    TRY_MEMORY(vector_push(&process->kept, failure));
    process->any_open = failures->has_any = true;
    failures->count += failure.is_selected;
    return NULL;
}

/** @reach is the largest request that @success stands for: its own, or one that backed off to it. */
static bool gets_over(struct failure *failure, const struct event *success, uint64_t *reach)
{
    const struct event *failed = &failure->event;
    bool same_place = success->memory == failed->memory && success->device == failed->device;
    bool same_site = success->stack == failed->stack && failed->stack != NO_STACK;
    if (failure->awaits_retry && (same_site || (same_place && *reach > failed->size / 2))) {
        *reach = failed->size > *reach ? failed->size : *reach;
        return true;
    }
    if (!same_place)
        return false;
    if (success->size >= failed->size / REGAINED_PARTS_MAX)
        failure->regained += success->size;
    return same_site || failure->regained >= failed->size;
}

/** A backward pass has a thread of its own, and its failure is raised in the one that runs forward passes. */
static bool is_same_caller(const struct stacks *stacks, const struct event *failed,
                           const struct event *success)
{
    return failed->thread == success->thread ||
           (failed->layer == LAYER_POOL && failed->device == success->device &&
            (stacks_place(stacks, failed->stack)->phase & PHASE_BACKWARD) &&
            stacks_place(stacks, success->stack)->phase == PHASE_FORWARD);
}

/** What a pool serves from its cache says nothing of the driver, and a new segment nothing of a request. */
static bool may_recover(const struct stacks *stacks, const struct event *failed, const struct event *success)
{
    bool for_pool = failed->layer == LAYER_POOL || (failed->flags & EVENT_BACKS_POOL);
    if (!is_same_caller(stacks, failed, success) || for_pool != (success->layer == LAYER_POOL))
        return false;
    return !for_pool || (failed->memory == MEMORY_HOST) == (success->memory == MEMORY_HOST);
}

/** The work that was under way at an OOM cannot turn over all the memory that the process held. */
static void follow_workers(struct failure *failure, const struct event *success)
{
    const struct event *failed = &failure->event;
    if (success->hooked != failed->hooked || success->memory != failed->memory ||
        success->device != failed->device)
        return;
    uint64_t reach = success->size, enough = failure->held > failed->size ? failure->held : failed->size;
    if (!failure->seems_over)
        failure->seems_over = gets_over(failure, success, &reach);
    failure->awaits_retry = false;
    if (success->size >= enough / TURNOVER_PARTS_MAX)
        failure->turnover += success->size;
    failure->recovered = failure->turnover >= enough;
}

/** No allocation makes up for a launch that failed. Only another such call does, if it works. */
static bool is_repeated_by(const struct event *failed, const struct event *success)
{
    if (success->kind != failed->kind || success->thread != failed->thread)
        return false;
    return failed->kind == EVENT_CONTEXT ||
           (event_overhead_kind(success) == event_overhead_kind(failed) &&
            (success->stack == failed->stack ||
             (success->device == failed->device && success->label == failed->label)));
}

static void recover(struct process_failures *process, const struct stacks *stacks, const struct step *step)
{
    const struct event *success = step->event;
    process->any_open = false;
    process->reading.fresh = false;
    uint64_t reach = success->size;
    for (size_t i = process->kept.count; i--;) {
        struct failure *failure = &process->kept.items[i];
        if (failure->event.kind != EVENT_ALLOCATE || success->kind != EVENT_ALLOCATE) {
            failure->recovered |= is_repeated_by(&failure->event, success);
            failure->awaits_retry &= failure->event.kind == EVENT_ALLOCATE;
        } else if (!failure->recovered && failure->is_of_workers) {
            follow_workers(failure, success);
        } else if (!failure->recovered && may_recover(stacks, &failure->event, success)) {
            failure->recovered = awaits_report(failure, success) || gets_over(failure, success, &reach);
            failure->awaits_retry = false;
        }
        bool was_under_way = failure->is_of_workers && step->time - failure->time < NANOSECONDS_PER_SECOND;
        if (success->memory == failure->event.memory && success->device == failure->event.device &&
            success->kind == EVENT_ALLOCATE && !was_under_way)
            failure->went_on = step->time;
        process->any_open |= !failure->recovered;
    }
}

struct error *failures_observe(struct failures *failures, const struct stacks *stacks,
                               const struct filter *filter, const struct ledger *ledger,
                               const struct step *step)
{
    const struct event *event = step->event;
    if (event->kind == EVENT_USAGE)
        return keep_reading(failures, event);
    if (!event_is_request(event) || (event->flags & EVENT_NESTED) || !step_is_own(step))
        return NULL;
    // Only memory is our business, and giving some back gets over nothing.
    if (event->kind != EVENT_ALLOCATE &&
        (event->status ? !(event->flags & EVENT_OUT_OF_MEMORY) : event_overhead_bytes(event) < 0))
        return NULL;
    if (event->status != 0)
        return add_failure(failures, filter, ledger, step);

    if (event->process < failures->by_process.count && failures->by_process.items[event->process].any_open)
        recover(&failures->by_process.items[event->process], stacks, step);
    return NULL;
}

static int compare_steps(const void *left, const void *right)
{
    return COMPARE(((const struct failure *)left)->step, ((const struct failure *)right)->step);
}

static bool is_in_pass(const struct stacks *stacks, const struct failure *failure)
{
    return failure->event.layer == LAYER_POOL &&
           (stacks_place(stacks, failure->event.stack)->phase & (PHASE_FORWARD | PHASE_BACKWARD));
}

/** A search doubles until a try fails, or closes in on the limit after tries that it got over. */
static bool ends_search(const struct process_failures *process, const struct stacks *stacks,
                        const struct failure *last)
{
    for (const struct failure *earlier = process->kept.items; earlier < last; earlier++) {
        if (!earlier->recovered || (earlier->event.flags & EVENT_BACKS_POOL) ||
            !(earlier->event.flags & EVENT_OUT_OF_MEMORY) || (earlier->event.flags & EVENT_OPTIONAL) ||
            stack_is_optional(&earlier->stack))
            continue;
        bool closes_in = earlier->event.stack == last->event.stack && last->event.stack != NO_STACK &&
                         earlier->event.size > last->event.size;
        if (closes_in || (is_in_pass(stacks, earlier) && is_in_pass(stacks, last)))
            return true;
    }
    return last->is_probe;
}

static bool has_succeeded(const struct trace *trace, const struct failure *failure)
{
    const struct process_ending *ending = &trace->processes.items[failure->event.process].ending;
    return ending->has_status && !ending->status;
}

/** A search has its answer once its last try has failed, and may have nothing more to allocate. */
static void excuse_search(struct process_failures *process, const struct trace *trace)
{
    const struct failure *last = find_oom(process);
    if (!last || !has_succeeded(trace, last) || !ends_search(process, trace->stacks, last))
        return;
    VECTOR_FOR_EACH(failure, &process->kept) {
        failure->ends_search = failure_could_be_oom(failure);
        failure->recovered |= failure->ends_search;
    }
}

struct error *failures_finish(struct failures *failures, struct trace *trace)
{
    VECTOR_FOR_EACH(process, &failures->by_process) {
        VECTOR_FOR_EACH(failure, &process->kept) {
            TRY(stacks_resolve(trace->stacks, failure->event.stack, &failure->stack));
            failure->recovered |= !failure->awaits_retry && stack_is_optional(&failure->stack);
            failure->recovered |= failure->seems_over && has_succeeded(trace, failure);
        }
        excuse_search(process, trace);
        const struct failure *oom = find_oom(process);
        VECTOR_FOR_EACH(failure, &process->kept) {
            failure->is_oom = failure == oom;
            if (!failure->is_selected && !failure->is_oom)
                continue;
            failures->count += !failure->is_selected;
            TRY(trace_event_api(trace, &failure->event, &failure->api));
            if (failure->event.kind == EVENT_OVERHEAD)
                TRY(kernel_name(trace, failure->event.label, &failure->kernel));
            TRY(circumstances_of(trace, failure->event.stack, &failure->circumstances));
            TRY_MEMORY(vector_push(&failures->all, *failure));
        }
        vector_free(&process->kept);
    }
    vector_sort(&failures->all, compare_steps);
    return NULL;
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct failures *failures = state;
    if (step->block && step->block->size >= PROBE_BYTES_MIN)
        TRY(probes_observe(&failures->probes, step));
    // Until a call fails, as in most runs none does, an allocation has nothing to recover.
    if (step->block && !failures->has_any)
        return NULL;
    return failures_observe(failures, scan->trace->stacks, scan->filter, scan->ledger, step);
}

static struct error *finish(void *state, struct scan *scan)
{
    return failures_finish(state, scan->trace);
}

struct accumulator failures_accumulator(struct failures *failures)
{
    uint64_t wants = ON_REQUESTS | ON_EVENT(EVENT_FREE) | ON_EVENT(EVENT_USAGE) | EXCLUDED_TOO;
    return (struct accumulator){failures, wants, observe, .finish = finish};
}

const char *failure_purpose(const struct failure *failure)
{
    static const char *const purposes[OVERHEAD_KIND_COUNT] = {
        [OVERHEAD_OTHER] = "the driver's own use",
        [OVERHEAD_CODE] = "code",
        [OVERHEAD_LOCAL_MEMORY] = "local memory",
        [OVERHEAD_STREAM] = "a stream",
        [OVERHEAD_EVENT] = "an event",
        [OVERHEAD_GRAPH] = "a graph",
        [OVERHEAD_HEAP] = "the device heap",
        [OVERHEAD_BUFFERS] = "the runtime's buffers",
        [OVERHEAD_CACHE] = "a pool",
        [OVERHEAD_PLACEMENT] = "a pool",
    };
    const struct event *event = &failure->event;
    return event->kind == EVENT_ALLOCATE  ? NULL
           : event->kind == EVENT_CONTEXT ? "a context"
                                          : purposes[event_overhead_kind(event)];
}

int64_t failure_free_bytes(const struct failure *failure, const struct trace *trace)
{
    if (failure->event.flags & EVENT_KNOWS_FREE)
        return (int64_t)failure->event.handle;
    if (!failure->has_used || failure->event.device == NO_DEVICE)
        return -1;
    uint64_t capacity = trace->devices.items[failure->event.device].capacity;
    return capacity && failure->used <= capacity ? (int64_t)(capacity - failure->used) : -1;
}

void failures_free(struct failures *failures)
{
    VECTOR_FOR_EACH(process, &failures->by_process)
        vector_free(&process->kept);
    vector_free(&failures->by_process);
    vector_free(&failures->all);
    probes_free(&failures->probes);
}
