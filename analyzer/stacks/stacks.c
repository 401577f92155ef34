#include "analyzer/stacks/stacks.h"

#include <inttypes.h>

#include "analyzer/base/intern.h"
#include "analyzer/base/scoped.h"
#include "analyzer/base/text.h"
#include "analyzer/stacks/classify.h"
#include "analyzer/stacks/site.h"

// The first word of a location's key is its module, or this for a frame given as text.
#define GIVEN_AS_TEXT UINT64_MAX
#define GIVEN_RESOLVED (UINT64_MAX - 1)

/** A run of stacks->location_frames. It is empty until the location is resolved. */
struct location {
    uint32_t first, count;
};

/** What has been worked out about a stack so far. */
struct resolved {
    const struct frame **frames;
    size_t count;
    const struct call_site *site;
    const char *runtime_call;
    bool knows_runtime_call;
};

struct stacks {
    struct interner strings;
    struct interner modules; // Of struct module.
    struct interner places;  // Of struct framework_place. The first is nowhere.
    struct interner lists; // Each stack's locations, and then its place times two, plus 1 if it is truncated.
    struct interner frame_keys;
    VECTOR(struct frame *) frames;
    struct map locations;
    VECTOR(const struct frame *) location_frames;
    VECTOR(struct resolved) resolved;
    VECTOR(uint32_t) scratch;
    struct site_table sites;

    struct resolver *resolver;
    struct module resolving; // The module that the resolver is working on.
};

struct stacks *stacks_create(void)
{
    struct stacks *stacks = calloc(1, sizeof *stacks);
    if (!stacks)
        return NULL;
    stacks->locations = MAP_OF(struct location);
    uint32_t empty;
    struct error *error = stacks_add(stacks, NULL, 0, false, &empty);
    if (!error)
        return stacks;
    error_destroy(error);
    stacks_destroy(stacks);
    return NULL;
}

void stacks_destroy(struct stacks *stacks)
{
    if (!stacks)
        return;
    stacks_set_resolver(stacks, NULL);
    for (size_t i = 0; i < stacks->frames.count; i++)
        free(stacks->frames.items[i]);
    for (size_t i = 0; i < stacks->resolved.count; i++)
        free(stacks->resolved.items[i].frames);
    interner_free(&stacks->strings);
    interner_free(&stacks->modules);
    interner_free(&stacks->places);
    interner_free(&stacks->lists);
    interner_free(&stacks->frame_keys);
    map_free(&stacks->locations);
    vector_free(&stacks->frames);
    vector_free(&stacks->location_frames);
    vector_free(&stacks->resolved);
    vector_free(&stacks->scratch);
    site_table_free(&stacks->sites);
    free(stacks);
}

void stacks_set_resolver(struct stacks *stacks, struct resolver *resolver)
{
    if (stacks->resolver)
        stacks->resolver->destroy(stacks->resolver);
    stacks->resolver = resolver;
}

size_t stacks_count(const struct stacks *stacks)
{
    return stacks->lists.entries.count;
}

/** Replace a string, unless it is NULL, with the stored copy. */
static bool keep_string(struct stacks *stacks, const char **string)
{
    return !*string || (*string = intern_string(&stacks->strings, *string));
}

static struct error *intern_frame(struct stacks *stacks, struct frame frame, const struct frame **result)
{
    TRY_MEMORY(keep_string(stacks, &frame.function) && keep_string(stacks, &frame.file) &&
               keep_string(stacks, &frame.module) && keep_string(stacks, &frame.build_id));
    SCOPED(free) struct frame *copy = malloc(sizeof *copy);
    TRY_MEMORY(copy && vector_reserve(&stacks->frames, stacks->frames.count + 1));

    uintptr_t key[] = {(uintptr_t)frame.function, (uintptr_t)frame.file, (uintptr_t)frame.module, frame.line};
    TRY_MEMORY(intern_bytes(&stacks->frame_keys, key, sizeof key, &frame.id));
    if (frame.id == stacks->frames.count) {
        *copy = frame;
        stacks->frames.items[stacks->frames.count++] = TAKE(copy);
        TRY(frame_classify(stacks->frames.items[frame.id], &stacks->strings));
    }
    // Two builds of one file can share a frame, which is then neither's.
    if (stacks->frames.items[frame.id]->build_id != frame.build_id)
        stacks->frames.items[frame.id]->build_id = NULL;
    *result = stacks->frames.items[frame.id];
    return NULL;
}

struct error *stacks_add_module(struct stacks *stacks, struct module module, uint32_t *id)
{
    TRY_MEMORY(keep_string(stacks, &module.path) && keep_string(stacks, &module.build_id));
    return intern_bytes(&stacks->modules, &module, sizeof module, id) ? NULL : &error_no_memory;
}

