#include "analyzer/base/map.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/** The slot that holds the key, or the empty one where it belongs. At most half of the slots are in use. */
static uint32_t *find_slot(const struct map *map, uint64_t first, uint64_t second)
{
    for (size_t place = hash_word(first + second * 0xc2b2ae3d27d4eb4full) >> 32;; place++) {
        uint32_t *slot = &map->slots[place & (map->slot_count - 1)];
        if (!*slot || (map->keys[*slot - 1].first == first && map->keys[*slot - 1].second == second))
            return slot;
    }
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
        *find_slot(map, keys[i].first, keys[i].second) = (uint32_t)i + 1;
    return true;
}

void *map_find(const struct map *map, uint64_t first, uint64_t second)
{
    uint32_t entry = map->count ? *find_slot(map, first, second) : 0;
    return entry ? (char *)map->values + (entry - 1) * map->value_size : NULL;
}

void *map_insert(struct map *map, uint64_t first, uint64_t second)
{
    void *value = map_find(map, first, second);
    if (value)
        return value;
    if ((!map->values || map->count == map->slot_count / 2) && !grow(map))
        return NULL;

    *find_slot(map, first, second) = (uint32_t)map->count + 1;
    map->keys[map->count] = (struct map_key){first, second};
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
