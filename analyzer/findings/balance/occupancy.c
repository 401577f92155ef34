#include "analyzer/findings/balance/occupancy.h"

#include "analyzer/base/text.h"

// A rise beyond this is more likely another program's memory than a context.
#define CONTEXT_BYTES_MAX (INT64_C(1) << 30)
// Keeps the estimates quick, and is more ranks than share a GPU.
#define COHORT_MAX 256

struct export
{
    int32_t device;
    struct loan loan;
};

struct error *occupancy_start(struct occupancy *occupancy, const struct trace *trace)
{
    *occupancy = (struct occupancy){.trace = trace, .users = MAP_OF(char), .exports = MAP_OF(struct export)};
    TRY_MEMORY(vector_resize(&occupancy->gpus, trace->devices.count) &&
               vector_resize(&occupancy->roundings, trace->devices.count) &&
               vector_resize(&occupancy->open_contexts, trace->processes.count));
    return NULL;
}

static inline struct error *note_use(struct occupancy *occupancy, int32_t device, uint32_t process)
{
    if (device == NO_DEVICE || occupancy->gpus.items[device].last_user == process + 1)
        return NULL;
    occupancy->gpus.items[device].last_user = process + 1;
    TRY_MEMORY(map_insert(&occupancy->users, (uint64_t)device, process));
    return NULL;
}

bool occupancy_is_stray(const struct occupancy *occupancy, int32_t device, uint32_t process)
{
    return !map_find(&occupancy->users, (uint64_t)device, process);
}

static struct error *open_context(struct occupancy *occupancy, const struct step *step)
{
    const struct event *event = step->event;
    struct gpu_occupancy *gpu = &occupancy->gpus.items[event->device];
    struct context_place place = {event->device, gpu->contexts.count};
    struct context context = {event->process, event->stack, event->owner,
                              event->time,    step->number, .departure = NOT_DEPARTED};
    TRY_MEMORY(vector_push(&gpu->contexts, context) &&
               vector_push(&occupancy->open_contexts.items[event->process], place));
    return NULL;
}

static void close_contexts(struct occupancy *occupancy, const struct step *step)
{
    bool ended = step->event->kind == EVENT_PROCESS_END;
    context_places *open = &occupancy->open_contexts.items[step->event->process];
    size_t kept = 0;
    VECTOR_FOR_EACH(place, open) {
        struct gpu_occupancy *gpu = &occupancy->gpus.items[place->device];
        struct context *context = &gpu->contexts.items[place->index];
        if (ended || context->owner == step->event->owner) {
            context->departure = (struct departure){step->number, ended};
            gpu->context_bytes -= context->bytes;
            gpu->last_closing = step->number;
        } else {
            open->items[kept++] = *place;
        }
    }
    open->count = kept;
    VECTOR_FOR_EACH(gpu, &occupancy->gpus) {
        charges_close(&gpu->charges, step);
        if (ended)
            charges_close(&gpu->slacks, step);
    }
}

static struct error *place_block(struct occupancy *occupancy, size_t device, const struct event *event)
{
    struct rounding *rounding = &occupancy->gpus.items[device].rounding;
    TRY(rounding_place(rounding, event));
    occupancy->roundings.items[device] = rounding_bytes(rounding);
    return NULL;
}

static struct error *add_placement(struct occupancy *occupancy, const struct step *step)
{
    struct event slack = *step->event;
    struct step made = *step;
    made.event = &slack;
    bool arrives = event_overhead_bytes(&slack) > 0;
    uint64_t bytes = page_slack(arrives ? slack.size : -slack.size);
    slack.size = arrives ? bytes : -bytes;
    TRY(charges_apply(&occupancy->gpus.items[slack.device].slacks, &made));
    return place_block(occupancy, (size_t)slack.device, step->event);
}

