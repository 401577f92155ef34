#include "preload/replay.h"

#define BRANCH_TRIES 8

/** The rest of one stack, from where it differs from those that came before. */
struct path {
    uint64_t origin; // The offset of the probe that it branches from or, at a root, the loader's generation.
    uint64_t value;  // What was read there.
    struct named_stack stack;
    uint32_t count;
    struct probe probes[];
};

static _Atomic uint32_t *branch(struct replay_cache *cache, const struct turning *turning, unsigned attempt)
{
    uint64_t hash = (turning->value ^ turning->origin << 32 ^ turning->origin >> 32) * 0x9e3779b97f4a7c15ull;
    return &cache->branches[((hash >> (64 - REPLAY_BRANCH_BITS)) + attempt) % COUNT(cache->branches)];
}

static const struct path *follow(struct replay_cache *cache, const struct turning *turning)
{
    for (unsigned attempt = 0; attempt < BRANCH_TRIES; attempt++) {
        uint32_t end = atomic_load_explicit(branch(cache, turning, attempt), memory_order_acquire);
        if (!end)
            break;
        const struct path *path = (const void *)(cache->paths + end - 1);
        if (path->origin == turning->origin && path->value == turning->value)
            return path;
    }
    return NULL;
}

struct named_stack replay_find(struct replay_cache *cache, uintptr_t frame, struct turning *result)
{
    struct turning turning = {.origin = REPLAY_BYTES + loader_generation(), .probes_read = 1};
    stack_enter(frame);
    bool readable = probe_read(frame, PROBE_OF_CALLER, &turning.value);
    for (const struct path *path; readable && (path = follow(cache, &turning));) {
        const struct probe *probe = path->probes, *end = probe + path->count;
        while (probe < end && (readable = probe_read(frame, probe->place, &turning.value)) &&
               turning.value == probe->value)
            probe++;
        if (probe == end)
            return path->stack;
        turning.origin = (uint64_t)((const unsigned char *)probe - cache->paths);
        turning.probes_read += (size_t)(probe - path->probes) + 1;
    }
    *result = readable ? turning : (struct turning){0};
    return (struct named_stack){0};
}

void replay_add(struct replay_cache *cache, uintptr_t frame, const struct turning *turning, struct walk *walk,
                struct named_stack stack)
{
    if (!turning->probes_read || walk->probes_read < turning->probes_read)
        return;
    size_t total = walk->probes_read, count = total - turning->probes_read;
    size_t size = (sizeof(struct path) + count * sizeof(struct probe) + 7) & ~(size_t)7;
    uint32_t start = cache->used;
    do {
        if (size > REPLAY_BYTES - start)
            return;
    } while (!atomic_compare_exchange_weak(&cache->used, &start, start + (uint32_t)size));

    // A second walk lists the words straight into the cache, since a thread's stack may have no room for
    // them.
    struct path *path = (void *)(cache->paths + start);
    path->origin = turning->origin;
    path->value = turning->value;
    path->stack = stack;
    path->count = (uint32_t)count;
    walk->probes = path->probes;
    walk->probes_skipped = turning->probes_read;
    walk->probes_wanted = count;
    if (!walk_stack(walk, frame) || walk->probes_read != total)
        return;
    for (unsigned attempt = 0; attempt < BRANCH_TRIES && !follow(cache, turning); attempt++)
        atomic_compare_exchange_strong(branch(cache, turning, attempt), &(uint32_t){0}, start + 1);
}
