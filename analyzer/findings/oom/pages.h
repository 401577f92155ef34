/*
 * The pages that PyTorch would need with expandable segments, by placing its tensors again. Only a page that
 * no tensor touches can go back, so small tensors that stay among short-lived ones still waste memory.
 */
#pragma once

#include "analyzer/base/error.h"
#include "analyzer/base/map.h"
#include "analyzer/base/vector.h"

/* A tensor of up to the first size lies in small pages, and any other in large ones. */
#define SMALL_TENSOR_MAX (UINT64_C(1) << 20)
#define SMALL_PAGE (UINT64_C(2) << 20)
#define LARGE_PAGE (UINT64_C(20) << 20)

struct stretch {
    uint64_t start, end;
};

struct page_range {
    VECTOR(struct stretch) gaps; // By address. None touches another, or `end`.
    uint64_t end;                // Of the last tensor.
    uint64_t free_pages;         // Those that lie wholly in a gap.
};

struct pages {
    struct page_range small, large;
    struct map starts;      // By a tensor's real address.
    uint64_t tensors, live; // How many are live, and their bytes.
    uint64_t peak;          // The most bytes of pages that they have touched,
    uint64_t peak_waste;    // and how much of that was no tensor's.
};

#define PAGES_EMPTY ((struct pages){.starts = MAP_OF(uint64_t)})

struct error *pages_allocate(struct pages *pages, uint64_t address, uint64_t size);

/** It must have been allocated. */
struct error *pages_release(struct pages *pages, uint64_t address, uint64_t size);

void pages_free(struct pages *pages);
