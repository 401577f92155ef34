/*
 * A hash map from a pair of 64-bit words to a value of fixed size. Entries keep their order of insertion, so
 * walking a map is deterministic. They cannot be removed, and an insertion may move the values.
 *
 *     SCOPED_VALUE(map_free) struct map sites = MAP_OF(struct site);
 *     struct site *site = map_insert(&sites, stack, device);
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map_key {
    uint64_t first, second;
};

struct map {
    size_t value_size;
    size_t count;
    struct map_key *keys; // `count` of them, in order of insertion.
    void *values;         // An array of the value type, in the same order.
    uint32_t *slots;      // An entry's place plus one, with its hash in the bits that are left; or 0.
    size_t slot_count;
    size_t recent; // The place of the entry that map_insert() gave last.
};

#define MAP_OF(type) ((struct map){.value_size = sizeof(type)})

/** The key's value, or NULL. */
void *map_find(const struct map *map, uint64_t first, uint64_t second) __attribute__((pure));

/** The key's value, which is all zeros if it is new. NULL means no memory. */
void *map_insert(struct map *map, uint64_t first, uint64_t second);

/** Leaves the map empty and usable. */
void map_free(struct map *map);

/** Spreads every bit of @word over the high half of the result, which is the half to use. */
static inline uint64_t hash_word(uint64_t word)
{
    word *= 0x9e3779b97f4a7c15ull;
    return (word ^ word >> 32) * 0xd6e8feb86659fd93ull;
}
