#include "analyzer/findings/memory_kind.h"

// Most programs keep a few staging buffers, which are nobody's problem.
#define MATTERS_MIN (UINT64_C(64) << 20)

struct origin_tally {
    struct tally peak;
    uint64_t peak_step; // The peak that `peak` was counted for. A higher one discards it.
    uint64_t end_bytes, end_count;
};

static struct error *count_departure(struct kind_holders *holders, const struct scan *scan,
                                     const struct step *step)
{
    const struct block *block = step->block;
    if (!(block->views & VIEW_BIT(scan->filter->view)))
        return NULL;
    uint64_t peak_step =
        ledger_memory_totals(scan->ledger, block->memory)->views[scan->filter->view].peak_step;
    bool at_peak = block->serial <= peak_step, at_end = step->change == CHANGE_ENDED;
    if (!at_peak && !at_end)
        return NULL;

    const struct origin origin = origin_of_block(block);
    struct origin_tally *tally = origin_insert(&holders->tallies, &origin);
    TRY_MEMORY(tally);
    if (tally->peak_step != peak_step)
        tally->peak = (struct tally){.origin = origin};
    tally->peak_step = peak_step;
    tally->peak.bytes += at_peak ? block->size : 0;
    tally->peak.count += at_peak;
    tally->end_bytes += at_end ? block->size : 0;
    tally->end_count += at_end;
    return NULL;
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct memory_kinds *kinds = state;
    if (step->block->memory != MEMORY_PINNED && step->block->memory != MEMORY_MANAGED)
        return NULL;
    return count_departure(step->block->memory == MEMORY_PINNED ? &kinds->pinned : &kinds->managed, scan,
                           step);
}

static bool sites_are_equal(const struct sites *left, const struct sites *right)
{
    bool equal = left->ranked.count == right->ranked.count;
    for (size_t i = 0; equal && i < left->ranked.count; i++) {
        const struct site *one = &left->ranked.items[i], *other = &right->ranked.items[i];
        equal = one->bytes == other->bytes && one->count == other->count &&
                stack_compare(&one->stack, &other->stack) == 0;
    }
    return equal;
}

static bool groups_are_equal(const key_groups *left, const key_groups *right)
{
    bool equal = left->count == right->count;
    for (size_t i = 0; equal && i < left->count; i++) {
        const struct key_group *one = &left->items[i], *other = &right->items[i];
        equal = one->bytes == other->bytes && one->count == other->count &&
                memcmp(one->values, other->values, sizeof one->values) == 0;
    }
    return equal;
}

static struct error *list_sites(struct kind_holders *holders, enum memory_kind kind, const struct scan *scan)
{
    enum view view = scan->filter->view;
    struct kind_holding *peak = &holders->peak, *end = &holders->end;
    holders->counters = ledger_memory_totals(scan->ledger, kind)->views[view];
    const struct origin_tally *all = holders->tallies.values;
    for (size_t i = 0; i < holders->tallies.count; i++) {
        if (all[i].peak.count && all[i].peak_step == holders->counters.peak_step)
            TRY_MEMORY(vector_push(&peak->held, all[i].peak));
        const struct tally at_end = {all[i].peak.origin, all[i].end_bytes, .count = all[i].end_count};
        if (at_end.count)
            TRY_MEMORY(vector_push(&end->held, at_end));
    }
    TRY(sites_rank_tallies(&peak->sites, &peak->held, scan->trace->stacks));
    TRY(sites_rank_tallies(&end->sites, &end->held, scan->trace->stacks));
    holders->ends_at_peak = sites_are_equal(&peak->sites, &end->sites);
    bool is_alone =
        kind == MEMORY_MANAGED && !ledger_memory_totals(scan->ledger, MEMORY_DEVICE)->views[view].peak;
    holders->matters = peak->sites.bytes >= MATTERS_MIN && !is_alone;
    return NULL;
}

static struct error *finish(void *state, struct scan *scan)
{
    struct memory_kinds *kinds = state;
    TRY(list_sites(&kinds->pinned, MEMORY_PINNED, scan));
    return list_sites(&kinds->managed, MEMORY_MANAGED, scan);
}

struct accumulator memory_kinds_accumulator(struct memory_kinds *kinds, const struct filter *filter)
{
    kinds->pinned = kinds->managed = (struct kind_holders){.tallies = MAP_OF(struct origin_tally)};
    return (struct accumulator){kinds, filter_shows_kinds_apart(filter) ? ON_DEPARTED : 0, observe,
                                .finish = finish};
}

static struct error *group_holders(struct kind_holders *holders, struct trace *trace,
                                   const struct grouping *by)
{
    struct kind_holding *peak = &holders->peak, *end = &holders->end;
    TRY(group_by(trace, peak->held.items, peak->held.count, by, &peak->groups));
    TRY(group_by(trace, end->held.items, end->held.count, by, &end->groups));
    holders->ends_at_peak &= groups_are_equal(&peak->groups, &end->groups);
    return NULL;
}

struct error *memory_kinds_group(struct memory_kinds *kinds, struct trace *trace, const struct grouping *by)
{
    kinds->by = *by;
    if (!by->count)
        return NULL;
    TRY(group_holders(&kinds->pinned, trace, by));
    return group_holders(&kinds->managed, trace, by);
}

static void holding_free(struct kind_holding *holding)
{
    vector_free(&holding->held);
    sites_free(&holding->sites);
    vector_free(&holding->groups);
}

static void holders_free(struct kind_holders *holders)
{
    map_free(&holders->tallies);
    holding_free(&holders->peak);
    holding_free(&holders->end);
}

void memory_kinds_free(struct memory_kinds *kinds)
{
    holders_free(&kinds->pinned);
    holders_free(&kinds->managed);
}
