#include "mock/cuda/driver/capacity.h"

#include <stdlib.h>

#include "mock/cuda/driver/driver.h"

enum {
    PAGE_BYTES = 2 << 20,
    STEP_BYTES = 512,
    PAGE_STEPS = PAGE_BYTES / STEP_BYTES,
    WORD_BITS = 64,
    RESERVATION_BYTES = 32 << 20,
};

struct shared_page {
    uint64_t taken[PAGE_STEPS / WORD_BITS]; // a bit for each step
    struct shared_page *next, **link;       // among those whose widest gap is the same
};

/** By GPU, then by the steps of a page's widest gap, so that a block finds the fullest page that it fits. */
static struct shared_page *pages[MOCK_MAX_GPUS][PAGE_STEPS];

uint64_t capacity_whole_steps(uint64_t size)
{
    return size + -size % RESERVATION_BYTES;
}

bool capacity_take(int gpu, uint64_t size)
{
    if (!mock_is_card() || !size)
        return mock_gpu_take(gpu, size);
    // A card never gives out its last page.
    if (size > UINT64_MAX - PAGE_BYTES || !mock_gpu_take(gpu, size + PAGE_BYTES))
        return false;
    mock_gpu_give_back(gpu, PAGE_BYTES);
    return true;
}

/** The first step from @step on that is taken, or that is free. PAGE_STEPS if there is none. */
static unsigned next_step(const struct shared_page *page, unsigned step, bool is_taken)
{
    for (; step < PAGE_STEPS; step += WORD_BITS - step % WORD_BITS) {
        uint64_t word = page->taken[step / WORD_BITS], bits = (is_taken ? word : ~word) >> step % WORD_BITS;
        if (bits)
            return step + (unsigned)__builtin_ctzll(bits);
    }
    return PAGE_STEPS;
}

/** Move @start to the next gap, and return its width. 0 if there is none. */
static unsigned next_gap(const struct shared_page *page, unsigned *start)
{
    *start = next_step(page, *start, false);
    return next_step(page, *start, true) - *start;
}

/** Take @count free steps from @first on, or free as many that are taken. An empty page goes back. */
static void flip_steps(int gpu, struct shared_page *page, unsigned first, unsigned count)
{
    for (unsigned step = first; step < first + count; step++)
        page->taken[step / WORD_BITS] ^= UINT64_C(1) << step % WORD_BITS;
    if (page->link && (*page->link = page->next))
        page->next->link = page->link;

    unsigned widest = 0;
    for (unsigned start = 0, width; (width = next_gap(page, &start)); start += width)
        widest = width > widest ? width : widest;
    if (widest == PAGE_STEPS) {
        free(page);
        mock_gpu_give_back(gpu, PAGE_BYTES);
        return;
    }
    page->link = &pages[gpu][widest];
    if ((page->next = *page->link))
        page->next->link = &page->next;
    *page->link = page;
}

static struct shared_page *page_with_room(int gpu, unsigned count)
{
    for (unsigned gap = count; gap < PAGE_STEPS; gap++) {
        if (pages[gpu][gap])
            return pages[gpu][gap];
    }
    struct shared_page *page = calloc(1, sizeof *page);
    if (page && capacity_take(gpu, PAGE_BYTES))
        return page;
    free(page);
    return NULL;
}

static unsigned steps_of(size_t size)
{
    return (unsigned)((size + STEP_BYTES - 1) / STEP_BYTES);
}

/** What a block takes that shares no page. A size too large to round stays too large. */
static uint64_t size_alone(size_t size)
{
    return mock_is_card() && size <= SIZE_MAX - PAGE_BYTES ? size + -size % PAGE_BYTES : size;
}

bool capacity_place(int gpu, size_t size, struct placement *result)
{
    *result = (struct placement){0};
    if (!mock_is_card() || !size || size >= PAGE_BYTES)
        return capacity_take(gpu, size_alone(size));

    LOCK_SCOPE();
    unsigned count = steps_of(size), first = 0;
    struct shared_page *page = page_with_room(gpu, count);
    if (!page)
        return false;
    for (unsigned width; (width = next_gap(page, &first)) < count;)
        first += width;
    *result = (struct placement){page, first};
    flip_steps(gpu, page, first, count);
    return true;
}

void capacity_vacate(int gpu, size_t size, struct placement placement)
{
    if (!placement.page) {
        mock_gpu_give_back(gpu, size_alone(size));
        return;
    }
    LOCK_SCOPE();
    flip_steps(gpu, placement.page, placement.first_step, steps_of(size));
}
