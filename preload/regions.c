#include "preload/regions.h"

#include <pthread.h>
#include <sys/mman.h>

#include "preload/definitions.h"
#include "preload/settings.h"
#include "preload/system.h"

#define DEPTH_MAX 128
#define THREAD_RANGES_MAX 32 // So that ranges which are never ended leave room for pushes.
#define RANGE_SLOTS 4096
#define RANGE_PROBES 32

struct open_region {
    uintptr_t scope;
    uint64_t time;
    uint64_t range;         // Its key, if it is a range.
    _Atomic uint64_t *slot; // Holds that key until the range is ended.
    size_t length;
    char name[REGION_NAME_MAX];
};

struct open_regions {
    bool busy;       // A signal handler that finds this set leaves everything alone.
    uint32_t epoch;  // Of the trace that the next two describe.
    size_t in_trace; // How many regions a reader would now take to be open.
    size_t agreed;   // How many of those, from the outermost, still are.
    size_t depth, ranges;
    size_t left_out; // Pushes beyond DEPTH_MAX that are not yet popped.
    struct open_region regions[DEPTH_MAX];
};

THREAD_LOCAL struct open_regions *open_regions;

static _Atomic uint64_t range_slots[RANGE_SLOTS];
static pthread_key_t exit_key;
static bool has_exit_key;

static void leave(struct open_regions *const *held)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (*held)
        (*held)->busy = false;
}

static struct open_regions *enter(struct open_regions *open)
{
    if (!open || open->busy)
        return NULL;
    open->busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    return open;
}

#define HOLD(name, regions) __attribute__((cleanup(leave))) struct open_regions *const name = enter(regions)

/** Pop in @trace what is no longer open. A record that finds no room is tried again at the next event. */
static bool write_pops(struct open_regions *open, struct trace *trace)
{
    if (open->epoch != trace->epoch) { // A forked child's trace starts empty.
        open->epoch = trace->epoch;
        open->in_trace = open->agreed = 0;
    }
    for (; open->in_trace > open->agreed; open->in_trace--) {
        struct record_pop record = {clock_now(), thread_id(trace)};
        if (!trace_write(trace, RECORD(pop, &record)))
            return false;
    }
    return true;
}

/**
 * A reader knows only a stack, so the regions inside the one at @place are popped too, and later pushed anew.
 */
static void close_region(struct open_regions *open, size_t place)
{
    struct open_region *region = &open->regions[place];
    open->ranges -= region->scope == SCOPE_RANGE;
    if (place < --open->depth) {
        memmove(region, region + 1, (open->depth - place) * sizeof *region);
        uint64_t now = clock_now();
        for (size_t i = place; i < open->depth; i++)
            open->regions[i].time = now;
    }
    if (place >= open->agreed)
        return;
    open->agreed = place;
    struct trace *trace = trace_current();
    if (trace)
        write_pops(open, trace);
}

static void close_ended_ranges(struct open_regions *open)
{
    for (size_t place = open->depth; open->ranges && place-- > 0;) {
        const struct open_region *region = &open->regions[place];
        if (region->scope == SCOPE_RANGE && *region->slot != region->range)
            close_region(open, place);
    }
}

void regions_write(struct trace *trace)
{
    HOLD(open, open_regions);
    if (!open)
        return;
    close_ended_ranges(open);
    if (!write_pops(open, trace))
        return;
    for (; open->agreed < open->depth; open->in_trace = ++open->agreed) {
        const struct open_region *region = &open->regions[open->agreed];
        struct record_push record = {region->time, text_id(trace, region->name, region->length),
                                     thread_id(trace)};
        if (!record.name || !trace_write(trace, RECORD(push, &record)))
            return;
    }
}

size_t regions_copy_names(char (*names)[REGION_NAME_MAX + 1], size_t capacity)
{
    HOLD(open, open_regions);
    if (!open)
        return 0;
    close_ended_ranges(open);
    size_t count = 0;
    for (; count < open->depth && count < capacity; count++)
        *(char *)mempcpy(names[count], open->regions[count].name, open->regions[count].length) = '\0';
    return count;
}

/** The kernel will give this thread's id to another, which must not find itself in our regions. */
static void end_thread(void *value)
{
    KEEP_ERRNO;
    struct open_regions *open = value;
    open_regions = NULL;
    while (open->depth) {
        struct open_region *region = &open->regions[open->depth - 1];
        if (region->scope == SCOPE_RANGE)
            atomic_compare_exchange_strong(region->slot, &region->range, 0);
        close_region(open, open->depth - 1);
    }
    munmap(open, sizeof *open);
}

// Made at start-up, because glibc stores a thread's first 32 keys without malloc.
__attribute__((constructor)) static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
}

static struct open_regions *own_regions(void)
{
    if (open_regions)
        return open_regions;
    KEEP_ERRNO;
    process_start();
    if (!settings.regions)
        return NULL;
    open_regions = pages_allocate(sizeof *open_regions);
    if (open_regions && has_exit_key)
        pthread_setspecific(exit_key, open_regions);
    return open_regions;
}

static struct open_region *open_region(struct open_regions *open, uintptr_t scope, const char *name)
{
    struct open_region *region = &open->regions[open->depth++];
    region->scope = scope;
    region->time = clock_now();
    region->length = region_name_length(name);
    if (name)
        memcpy(region->name, name, region->length);
    return region;
}

void region_push(uintptr_t scope, const char *name)
{
    HOLD(open, own_regions());
    if (!open)
        return;
    if (open->depth < DEPTH_MAX && !open->left_out)
        open_region(open, scope, name);
    else if (!open->left_out++)
        recorder_note(GMT_NOTE_REGIONS_LEFT_OUT, "regions");
}

void region_pop(uintptr_t scope)
{
    HOLD(open, open_regions);
    if (!open)
        return;
    if (open->left_out) {
        open->left_out--;
        return;
    }
    size_t place = open->depth;
    while (place && open->regions[place - 1].scope != scope)
        place--;
    if (place)
        close_region(open, place - 1);
}

static uint64_t range_key(enum region_scope scope, uint64_t id)
{
    return id << 3 | scope;
}

/** Change one of the slots that @key may have from @old to @new, and return it. NULL if none held @old. */
static _Atomic uint64_t *exchange_slot(uint64_t key, uint64_t old, uint64_t new)
{
    uint64_t first = gmt_checksum_step(0, key);
    for (uint64_t i = 0; i < RANGE_PROBES; i++) {
        _Atomic uint64_t *slot = &range_slots[(first + i) % RANGE_SLOTS];
        if (*slot == old && atomic_compare_exchange_strong(slot, &(uint64_t){old}, new))
            return slot;
    }
    return NULL;
}

void range_start(enum region_scope scope, uint64_t id, const char *name)
{
    HOLD(open, own_regions());
    if (!open)
        return;
    close_ended_ranges(open);
    uint64_t key = range_key(scope, id);
    bool fits = open->depth < DEPTH_MAX && open->ranges < THREAD_RANGES_MAX;
    _Atomic uint64_t *slot = fits ? exchange_slot(key, 0, key) : NULL;
    if (!slot) {
        recorder_note(GMT_NOTE_REGIONS_LEFT_OUT, "ranges");
        return;
    }
    struct open_region *region = open_region(open, SCOPE_RANGE, name);
    region->range = key;
    region->slot = slot;
    open->ranges++;
}

void range_end(enum region_scope scope, uint64_t id)
{
    uint64_t key = range_key(scope, id);
    exchange_slot(key, key, 0);
    HOLD(open, open_regions);
    if (open)
        close_ended_ranges(open);
}
