#include "preload/replay.h"

#define BRANCH_TRIES 8

/** The rest of one stack, from where it differs from those that came before. */
struct path {
    uint64_t origin; // The offset of the probe that it branches from or, at a root, the loader's generation.
    uint64_t value;  // What was read there.
    struct named_stack stack;
    uint32_t count;
    uint32_t plain_reach;  // The furthest place, or UINT32_MAX if any of the probes is relative.
    struct probe probes[]; // One more than `count`: the last never matches.
};

static _Atomic uint32_t *branch(struct replay_cache *cache, const struct turning *turning, unsigned attempt)
{
    uint64_t hash = (turning->value ^ turning->origin << 32 ^ turning->origin >> 32) * 0x9e3779b97f4a7c15ull;
    return &cache->branches[((hash >> (64 - REPLAY_BRANCH_BITS)) + attempt) % COUNT(cache->branches)];
}

static inline const struct path *follow(struct replay_cache *cache, const struct turning *turning)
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

/** The first probe of @path that the stack does not match, and the @value there. NULL if it is unreadable. */
__attribute__((no_sanitize("address", "thread"))) static inline const struct probe *
first_difference(const struct path *path, uintptr_t frame, uint64_t *value)
{
    const struct probe *probe = path->probes;
    if (frame + path->plain_reach < known_stack.end && path->plain_reach != UINT32_MAX) {
#pragma GCC unroll 4
        while ((*value = *(const uint64_t *)(frame + probe->place)) == probe->value)
            probe++;
        return probe;
    }
    for (; probe_read(frame, probe->place, value); probe++)
        if (*value != probe->value)
            return probe;
    return NULL;
}

struct named_stack replay_find(struct replay_cache *cache, uintptr_t frame, struct turning *result)
{
    struct turning turning = {REPLAY_BYTES + loader_generation(),
                              *(const uint64_t *)(frame + PROBE_OF_CALLER), 1};
    stack_enter(frame);
    for (const struct path *path; (path = follow(cache, &turning));) {
        const struct probe *probe = first_difference(path, frame, &turning.value);
        if (probe == path->probes + path->count)
            return path->stack;
        if (!probe) {
            turning.probes_read = 0;
            break;
        }
        turning.origin = (uint64_t)((const unsigned char *)probe - cache->paths);
        turning.probes_read += (size_t)(probe - path->probes) + 1;
    }
    *result = turning;
    return (struct named_stack){0};
}

void replay_add(struct replay_cache *cache, uintptr_t frame, const struct turning *turning, struct walk *walk,
                struct named_stack stack)
{
    if (!turning->probes_read || walk->probes_read < turning->probes_read)
        return;
    size_t total = walk->probes_read, count = total - turning->probes_read;
    size_t size = (sizeof(struct path) + (count + 1) * sizeof(struct probe) + 7) & ~(size_t)7;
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
    path->probes[count] = (struct probe){PROBE_OF_CALLER, 0};
    for (const struct probe *probe = path->probes; probe <= path->probes + count; probe++) {
        uint32_t reach = probe->place & PROBE_RELATIVE ? UINT32_MAX : probe->place;
        path->plain_reach = reach > path->plain_reach ? reach : path->plain_reach;
    }
    for (unsigned attempt = 0; attempt < BRANCH_TRIES && !follow(cache, turning); attempt++)
        atomic_compare_exchange_strong(branch(cache, turning, attempt), &(uint32_t){0}, start + 1);
}
