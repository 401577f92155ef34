/* Which churn is worth a finding, and its words. */
#include "analyzer/base/text.h"
#include "analyzer/findings/churn/churn.h"
#include "analyzer/findings/wording.h"
#include "analyzer/stacks/classify.h"
#include "analyzer/stacks/owners.h"
#include "analyzer/stacks/site.h"

#define MIB (UINT64_C(1) << 20)
#define SITES_MAX 5
#define TURNOVER_MIN \
    8 // A site that gets less than so many times its peak holds its blocks, and does not churn.

/** The figures are for each process. Where there are no times, either rounds or bytes make a site minor or
 * major. */
static const struct churn_rule {
    uint64_t rounds_min, rounds_minor, rounds_major, bytes_minor, bytes_major;
    const char *remedy, *advice; // No advice where its words depend on the vendor.
} rules[CHURN_KIND_COUNT] = {
    [CHURN_DEVICE] = {20, 300, 1000, UINT64_MAX, UINT64_MAX, "reuse_buffer",
                      "Allocate once and reuse the block, or take it from a pool."},
    [CHURN_PINNED] = {20, 50, 200, 64 * MIB, 256 * MIB, "pin_once",
                      "Pin one buffer once, and reuse it for every copy."},
    [CHURN_ORDERED_POOL] = {8, 20, 100, 64 * MIB, 1024 * MIB, "raise_release_threshold", NULL},
    [CHURN_CACHE] =
        {8, 20, 100, 64 * MIB, 1024 * MIB, "keep_cache",
         "Do not empty the cache in the loop, as empty_cache() does: the next step needs that memory again."},
    [CHURN_RETRY] = {20, 20, 100, UINT64_MAX, UINT64_MAX, "leave_room",
                     "Use a little less memory, so that the pool can keep its cache."},
};

/** The turnovers of one site. */
struct churning {
    struct turnover sum;
    uint64_t processes;
    enum gravity gravity;
};

static bool is_pool(enum churn_kind kind)
{
    return kind >= CHURN_ORDERED_POOL;
}

static enum gravity weigh(const struct churning *site, const struct churn *churn, const struct trace *trace)
{
    const struct turnover *sum = &site->sum;
    const struct churn_rule *rule = &rules[sum->kind];
    uint64_t rounds = sum->rounds / site->processes, bytes = sum->bytes / site->processes;
    if (rounds < rule->rounds_min || (!is_pool(sum->kind) && bytes / TURNOVER_MIN < sum->peak))
        return GRAVITY_NONE;
    if (!trace->mock && sum->time)
        return gravity_of_time(sum->time / site->processes, churn->length);
    if (rounds >= rule->rounds_major || bytes >= rule->bytes_major)
        return GRAVITY_MAJOR;
    return rounds >= rule->rounds_minor || bytes >= rule->bytes_minor ? GRAVITY_MINOR : GRAVITY_NONE;
}

/** A framework empties its cache by itself while it tunes an operator or captures a graph. What XLA repeats
 * while it tunes is as much its own affair. */
static struct error *is_set_up(const struct turnover *turnover, struct trace *trace, bool *result)
{
    unsigned signs = 0;
    if (turnover->kind == CHURN_CACHE)
        TRY(stack_signs(trace->stacks, turnover->stack, &signs));
    *result = (signs & (SIGN_OPERATOR | SIGN_PREPARE)) ||
              stacks_place(trace->stacks, turnover->stack)->work == WORK_TUNING;
    return NULL;
}

static struct error *sum_by_site(const struct churn *churn, struct trace *trace, struct map *sites)
{
    SCOPED_VALUE(map_free) struct map peaks = MAP_OF(uint64_t); // By site and kind, and by process.
    const struct turnover *turnovers = churn->turnovers.values;
    for (const struct turnover *part = turnovers; part && part < turnovers + churn->turnovers.count; part++) {
        // This spares the symbols of most stacks, whose one block is freed once.
        bool is_passed_over = part->rounds < (is_pool(part->kind) ? 1 : 2);
        if (!is_passed_over)
            TRY(is_set_up(part, trace, &is_passed_over));
        if (is_passed_over)
            continue;
        const struct call_site *call_site;
        TRY(site_of(trace->stacks, part->stack, &call_site));
        struct churning *site = map_insert(sites, call_site->id, part->kind);
        uint64_t *peak = map_insert(&peaks, (uint64_t)part->kind << 32 | call_site->id, part->process);
        TRY_MEMORY(site && peak);
        if (!site->processes) {
            site->sum = *part;
        } else {
            site->sum.rounds += part->rounds;
            site->sum.bytes += part->bytes;
            site->sum.time += part->time;
            site->sum.device = site->sum.device == part->device ? part->device : NO_DEVICE;
        }
        site->processes += !*peak || !site->processes;
        *peak = part->peak > *peak ? part->peak : *peak;
        site->sum.peak = *peak > site->sum.peak ? *peak : site->sum.peak;
    }
    return NULL;
}

