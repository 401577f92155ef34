#include "analyzer/findings/oom/scene.h"

#include "analyzer/query/roles.h"
#include "analyzer/stacks/classify.h"

#define BOTH_VIEWS (VIEW_BIT(VIEW_ALLOCATED) | VIEW_BIT(VIEW_RESERVED))
#define PADDING_MIN 4096 // Less is not worth keeping.

static bool competes(const struct oom_scene *scene, const struct block *block)
{
    const struct event *event = &scene->failure->event;
    return block->memory == event->memory &&
           (block->device == event->device || !memory_is_on_gpu(event->memory));
}

/** For a block of the failing process. What a library such as NCCL takes for itself is not the program's. */
static bool is_askers(const struct oom_scene *scene, const struct block *block)
{
    const struct stacks *stacks = scene->trace->stacks;
    const struct event *event = &scene->failure->event;
    if (block->layer == LAYER_POOL && event->layer == LAYER_POOL && block->call != event->hooked &&
        pool_owner_of_call(block->call) != scene->asker)
        return false;
    if (block->views != BOTH_VIEWS)
        return block->views == VIEW_BIT(VIEW_ALLOCATED);
    if (scene->failure->event.layer == LAYER_POOL)
        return false;
    // A library that fails beside a framework was called by that.
    if (stack_keeps_its_memory(stacks, scene->failure->event.stack))
        return !trace_has_tensors(scene->trace);
    return !stack_keeps_its_memory(stacks, block->stack);
}

static struct site site_of_block(const struct block *block)
{
    return (struct site){.stack_id = block->stack, .bytes = block->size, .count = 1};
}

static int compare_addresses(const void *left, const void *right)
{
    return COMPARE(((const struct cache_range *)left)->address, ((const struct cache_range *)right)->address);
}

static struct error *find_empty_segments(struct oom_scene *scene)
{
    struct cache *cache = &scene->cache;
    vector_sort(&cache->segments, compare_addresses);
    vector_sort(&cache->blocks, compare_addresses);
    size_t next = 0;
    VECTOR_FOR_EACH(segment, &cache->segments) {
        const struct cache_range *blocks = cache->blocks.items;
        while (next < cache->blocks.count && blocks[next].address + blocks[next].size <= segment->address)
            next++;
        if (next == cache->blocks.count || blocks[next].address >= segment->address + segment->size)
            TRY(sites_add(&scene->empty,
                          (struct site){.stack_id = segment->stack, .bytes = segment->size, .count = 1}));
    }
    return NULL;
}

static struct error *add_own_block(struct oom_scene *scene, const struct ledger *ledger,
                                   const struct block *block)
{
    if (block->views == BOTH_VIEWS)
        return is_askers(scene, block) ? NULL : sites_add(&scene->foreign, site_of_block(block));
    scene->is_expandable |= block->expandable;
    if (block->layer == LAYER_BACKING && !block->expandable)
        TRY(sites_add(&scene->pooled, site_of_block(block)));
    return cache_add(&scene->cache, block, ledger_tenant(ledger, block));
}

static struct error *add_waits(struct oom_scene *scene, const struct ledger *ledger)
{
    const struct event *event = &scene->failure->event;
    size_t count;
    const struct wait *waits = ledger_waits(ledger, &count);
    for (size_t i = 0; i < count; i++)
        if (waits[i].until == UINT64_MAX && waits[i].process == event->process &&
            waits[i].device == event->device && waits[i].memory == event->memory)
            TRY(cache_add_wait(&scene->cache, &waits[i]));
    return NULL;
}

static struct error *look(struct oom_scene *scene, const struct ledger *ledger)
{
    SCOPED_VALUE(vector_free) VECTOR(const struct block *) own = {0};
    SCOPED_VALUE(vector_free) VECTOR(uint64_t) reserved = {0};
    TRY_MEMORY(vector_resize(&reserved, scene->trace->processes.count));
    struct ledger_position position = {0};
    for (const struct block *block; (block = ledger_next_of_all(ledger, &position));) {
        if (!block->views || !competes(scene, block))
            continue;
        if (block->process == scene->failure->event.process) {
            TRY(add_own_block(scene, ledger, block));
            TRY_MEMORY(!is_askers(scene, block) || vector_push(&own, block));
            scene->in_use += is_askers(scene, block) ? block->size : 0;
            const uint64_t *padding = block->layer == LAYER_POOL && is_askers(scene, block)
                                          ? map_find(&scene->paddings, block->address, 0)
                                          : NULL;
            scene->padding += padding ? *padding : 0;
        } else if (block->views & VIEW_BIT(VIEW_RESERVED)) {
            scene->others += block->size;
            reserved.items[block->process] += block->size;
            if (reserved.items[block->process] > reserved.items[scene->other])
                scene->other = block->process;
        }
    }
    TRY(add_waits(scene, ledger));
    TRY(pages_allocate(&scene->pages, 0, scene->failure->event.size));
    return lead_up_close(&scene->lead_up, scene->trace->stacks, own.items, own.count);
}

