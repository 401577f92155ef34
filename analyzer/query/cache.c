#include "analyzer/query/cache.h"

#include "analyzer/stacks/classify.h"

struct error *cache_add(struct cache *cache, const struct block *block, struct tenant tenant)
{
    struct cache_range range = {block->address,   block->size,           block->process,
                                block->stack,     block->expandable,     block->is_private,
                                .tenant = tenant, .began = block->began, .call = block->call};
    if (block->layer == LAYER_BACKING)
        range.address = block->backing;

    if (block->layer == LAYER_POOL)
        TRY_MEMORY(vector_push(&cache->blocks, range));
    else if (block->views == VIEW_BIT(VIEW_ALLOCATED))
        cache->unplaced_allocated += block->size;
    else if (block->layer == LAYER_BACKING && !block->expandable)
        cache->unplaced_reserved += block->size;
    else
        TRY_MEMORY(vector_push(&cache->segments, range));
    return NULL;
}

struct error *cache_add_wait(struct cache *cache, const struct wait *wait)
{
    struct cache_range range = {wait->address, wait->size,    wait->process,
                                wait->stack,   .waits = true, .tenant.stream = wait->stream};
    return vector_push(&cache->blocks, range) ? NULL : &error_no_memory;
}

void cache_set_asker(struct cache *cache, const struct event *failure)
{
    cache->asker.is_known = failure->layer == LAYER_POOL;
    cache->asker.process = failure->process;
    cache->asker.tenant = (struct tenant){failure->stream, event_asked_pool(failure)};
    cache->asker.library = pool_owner_of_call(failure->hooked);
}

/** A block that is live comes before its own wait. */
static int compare_ranges(const void *first, const void *second)
{
    const struct cache_range *left = first, *right = second;
    if (left->process != right->process)
        return COMPARE(left->process, right->process);
    return left->address != right->address ? COMPARE(left->address, right->address)
                                           : COMPARE(left->waits, right->waits);
}

static bool is_same_tenant(struct tenant left, struct tenant right)
{
    return left.stream == right.stream && pool_identity(left.pool) == pool_identity(right.pool);
}

/** The parts of an expandable segment are one: a block or a gap can lie across them. */
static void join_segments(struct cache *cache)
{
    size_t kept = 0;
    VECTOR_FOR_EACH(segment, &cache->segments) {
        struct cache_range *last = kept ? &cache->segments.items[kept - 1] : NULL;
        if (last && (last->expandable || segment->expandable) && last->process == segment->process &&
            last->is_private == segment->is_private && is_same_tenant(last->tenant, segment->tenant) &&
            last->address + last->size == segment->address) {
            last->stack = segment->began < last->began ? segment->stack : last->stack;
            last->began = segment->began < last->began ? segment->began : last->began;
            last->size += segment->size;
            last->expandable = true;
        } else {
            cache->segments.items[kept++] = *segment;
        }
    }
    cache->segments.count = kept;
}

/** Share the @unused bytes of a segment evenly among its @count blocks, any one of which keeps it alive. */
static struct error *charge(struct map *charges, const struct cache_range *blocks, size_t count,
                            uint64_t unused)
{
    for (size_t i = 0; i < count; i++) {
        struct site *site = map_insert(charges, blocks[i].stack, 0);
        TRY_MEMORY(site);
        site->stack_id = blocks[i].stack;
        site->bytes += unused / count + (i < unused % count);
        site->count++;
    }
    return NULL;
}

struct survey {
    struct cache *cache;
    const struct stacks *stacks;
    size_t next;        // The first block that may lie in the segment in hand.
    struct map charges; // Of struct site, by stack.
    struct map holds;   // By what tells them apart.
    struct map streams; // By process: the struct usage of its busiest.
};

struct usage {
    uint64_t stream, bytes;
};

static void survey_free(struct survey *survey)
{
    map_free(&survey->charges);
    map_free(&survey->holds);
    map_free(&survey->streams);
}

/** How many blocks lie in @segment. They end at *@next, which starts as the first that may. */
static size_t find_blocks(const struct cache *cache, const struct cache_range *segment, size_t *next)
{
    const struct cache_range *blocks = cache->blocks.items;
    while (*next < cache->blocks.count && compare_ranges(&blocks[*next], segment) < 0)
        ++*next;
    size_t first = *next;
    while (*next < cache->blocks.count && blocks[*next].process == segment->process &&
           blocks[*next].address - segment->address < segment->size)
        ++*next;
    return *next - first;
}

