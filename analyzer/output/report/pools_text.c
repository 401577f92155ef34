#include "analyzer/output/report/pools_text.h"

#include "analyzer/base/text.h"
#include "analyzer/findings/arena.h"
#include "analyzer/output/report/breakdown.h"
#include "analyzer/output/report/holds.h"
#include "analyzer/output/stack_text.h"

#define PINNING_SHARE 100 // Less than one part in so many of what is reserved is not worth a table.

static void print_kept(FILE *file, const struct pool_share *share)
{
    const struct library *library = share->library;
    if (pool_share_is_preallocated(share))
        fprintf(file, "%s took %s in advance, whatever it needs. %s makes it grow on demand.\n",
                library->name, text_size(share->bytes).text, library->pool->on_demand);
    else
        fprintf(file, "%s's pool grows by doubling, and keeps what it has taken.\n", library->name);
}

static void print_cache(const struct report *report, const struct instant *instant)
{
    FILE *file = report->file;
    size_t top = is_cut(report, CUT_CACHE) ? 1 : report->top;
    const struct cache *cache = &instant->cache;
    uint64_t reserved = instant->bytes[VIEW_RESERVED];
    if (!cache->unused && !cache->holds.count)
        return;
    fprintf(file, "\nCached but unused: %s", text_size(cache->unused).text);
    if (cache->has_layout)
        fprintf(file, ", and the largest free gap is %s", text_size(cache->largest_gap).text);
    putc('\n', file);
    VECTOR_FOR_EACH(share, &cache->shares)
        if (pool_share_is_arena(share) && share->unused)
            print_kept(file, share);
    holds_print(file, report->trace, cache, top);
    if (!cache->pinning.count || cache->pinning.bytes < reserved / PINNING_SHARE || !top ||
        is_cut(report, CUT_PINNING_SITES))
        return;
    fprintf(file, "%s of it is in large segments that these small blocks keep alive:\n",
            text_size(cache->pinning.bytes).text);
    sites_print(report, &cache->pinning, instant->role_sums.roles.count);
}

static void print_arena(FILE *file, struct arena arena, uint64_t capacity)
{
    if (!arena.site)
        return;
    fprintf(file, "\n%s %.0f%% of this GPU, and nothing is reported inside.\n",
            text_counted(arena.site->count, "block holds", "blocks from one site hold").text,
            100 * (double)arena.site->bytes / (double)capacity);
    if (arena.framework && !arena.remedy)
        fprintf(file, "If that is %s's pool, this run did not record its buffers.\n", arena.framework);
    else if (arena.framework)
        fprintf(file, "If that is %s's pool, %s shows each buffer, and may slow the program.\n",
                arena.framework, arena.remedy);
    else
        fputs("If that is a pool, turn it off or have it report its blocks.\n", file);
}

void pools_text_print(const struct report *report, const struct device *device, const struct instant *instant)
{
    print_cache(report, instant);
    if (device)
        print_arena(report->file, arena_find(&instant->plain, device->capacity), device->capacity);
}
