#include "analyzer/output/html/catalog.h"

#include "analyzer/output/stack_json.h"
#include "analyzer/stacks/shown.h"
#include "analyzer/stacks/site.h"

#define NAME_BYTES_MAX 1024

void catalog_start(struct catalog *catalog, const struct trace *trace)
{
    *catalog = (struct catalog){.trace = trace, .stacks = MAP_OF(char), .regions = MAP_OF(char)};
}

/** A map keeps its order of insertion, so an entry's place is its number. */
static uint64_t number_of(struct catalog *catalog, struct map *map, uint64_t key)
{
    const char *value = map_insert(map, key, 0);
    if (!value)
        catalog->error = &error_no_memory;
    return value ? (uint64_t)(value - (const char *)map->values) : 0;
}

uint64_t catalog_stack(struct catalog *catalog, uint32_t stack)
{
    return number_of(catalog, &catalog->stacks, stack);
}

int64_t catalog_region(struct catalog *catalog, uint32_t region)
{
    return region == NO_REGION ? -1 : (int64_t)number_of(catalog, &catalog->regions, region);
}

void catalog_write_name(struct json *json, const char *key, const char *name)
{
    if (name)
        json_bytes(json, key, name, strnlen(name, NAME_BYTES_MAX));
    else
        json_null(json, key);
}

static void write_regions(struct catalog *catalog, struct json *json)
{
    json_begin_array(json, "regions");
    // Naming a parent can add it to the end of the list.
    for (size_t i = 0; i < catalog->regions.count; i++) {
        const struct region *region =
            regions_get(&catalog->trace->regions, (uint32_t)catalog->regions.keys[i].first);
        json_begin_object(json, NULL);
        catalog_write_name(json, "name", region->name);
        json_unsigned_or_null(json, "parent", catalog_region(catalog, region->parent));
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_places(struct catalog *catalog, struct map *numbers, struct json *json, const char *key,
                         const struct frame *const *frames, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_unsigned(json, NULL, number_of(catalog, numbers, (uintptr_t)frames[i]));
    json_end_array(json);
}

/** Their names are whole, as in the report, so that its stacks can be found among these. */
static void write_frames(const struct map *frames, struct json *json)
{
    json_begin_array(json, "frames");
    for (size_t i = 0; i < frames->count; i++) {
        const struct frame *frame = (const struct frame *)(uintptr_t)frames->keys[i].first;
        json_begin_object(json, NULL);
        json_string(json, "name", frame_name(frame));
        frame_json_write(json, frame);
        json_unsigned(json, "distance", frame->interest - INTEREST_USER);
        json_end_object(json);
    }
    json_end_array(json);
}

struct error *catalog_write(struct catalog *catalog, struct json *json)
{
    SCOPED_VALUE(map_free) struct map frames = MAP_OF(char);
    write_regions(catalog, json);
    json_begin_array(json, "stacks");
    for (size_t i = 0; i < catalog->stacks.count; i++) {
        struct stack stack;
        TRY(stacks_resolve(catalog->trace->stacks, (uint32_t)catalog->stacks.keys[i].first, &stack));
        json_begin_object(json, NULL);
        write_places(catalog, &frames, json, "frames", stack.frames, stack.count);
        write_places(catalog, &frames, json, "site", stack.site->frames, stack.site->count);
        json_unsigned_or_null(
            json, "lead",
            stack.site->lead ? (int64_t)number_of(catalog, &frames, (uintptr_t)stack.site->lead) : -1);
        json_end_object(json);
    }
    json_end_array(json);
    write_frames(&frames, json);
    return catalog->error;
}

void catalog_free(struct catalog *catalog)
{
    map_free(&catalog->stacks);
    map_free(&catalog->regions);
}