/** Of streams that have as much in use, the default one wins. */
static struct error *find_busiest_streams(struct survey *survey)
{
    const struct cache *cache = survey->cache;
    SCOPED_VALUE(map_free) struct map sums = MAP_OF(uint64_t);
    size_t next = 0;
    VECTOR_FOR_EACH(segment, &cache->segments) {
        size_t count = find_blocks(cache, segment, &next);
        if (segment->is_private)
            continue;
        uint64_t *sum = map_insert(&sums, segment->process, segment->tenant.stream);
        TRY_MEMORY(sum);
        for (size_t i = next - count; i < next; i++)
            *sum += cache->blocks.items[i].waits ? 0 : cache->blocks.items[i].size;
        bool is_first = !map_find(&survey->streams, segment->process, 0);
        struct usage *busiest = map_insert(&survey->streams, segment->process, 0);
        TRY_MEMORY(busiest);
        if (is_first || *sum > busiest->bytes ||
            (*sum == busiest->bytes && segment->tenant.stream < busiest->stream))
            *busiest = (struct usage){segment->tenant.stream, *sum};
    }
    return NULL;
}

static bool serves_asker(const struct survey *survey, const struct cache_range *segment)
{
    const struct cache *cache = survey->cache;
    if (cache->asker.is_known && cache->asker.process == segment->process)
        return is_same_tenant(segment->tenant, cache->asker.tenant) &&
               segment->is_private == (cache->asker.tenant.pool != 0);
    const struct usage *busiest = map_find(&survey->streams, segment->process, 0);
    return !segment->is_private && busiest->stream == segment->tenant.stream;
}

static struct error *add_hold(struct survey *survey, struct hold part)
{
    uint64_t sort = part.kind == HOLD_WAITING
                        ? HOLD_POOL + 1 + 2 * (uint64_t)part.stack_id + part.is_allocated
                    : part.kind == HOLD_GRAPH ? HOLD_POOL
                                              : part.kind;
    uint64_t whose = part.stream | pool_identity(part.pool);
    size_t count = survey->holds.count;
    struct hold *hold = map_insert(&survey->holds, whose, (uint64_t)part.process << 34 | sort);
    TRY_MEMORY(hold);
    bool is_new = survey->holds.count > count;
    uint64_t bytes = hold->bytes + part.bytes;
    uint64_t largest_gap = part.largest_gap > hold->largest_gap ? part.largest_gap : hold->largest_gap;
    if (is_new || part.began < hold->began)
        *hold = part;
    hold->bytes = bytes;
    hold->largest_gap = largest_gap;
    survey->cache->unused_held += part.is_allocated ? 0 : part.bytes;
    return NULL;
}

/** What of one segment no live block covers. */
struct room {
    uint64_t gaps, largest_gap, waiting;
};

static void note_gap(struct room *room, uint64_t gap)
{
    room->gaps += gap;
    room->largest_gap = gap > room->largest_gap ? gap : room->largest_gap;
}

static struct error *measure(struct survey *survey, const struct cache_range *segment,
                             const struct cache_range *blocks, size_t count, struct room *room)
{
    uint64_t reached = 0;
    for (size_t i = 0; i < count; i++) {
        const struct cache_range *block = &blocks[i];
        uint64_t offset = block->address - segment->address;
        uint64_t size = block->size < segment->size - offset ? block->size : segment->size - offset;
        if (offset > reached)
            note_gap(room, offset - reached);
        if (block->waits && size) {
            bool is_allocated = offset < reached;
            room->waiting += is_allocated ? 0 : size;
            TRY(add_hold(survey, (struct hold){HOLD_WAITING, block->process, block->tenant.stream, 0, size,
                                               size, is_allocated, .stack_id = block->stack}));
        }
        reached = offset + size > reached ? offset + size : reached;
    }
    note_gap(room, segment->size - reached);
    return NULL;
}

static struct hold hold_of(const struct cache_range *segment, struct room room)
{
    struct hold hold = {HOLD_STREAM,   segment->process, .pool = segment->tenant.pool,
                        room.gaps,     room.largest_gap, .stack_id = segment->stack,
                        segment->began};
    if (segment->is_private)
        hold.kind = pool_is_graphs(hold.pool) ? HOLD_GRAPH : HOLD_POOL;
    else
        hold.stream = segment->tenant.stream ? segment->tenant.stream : STREAM_DEFAULT;
    return hold;
}

