/*
 * What becomes of each of a process's first calls. Only the pages in which some call has a fate take memory,
 * since a small file's graph launches can stand for billions of calls that all go. All zeros is empty.
 */
#pragma once

#include "analyzer/base/error.h"
#include "analyzer/base/vector.h"

enum fate {
    FATE_KEPT = 1 << 0,
    FATE_BACKS_POOL = 1 << 1, // The blocks that show it may go, so its own record must say so.
};

#define FATES_PER_PAGE 1024

struct call_fates {
    VECTOR(uint8_t *) pages;
    uint64_t count; // The calls from here on are kept.
    uint64_t kept;  // Of those before.
};

static inline unsigned call_fate(const struct call_fates *fates, uint64_t call)
{
    if (call >= fates->count)
        return FATE_KEPT;
    uint64_t page = call / FATES_PER_PAGE;
    return page < fates->pages.count && fates->pages.items[page]
               ? fates->pages.items[page][call % FATES_PER_PAGE]
               : 0;
}

static inline struct error *call_fate_add(struct call_fates *fates, uint64_t call, enum fate fate)
{
    if (call >= fates->count || (call_fate(fates, call) & fate))
        return NULL;
    uint64_t place = call / FATES_PER_PAGE;
    TRY_MEMORY(place < fates->pages.count || vector_resize(&fates->pages, place + 1));
    uint8_t **page = &fates->pages.items[place];
    TRY_MEMORY(*page || (*page = calloc(FATES_PER_PAGE, 1)));
    (*page)[call % FATES_PER_PAGE] |= fate;
    fates->kept += fate == FATE_KEPT;
    return NULL;
}

static inline void call_fates_free(struct call_fates *fates)
{
    VECTOR_FOR_EACH(page, &fates->pages)
        free(*page);
    vector_free(&fates->pages);
}
