#include "analyzer/findings/balance/balance.h"

#include "analyzer/stacks/owners.h"

struct draft {
    struct balance *balance;
    struct trace *trace;
    int32_t device;
    const struct occupancy *occupancy;
    const struct gpu_occupancy *gpu;
    uint64_t step;
    struct map holders; // By process.

    // Where the contexts' estimates exceed what a later reading leaves for them, they shrink in this ratio.
    uint64_t room, claimed;
    uint64_t rounding;
};

static void draft_free(struct draft *draft)
{
    map_free(&draft->holders);
}

static struct error *find_owner(struct draft *draft, uint32_t stack_id, struct owner **result)
{
    struct stack stack;
    TRY(stacks_resolve(draft->trace->stacks, stack_id, &stack));
    const char *name = owner_name(draft->trace, &stack);
    struct balance *balance = draft->balance;
    size_t place = 0;
    while (place < balance->owners.count && strcmp(balance->owners.items[place].name, name) != 0)
        place++;
    if (place == balance->owners.count)
        TRY_MEMORY(vector_push(&balance->owners, (struct owner){.name = name}));
    *result = &balance->owners.items[place];
    return NULL;
}

static int compare_owners(const void *first, const void *second)
{
    const struct owner *left = first, *right = second;
    return left->bytes != right->bytes ? COMPARE(right->bytes, left->bytes) : strcmp(left->name, right->name);
}

/** One library may use what another made a pool reserve, so only the total of what is cached is exact. */
static void share_cache(struct balance *balance, uint64_t allocated)
{
    balance->cached = balance->reserved > allocated ? balance->reserved - allocated : 0;
    uint64_t left = balance->cached;
    VECTOR_FOR_EACH(owner, &balance->owners) {
        uint64_t unused = owner->bytes > owner->allocated ? owner->bytes - owner->allocated : 0;
        owner->cached = unused < left ? unused : left;
        left -= owner->cached;
    }
}

static struct error *add_owners(struct draft *draft, const struct instant *instant)
{
    struct balance *balance = draft->balance;
    uint64_t allocated = 0;
    VECTOR_FOR_EACH(tally, &instant->on_device) {
        struct owner *owner = NULL;
        TRY(find_owner(draft, tally->origin.stack, &owner));
        struct holder *holder = map_insert(&draft->holders, tally->origin.process, 0);
        TRY_MEMORY(holder);
        if (tally->origin.views & VIEW_BIT(VIEW_RESERVED)) {
            holder->reserved += tally->bytes;
            owner->bytes += tally->bytes;
            balance->reserved += tally->bytes;
        }
        if (tally->origin.views & VIEW_BIT(VIEW_ALLOCATED)) {
            owner->allocated += tally->bytes;
            allocated += tally->bytes;
        }
    }
    vector_sort(&balance->owners, compare_owners);
    while (balance->owners.count && !balance->owners.items[balance->owners.count - 1].bytes)
        balance->owners.count--;
    share_cache(balance, allocated);
    return NULL;
}

/** The last one before the instant, unless the allocation that made the instant was followed by its own. */
static const struct reading *find_reading(const struct draft *draft, const struct instant *instant)
{
    const struct reading *found = NULL;
    VECTOR_FOR_EACH(reading, &draft->gpu->readings) {
        if (reading->step > draft->step) {
            bool own = instant->kind == INSTANT_PEAK && reading->reason == USAGE_ALLOCATION &&
                       reading->last_change <= draft->step;
            return own ? reading : found;
        }
        found = reading;
    }
    return found;
}

static uint64_t bytes_of(const struct draft *draft, const struct context *context)
{
    if (draft->claimed <= draft->room)
        return context->bytes;
    return (uint64_t)((unsigned __int128)context->bytes * draft->room / draft->claimed);
}

static uint64_t context_bytes_at(const struct draft *draft, uint64_t step)
{
    uint64_t bytes = 0;
    VECTOR_FOR_EACH(context, &draft->gpu->contexts)
        bytes += context_is_open(context, step) ? bytes_of(draft, context) : 0;
    return bytes;
}

