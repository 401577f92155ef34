#include "analyzer/findings/test_usage.h"

#include "analyzer/findings/dry_run/dry_run.h"
#include "analyzer/findings/dry_run/sizing.h"
#include "analyzer/stacks/libraries.h"
#include "analyzer/stacks/site.h"

// A block's slot has the number of its test, and beneath that what its pool added to the request.
#define PADDING_BITS 32

enum set_aside {
    SET_ASIDE_UNKNOWN,
    SET_ASIDE_NO,
    SET_ASIDE_YES,
};

struct amount {
    uint64_t bytes, count;
};

/** A stack's share of the peak is copied when the stack next changes, so a new peak costs nothing. */
struct holder {
    struct amount live, at_peak;
    uint64_t peaks; // `at_peak` is right only if this is still its GPU's.
};

static bool is_framework(const struct library *library)
{
    return library && (library->pool || (library->name && strcmp(library->name, TENSOR_OWNER) == 0));
}

/** Whether a library took the memory for itself, and a framework keeps the handle that owns it. */
static bool is_of_handle(const struct stack *stack)
{
    const struct library *owner = NULL;
    for (size_t i = 0; i < stack->count; i++) {
        const struct library *library = stack->frames[i]->library;
        if (is_framework(library))
            return owner && owner->modules && !owner->lenders && !owner->arena_remedy && !owner->runs_models;
        if (!owner && !library)
            return false;
        if (!owner && library->name)
            owner = library;
    }
    return false;
}

/** Whether only the first test to need it would allocate @block. */
static struct error *is_set_aside(struct test_usage *usage, struct stacks *stacks, const struct block *block,
                                  bool *result)
{
    uint32_t id = block->stack;
    if (id >= usage->set_asides.count)
        TRY_MEMORY(vector_resize(&usage->set_asides, id + 1));
    unsigned char *known = &usage->set_asides.items[id];
    if (*known == SET_ASIDE_UNKNOWN) {
        struct stack stack;
        TRY(stacks_resolve(stacks, id, &stack));
        bool is_once = stacks_place(stacks, id)->work == WORK_TUNING ||
                       (block->layer != LAYER_POOL && is_of_handle(&stack));
        for (size_t i = 0; i < stack.count; i++)
            is_once |= (stack.frames[i]->signs & (SIGN_WORKSPACE | SIGN_PREPARE)) != 0;
        *known = is_once ? SET_ASIDE_YES : SET_ASIDE_NO;
    }
    *result = *known == SET_ASIDE_YES;
    return NULL;
}

static struct error *count_block(struct test_usage *usage, const struct block *block, bool arrives)
{
    if ((size_t)block->device >= usage->gpus.count)
        TRY_MEMORY(vector_resize(&usage->gpus, (size_t)block->device + 1));
    struct test_gpu *gpu = &usage->gpus.items[block->device];
    struct holder *holder = map_insert(&usage->stacks, block->stack, (uint64_t)block->device);
    TRY_MEMORY(holder);
    if (holder->peaks != gpu->peaks)
        *holder = (struct holder){holder->live, holder->live, gpu->peaks};

    uint64_t bytes = block->size - (uint32_t)block->slots[usage->slot];
    holder->live.bytes += arrives ? bytes : -bytes;
    holder->live.count += arrives ? 1 : UINT64_MAX;
    gpu->bytes[TEST_LEAK] += arrives ? bytes : -bytes;
    if (gpu->bytes[TEST_LEAK] > gpu->bytes[TEST_PEAK]) {
        gpu->bytes[TEST_PEAK] = gpu->bytes[TEST_LEAK];
        gpu->peaks++;
    }
    return NULL;
}

static struct error *observe_copy(struct test_usage *usage, struct trace *trace, const struct event *copy)
{
    if (!trace->mock || usage->is_paused || usage->sizing || !event_is_read_back(copy))
        return NULL;
    struct stack stack;
    TRY(stacks_resolve(trace->stacks, copy->stack, &stack));
    usage->sizing = sizing_operator(&stack);
    usage->sized_at = stack.site->line;
    return NULL;
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct test_usage *usage = state;
    struct block *block = step->block;
    if (!usage->number)
        return NULL;
    if (!block)
        return observe_copy(usage, scan->trace, step->event);
    uint64_t *slot = &block->slots[usage->slot];
    if (step->change == CHANGE_ALLOCATED && !*slot && !usage->is_paused && block->device != NO_DEVICE &&
        !block->woken) {
        bool is_left_out;
        TRY(is_set_aside(usage, scan->trace->stacks, block, &is_left_out));
        uint64_t padding = event_padding(step->event);
        if (!is_left_out)
            *slot = (uint64_t)usage->number << PADDING_BITS | (padding >> PADDING_BITS ? 0 : padding);
    }
    bool is_own = *slot >> PADDING_BITS == usage->number;
    return is_own ? count_block(usage, block, step->change == CHANGE_ALLOCATED) : NULL;
}

struct accumulator test_usage_accumulator(struct test_usage *usage)
{
    *usage = (struct test_usage){.stacks = MAP_OF(struct holder)};
    return (struct accumulator){usage, ON_BLOCKS | ON_EVENT(EVENT_COPY) | ONLY_SELECTED, observe,
                                .slot = &usage->slot};
}

void test_usage_begin(struct test_usage *usage)
{
    usage->number++;
    usage->is_paused = false;
    usage->sizing = NULL;
    vector_free(&usage->gpus);
    map_free(&usage->stacks);
}

int32_t test_usage_fullest(const struct test_usage *usage, enum test_gauge gauge)
{
    int32_t fullest = NO_DEVICE;
    uint64_t most = 0;
    VECTOR_FOR_EACH(gpu, &usage->gpus) {
        if (gpu->bytes[gauge] > most) {
            most = gpu->bytes[gauge];
            fullest = (int32_t)(gpu - usage->gpus.items);
        }
    }
    return fullest;
}

struct error *test_usage_sites(const struct test_usage *usage, enum test_gauge gauge, int32_t device,
                               struct stacks *stacks, struct sites *result)
{
    const struct holder *holders = usage->stacks.values;
    for (size_t i = 0; i < usage->stacks.count; i++) {
        struct map_key key = usage->stacks.keys[i];
        bool has_changed = gauge == TEST_PEAK && holders[i].peaks == usage->gpus.items[device].peaks;
        struct amount amount = has_changed ? holders[i].at_peak : holders[i].live;
        if (key.second == (uint64_t)device && amount.count)
            TRY(sites_add(result, (struct site){.stack_id = (uint32_t)key.first,
                                                .bytes = amount.bytes,
                                                .count = amount.count}));
    }
    return sites_rank(result, stacks);
}

void test_usage_free(struct test_usage *usage)
{
    vector_free(&usage->gpus);
    map_free(&usage->stacks);
    vector_free(&usage->set_asides);
}