static struct error *add_location(struct stacks *stacks, uint64_t module, uint64_t address, uint32_t *id)
{
    const struct location *location = map_insert(&stacks->locations, module, address);
    TRY_MEMORY(location);
    *id = (uint32_t)(location - (const struct location *)stacks->locations.values);
    return NULL;
}

struct error *stacks_add_address(struct stacks *stacks, uint32_t module, uint64_t address, uint32_t *location)
{
    return add_location(stacks, module, address, location);
}

struct error *stacks_add_frame(struct stacks *stacks, struct frame frame, uint32_t *location)
{
    const struct frame *stored;
    TRY(intern_frame(stacks, frame, &stored));
    return add_location(stacks, GIVEN_AS_TEXT, stored->id, location);
}

struct error *stacks_add(struct stacks *stacks, const uint32_t *locations, size_t count, bool truncated,
                         uint32_t *id)
{
    return stacks_add_placed(stacks, locations, count, truncated, (struct framework_place){0}, id);
}

struct error *stacks_add_placed(struct stacks *stacks, const uint32_t *locations, size_t count,
                                bool truncated, struct framework_place place, uint32_t *id)
{
    uint32_t number;
    TRY_MEMORY(keep_string(stacks, &place.module) && keep_string(stacks, &place.operation) &&
               intern_bytes(&stacks->places, &place, sizeof place, &number));
    TRY_MEMORY(vector_resize(&stacks->scratch, count + 1));
    for (size_t i = 0; i < count; i++)
        stacks->scratch.items[i] = locations[i];
    stacks->scratch.items[count] = number << 1 | truncated;
    TRY_MEMORY(intern_bytes(&stacks->lists, stacks->scratch.items, (count + 1) * sizeof *locations, id));
    return vector_resize(&stacks->resolved, stacks_count(stacks)) ? NULL : &error_no_memory;
}

struct error *stacks_found_frame(struct stacks *stacks, const char *function, const char *file, uint32_t line)
{
    const struct frame *frame;
    struct frame found = {.function = function,
                          .file = file,
                          .module = stacks->resolving.path,
                          .build_id = stacks->resolving.build_id,
                          .line = line};
    TRY(intern_frame(stacks, found, &frame));
    return vector_push(&stacks->location_frames, frame) ? NULL : &error_no_memory;
}

/** Append the frames of the location with @key to stacks->location_frames. */
static struct error *look_up(struct stacks *stacks, struct map_key key)
{
    if (key.first == GIVEN_RESOLVED)
        return NULL;
    if (key.first == GIVEN_AS_TEXT)
        return vector_push(&stacks->location_frames, stacks->frames.items[key.second]) ? NULL
                                                                                       : &error_no_memory;

    const struct module *module =
        key.first == NO_MODULE ? NULL : stacks->modules.entries.items[key.first].data;
    stacks->resolving = module ? *module : (struct module){0};
    if (module && stacks->resolver)
        return stacks->resolver->resolve(stacks->resolver, stacks, module, key.second);

    char name[320];
    snprintf(name, sizeof name, "%.255s%s0x%" PRIx64, module ? text_file_name(module->path) : "",
             module ? "+" : "", key.second);
    return stacks_found_frame(stacks, name, NULL, 0);
}

static struct error *resolve_location(struct stacks *stacks, uint32_t id, struct location *result)
{
    struct location *location = (struct location *)stacks->locations.values + id;
    if (!location->count) {
        location->first = (uint32_t)stacks->location_frames.count;
        TRY(look_up(stacks, stacks->locations.keys[id]));
        location->count = (uint32_t)stacks->location_frames.count - location->first;
    }
    *result = *location;
    return NULL;
}

size_t stacks_location_count(const struct stacks *stacks)
{
    return stacks->locations.count;
}

struct error *stacks_resolve_location(struct stacks *stacks, uint32_t id, struct stack *result)
{
    struct location location;
    TRY(resolve_location(stacks, id, &location));
    *result = (struct stack){.frames = location.count ? &stacks->location_frames.items[location.first] : NULL,
                             .count = location.count};
    return NULL;
}

struct error *stacks_add_resolved(struct stacks *stacks, const struct frame *frames, size_t count)
{
    struct location *location = map_insert(&stacks->locations, GIVEN_RESOLVED, stacks->locations.count);
    TRY_MEMORY(location);
    location->first = (uint32_t)stacks->location_frames.count;
    for (; location->count < count; location->count++) {
        const struct frame *frame;
        TRY(intern_frame(stacks, frames[location->count], &frame));
        TRY_MEMORY(vector_push(&stacks->location_frames, frame));
    }
    return NULL;
}