/** What a reading leaves unexplained is taken to stay as it is until the next. */
static struct error *explain(struct draft *draft, const struct instant *instant,
                             const struct reading *reading)
{
    SCOPED_VALUE(lingerings_free) struct lingerings lingering = {0};
    TRY(lingerings_find(&lingering, draft->gpu, reading->step, draft->trace->stacks));
    uint64_t known = reading->reserved + charges_bytes_at(&draft->gpu->charges, reading->step);
    if (rounding_is_borne_out(&draft->gpu->rounding)) {
        uint64_t computed = instant->has_rounding ? instant->rounding : reading->rounding;
        uint64_t excess = reading->rounding - reading_rounding(reading);
        known += reading_rounding(reading);
        draft->rounding = computed > excess ? computed - excess : 0;
    }
    draft->claimed = context_bytes_at(draft, reading->step);
    draft->room = reading->used > known ? reading->used - known : 0;

    struct balance *balance = draft->balance;
    balance->has_used = true;
    balance->reading_time = reading->time;
    balance->unexplained =
        (int64_t)(reading->used - known - lingering.bytes - context_bytes_at(draft, reading->step));
    return NULL;
}

static struct error *add_contexts(struct draft *draft)
{
    VECTOR_FOR_EACH(context, &draft->gpu->contexts) {
        if (!context_is_open(context, draft->step))
            continue;
        struct holder *holder = map_insert(&draft->holders, context->process, 0);
        TRY_MEMORY(holder);
        holder->contexts += bytes_of(draft, context);
        TRY(context_groups_add(&draft->balance->contexts, context, bytes_of(draft, context),
                               occupancy_is_stray(draft->occupancy, draft->device, context->process)));
    }
    return context_groups_rank(&draft->balance->contexts, draft->trace->stacks);
}

static struct error *add_driver(struct draft *draft, const struct instant *instant)
{
    VECTOR_FOR_EACH(charge, &draft->gpu->charges.all) {
        if (!is_there_at(draft->step, charge->step, charge->departure))
            continue;
        struct holder *holder = map_insert(&draft->holders, charge->process, 0);
        TRY_MEMORY(holder);
        holder->driver += charge->bytes;
    }
    struct driver_items *items = &draft->balance->driver;
    TRY(driver_items_add_charges(items, draft->trace, &draft->gpu->charges, draft->step));
    TRY(driver_items_add_rounding(items, draft->trace, &instant->on_device, &draft->gpu->slacks, draft->step,
                                  draft->rounding));
    driver_items_rank(items);
    return NULL;
}

static int compare_holders(const void *first, const void *second)
{
    const struct holder *left = first, *right = second;
    int order = COMPARE(holder_bytes(right), holder_bytes(left));
    return order ? order : COMPARE(left->process, right->process);
}

static struct error *add_holders(struct draft *draft)
{
    struct holder *holders = draft->holders.values;
    for (size_t i = 0; i < draft->holders.count; i++) {
        holders[i].process = (uint32_t)draft->holders.keys[i].first;
        TRY_MEMORY(vector_push(&draft->balance->holders, holders[i]));
    }
    vector_sort(&draft->balance->holders, compare_holders);
    return NULL;
}

static void total(struct balance *balance, const struct reading *reading)
{
    uint64_t explained = balance_explained(balance);
    if (balance->unexplained < 0 && -(uint64_t)balance->unexplained > explained)
        balance->unexplained = (int64_t)-explained;
    balance->used = explained + (uint64_t)balance->unexplained;
    balance->carried = balance->used != reading->used;
    balance->neighbours = reading->neighbours;
    balance->used += reading->neighbours.bytes;
}

struct error *balance_build(struct balance *balance, struct trace *trace, int32_t device,
                            const struct instant *instant, const struct occupancy *occupancy)
{
    SCOPED_VALUE(draft_free)
    struct draft draft = {
        .balance = balance,
        .trace = trace,
        .device = device,
        .occupancy = occupancy,
        .gpu = &occupancy->gpus.items[device],
        .step = instant->kind == INSTANT_END ? AT_EXIT : instant->last_step,
        .holders = MAP_OF(struct holder),
    };
    balance->exists = true;
    // Processes end at different times, so no reading stands for the end.
    const struct reading *reading = instant->kind == INSTANT_END ? NULL : find_reading(&draft, instant);
    if (reading)
        TRY(explain(&draft, instant, reading));
    TRY(add_owners(&draft, instant));
    TRY(add_contexts(&draft));
    TRY(add_driver(&draft, instant));
    TRY(add_holders(&draft));
    TRY(lingerings_find(&balance->still_mapped, draft.gpu, draft.step, trace->stacks));
    TRY(lingerings_find(&balance->still_mapped_at_exit, draft.gpu, AT_EXIT, trace->stacks));
    if (reading)
        total(balance, reading);
    return NULL;
}

void balance_free(struct balance *balance)
{
    vector_free(&balance->owners);
    vector_free(&balance->holders);
    context_groups_free(&balance->contexts);
    driver_items_free(&balance->driver);
    lingerings_free(&balance->still_mapped);
    lingerings_free(&balance->still_mapped_at_exit);
}
