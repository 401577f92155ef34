/*
 * The ledger knows what is live where. A block is known by process, layer and address. Failed and nested
 * calls change nothing. A scan keeps a ledger up to date, and consumers only read it.
 */
#pragma once

#include "analyzer/model/block.h"
#include "analyzer/model/trace.h"

/** One view of some memory. */
struct counters {
    uint64_t live, live_blocks;
    uint64_t allocations, frees; // So far. The end of a process is not a free.
    uint64_t peak;
    uint64_t peak_step, peak_time; // The step after which the peak was first reached, and its instant.
    // What processes held when they ended. After the last step, the "end" figure.
    uint64_t ended, ended_blocks;
    // That is a sum over so many processes, which need not have run at once. The most that one of them held,
    // and which was the latest and what it held.
    uint32_t ended_processes, last_ended_process;
    uint64_t ended_most, last_ended;
};

struct totals {
    struct counters views[VIEW_COUNT];

    // Managed memory is in `views` too, but may lie on the host. Only a device's totals have these.
    struct counters managed[VIEW_COUNT];
    uint64_t unmanaged_peaks[VIEW_COUNT]; // Kept once there has been managed memory.
};

/** The part of one view that is not managed, and so takes capacity. Its peak has no step or time. */
struct counters totals_resident(const struct totals *totals, enum view view);

struct ledger;

/** The memory of the selected kinds on @device, which may be NO_DEVICE, whichever device is selected. */
const struct totals *ledger_device_totals(const struct ledger *ledger, int32_t device);

/** The same, but with the blocks that are excluded. */
const struct totals *ledger_whole_totals(const struct ledger *ledger, int32_t device);

/** All memory of one kind, selected or not, on any device or none. */
const struct totals *ledger_memory_totals(const struct ledger *ledger, enum memory_kind memory);

/** Whether @memory is of a selected kind. */
bool ledger_counts_memory(const struct ledger *ledger, enum memory_kind memory);

/** The driver's memory, plain or mapped, at @pointer, or NULL. @left is how many bytes of it follow there. */
struct error *ledger_find_beneath(struct ledger *ledger, uint32_t process, uint64_t pointer,
                                  const struct block **result, uint64_t *left);

/** When something went. */
struct departure {
    uint64_t step;
    bool with_process; // It was still there when its process ended.
};
#define NOT_DEPARTED ((struct departure){UINT64_MAX, false})

/** The memory that the current step, an EVENT_SHARE, names, or NULL. An import has no views. */
const struct block *ledger_just_shared(const struct ledger *ledger);

/** When the block with this `watch` went. */
struct departure ledger_departure(const struct ledger *ledger, uint32_t watch);

/** Whether @block is reserved in a GPU's own memory. */
static inline bool block_takes_capacity(const struct block *block)
{
    return block->memory == MEMORY_DEVICE && block->device != NO_DEVICE &&
           (block->views & VIEW_BIT(VIEW_RESERVED));
}

/** A driver takes a GPU's memory in pages of this size. A block of over half of one shares none. */
#define DRIVER_PAGE (UINT64_C(2) << 20)

/** What such a block leaves unused of its last page. */
static inline uint64_t page_slack(uint64_t size)
{
    return size > DRIVER_PAGE / 2 ? -size % DRIVER_PAGE : 0;
}

static inline uint64_t block_slack(const struct block *block)
{
    return block->layer == LAYER_DRIVER && block_takes_capacity(block) ? page_slack(block->size) : 0;
}

/** Start from all zeros. */
struct ledger_position {
    uint32_t process, place;
};

/** Walk the live blocks that are not excluded, selected or not, in no useful order. NULL follows the last. */
const struct block *ledger_next_block(const struct ledger *ledger, struct ledger_position *position);

/** The address by which the program knows the block, or 0. For virtual memory, where it was last mapped. */
static inline uint64_t block_pointer(const struct block *block)
{
    return block->layer != LAYER_BACKING ? block->address : block->expandable ? block->backing : 0;
}

/* For the scan. */

enum change {
    CHANGE_NONE,      // A copy, say, or a failed call, or a free that leaves other references.
    CHANGE_ALLOCATED, // `event` added `block`, or mapped the pages that wake it.
    CHANGE_FREED,     // `event` freed `block`.
    CHANGE_RELEASED,  // `block` went with no free: by a teardown, say, or reuse of its address.
    CHANGE_ENDED,     // `block` was live when its process ended, or at a final teardown.
};

/** Where a step stands with the filter's conditions and window. */
enum standing {
    STANDING_INSIDE,
    STANDING_EXCLUDED, // It fails a condition.
    STANDING_EARLY,    // It comes before the window.
    STANDING_COUNT,
};

/**
 * One change to the ledger, or one event that makes none. An event can take several steps: first one
 * for each block that it sweeps away or wakes, and last its own.
 */
struct step {
    uint64_t number; // From 1.
    uint64_t time;   // The event's instant, or that of the step before if that is later.
    const struct event *event;
    enum change change;
    struct block *block;    // NULL for CHANGE_NONE. Only its slots may be changed.
    struct block *labelled; // The block that an EVENT_LABEL has just named, or NULL.
    bool selected;          // Whether the filter has the block, or else the event.
    enum standing standing;
};

/** Whether this is the event's own step, which each event has exactly one of. */
static inline bool step_is_own(const struct step *step)
{
    return step->change <= CHANGE_FREED &&
           !(step->change == CHANGE_ALLOCATED && step->block && step->block->woken);
}

/** @memory is the MEMORY_BIT()s that count in the devices' totals. NULL means no memory. */
struct ledger *ledger_create(size_t process_count, size_t device_count, unsigned memory);
void ledger_destroy(struct ledger *ledger);
DEFINE_SCOPED(ledger_destroy)

/** From now on, the totals have only the steps given to ledger_count_in_part(). False means no memory. */
bool ledger_narrow(struct ledger *ledger);
void ledger_count_in_part(struct ledger *ledger, struct step *step);

/** The block of LAYER_POOL that covers @pointer, or NULL. */
struct error *ledger_find_inner(struct ledger *ledger, uint32_t process, uint64_t pointer,
                                struct block **result);

/** As ledger_next_block(), with the excluded ones. */
struct block *ledger_next_of_all(const struct ledger *ledger, struct ledger_position *position);

void ledger_count_folded(struct ledger *ledger, const struct folded_blocks *blocks);

/**
 * Take the next step for @event, and complete the event from the live blocks. The caller sets the step's
 * number and time, and calls again with the same event until the step is its own.
 */
struct error *ledger_apply(struct ledger *ledger, struct event *event, struct step *step);
