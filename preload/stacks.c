#include "preload/stacks.h"

#include "preload/loader.h"
#include "preload/modules.h"
#include "preload/unwind.h"

#define FRAMES_MAX 384
#define CACHE_WAYS 4

/*
 * What is already in the trace is remembered by 96 bits of hash, in a table of fixed size. Something that is
 * pushed out is merely defined again, and an entry torn between two writers matches neither.
 */
struct fingerprint {
    uint64_t key, check;
};

static uint64_t fold(uint64_t state, uint64_t word, uint64_t factor)
{
    unsigned __int128 product = (unsigned __int128)(state ^ word) * factor;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static struct fingerprint fingerprint_of(const uintptr_t *words, size_t count, uint64_t kind)
{
    uint64_t start = loader_generation() << 24 ^ count << 4 ^ kind;
    struct fingerprint print = {gmt_checksum_step(1, start), gmt_checksum_step(2, ~start)};
    for (size_t i = 0; i < count; i++) {
        print.key = fold(print.key, words[i], 0x9e3779b97f4a7c15ull);
        print.check = fold(print.check, words[i], 0xd6e8feb86659fd93ull);
    }
    print.check &= ~(uint64_t)UINT32_MAX;
    return print;
}

static struct stack_cache_entry *cache_set(struct trace *trace, struct fingerprint print)
{
    return &trace->stack_cache[print.key % (STACK_CACHE_ENTRIES / CACHE_WAYS) * CACHE_WAYS];
}

static uint32_t cache_find(struct trace *trace, struct fingerprint print)
{
    if (loader_is_unloading())
        return 0;
    struct stack_cache_entry *set = cache_set(trace, print);
    for (int way = 0; way < CACHE_WAYS; way++) {
        uint64_t id = set[way].check_and_id ^ print.check;
        if (set[way].key == print.key && id <= UINT32_MAX)
            return (uint32_t)id;
    }
    return 0;
}

static void cache_add(struct trace *trace, struct fingerprint print, uint32_t id)
{
    struct stack_cache_entry *set = cache_set(trace, print);
    uint32_t way = 0;
    while (way < CACHE_WAYS && set[way].key)
        way++;
    struct stack_cache_entry *entry = &set[way < CACHE_WAYS ? way : id % CACHE_WAYS];
    entry->key = print.key;
    entry->check_and_id = print.check | id;
}

enum kind {
    WHOLE_STACK,
    TRUNCATED_STACK,
    MODULE,
};

static bool define_modules(struct trace *trace, const uintptr_t *frames, size_t count)
{
    struct module module = {0};
    for (size_t i = 0; i < count; i++) {
        if (span_holds(module.span, frames[i] - 1))
            continue;
        if (!module_find(frames[i] - 1, &module)) {
            module.span = (struct span){0};
            continue;
        }
        struct fingerprint print = fingerprint_of(&(uintptr_t){module_identity(&module)}, 1, MODULE);
        if (cache_find(trace, print))
            continue;
        if (!module_define(trace, &module))
            return false;
        cache_add(trace, print, 1);
    }
    return true;
}

static uint32_t intern(struct trace *trace, const uintptr_t *frames, size_t count, bool truncated)
{
    struct fingerprint print = fingerprint_of(frames, count, truncated ? TRUNCATED_STACK : WHOLE_STACK);
    uint32_t id = cache_find(trace, print);
    if (id || !define_modules(trace, frames, count))
        return id;

    struct record_stack record = {.id = trace_new_id(trace), .truncated = truncated, .frames = count};
    struct contents list[] = {{frames, count * sizeof *frames}};
    if (!record.id || !trace_define(trace, RECORD_WITH(stack, &record, list)))
        return 0;
    cache_add(trace, print, (uint32_t)record.id);
    return (uint32_t)record.id;
}

/** Keep the frames from @caller outwards that are not ours. Returns 0 if the walk never got that far. */
static size_t trim(uintptr_t *frames, size_t count, uintptr_t caller)
{
    size_t start = 1, kept = 0;
    while (start < count && !(frames[start] == caller && address_is_ours(frames[start - 1])))
        start++;
    for (size_t i = start; i < count; i++)
        if (!address_is_ours(frames[i]))
            frames[kept++] = frames[i];
    return kept;
}

uint32_t stack_of_call(struct trace *trace, const struct call *call)
{
    uintptr_t frames[FRAMES_MAX];
    size_t count = unwind(frames, FRAMES_MAX), kept = trim(frames, count, call->caller);
    return kept ? intern(trace, frames, kept, count == FRAMES_MAX) : intern(trace, &call->caller, 1, true);
}
