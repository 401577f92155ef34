#include "preload/replay.h"

#define BRANCH_TRIES 8
#define FORKS_MAX 6

/** One stack. In the trie it stands for the part after the probe at which it differs from an earlier one. */
struct path {
    uint64_t origin; // The offset of that earlier one's probe or, at a root, from the loader's generation.
    uint64_t value;  // What was read there.
    uint64_t generation;
    struct named_stack stack;
    uint32_t count;
    uint32_t plain_reach; // The furthest place, or UINT32_MAX if any of the probes is relative.

    // In a root: the places at which the paths beneath it part, while they are few. Unused ones are 0.
    _Atomic uint32_t forks[FORKS_MAX];
    _Atomic bool many_forks;

    struct probe probes[]; // One more than `count`: the last never matches.
};

/** Tables hold a path's offset plus one, or 0. */
static struct path *path_at(struct replay_cache *cache, const _Atomic uint32_t *entry)
{
    uint32_t link = atomic_load_explicit(entry, memory_order_acquire);
    return link ? (struct path *)(cache->paths + link - 1) : NULL;
}

static uint32_t link_to(const struct replay_cache *cache, const struct path *path)
{
    return (uint32_t)((const unsigned char *)path - cache->paths) + 1;
}

static _Atomic uint32_t *branch(struct replay_cache *cache, const struct turning *turning, unsigned attempt)
{
    uint64_t hash = (turning->value ^ turning->origin << 32 ^ turning->origin >> 32) * 0x9e3779b97f4a7c15ull;
    return &cache->branches[((hash >> (64 - REPLAY_BRANCH_BITS)) + attempt) % COUNT(cache->branches)];
}

static inline struct path *follow(struct replay_cache *cache, const struct turning *turning)
{
    struct path *path;
    for (unsigned attempt = 0;
         attempt < BRANCH_TRIES && (path = path_at(cache, branch(cache, turning, attempt))); attempt++)
        if (path->origin == turning->origin && path->value == turning->value)
            return path;
    return NULL;
}

// These read other functions' frames.
#define UNCHECKED __attribute__((no_sanitize("address", "thread")))

/** The first probe of @path after @skipped that differs, and the @value there. NULL if that is unreadable. */
UNCHECKED static inline const struct probe *first_difference(const struct path *path, size_t skipped,
                                                             uintptr_t frame, uint64_t *value)
{
    const struct probe *probe = path->probes + skipped;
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

/**
 * Each turn in the trie is a branch that the processor cannot guess. The words at a root's few forks lead
 * straight to the path that had them last. That is only a guess, which is then checked from its first probe.
 * The forks of other stacks can lie past the end of this one, so a fiber, whose end is unknown, gets no
 * guess.
 */
UNCHECKED static inline _Atomic uint32_t *shortcut(struct replay_cache *cache, const struct path *root,
                                                   uintptr_t frame)
{
    if (root->many_forks || !(span_holds(own_stack, frame) || own_stack_reaches(frame)))
        return NULL;
    uint64_t hash = root->value;
    for (int i = 0; i < FORKS_MAX; i++) {
        uintptr_t address = frame + atomic_load_explicit(&root->forks[i], memory_order_relaxed);
        if (address != frame && address < own_stack.end)
            hash = (hash << 13 | hash >> 51) + *(const uint64_t *)address;
    }
    return &cache->shortcuts[hash * 0x9e3779b97f4a7c15ull >> (64 - REPLAY_SHORTCUT_BITS)];
}

static void note_fork(struct path *root, uint32_t place)
{
    for (int i = 0; i < FORKS_MAX; i++) {
        uint32_t known = root->forks[i];
        if (known == place || (!known && atomic_compare_exchange_strong(&root->forks[i], &known, place)))
            return;
    }
    root->many_forks = true;
}

UNCHECKED struct named_stack replay_find(struct replay_cache *cache, uintptr_t frame, struct turning *result)
{
    uint64_t generation = loader_generation(), value;
    struct turning turning = {REPLAY_BYTES + generation, *(const uint64_t *)(frame + PROBE_OF_CALLER), 1};
    stack_enter(frame);
    struct path *root = follow(cache, &turning);
    _Atomic uint32_t *guess = root ? shortcut(cache, root, frame) : NULL;
    const struct path *path = guess ? path_at(cache, guess) : NULL;
    if (path && path->generation == generation &&
        first_difference(path, 0, frame, &value) == path->probes + path->count)
        return path->stack;

    for (path = root; path; path = follow(cache, &turning)) {
        const struct probe *probe = first_difference(path, turning.probes_read, frame, &turning.value);
        if (probe == path->probes + path->count) {
            if (guess)
                atomic_store_explicit(guess, link_to(cache, path), memory_order_release);
            return path->stack;
        }
        turning.probes_read = probe ? (size_t)(probe - path->probes) + 1 : 0;
        if (!probe)
            break;
        turning.origin = (uint64_t)((const unsigned char *)probe - cache->paths);
        if (guess)
            note_fork(root, probe->place & ~PROBE_RELATIVE);
    }
    *result = turning;
    return (struct named_stack){0};
}

static struct path *allocate_path(struct replay_cache *cache, size_t probes)
{
    size_t size = (sizeof(struct path) + (probes + 1) * sizeof(struct probe) + 7) & ~(size_t)7;
    uint32_t start = cache->used;
    do {
        if (size > REPLAY_BYTES - start)
            return NULL;
    } while (!atomic_compare_exchange_weak(&cache->used, &start, start + (uint32_t)size));
    return (struct path *)(cache->paths + start);
}

void replay_add(struct replay_cache *cache, uintptr_t frame, const struct turning *turning, struct walk *walk,
                struct named_stack stack)
{
    size_t count = walk->probes_read;
    struct path *path =
        turning->probes_read && count >= turning->probes_read ? allocate_path(cache, count) : NULL;
    if (!path)
        return;
    path->origin = turning->origin;
    path->value = turning->value;
    path->generation = loader_generation();
    path->stack = stack;
    path->count = (uint32_t)count;

    // A second walk lists the words straight into the cache, since a thread's stack may have no room for
    // them.
    walk->probes = path->probes;
    walk->probes_wanted = count;
    if (!walk_stack(walk, frame) || walk->probes_read != count)
        return;
    path->probes[count] = (struct probe){PROBE_OF_CALLER, 0};
    for (const struct probe *probe = path->probes; probe <= path->probes + count; probe++) {
        uint32_t reach = probe->place & PROBE_RELATIVE ? UINT32_MAX : probe->place;
        path->plain_reach = reach > path->plain_reach ? reach : path->plain_reach;
    }
    for (unsigned attempt = 0; attempt < BRANCH_TRIES && !follow(cache, turning); attempt++)
        atomic_compare_exchange_strong(branch(cache, turning, attempt), &(uint32_t){0}, link_to(cache, path));
}
