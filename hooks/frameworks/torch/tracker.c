#include "hooks/frameworks/torch/tracker.h"

#include "hooks/frameworks/torch/symtab.h"
#include "preload/exported.h"
#include "preload/framework.h"

#define ALLOCATOR "_ZN3c104cuda20CUDACachingAllocator9allocatorE"
#define NATIVE "N3c104cuda20CUDACachingAllocator6Native22NativeCachingAllocator"

#define POOLS_MAX (1u << 20)
#define UNHEARD_BLOCKS_MAX 4 // Raw blocks, which libraries take, may come ahead of the first tensor.

#define UNREAD_ALL "PyTorch's MemPools, and the blocks that wait for another stream; both show as free cache"
#define UNREAD_POOLS "PyTorch's MemPools, which show as free cache"

/** Offsets in a TraceEntry. Volatile, so that a test can change them in a copy of the library. */
static const volatile struct {
    uint8_t action, address, stream, size, pool;
} torch_entry_layout = {0, 8, 32, 40, 48};

enum stage {
    UNSEEN_LIBRARY,
    BUSY,
    FOUND,
    ATTACHED,
    VERIFIED,
    OFF
};
static _Atomic enum stage state;

// Older releases have the time where the pool is now.
static _Atomic bool lacks_pools;

enum {
    SYMBOL_ATTACH,
    SYMBOL_ALLOCATE,
    SYMBOL_TABLE
};
static struct wanted_symbol symbols[] = {
    [SYMBOL_ATTACH] = {"_Z" NATIVE "27attachAllocatorTraceTrackerESt8functionIFvRKN"},
    [SYMBOL_ALLOCATE] = {"_Z" NATIVE "8allocateEm"},
    [SYMBOL_TABLE] = {"_ZTV" NATIVE "E"},
};

THREAD_LOCAL uint64_t tracker_last_stream;

/** Since the thread's last report. */
static THREAD_LOCAL struct {
    struct tracker_entry entry; // The latest.
    bool has_entry;
    bool is_asking; // For a tensor on `stream`, so an entry is due.
    uint64_t stream;
} heard;

/** libstdc++'s std::function. It is passed by its address, and with a trivial target the caller owns nothing.
 */
struct function {
    void *target[2];
    bool (*manage)(void **to, void *const *from, int operation);
    void (*invoke)(void *const *target, const char *entry);
};

static bool manage(void **to, void *const *from, int operation)
{
    enum {
        GET_TYPE,
        GET_TARGET
    };
    (void)from;
    if (operation == GET_TYPE || operation == GET_TARGET)
        *to = NULL;
    return false;
}

static uint64_t word_at(const char *entry, size_t offset)
{
    uint64_t word;
    memcpy(&word, entry + offset, sizeof word);
    return word;
}

/** It runs under the allocator's lock, on the thread that called the allocator. */
__attribute__((no_sanitize("address"))) static void hear(void *const *target, const char *bytes)
{
    (void)target;
    if (state == OFF)
        return;
    struct tracker_entry entry = {
        (int)word_at(bytes, torch_entry_layout.action),
        word_at(bytes, torch_entry_layout.address),
        word_at(bytes, torch_entry_layout.size),
        word_at(bytes, torch_entry_layout.stream),
        {word_at(bytes, torch_entry_layout.pool), word_at(bytes, torch_entry_layout.pool + sizeof(uint64_t))},
    };
    bool was_requested = heard.has_entry && heard.entry.action == TRACKER_FREE_REQUESTED &&
                         heard.entry.address == entry.address;
    if (entry.action == TRACKER_FREE_COMPLETED && !was_requested && state == VERIFIED) {
        KEEP_ERRNO;
        recorder_ready(entry.address);
    }
    if (entry.action == TRACKER_FREE_REQUESTED)
        tracker_last_stream = 0;
    heard.entry = entry;
    heard.has_entry = true;
}

static bool table_holds(struct span table, uintptr_t function)
{
    for (uintptr_t slot = table.start; slot + sizeof slot <= table.end; slot += sizeof slot)
        if (*(const uintptr_t *)slot == function)
            return true;
    return false;
}

/**
 * The allocator in use must be the native one, since the others throw. That its table in memory holds what
 * the file names also shows that the file is the one that was loaded.
 */