static struct error *survey_segment(struct survey *survey, const struct cache_range *segment)
{
    struct cache *cache = survey->cache;
    size_t count = find_blocks(cache, segment, &survey->next);
    const struct cache_range *blocks = count ? cache->blocks.items + survey->next - count : NULL;
    struct room room = {0};
    TRY(measure(survey, segment, blocks, count, &room));
    cache->unused += room.gaps + room.waiting;
    cache->unused_private += segment->is_private ? room.gaps : 0;
    struct pool_share share = {
        .library =
            count ? pool_owner_of_call(blocks->call) : pool_owner_of_stack(survey->stacks, segment->stack),
        .bytes = segment->size,
        .unused = room.gaps + room.waiting,
        .empty = count ? 0 : room.gaps,
        .segments = 1,
        .oldest_size = segment->size,
        .oldest_began = segment->began,
        .stack = segment->stack,
    };
    TRY(pool_shares_add(&cache->shares, share));
    if (cache->asker.is_known && cache->asker.process == segment->process &&
        cache->asker.library != share.library)
        return NULL;
    if (!serves_asker(survey, segment))
        TRY(add_hold(survey, hold_of(segment, room)));
    else if (room.largest_gap > cache->largest_gap)
        cache->largest_gap = room.largest_gap;

    // An expandable segment can give back its unused pages whatever else lies in it.
    bool pinned = !segment->expandable && !segment->is_private && !room.waiting &&
                  !pool_share_is_arena(&share) && room.gaps > segment->size / 2;
    return pinned ? charge(&survey->charges, blocks, count, room.gaps) : NULL;
}

static int compare_holds(const void *first, const void *second)
{
    const struct hold *left = first, *right = second;
    if (left->bytes != right->bytes)
        return COMPARE(right->bytes, left->bytes);
    if (left->process != right->process)
        return COMPARE(left->process, right->process);
    if (left->kind != right->kind)
        return COMPARE(left->kind, right->kind);
    int order = COMPARE(left->stream | left->pool, right->stream | right->pool);
    return order ? order : stack_compare(&left->stack, &right->stack);
}

static struct error *list_holds(struct cache *cache, const struct map *holds, struct stacks *stacks)
{
    for (size_t i = 0; i < holds->count; i++) {
        struct hold hold = ((const struct hold *)holds->values)[i];
        if (!hold.bytes)
            continue;
        TRY(stacks_resolve(stacks, hold.stack_id, &hold.stack));
        TRY_MEMORY(vector_push(&cache->holds, hold));
    }
    vector_sort(&cache->holds, compare_holds);
    return NULL;
}

/** A pool may take its memory from a stream-ordered one, and its blocks then lie in no segment. */
static uint64_t bytes_outside_segments(const struct cache *cache)
{
    uint64_t bytes = 0;
    const struct cache_range *blocks = cache->blocks.items;
    for (size_t i = 0; i < cache->blocks.count; i++)
        bytes += blocks[i].waits ? 0 : blocks[i].size;
    size_t next = 0;
    VECTOR_FOR_EACH(segment, &cache->segments) {
        size_t count = find_blocks(cache, segment, &next);
        for (size_t i = next - count; i < next; i++)
            bytes -= blocks[i].waits ? 0 : blocks[i].size;
    }
    return bytes;
}

struct error *cache_finish(struct cache *cache, struct stacks *stacks)
{
    vector_sort(&cache->segments, compare_ranges);
    vector_sort(&cache->blocks, compare_ranges);
    join_segments(cache);

    SCOPED_VALUE(survey_free)
    struct survey survey = {cache, stacks, 0, MAP_OF(struct site), MAP_OF(struct hold), MAP_OF(struct usage)};
    TRY(find_busiest_streams(&survey));
    VECTOR_FOR_EACH(segment, &cache->segments)
        TRY(survey_segment(&survey, segment));
    TRY(list_holds(cache, &survey.holds, stacks));
    cache->has_layout = cache->segments.count > 0;
    if (cache->unplaced_reserved)
        cache->unplaced_allocated += bytes_outside_segments(cache);
    if (cache->unplaced_reserved > cache->unplaced_allocated)
        cache->unused += cache->unplaced_reserved - cache->unplaced_allocated;
    vector_free(&cache->segments);
    vector_free(&cache->blocks);

    const struct site *sites = survey.charges.values;
    for (size_t i = 0; i < survey.charges.count; i++)
        TRY(sites_add(&cache->pinning, sites[i]));
    return sites_rank(&cache->pinning, stacks);
}

const struct hold *cache_hold_with_room(const struct cache *cache, uint32_t process, uint64_t size)
{
    VECTOR_FOR_EACH(hold, &cache->holds)
        if (hold->process == process && hold->largest_gap >= size)
            return hold;
    return NULL;
}

const char *hold_kind_name(enum hold_kind kind)
{
    static const char *const names[] = {"waiting", "stream", "graph", "pool"};
    return names[kind];
}

void cache_free(struct cache *cache)
{
    vector_free(&cache->holds);
    vector_free(&cache->segments);
    vector_free(&cache->blocks);
    vector_free(&cache->shares);
    sites_free(&cache->pinning);
    *cache = (struct cache){0};
}
