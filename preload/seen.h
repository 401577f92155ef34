/*
 * What is already in the trace, remembered by 96 bits of hash in a table of fixed size. Something that is
 * pushed out is merely defined again, and an entry that is torn between two writers matches neither.
 */
#pragma once

#include "preload/preload.h"

#define SEEN_ENTRIES (1u << 18)

struct seen {
    struct seen_entry {
        _Atomic uint64_t key, check_and_id;
    } entries[SEEN_ENTRIES];
};

enum seen_kind {
    SEEN_WHOLE_STACK,
    SEEN_TRUNCATED_STACK,
    SEEN_MODULE,
    SEEN_NAME,
    SEEN_PYTHON_FRAME,
    SEEN_PYTHON_STACK,
    SEEN_FRAMEWORK_STACK,
};

struct fingerprint {
    uint64_t key, check;
};

/** Nothing that was seen before a library was unloaded matches afterwards. */
static inline struct fingerprint fingerprint_start(enum seen_kind kind)
{
    uint64_t start = loader_generation() << 8 ^ kind;
    return (struct fingerprint){gmt_checksum_step(1, start), gmt_checksum_step(2, ~start)};
}

static inline uint64_t fingerprint_mix(uint64_t state, uint64_t word, uint64_t factor)
{
    unsigned __int128 product = (unsigned __int128)(state ^ word) * factor;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline void fingerprint_add(struct fingerprint *print, uint64_t word)
{
    print->key = fingerprint_mix(print->key, word, 0x9e3779b97f4a7c15ull);
    print->check = fingerprint_mix(print->check, word, 0xd6e8feb86659fd93ull);
}

/** The id that was added with @print, or 0. */
uint32_t seen_find(struct seen *seen, struct fingerprint print);
void seen_add(struct seen *seen, struct fingerprint print, uint32_t id);