static bool attach(const struct module *module)
{
    void *const *variable = (void *const *)exported_find(module, ALLOCATOR).start;
    const uintptr_t *allocator = variable ? *variable : NULL;
    struct span table = symbols[SYMBOL_TABLE].found;
    uintptr_t method = symbols[SYMBOL_ATTACH].found.start;
    if (!allocator || !span_holds(table, *allocator) || !table_holds(table, method) ||
        !table_holds(table, symbols[SYMBOL_ALLOCATE].found.start))
        return false;
    ((void (*)(const void *, struct function *))method)(allocator, &(struct function){{0}, manage, hear});
    return true;
}

static bool find(const struct module *module)
{
    symtab_find(module, symbols, COUNT(symbols));
    for (size_t i = 0; i < COUNT(symbols); i++)
        if (!symbols[i].found.start)
            return false;
    return true;
}

static bool take_turn(enum stage from)
{
    return state == from && atomic_compare_exchange_strong(&state, &from, BUSY);
}

void tracker_see_stream(const struct instance *c10_cuda, uintptr_t caller, uint64_t stream)
{
    tracker_last_stream = stream ? stream : STREAM_LEGACY;
    if (take_turn(UNSEEN_LIBRARY)) {
        KEEP_ERRNO;
        state = c10_cuda && recorder_wants_frameworks() && find(&c10_cuda->module) ? FOUND : OFF;
    }
    // Only there is it certain that the allocator has been set up.
    if (state < FOUND || state == OFF || !span_holds(symbols[SYMBOL_ALLOCATE].found, caller))
        return;
    if (take_turn(FOUND)) {
        KEEP_ERRNO;
        state = c10_cuda && attach(&c10_cuda->module) ? ATTACHED : OFF;
    }
    heard.is_asking = state == ATTACHED || state == VERIFIED;
    heard.stream = stream;
}

/** An entry has the size that was asked for, and a report that of the block. */
static bool bears_out(const struct tracker_entry *entry, uint64_t address, int64_t size)
{
    if (!entry->size || entry->size > (uint64_t)(size < 0 ? -size : size))
        return false;
    if (size < 0)
        return entry->address == address &&
               (entry->action == TRACKER_FREE_REQUESTED || entry->action == TRACKER_FREE_COMPLETED);
    if (heard.is_asking && entry->stream != heard.stream)
        return false;
    return address ? entry->action == TRACKER_ALLOCATED && entry->address == address
                   : entry->action == TRACKER_OUT_OF_MEMORY;
}

static void give_up_pools(void)
{
    if (!atomic_exchange(&lacks_pools, true))
        recorder_note(GMT_NOTE_FRAMEWORK_UNREAD, UNREAD_POOLS);
}

/** Of a pool's two numbers, one counts the pools of its kind and the other is 0. The first number is a
 * graph's, and a capture is prepared for with blocks of the common pool. */
static bool could_be_pool(const uint64_t pool[2], bool is_first_block)
{
    return !(pool[0] && (pool[1] || is_first_block)) && pool[0] <= POOLS_MAX && pool[1] <= POOLS_MAX;
}

/** Whether the tracker is off, or so many blocks have come without it that it is not likely to be attached.
 */
static bool is_missed(int64_t size)
{
    static _Atomic unsigned unheard;
    return state == OFF || (state < ATTACHED && state != BUSY && size > 0 && ++unheard > UNHEARD_BLOCKS_MAX);
}

const struct tracker_entry *tracker_take(uint64_t address, int64_t size)
{
    static _Atomic bool has_noted;
    bool is_due = heard.has_entry || (heard.is_asking && size > 0);
    bool is_right = heard.has_entry && bears_out(&heard.entry, address, size);
    heard.has_entry = false;
    heard.is_asking &= size < 0; // A request may free blocks before it is served.
    if (is_due && !is_right)
        state = OFF;
    if (!has_noted && is_missed(size) && !atomic_exchange(&has_noted, true))
        recorder_note(GMT_NOTE_FRAMEWORK_UNREAD, UNREAD_ALL);
    bool is_first = is_right && state == ATTACHED;
    if (is_first)
        atomic_compare_exchange_strong(&state, &(enum stage){ATTACHED}, VERIFIED);
    if (!is_right || state != VERIFIED)
        return NULL;
    if (!lacks_pools && !could_be_pool(heard.entry.pool, is_first))
        give_up_pools();
    return &heard.entry;
}

uint64_t tracker_pool(const struct tracker_entry *entry, bool is_capturing)
{
    uint64_t pool = entry && !lacks_pools ? GMT_POOL_ID(entry->pool[0], entry->pool[1]) : 0;
    // A capture that PyTorch does not know of allocates from the common pool.
    bool is_common = entry && !lacks_pools && !pool;
    return pool | (is_capturing && !is_common ? GMT_POOL_OF_GRAPH : 0);
}
