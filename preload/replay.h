/*
 * The replay cache: a trie of the words that earlier walks read. Their places are known in advance, so the
 * loads overlap, and a stack that was seen before is named without being unwound. A replay turns aside at
 * the first word that differs, and so reads only what a true walk would, apart from a guess that stays within
 * the thread's own stack. Lock-free, and shared by all threads.
 * When it is full it stops learning, and new stacks are walked each time.
 */
#pragma once

#include "preload/walk.h"

#define REPLAY_BRANCH_BITS 19
#define REPLAY_SHORTCUT_BITS 13
#define REPLAY_BYTES (16u << 20)

struct replay_cache {
    _Atomic uint32_t used;
    _Atomic uint32_t branches[1 << REPLAY_BRANCH_BITS];
    _Atomic uint32_t shortcuts[1 << REPLAY_SHORTCUT_BITS];
    _Alignas(64) unsigned char paths[REPLAY_BYTES];
};

/** What is known of a stack. An id of 0 means nothing. */
struct named_stack {
    uint32_t id;
    uint32_t check; // Part of a hash of its frames, which verify mode compares.
};

/** Where a replay left the trie. */
struct turning {
    uint64_t origin, value;
    size_t probes_read; // 0 if nothing can be added there.
};

struct named_stack replay_find(struct replay_cache *cache, uintptr_t frame, struct turning *turning);

/** Add @stack, which @walk has just found from @frame, at @turning. */
void replay_add(struct replay_cache *cache, uintptr_t frame, const struct turning *turning, struct walk *walk,
                struct named_stack stack);
