#include "analyzer/findings/oom/lead_up.h"

#include "analyzer/stacks/site.h"

// PyTorch leaves a remainder of up to this with a block that is larger, so equal tensors differ by as much.
#define UNSPLIT_MAX (UINT64_C(1) << 20)

// Shapes vary if more than one part in so many of the bytes differ from the step before.
#define VARYING_PARTS 20

#define SHORT_RUN_STEPS 6

struct first_block {
    uint64_t number, size;
};

void lead_up_start(struct lead_up *lead_up, const struct process_iterations *iterations, uint64_t oom)
{
    *lead_up = (struct lead_up){iterations, iterations_number_at(iterations, oom), UINT64_MAX, UINT64_MAX,
                                .firsts = MAP_OF(struct first_block)};
    const struct iteration *previous =
        lead_up->number > 1 ? iterations_get(iterations, lead_up->number - 1) : NULL;
    if (previous && previous->number == lead_up->number - 1) {
        lead_up->previous_after = previous->after;
        lead_up->final_after = iterations_get(iterations, lead_up->number)->after;
    }
}

static unsigned phase_of(const struct block *block)
{
    return block->is_tensor ? block->tensor.phase : 0;
}

static bool are_alike(uint64_t left, uint64_t right)
{
    uint64_t least = left < right ? left : right, most = left + right - least;
    return most - least <= (least > UNSPLIT_MAX ? UNSPLIT_MAX : 0);
}

static struct error *compare_shapes(struct lead_up *lead_up, const struct step *step)
{
    const struct block *block = step->block;
    uint64_t number = iterations_number_at(lead_up->iterations, step->number);
    if (!number || (phase_of(block) & (PHASE_BACKWARD | PHASE_UPDATE)))
        return NULL;
    struct first_block *first = map_insert(&lead_up->firsts, block->stack, 0);
    TRY_MEMORY(first);
    if (first->number == number)
        return NULL;
    if (first->number) {
        lead_up->compared += block->size;
        lead_up->differing += are_alike(first->size, block->size) ? 0 : block->size;
    }
    if (first->number && first->number + 1 == number && number == lead_up->number) {
        lead_up->previous_size += first->size;
        lead_up->final_size += block->size;
    }
    *first = (struct first_block){number, block->size};
    return NULL;
}

struct error *lead_up_observe(struct lead_up *lead_up, const struct step *step)
{
    bool arrives = step->change == CHANGE_ALLOCATED;
    uint64_t live = lead_up->live += arrives ? step->block->size : -step->block->size;
    if (step->number <= lead_up->final_after)
        lead_up->final_base = live;
    if (!arrives)
        return NULL;
    lead_up->has_passes |= phase_of(step->block) & PHASE_BACKWARD;
    lead_up->peak = live > lead_up->peak ? live : lead_up->peak;
    if (step->number > lead_up->previous_after && step->number <= lead_up->final_after) {
        if (!lead_up->rises.count || live > lead_up->rises.items[lead_up->rises.count - 1].live)
            TRY_MEMORY(vector_push(&lead_up->rises, (struct rise){step->number, live}));
        if (!(phase_of(step->block) & PHASE_UPDATE) && live > lead_up->passes_peak)
            lead_up->passes_peak = live;
    }
    return compare_shapes(lead_up, step);
}

static int compare_latest_first(const void *left, const void *right)
{
    return COMPARE(((const struct rise *)right)->step, ((const struct rise *)left)->step);
}

/** Take the last whole step again, with what it left behind there from its start. */
static struct error *repeat_step(struct lead_up *lead_up, const struct block *const *live, size_t count)
{
    // Only the first step leaves more than it found: the optimizer's state, and gradients that are kept.
    if (lead_up->number != 2)
        return NULL;
    SCOPED_VALUE(vector_free) VECTOR(struct rise) kept = {0};
    for (size_t i = 0; i < count; i++)
        if (live[i]->serial > lead_up->previous_after && live[i]->serial <= lead_up->final_after &&
            (phase_of(live[i]) & (PHASE_BACKWARD | PHASE_UPDATE)))
            TRY_MEMORY(vector_push(&kept, (struct rise){live[i]->serial, live[i]->size}));
    vector_sort(&kept, compare_latest_first);

    uint64_t later = 0;
    size_t next = 0;
    for (size_t i = lead_up->rises.count; i--;) {
        const struct rise *rise = &lead_up->rises.items[i];
        for (; next < kept.count && kept.items[next].step > rise->step; next++)
            later += kept.items[next].live;
        if (rise->live + later > lead_up->repeated_peak)
            lead_up->repeated_peak = rise->live + later;
    }
    return NULL;
}

static struct error *find_piles(struct lead_up *lead_up, struct stacks *stacks,
                                const struct block *const *live, size_t count)
{
    struct pile {
        uint64_t bytes;
        uint32_t stack;
        unsigned steps; // A bit for each, from the first.
    };
    if (lead_up->number < 3 || lead_up->number > SHORT_RUN_STEPS || !lead_up->has_passes)
        return NULL;
    SCOPED_VALUE(map_free) struct map piles = MAP_OF(struct pile);
    for (size_t i = 0; i < count; i++) {
        uint64_t number = iterations_number_at(lead_up->iterations, live[i]->serial);
        if (!number || number >= lead_up->number)
            continue;
        const struct call_site *site;
        TRY(site_of(stacks, live[i]->stack, &site));
        struct pile *pile = map_insert(&piles, site->id, 0);
        TRY_MEMORY(pile);
        *pile = (struct pile){pile->bytes + live[i]->size, live[i]->stack, pile->steps | 1u << (number - 1)};
    }
    uint64_t most = 0;
    for (size_t i = 0; i < piles.count; i++) {
        const struct pile *pile = (const struct pile *)piles.values + i;
        if (pile->steps != (1u << (lead_up->number - 1)) - 1)
            continue;
        lead_up->piled += pile->bytes;
        if (pile->bytes > most) {
            most = pile->bytes;
            lead_up->piling_stack = pile->stack;
        }
    }
    return NULL;
}

struct error *lead_up_close(struct lead_up *lead_up, struct stacks *stacks, const struct block *const *live,
                            size_t count)
{
    TRY(repeat_step(lead_up, live, count));
    return find_piles(lead_up, stacks, live, count);
}

bool lead_up_shapes_vary(const struct lead_up *lead_up)
{
    return lead_up->differing > lead_up->compared / VARYING_PARTS;
}

uint64_t lead_up_peak(const struct lead_up *lead_up, uint64_t request)
{
    uint64_t wanted = request > UINT64_MAX - lead_up->live ? UINT64_MAX : lead_up->live + request;
    uint64_t peak = wanted > lead_up->peak ? wanted : lead_up->peak;
    return !lead_up_shapes_vary(lead_up) && lead_up->repeated_peak > peak ? lead_up->repeated_peak : peak;
}

uint64_t lead_up_scaled_peak(const struct lead_up *lead_up)
{
    uint64_t peak =
        lead_up->repeated_peak > lead_up->passes_peak ? lead_up->repeated_peak : lead_up->passes_peak;
    if (!lead_up_shapes_vary(lead_up) || !lead_up->previous_size || peak <= lead_up->final_base)
        return 0;
    unsigned __int128 rise = peak - lead_up->final_base;
    return lead_up->final_base + (uint64_t)(rise * lead_up->final_size / lead_up->previous_size);
}

void lead_up_free(struct lead_up *lead_up)
{
    vector_free(&lead_up->rises);
    map_free(&lead_up->firsts);
}
