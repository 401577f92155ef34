#include "analyzer/base/map.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static uint32_t hash_key(struct map_key key)
{
    return hash_word(key.first + key.second * 0xc2b2ae3d27d4eb4full) >> 32;
}

static bool holds(const struct map *map, size_t place, struct map_key key)
{
    return place < map->count && map->keys[place].first == key.first && map->keys[place].second == key.second;
}

/** The entry's place plus one, or 0. The rest of its hash spares a look at most other keys. */
static uint32_t find_entry(const struct map *map, struct map_key key)
{
    uint32_t hash = hash_key(key), mask = (uint32_t)map->slot_count - 1;
    for (uint32_t place = hash, slot; (slot = map->slots[place & mask]); place++)
        if ((slot & ~mask) == (hash & ~mask) && holds(map, (slot & mask) - 1, key))
            return slot & mask;
    return 0;
}

/** At most half of the slots are in use, so there is an empty one. */
static void link_entry(struct map *map, size_t entry)
{
    uint32_t hash = hash_key(map->keys[entry]), mask = (uint32_t)map->slot_count - 1, place = hash;
    while (map->slots[place & mask])
        place++;
    map->slots[place & mask] = (hash & ~mask) | ((uint32_t)entry + 1);
}

static bool grow(struct map *map)
{
    size_t capacity = map->slot_count ? map->slot_count : 8;
    if (capacity > UINT32_MAX / 2)
        return false;
    struct map_key *keys = reallocarray(map->keys, capacity, sizeof *keys);
    if (!keys)
        return false;
    map->keys = keys;
    void *values = reallocarray(map->values, capacity, map->value_size);
    if (!values)
        return false;
    map->values = values;
    uint32_t *slots = calloc(capacity * 2, sizeof *slots);
    if (!slots)
        return false;

    free(map->slots);
    map->slots = slots;
    map->slot_count = capacity * 2;
    for (size_t i = 0; i < map->count; i++)
        link_entry(map, i);
    return true;
}

void *map_find(const struct map *map, uint64_t first, uint64_t second)
{
    uint32_t entry = map->count ? find_entry(map, (struct map_key){first, second}) : 0;
    return entry ? (char *)map->values + (entry - 1) * map->value_size : NULL;
}

void *map_insert(struct map *map, uint64_t first, uint64_t second)
{
    // Keys tend to come again at once, or in their order of insertion. In a large map, hashing misses the
    // cache.
    struct map_key key = {first, second};
    size_t entry = holds(map, map->recent, key)       ? map->recent + 1
                   : holds(map, map->recent + 1, key) ? map->recent + 2
                   : map->count                       ? find_entry(map, key)
                                                      : 0;
    map->recent = entry ? entry - 1 : map->count;
    if (entry)
        return (char *)map->values + map->recent * map->value_size;
    if ((!map->values || map->count == map->slot_count / 2) && !grow(map))
        return NULL;

    map->keys[map->count] = key;
    link_entry(map, map->count);
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a map with room has its values
    return memset((char *)map->values + map->count++ * map->value_size, 0, map->value_size);
}

void map_free(struct map *map)
{
    free(map->keys);
    free(map->values);
    free(map->slots);
    *map = (struct map){.value_size = map->value_size};
}
