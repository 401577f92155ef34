#include "analyzer/output/report/pools_text.h"

#include "analyzer/base/text.h"
#include "analyzer/findings/arena.h"
#include "analyzer/output/report/breakdown.h"
#include "analyzer/output/report/holds.h"
#include "analyzer/output/stack_text.h"

#define PINNING_SHARE 100 // Less than one part in so many of what is reserved is not worth a table.

static void print_cache(FILE *file, const struct trace *trace, const struct instant *instant, size_t top)
{
    const struct cache *cache = &instant->cache;
    uint64_t reserved = instant->bytes[VIEW_RESERVED];
    if (!cache->unused && !cache->holds.count)
        return;
    fprintf(file, "\nCached but unused: %s", text_size(cache->unused).text);
    if (cache->has_layout)
        fprintf(file, ", and the largest free gap is %s", text_size(cache->largest_gap).text);
    putc('\n', file);
    holds_print(file, trace, cache, top);
    if (!cache->pinning.count || cache->pinning.bytes < reserved / PINNING_SHARE || !top)
        return;
    fprintf(file, "%s of it cannot be given back, because these small blocks keep large segments alive:\n",
            text_size(cache->pinning.bytes).text);
    if (sites_are_brief(instant, trace))
        stack_text_print_sites_briefly(file, &cache->pinning, top);
    else
        stack_text_print_sites(file, &cache->pinning, top);
}

static void print_arena(FILE *file, struct arena arena, uint64_t capacity)
{
    if (!arena.site)
        return;
    fprintf(file, "\n%s %.0f%% of this GPU, and nothing is reported inside.\n",
            text_counted(arena.site->count, "block holds", "blocks from one site hold").text,
            100 * (double)arena.site->bytes / (double)capacity);
    if (arena.framework)
        fprintf(file, "If that is %s's pool, %s shows each buffer, and may slow the program.\n",
                arena.framework, arena.remedy);
    else
        fputs("If that is a pool, turn it off or have it report its blocks.\n", file);
}

void pools_text_print(FILE *file, const struct trace *trace, const struct device *device,
                      const struct instant *instant, size_t top)
{
    print_cache(file, trace, instant, top);
    if (device)
        print_arena(file, arena_find(&instant->plain, device->capacity), device->capacity);
}