static const uint32_t *locations_of(const struct stacks *stacks, uint32_t id, size_t *count)
{
    const struct interned *list = &stacks->lists.entries.items[id];
    *count = list->size / sizeof(uint32_t) - 1;
    return list->data;
}

const uint32_t *stacks_locations(const struct stacks *stacks, uint32_t id, size_t *count, bool *truncated)
{
    const uint32_t *locations = locations_of(stacks, id, count);
    *truncated = locations[*count] & 1;
    return locations;
}

const struct framework_place *stacks_place(const struct stacks *stacks, uint32_t id)
{
    size_t count;
    const uint32_t *locations = locations_of(stacks, id, &count);
    return stacks->places.entries.items[locations[count] >> 1].data;
}

bool stacks_have_tensors(const struct stacks *stacks)
{
    VECTOR_FOR_EACH(module, &stacks->modules.entries)
        if (binary_has_tensors(((const struct module *)module->data)->path))
            return true;
    VECTOR_FOR_EACH(frame, &stacks->frames)
        if ((*frame)->signs || binary_has_tensors((*frame)->module))
            return true;
    return false;
}

const char *stacks_location_module(const struct stacks *stacks, uint32_t location)
{
    uint64_t module = stacks->locations.keys[location].first;
    if (module >= stacks->modules.entries.count)
        return NULL;
    return ((const struct module *)stacks->modules.entries.items[module].data)->path;
}

struct error *stacks_resolve(struct stacks *stacks, uint32_t id, struct stack *result)
{
    size_t depth;
    const uint32_t *locations = locations_of(stacks, id, &depth);
    struct resolved *resolved = &stacks->resolved.items[id];
    if (!resolved->frames) {
        SCOPED_VALUE(vector_free) VECTOR(const struct frame *) frames = {0};
        TRY_MEMORY(vector_reserve(&frames, depth));
        for (size_t i = 0; i < depth; i++) {
            struct location location;
            TRY(resolve_location(stacks, locations[i], &location));
            for (size_t j = 0; j < location.count; j++)
                TRY_MEMORY(vector_push(&frames, stacks->location_frames.items[location.first + j]));
        }
        resolved->count = frames.count;
        resolved->frames = TAKE(frames.items);
    }
    struct stack stack = {resolved->frames, resolved->count, locations[depth] & 1, resolved->site};
    if (!stack.site)
        TRY(site_table_find(&stacks->sites, &stack, &stack.site));
    resolved->site = stack.site;
    *result = stack;
    return NULL;
}

size_t stacks_frame_limit(const struct stacks *stacks)
{
    return stacks->sites.limit;
}

void stacks_show_frames(struct stacks *stacks, size_t limit)
{
    stacks->sites.limit = limit;
    VECTOR_FOR_EACH(resolved, &stacks->resolved)
        resolved->site = NULL;
}

struct error *site_of(struct stacks *stacks, uint32_t id, const struct call_site **result)
{
    struct stack stack;
    TRY(stacks_resolve(stacks, id, &stack));
    *result = stack.site;
    return NULL;
}

const struct call_site *site_with_id(const struct stacks *stacks, uint32_t id)
{
    return stacks->sites.sites.items[id];
}

/** The runtime's functions have C names. A name with brackets is a C++ wrapper, or the program's own. */
static bool is_runtime_call(const char *function)
{
    static const char *const families[] = {"cudaMalloc", "cudaFree", "cudaMemcpy", "cudaHost"};
    for (size_t i = 0; function && i < COUNT_OF(families); i++)
        if (strncmp(function, families[i], strlen(families[i])) == 0)
            return !strpbrk(function, "(<:+.");
    return false;
}

struct error *stacks_runtime_call(struct stacks *stacks, uint32_t id, const char **result)
{
    size_t depth;
    const uint32_t *locations = locations_of(stacks, id, &depth);
    struct resolved *resolved = &stacks->resolved.items[id];
    for (size_t i = 0; i < depth && !resolved->knows_runtime_call; i++) {
        struct location location;
        TRY(resolve_location(stacks, locations[i], &location));
        if (!location.count)
            continue;
        const struct frame *frame = stacks->location_frames.items[location.first + location.count - 1];
        if (is_runtime_call(frame->function))
            resolved->runtime_call = frame->function;
        // The runtime ships without line tables, so a frame with a source file is beyond it.
        resolved->knows_runtime_call = resolved->runtime_call || frame->file;
    }
    resolved->knows_runtime_call = true;
    *result = resolved->runtime_call;
    return NULL;
}
