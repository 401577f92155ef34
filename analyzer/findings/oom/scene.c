#include "analyzer/findings/oom/scene.h"

#include "analyzer/query/roles.h"
#include "analyzer/stacks/classify.h"

#define BOTH_VIEWS (VIEW_BIT(VIEW_ALLOCATED) | VIEW_BIT(VIEW_RESERVED))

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

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct oom_scene *scene = state;
    if (step->number >= scene->failure->step)
        return step->number == scene->failure->step ? look(scene, scan->ledger) : NULL;
    const struct block *block = step->block;
    if (!block || block->process != scene->failure->event.process || !competes(scene, block) ||
        !is_askers(scene, block))
        return NULL;
    if (block->layer == LAYER_POOL)
        TRY(step->change == CHANGE_ALLOCATED ? pages_allocate(&scene->pages, block->address, block->size)
                                             : pages_release(&scene->pages, block->address, block->size));
    return lead_up_observe(&scene->lead_up, step);
}

/** A pool that passed over a gap with room keeps its segments apart, by something that it does not report. */
static void split_idle(struct oom_scene *scene)
{
    const struct cache *cache = &scene->cache;
    const struct event *event = &scene->failure->event;
    if (cache->unplaced_reserved > cache->unplaced_allocated)
        scene->pooled_idle = cache->unplaced_reserved - cache->unplaced_allocated;
    uint64_t apart = cache->unused_held;
    if (event->layer != LAYER_POOL && scene->empty.bytes > apart)
        apart = scene->empty.bytes;
    scene->held = apart + scene->pooled_idle;
    if (event->layer != LAYER_POOL && oom_is_of_pool(scene) && cache->largest_gap >= event->size)
        scene->held = cache->unused;
    scene->gaps = cache->unused > scene->held ? cache->unused - scene->held : 0;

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
    TRY(sites_rank(&scene->empty, stacks));
    TRY(sites_rank(&scene->pooled, stacks));
    TRY(sites_rank(&scene->foreign, stacks));
    split_idle(scene);
    return NULL;
}

struct accumulator oom_scene_accumulator(struct oom_scene *scene, const struct trace *trace,
                                         const struct failure *failure,
                                         const struct process_iterations *iterations)
{
    scene->failure = failure;
    scene->trace = trace;
    scene->pages = PAGES_EMPTY;
    lead_up_start(&scene->lead_up, iterations, failure->step);
    return (struct accumulator){scene, ON_BLOCKS | ON_EVENT(EVENT_ALLOCATE) | EXCLUDED_TOO, observe,
                                .finish = finish};
}

void oom_scene_free(struct oom_scene *scene)
{
    lead_up_free(&scene->lead_up);
    pages_free(&scene->pages);
    cache_free(&scene->cache);
    sites_free(&scene->empty);
    sites_free(&scene->pooled);
    sites_free(&scene->foreign);
}