static struct error *add_charge(struct occupancy *occupancy, const struct step *step)
{
    const struct event *event = step->event;
    if (event_overhead_kind(event) == OVERHEAD_PLACEMENT)
        return add_placement(occupancy, step);
    struct gpu_occupancy *gpu = &occupancy->gpus.items[event->device];
    uint64_t before = gpu->charges.bytes;
    TRY(charges_apply(&gpu->charges, step));
    gpu->last_change = step->number;
    if (event->label) // A process that runs kernels there uses the GPU.
        TRY(note_use(occupancy, event->device, event->process));
    const context_places *open = &occupancy->open_contexts.items[event->process];
    for (size_t i = open->count; i--;) {
        struct context *context =
            &occupancy->gpus.items[open->items[i].device].contexts.items[open->items[i].index];
        if (context->owner == event->owner) {
            int64_t charged = (int64_t)(context->charged + gpu->charges.bytes - before);
            context->charged = charged > 0 ? (uint64_t)charged : 0;
            break;
        }
    }
    return NULL;
}

/** What the trace itself explains, but for rounding. */
static uint64_t known_bytes(const struct gpu_occupancy *gpu)
{
    return gpu->reserved + gpu->context_bytes + gpu->charges.bytes;
}

/** Call it after whatever may have filled @device further. */
static inline void note_level(struct occupancy *occupancy, int32_t device, const struct ledger *ledger,
                              const struct step *step)
{
    struct gpu_occupancy *gpu = &occupancy->gpus.items[device];
    uint64_t level =
        known_bytes(gpu) + (rounding_is_borne_out(&gpu->rounding) ? occupancy->roundings.items[device] : 0);
    if (level <= gpu->most)
        return;
    gpu->most = level;
    gpu->fullest_step = step->number;
    if (occupancy->fullest)
        live_set_mark(occupancy->fullest, device, ledger, step);
}

/** A context that has closed since that reading may have taken all that was unexplained with it. */
static int64_t rest_before(const struct gpu_occupancy *gpu, uint64_t time)
{
    for (size_t i = gpu->readings.count; i--;)
        if (gpu->readings.items[i].time <= time)
            return gpu->readings.items[i].step > gpu->last_closing ? gpu->readings.items[i].rest : 0;
    return 0;
}

static bool is_in_cohort(const struct context *context)
{
    return context->measured && context->departure.step == UINT64_MAX;
}

/** Share the rise of the device's figure equally among the contexts that were being created at once. */
static void estimate_context(struct gpu_occupancy *gpu, size_t index, const struct reading *reading)
{
    struct cohort *cohort = &gpu->cohort;
    struct context *contexts = gpu->contexts.items;
    if (contexts[index].began >= cohort->last_time || gpu->contexts.count - cohort->first > COHORT_MAX)
        *cohort = (struct cohort){index, rest_before(gpu, contexts[index].began), 0};
    cohort->first = index < cohort->first ? index : cohort->first;
    cohort->last_time = reading->time;
    contexts[index].measured = true;

    int64_t members = 0;
    for (size_t i = cohort->first; i < gpu->contexts.count; i++) {
        members += is_in_cohort(&contexts[i]);
        gpu->context_bytes -= is_in_cohort(&contexts[i]) ? contexts[i].bytes : 0;
    }
    int64_t rise = (int64_t)(reading->used - known_bytes(gpu) - (uint64_t)cohort->rest);
    int64_t each = rise > 0 && members ? rise / members : 0;
    for (size_t i = cohort->first; i < gpu->contexts.count; i++) {
        if (is_in_cohort(&contexts[i])) {
            contexts[i].bytes = (uint64_t)(each < CONTEXT_BYTES_MAX ? each : CONTEXT_BYTES_MAX);
            gpu->context_bytes += contexts[i].bytes;
        }
    }
}