static struct error *follow_padding(struct oom_scene *scene, const struct step *step)
{
    if (step->change != CHANGE_ALLOCATED)
        return NULL;
    uint64_t bytes = event_padding(step->event), address = step->block->address;
    if (bytes < PADDING_MIN && !map_find(&scene->paddings, address, 0))
        return NULL;
    uint64_t *padding = map_insert(&scene->paddings, address, 0);
    TRY_MEMORY(padding);
    *padding = bytes;
    return NULL;
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct oom_scene *scene = state;
    if (step->number >= scene->failure->step)
        return step->number == scene->failure->step ? look(scene, scan->ledger) : NULL;
    const struct block *block = step->block;
    if (!block || block->process != scene->failure->event.process || !competes(scene, block) ||
        !is_askers(scene, block))
        return NULL;
    if (scene->asker)
        TRY(follow_padding(scene, step));
    else if (block->layer == LAYER_POOL)
        TRY(step->change == CHANGE_ALLOCATED ? pages_allocate(&scene->pages, block->address, block->size)
                                             : pages_release(&scene->pages, block->address, block->size));
    return lead_up_observe(&scene->lead_up, step);
}

/**
 * One framework's pool serves no other. What it could spare is held, and to a pool that asks, the rest of it
 * is outside. @apart is all that is unused in them and is no gap of the asker's.
 */
static struct error *split_pools(struct oom_scene *scene, uint64_t *apart)
{
    bool is_pools = scene->failure->event.layer == LAYER_POOL;
    VECTOR_FOR_EACH(share, &scene->cache.shares) {
        if (share->library == scene->asker) {
            scene->is_preallocated = share->library ? pool_share_is_preallocated(share)
                                                    : scene->is_own_refusal && share->segments == 1;
            continue;
        }
        if (!is_pools && oom_is_of_pool(scene)) // Whose request it was is not known.
            continue;
        uint64_t spare = pool_share_spare(share);
        scene->spare += spare;
        if (!scene->sparest || spare > pool_share_spare(scene->sparest))
            scene->sparest = share;
        *apart += is_pools ? share->unused : spare;
        if (is_pools && share->bytes > spare)
            TRY(sites_add(&scene->foreign, (struct site){.stack_id = share->stack,
                                                         .bytes = share->bytes - spare,
                                                         .count = share->segments}));
    }
    return NULL;
}

/** A pool that passed over a gap with room keeps its segments apart, by something that it does not report. */
static void split_idle(struct oom_scene *scene, uint64_t in_other_pools)
{
    const struct cache *cache = &scene->cache;
    const struct event *event = &scene->failure->event;
    // A profiler gives only the total of its framework's segments, which are no stream-ordered pool.
    if (cache->unplaced_reserved > cache->unplaced_allocated && !scene->trace->owner)
        scene->pooled_idle = cache->unplaced_reserved - cache->unplaced_allocated;
    uint64_t apart = cache->unused_held + scene->spare;
    if (event->layer != LAYER_POOL && scene->empty.bytes > apart)
        apart = scene->empty.bytes;
    scene->held = apart + scene->pooled_idle;
    if (event->layer != LAYER_POOL && oom_is_of_pool(scene) && cache->largest_gap >= event->size)
        scene->held = cache->unused;
    uint64_t no_gaps = scene->held + in_other_pools - scene->spare;
    scene->gaps = cache->unused > no_gaps ? cache->unused - no_gaps : 0;

    VECTOR_FOR_EACH(hold, &cache->holds) {
        if (hold->is_allocated && hold->bytes <= scene->in_use) {
            scene->held += hold->bytes;
            scene->in_use -= hold->bytes;
        }
    }
    scene->lead_up.live = scene->in_use;
}

static struct error *finish(void *state, struct scan *scan)
{
    struct oom_scene *scene = state;
    struct stacks *stacks = scan->trace->stacks;
    TRY(find_empty_segments(scene));
    cache_set_asker(&scene->cache, &scene->failure->event);
    TRY(cache_finish(&scene->cache, stacks));
    uint64_t in_other_pools = 0;
    TRY(split_pools(scene, &in_other_pools));
    TRY(sites_rank(&scene->empty, stacks));
    TRY(sites_rank(&scene->pooled, stacks));
    TRY(sites_rank(&scene->foreign, stacks));
    split_idle(scene, in_other_pools);
    return NULL;
}

struct accumulator oom_scene_accumulator(struct oom_scene *scene, const struct trace *trace,
                                         const struct failure *failure,
                                         const struct process_iterations *iterations)
{
    scene->failure = failure;
    scene->trace = trace;
    scene->pages = PAGES_EMPTY;
    scene->asker = pool_owner_of_call(failure->event.hooked);
    scene->is_own_refusal = failure->event.layer == LAYER_POOL && !failure->asked_driver &&
                            (scene->asker || !trace_has_tensors(trace));
    scene->paddings = MAP_OF(uint64_t);
    lead_up_start(&scene->lead_up, iterations, failure->step);
    return (struct accumulator){scene, ON_BLOCKS | ON_REQUESTS | EXCLUDED_TOO, observe, .finish = finish};
}

void oom_scene_free(struct oom_scene *scene)
{
    lead_up_free(&scene->lead_up);
    pages_free(&scene->pages);
    map_free(&scene->paddings);
    cache_free(&scene->cache);
    sites_free(&scene->empty);
    sites_free(&scene->pooled);
    sites_free(&scene->foreign);
}