static struct error *add_summary(const struct churning *site, struct trace *trace, findings *list,
                                 struct finding **result)
{
    const struct turnover *sum = &site->sum;
    uint32_t stack = sum->kind == CHURN_ORDERED_POOL ? sum->refill_stack : sum->stack;
    const struct call_site *call_site;
    TRY(site_of(trace->stacks, stack, &call_site));
    static const char *const words[CHURN_KIND_COUNT][3] = {
        [CHURN_DEVICE] = {"A block is allocated", " and freed again", "allocated"},
        [CHURN_PINNED] = {"Host memory is pinned", " and released again", "pinned"},
        [CHURN_ORDERED_POOL] = {"The stream-ordered pool behind the allocation", " is emptied and refilled",
                                "mapped again"},
        [CHURN_CACHE] = {"The cache is emptied", " and refilled", "allocated again"},
        [CHURN_RETRY] = {"The GPU is so full that the cache is emptied for a request", " and refilled",
                         "allocated again"},
    };
    struct finding fields = {FINDING_CHURN, site->gravity == GRAVITY_MINOR, sum->device, sum->bytes,
                             .weight = trace->mock ? 0 : sum->time};
    return finding_add(list, trace, fields, stack, result, "%s%s%s %s times%s: %s %s for a peak of %s.",
                       words[sum->kind][0], phrase_in(call_site).text, words[sum->kind][1],
                       text_count(sum->rounds).text, text_summed(site->processes).text,
                       text_size(sum->bytes).text, words[sum->kind][2], text_size(sum->peak).text);
}

static struct error *add_finding(const struct churning *site, const struct churn *churn, const char *runtime,
                                 struct trace *trace, findings *list)
{
    const struct turnover *sum = &site->sum;
    struct finding *finding;
    TRY(add_summary(site, trace, list, &finding));
    if (!trace->mock && sum->time)
        TRY(finding_add_evidence(finding, trace, NO_STACK, "The calls took about %s%s, of a run of %s.",
                                 text_duration(sum->time / site->processes).text,
                                 site->processes > 1 ? " a process" : "", text_duration(churn->length).text));
    if (sum->kind == CHURN_ORDERED_POOL && sum->stack != NO_STACK) {
        const struct call_site *call_site;
        TRY(site_of(trace->stacks, sum->stack, &call_site));
        TRY(finding_add_evidence(finding, trace, sum->stack, "It had given its memory back at the call%s.",
                                 phrase_in(call_site).text));
    }
    if (trace->folded.events)
        TRY(finding_add_evidence(finding, trace, NO_STACK,
                                 "A size limit removed older events, which are not counted."));
    const struct churn_rule *rule = &rules[sum->kind];
    if (sum->kind == CHURN_ORDERED_POOL)
        return finding_add_remedy(
            finding, trace, (struct remedy){.name = rule->remedy}, NO_STACK,
            "Raise the pool's release threshold (%sMemPoolAttrReleaseThreshold), and do not "
            "trim it in the loop.",
            runtime);
    return finding_add_remedy(finding, trace, (struct remedy){.name = rule->remedy},
                              sum->kind == CHURN_RETRY ? NO_STACK : sum->stack, "%s", rule->advice);
}

static int compare_sites(const void *first, const void *second)
{
    const struct churning *left = first, *right = second;
    if (left->gravity != right->gravity)
        return COMPARE(right->gravity, left->gravity);
    if (left->sum.bytes != right->sum.bytes)
        return COMPARE(right->sum.bytes, left->sum.bytes);
    return COMPARE(left->sum.stack, right->sum.stack);
}

/** Whether any site could be grave enough. If none is, no stack has to be resolved. */
static bool has_enough_rounds(const struct churn *churn)
{
    uint64_t rounds[CHURN_KIND_COUNT] = {0};
    const struct turnover *turnovers = churn->turnovers.values;
    for (size_t i = 0; i < churn->turnovers.count; i++)
        if ((rounds[turnovers[i].kind] += turnovers[i].rounds) >= rules[turnovers[i].kind].rounds_min)
            return true;
    return false;
}

struct error *churn_conclude(const struct churn *churn, const char *runtime, struct trace *trace,
                             findings *list)
{
    SCOPED_VALUE(map_free) struct map sites = MAP_OF(struct churning);
    SCOPED_VALUE(vector_free) VECTOR(struct churning) grave = {0};
    if (has_enough_rounds(churn))
        TRY(sum_by_site(churn, trace, &sites));
    for (size_t i = 0; i < sites.count; i++) {
        struct churning *site = (struct churning *)sites.values + i;
        struct stack stack;
        TRY(stacks_resolve(trace->stacks, site->sum.stack, &stack));
        site->gravity = weigh(site, churn, trace);
        // What a library does for itself is worth changing one's calls for only if it is grave.
        if (site->gravity > (stack_is_for_library(&stack) ? GRAVITY_MINOR : GRAVITY_NONE))
            TRY_MEMORY(vector_push(&grave, *site));
    }
    vector_sort(&grave, compare_sites);
    for (size_t i = 0; i < grave.count && i < SITES_MAX; i++)
        TRY(add_finding(&grave.items[i], churn, runtime, trace, list));
    return NULL;
}