static struct error *add_reading(struct occupancy *occupancy, const struct step *step)
{
    const struct event *event = step->event;
    struct gpu_occupancy *gpu = &occupancy->gpus.items[event->device];
    // Their share was sampled a moment earlier, and may have shrunk since.
    struct neighbour_share neighbours = event_neighbours(event);
    uint64_t room = event->size > gpu->reserved ? event->size - gpu->reserved : 0;
    neighbours.bytes = neighbours.bytes < room ? neighbours.bytes : room;
    struct reading reading = {step->number,
                              event->time,
                              event->size - neighbours.bytes,
                              gpu->reserved,
                              gpu->last_change,
                              rounding_bytes(&gpu->rounding),
                              .reason = (enum usage_reason)event->handle,
                              .neighbours = neighbours};
    const context_places *open = &occupancy->open_contexts.items[event->process];
    if (reading.reason == USAGE_CONTEXT && open->count &&
        open->items[open->count - 1].device == event->device)
        estimate_context(gpu, open->items[open->count - 1].index, &reading);
    reading.rest = (int64_t)(reading.used - known_bytes(gpu));
    // Before the first reading, a device that has pages had whole ones in use.
    struct reading last =
        gpu->readings.count ? gpu->readings.items[gpu->readings.count - 1] : (struct reading){0};
    if (reading.reason != USAGE_CONTEXT)
        rounding_weigh(&gpu->rounding, (int64_t)(reading.rounding - last.rounding),
                       (int64_t)((uint64_t)reading.rest - (uint64_t)last.rest));
    TRY_MEMORY(vector_push(&gpu->readings, reading));
    return NULL;
}

/** A key may be used again, and then means the latest export. A pool keeps the memory of its own blocks. */
static struct error *add_share(struct occupancy *occupancy, const struct block *block,
                               const struct step *step)
{
    const struct event *event = step->event;
    uintptr_t host = (uintptr_t)occupancy->trace->processes.items[event->process].host;
    if (!(event->flags & EVENT_IMPORTED)) {
        if (!block_takes_capacity(block))
            return NULL;
        struct export *export = map_insert(&occupancy->exports, host, event->handle);
        TRY_MEMORY(export);
        *export = (struct export){
            block->device,
            {.lender = event->process, .block = block->watch, .stack = block->stack, .size = block->size}};
        return NULL;
    }
    const struct export *export = map_find(&occupancy->exports, host, event->handle);
    if (!export)
        return NULL;
    struct loan loan = export->loan;
    loan.borrower = event->process;
    loan.import = block->watch;
    loan.import_stack = block->stack;
    loan.step = step->number;
    TRY_MEMORY(vector_push(&occupancy->gpus.items[export->device].loans, loan));
    return NULL;
}

/** Out of line, so that the allocations and frees that do not need it stay cheap. */
__attribute__((noinline)) static struct error *
observe_event(struct occupancy *occupancy, const struct ledger *ledger, const struct step *step)
{
    const struct event *event = step->event;
    if (!occupancy->first_call)
        occupancy->first_call = event->hooked;
    switch (event->kind) {
    case EVENT_CONTEXT:
        return event_counts(event) && event->device != NO_DEVICE ? open_context(occupancy, step) : NULL;
    case EVENT_TEARDOWN:
    case EVENT_PROCESS_END:
        if (event_counts(event))
            close_contexts(occupancy, step);
        for (size_t device = 0; event->kind == EVENT_PROCESS_END && device < occupancy->gpus.count; device++)
            TRY(place_block(occupancy, device, event));
        return NULL;
    case EVENT_USAGE:
    case EVENT_OVERHEAD:
        if (event->device == NO_DEVICE || !event_counts(event))
            return NULL;
        TRY(event->kind == EVENT_USAGE ? add_reading(occupancy, step) : add_charge(occupancy, step));
        note_level(occupancy, event->device, ledger, step);
        return NULL;
    case EVENT_SHARE:
        if (!event_counts(event) || !ledger_just_shared(ledger))
            return NULL;
        return add_share(occupancy, ledger_just_shared(ledger), step);
    case EVENT_COPY:
        TRY(note_use(occupancy, event->source.device, event->process));
        return note_use(occupancy, event->destination.device, event->process);
    case EVENT_ALLOCATE:
        return memory_is_on_gpu(event->memory) ? note_use(occupancy, event->device, event->process) : NULL;
    default:
        return NULL;
    }
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct occupancy *occupancy = state;
    const struct block *block = step->block;
    if (step->change != CHANGE_NONE && block_takes_capacity(block)) {
        struct gpu_occupancy *gpu = &occupancy->gpus.items[block->device];
        bool arrives = step->change == CHANGE_ALLOCATED;
        gpu->reserved += arrives ? block->size : -block->size;
        gpu->last_change = step->number;
        TRY(rounding_follow(&gpu->rounding, block, arrives));
        occupancy->roundings.items[block->device] = rounding_bytes(&gpu->rounding);
        if (arrives)
            note_level(occupancy, block->device, scan->ledger, step);
        if (gpu->last_user == block->process + 1)
            return NULL;
    }
    return step_is_own(step) ? observe_event(occupancy, scan->ledger, step) : NULL;
}

