/* Finding tsl::BFCAllocator's virtual table in a plugin that exports no symbol for it, and may be stripped.
 */
#pragma once

#include "preload/preload.h"

/** Places in the table, as tsl::Allocator declares its methods. */
enum allocator_slot {
    SLOT_ALLOCATE = 4, // AllocateRaw with attributes, which the one without calls.
    SLOT_DEALLOCATE,
    SLOT_DEALLOCATE_SIZED,
    SLOT_TRACKS_SIZES,
    SLOT_ALLOCATES_HANDLES,
    SLOT_REQUESTED_SIZE,
    SLOT_ALLOCATED_SIZE,
    SLOT_ALLOCATION_ID,
    SLOT_ALLOCATED_SIZE_SLOW,
    SLOT_COUNT // Later ones do not matter.
};

/**
 * The first slot of the table, or NULL if @plugin has not exactly one, or its methods are not in those
 * places. It only reads, and calls nothing in @plugin. Needs module_describe().
 */
uintptr_t *vtable_find(const struct module *plugin);
