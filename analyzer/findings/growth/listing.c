/* From what was found in each process and stack to the list of sites. */
#include "analyzer/findings/growth/growth.h"
#include "analyzer/stacks/site.h"

const char *growth_kind_name(enum growth_kind kind)
{
    static const char *const names[] = {"blocks",  "reserve", "contexts", "imports",
                                        "modules", "streams", "events",   "graphs"};
    return names[kind];
}

static int compare_identities(const void *first, const void *second)
{
    const struct growing_site *left = first, *right = second;
    if (left->device != right->device)
        return COMPARE(left->device, right->device);
    if (left->memory != right->memory)
        return COMPARE(left->memory, right->memory);
    if (left->kind != right->kind)
        return COMPARE(left->kind, right->kind);
    if (left->trend != right->trend)
        return COMPARE(left->trend, right->trend);
    return COMPARE(left->stack.site->id, right->stack.site->id);
}

static int compare_ranks(const void *first, const void *second)
{
    const struct growing_site *left = first, *right = second;
    if (left->trend != right->trend)
        return COMPARE(right->trend, left->trend);
    if (left->bytes != right->bytes)
        return COMPARE(right->bytes, left->bytes);
    if (left->held != right->held)
        return COMPARE(right->held, left->held);
    return compare_identities(left, right);
}

static void merge_sites(struct growth *growth)
{
    vector_sort(&growth->sites, compare_identities);
    size_t kept = 0;
    VECTOR_FOR_EACH(site, &growth->sites) {
        if (!kept || compare_identities(&growth->sites.items[kept - 1], site) != 0) {
            growth->sites.items[kept++] = *site;
            continue;
        }
        struct growing_site *same = &growth->sites.items[kept - 1];
        same->is_summed |= site->is_summed || site->process != same->process;
        same->bytes += site->bytes;
        same->leaked += site->leaked;
        same->count += site->count;
        same->per_step += site->per_step;
        same->is_buffer &= site->is_buffer;
        same->is_bound |= site->is_bound;
        same->rate += site->rate;
        same->held += site->held;
        same->live_at_exit += site->live_at_exit;
        same->allocations += site->allocations;
    }
    growth->sites.count = kept;
    vector_sort(&growth->sites, compare_ranks);
}

struct error *growth_suppress(struct growth *growth, struct suppressions *suppressions)
{
    SCOPED_VALUE(map_free) struct map hidden = MAP_OF(bool); // By rule, and device and site.
    growth->sites.count = 0;
    VECTOR_FOR_EACH(site, &growth->found) {
        struct suppression *rule = suppressions_match(suppressions, &site->stack);
        site->is_suppressed = rule;
        if (!rule) {
            TRY_MEMORY(vector_push(&growth->sites, *site));
        } else if (site->trend == TREND_GROWING) {
            uint64_t place = (uint64_t)site->stack.site->id << 32 | (uint32_t)site->device;
            bool *is_counted = map_insert(&hidden, (uintptr_t)rule, place);
            TRY_MEMORY(is_counted);
            rule->growing_sites += !*is_counted;
            *is_counted = true;
        }
    }
    merge_sites(growth);
    return NULL;
}
