#include "analyzer/findings/comparison/budget.h"

const char *budget_name(enum budget_kind kind)
{
    static const char *const names[BUDGET_COUNT] = {"peak", "live_at_exit", "leak", "growth"};
    return names[kind];
}

struct error *budget_require_whole(const struct footprint *footprint)
{
    if (footprint->lossy)
        return error_format(
            "%s: events were dropped or lost, so no budget can be checked; `report` says more",
            footprint->path);
    // A window in which nothing happens still holds what was live when it opened.
    if (!footprint->events && !footprint->part)
        return error_format("%s: no event was recorded, so no budget can be checked", footprint->path);
    VECTOR_FOR_EACH(gap, &footprint->incomplete)
        if (!footprint->devices.count && !footprint->leaks.count && strcmp(gap->kind, GAP_UNRECORDED) == 0)
            return error_format("%s: no budget can be checked, since %s", footprint->path, gap->summary);
    if (!footprint->devices.count && !footprint->leaks.count)
        return error_format("%s: no allocation matches the selection, so no budget can be checked",
                            footprint->path);
    return NULL;
}

static struct error *add_verdict(struct verdicts *verdicts, struct verdict verdict, struct verdict **result)
{
    verdict.broken = verdict.bytes > verdict.limit;
    verdicts->broken += verdict.broken;
    TRY_MEMORY(vector_push(&verdicts->all, verdict));
    *result = &verdicts->all.items[verdicts->all.count - 1];
    return NULL;
}

static const struct sites nothing;

static struct error *judge_size(struct verdicts *verdicts, enum budget_kind kind, uint64_t limit,
                                const struct footprint_device *device, const struct sites *holding)
{
    uint64_t bytes = holding->bytes - holding->suppressed_bytes;
    struct verdict *verdict;
    TRY(add_verdict(verdicts, (struct verdict){kind, device, bytes, .limit = limit}, &verdict));
    const struct sites *from_nothing[SIDE_COUNT] = {&nothing, holding};
    return verdict->broken ? pair_sites(from_nothing, true, &verdict->culprits) : NULL;
}

static struct error *judge_growth(struct verdicts *verdicts, uint64_t growth,
                                  const struct device_change *change)
{
    const struct holding_change *peak = &change->holdings[GAUGE_PEAK];
    uint64_t baseline = peak->bytes[SIDE_OLD];
    unsigned __int128 limit = baseline + (unsigned __int128)baseline * growth / GROWTH_UNITS;
    struct verdict *verdict;
    TRY(add_verdict(verdicts,
                    (struct verdict){BUDGET_GROWTH, change->sides[SIDE_NEW], peak->bytes[SIDE_NEW],
                                     limit < UINT64_MAX ? (uint64_t)limit : UINT64_MAX, .baseline = baseline},
                    &verdict));
    VECTOR_FOR_EACH(site, &peak->sites)
        if (verdict->broken && site->bytes[SIDE_NEW] > site->bytes[SIDE_OLD])
            TRY_MEMORY(vector_push(&verdict->culprits, *site));
    return NULL;
}

static struct error *judge_leaks(struct verdicts *verdicts, uint64_t limit, const struct footprint *footprint)
{
    if (!footprint->knows_leaks)
        return error_format("%s: the report was saved by a release that did not record leaks; save it again",
                            footprint->path);
    VECTOR_FOR_EACH(device, &footprint->devices) {
        const struct footprint_leak *leak = footprint_find_leak(footprint, device->index);
        TRY(judge_size(verdicts, BUDGET_LEAK, limit, device, leak ? &leak->sites : &nothing));
    }
    VECTOR_FOR_EACH(leak, &footprint->leaks) {
        bool is_judged = false;
        VECTOR_FOR_EACH(device, &footprint->devices)
            is_judged |= device->index == leak->device.index;
        if (!is_judged)
            TRY(judge_size(verdicts, BUDGET_LEAK, limit, &leak->device, &leak->sites));
    }
    return NULL;
}

struct error *budgets_judge(const struct budgets *budgets, const struct footprint *footprint,
                            const struct comparison *comparison, struct verdicts *verdicts)
{
    verdicts->run = footprint;
    verdicts->undecided = footprint->incomplete.count && !budgets->allow_incomplete;
    for (enum budget_kind kind = 0; kind <= BUDGET_LIVE_AT_EXIT; kind++)
        VECTOR_FOR_EACH(device, &footprint->devices)
            if (budgets->given[kind])
                TRY(judge_size(verdicts, kind, budgets->limits[kind], device,
                               &device->holdings[kind == BUDGET_PEAK ? GAUGE_PEAK : GAUGE_LIVE_AT_EXIT]));
    if (budgets->given[BUDGET_LEAK])
        TRY(judge_leaks(verdicts, budgets->limits[BUDGET_LEAK], footprint));
    VECTOR_FOR_EACH(change, &comparison->devices)
        if (budgets->given[BUDGET_GROWTH] && change->sides[SIDE_NEW])
            TRY(judge_growth(verdicts, budgets->limits[BUDGET_GROWTH], change));
    return NULL;
}

void verdicts_free(struct verdicts *verdicts)
{
    VECTOR_FOR_EACH(verdict, &verdicts->all)
        vector_free(&verdict->culprits);
    vector_free(&verdicts->all);
}
