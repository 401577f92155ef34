#include "analyzer/findings/oom/pages.h"

#include <string.h>

#include "analyzer/base/scoped.h"

#define GONE UINT64_MAX
#define STARTS_KEPT_MIN 4096

static uint64_t pages_within(struct stretch stretch, uint64_t page)
{
    uint64_t first = (stretch.start + page - 1) / page, last = stretch.end / page;
    return last > first ? last - first : 0;
}

static uint64_t touched_bytes(const struct page_range *range, uint64_t page)
{
    return ((range->end + page - 1) / page - range->free_pages) * page;
}

static struct stretch take_gap(struct page_range *range, size_t place, uint64_t page)
{
    struct stretch *gap = &range->gaps.items[place], taken = *gap;
    memmove(gap, gap + 1, (--range->gaps.count - place) * sizeof *gap);
    range->free_pages -= pages_within(taken, page);
    return taken;
}

static struct error *put_gap(struct page_range *range, size_t place, struct stretch stretch, uint64_t page)
{
    TRY_MEMORY(vector_push(&range->gaps, stretch));
    struct stretch *gap = &range->gaps.items[place];
    memmove(gap + 1, gap, (range->gaps.count - 1 - place) * sizeof *gap);
    *gap = stretch;
    range->free_pages += pages_within(stretch, page);
    return NULL;
}

/** The smallest gap with room, or else the end. */
static struct error *place_tensor(struct page_range *range, uint64_t size, uint64_t page, uint64_t *start)
{
    size_t best = SIZE_MAX;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < range->gaps.count && least != size; i++) {
        uint64_t room = range->gaps.items[i].end - range->gaps.items[i].start;
        if (room >= size && room < least) {
            best = i;
            least = room;
        }
    }
    if (best == SIZE_MAX) {
        *start = range->end;
        range->end += size;
        return NULL;
    }
    struct stretch gap = take_gap(range, best, page);
    *start = gap.start;
    return least > size ? put_gap(range, best, (struct stretch){gap.start + size, gap.end}, page) : NULL;
}

/** A map cannot drop an entry, so it is made anew once most are of tensors that have gone. */
static struct error *forget_gone(struct pages *pages)
{
    if (pages->starts.count < STARTS_KEPT_MIN || pages->starts.count < 2 * pages->tensors)
        return NULL;
    SCOPED_VALUE(map_free) struct map all = pages->starts;
    pages->starts = MAP_OF(uint64_t);
    const uint64_t *starts = all.values;
    for (size_t i = 0; i < all.count; i++) {
        if (starts[i] == GONE)
            continue;
        uint64_t *kept = map_insert(&pages->starts, all.keys[i].first, 0);
        TRY_MEMORY(kept);
        *kept = starts[i];
    }
    return NULL;
}

struct error *pages_allocate(struct pages *pages, uint64_t address, uint64_t size)
{
    TRY(forget_gone(pages));
    pages->tensors++;
    uint64_t *start = map_insert(&pages->starts, address, 0);
    TRY_MEMORY(start);
    bool is_small = size <= SMALL_TENSOR_MAX;
    TRY(place_tensor(is_small ? &pages->small : &pages->large, size, is_small ? SMALL_PAGE : LARGE_PAGE,
                     start));
    pages->live += size;
    uint64_t touched = touched_bytes(&pages->small, SMALL_PAGE) + touched_bytes(&pages->large, LARGE_PAGE);
    if (touched > pages->peak) {
        pages->peak = touched;
        pages->peak_waste = touched - pages->live;
    }
    return NULL;
}

struct error *pages_release(struct pages *pages, uint64_t address, uint64_t size)
{
    uint64_t *start = map_find(&pages->starts, address, 0);
    if (!start || *start == GONE || !size)
        return NULL;
    struct page_range *range = size <= SMALL_TENSOR_MAX ? &pages->small : &pages->large;
    uint64_t page = size <= SMALL_TENSOR_MAX ? SMALL_PAGE : LARGE_PAGE;
    struct stretch freed = {*start, *start + size};
    *start = GONE;
    pages->tensors--;
    pages->live -= size;

    size_t place = range->gaps.count;
    while (place && range->gaps.items[place - 1].start > freed.start)
        place--;
    if (place < range->gaps.count && range->gaps.items[place].start == freed.end)
        freed.end = take_gap(range, place, page).end;
    if (place && range->gaps.items[place - 1].end == freed.start)
        freed.start = take_gap(range, --place, page).start;
    if (freed.end < range->end)
        return put_gap(range, place, freed, page);
    range->end = freed.start;
    return NULL;
}

void pages_free(struct pages *pages)
{
    vector_free(&pages->small.gaps);
    vector_free(&pages->large.gaps);
    map_free(&pages->starts);
}
