#include "analyzer/query/sites.h"

#include "analyzer/base/scoped.h"
#include "analyzer/stacks/site.h"

struct error *sites_add(struct sites *sites, struct site site)
{
    TRY_MEMORY(vector_push(&sites->ranked, site));
    sites->bytes += site.bytes;
    sites->count += site.count;
    sites->blocked += site.blocked;
    return NULL;
}

int stack_compare(const struct stack *left, const struct stack *right)
{
    for (size_t i = 0; i < left->count && i < right->count; i++)
        if (left->frames[i] != right->frames[i])
            return COMPARE(left->frames[i]->id, right->frames[i]->id);
    return COMPARE(left->count, right->count);
}

bool stack_intern(struct interner *interner, const struct stack *stack, uint32_t *number)
{
    // Equal frames are one object, so equal lists of pointers are equal stacks.
    const void *frames = stack->count ? (const void *)stack->frames : "";
    return intern_bytes(interner, frames, stack->count * sizeof(void *), number);
}

static int compare_frames(const void *first, const void *second)
{
    return stack_compare(&((const struct site *)first)->stack, &((const struct site *)second)->stack);
}

static int compare_ranks(const void *first, const void *second)
{
    const struct site *left = first, *right = second;
    if (left->blocked != right->blocked)
        return COMPARE(right->blocked, left->blocked);
    if (left->bytes != right->bytes)
        return COMPARE(right->bytes, left->bytes);
    if (left->count != right->count)
        return COMPARE(right->count, left->count);
    return COMPARE(left->stack_id, right->stack_id);
}

static void absorb(struct site *sum, const struct site *site)
{
    sum->bytes += site->bytes;
    sum->count += site->count;
    sum->blocked += site->blocked;
    sum->copies.in_graph += site->copies.in_graph;
    sum->copies.asynchronous += site->copies.asynchronous;
    sum->copies.tiny += site->copies.tiny;
    sum->copies.working_bytes += site->copies.working_bytes;
    sum->copies.working_time += site->copies.working_time;
    sum->copies.device_bytes += site->copies.device_bytes;
    sum->copies.device_time += site->copies.device_time;
}

static struct error *sum_by_site(struct sites *sites)
{
    SCOPED_VALUE(map_free) struct map numbers = MAP_OF(size_t); // Places in `by_site`, plus one.
    sites->by_site.count = 0;
    VECTOR_FOR_EACH(site, &sites->ranked) {
        size_t *number = map_insert(&numbers, site->stack.site->id, 0);
        TRY_MEMORY(number);
        if (*number) {
            absorb(&sites->by_site.items[*number - 1], site);
            continue;
        }
        TRY_MEMORY(vector_push(&sites->by_site, *site));
        *number = sites->by_site.count;
    }
    vector_sort(&sites->by_site, compare_ranks);
    return NULL;
}

struct error *sites_merge(struct sites *sites)
{
    vector_sort(&sites->ranked, compare_frames);
    size_t kept = 0;
    VECTOR_FOR_EACH(site, &sites->ranked) {
        if (kept && compare_frames(&sites->ranked.items[kept - 1], site) == 0)
            absorb(&sites->ranked.items[kept - 1], site);
        else
            sites->ranked.items[kept++] = *site;
    }
    sites->ranked.count = kept;
    vector_sort(&sites->ranked, compare_ranks);
    return sum_by_site(sites);
}

struct error *sites_rank(struct sites *sites, struct stacks *stacks)
{
    VECTOR_FOR_EACH(site, &sites->ranked)
        TRY(stacks_resolve(stacks, site->stack_id, &site->stack));
    return sites_merge(sites);
}

struct error *sites_rank_tallies(struct sites *sites, const tallies *held, struct stacks *stacks)
{
    VECTOR_FOR_EACH(tally, held)
        TRY(sites_add(sites, (struct site){tally->origin.stack, tally->bytes, .count = tally->count}));
    return sites_rank(sites, stacks);
}

void sites_free(struct sites *sites)
{
    vector_free(&sites->ranked);
    vector_free(&sites->by_site);
    *sites = (struct sites){0};
}
