#include "analyzer/findings/suppress.h"

static struct error *suppress_sites(struct sites *sites, struct suppressions *suppressions, bool counted)
{
    size_t kept = 0;
    VECTOR_FOR_EACH(site, &sites->ranked) {
        struct suppression *rule = suppressions_match(suppressions, &site->stack);
        if (!rule) {
            sites->ranked.items[kept++] = *site;
            continue;
        }
        rule->bytes += counted ? site->bytes : 0;
        rule->count += counted ? site->count : 0;
        sites->suppressed_bytes += site->bytes;
        sites->suppressed_count += site->count;
    }
    if (kept == sites->ranked.count)
        return NULL;
    sites->ranked.count = kept;
    return sites_merge(sites);
}

struct error *footprint_suppress(struct footprint *footprint, struct suppressions *suppressions, bool counted)
{
    VECTOR_FOR_EACH(device, &footprint->devices)
        TRY(suppress_sites(&device->holdings[GAUGE_LIVE_AT_EXIT], suppressions, counted));
    return NULL;
}

struct error *footprint_suppress_leaks(struct footprint *footprint, struct suppressions *suppressions)
{
    VECTOR_FOR_EACH(leak, &footprint->leaks) {
        VECTOR_FOR_EACH(site, &leak->sites.ranked) {
            struct suppression *rule = suppressions_match(suppressions, &site->stack);
            if (rule)
                rule->growing_sites++;
        }
        TRY(suppress_sites(&leak->sites, suppressions, false));
    }
    return NULL;
}

struct error *summary_suppress(struct summary *summary, struct suppressions *suppressions)
{
    summary->suppressions = suppressions;
    VECTOR_FOR_EACH(instant, &summary->end.instants)
        TRY(suppress_sites(&instant->sites, suppressions, true));
    TRY(suppress_sites(&summary->kinds.pinned.end.sites, suppressions, true));
    // Managed blocks were counted with their GPUs.
    TRY(suppress_sites(&summary->kinds.managed.end.sites, suppressions, false));
    return growth_suppress(&summary->growth, suppressions);
}