static int compare_sizes(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/**
 * A rise also holds what other processes' kernels took meanwhile, and the contexts of one GPU are much alike.
 */
static struct error *cap_at_median(struct gpu_occupancy *gpu)
{
    SCOPED_VALUE(vector_free) VECTOR(uint64_t) sizes = {0};
    VECTOR_FOR_EACH(context, &gpu->contexts)
        TRY_MEMORY(!context->bytes || vector_push(&sizes, context->bytes));
    if (!sizes.count)
        return NULL;
    vector_sort(&sizes, compare_sizes);
    uint64_t median = sizes.items[(sizes.count - 1) / 2];
    VECTOR_FOR_EACH(context, &gpu->contexts)
        context->bytes = context->bytes < median ? context->bytes : median;
    return NULL;
}

static struct error *finish(void *state, struct scan *scan)
{
    struct occupancy *occupancy = state;
    VECTOR_FOR_EACH(gpu, &occupancy->gpus) {
        TRY(cap_at_median(gpu));
        VECTOR_FOR_EACH(loan, &gpu->loans) {
            loan->freed = ledger_departure(scan->ledger, loan->block);
            loan->closed = ledger_departure(scan->ledger, loan->import);
        }
    }
    return NULL;
}

struct accumulator occupancy_accumulator(struct occupancy *occupancy)
{
    return (struct accumulator){occupancy, ON_EVERY_STEP | EXCLUDED_TOO, observe, .finish = finish};
}

const struct reading *occupancy_reading_at(const struct gpu_occupancy *gpu, uint64_t step)
{
    for (size_t i = gpu->readings.count; i--;)
        if (gpu->readings.items[i].step <= step)
            return &gpu->readings.items[i];
    return NULL;
}

enum vendor occupancy_vendor(const struct occupancy *occupancy)
{
    if (text_after(occupancy->first_call, "hip") || text_after(occupancy->first_call, "hsa"))
        return VENDOR_AMD;
    return text_after(occupancy->first_call, "cu") ? VENDOR_NVIDIA : VENDOR_UNKNOWN;
}

const char *occupancy_runtime(const struct occupancy *occupancy)
{
    return occupancy_vendor(occupancy) == VENDOR_AMD ? "hip" : "cuda";
}

void occupancy_free(struct occupancy *occupancy)
{
    VECTOR_FOR_EACH(gpu, &occupancy->gpus) {
        vector_free(&gpu->readings);
        vector_free(&gpu->contexts);
        vector_free(&gpu->loans);
        charges_free(&gpu->charges);
        charges_free(&gpu->slacks);
        rounding_free(&gpu->rounding);
    }
    VECTOR_FOR_EACH(open, &occupancy->open_contexts)
        vector_free(open);
    vector_free(&occupancy->gpus);
    vector_free(&occupancy->roundings);
    vector_free(&occupancy->open_contexts);
    map_free(&occupancy->users);
    map_free(&occupancy->exports);
}
