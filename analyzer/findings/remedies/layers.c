#include "analyzer/findings/remedies/layers.h"

#include <ctype.h>

#include "analyzer/findings/remedies/callers.h"

#define PATTERNS_MAX 4
#define DEPTH_MAX 6 // Wrappers such as DDP, a task's head and a backbone may lie around the layers.
#define PATH_SIZE 256
// A normalization makes its small statistics after its result, which is at least this part of the largest
// tensor.
#define OUTPUT_ONE_IN 32

/** The length of @module up to the end of its next index after @length bytes, or 0. */
static size_t next_index(const char *module, size_t length)
{
    for (const char *part = module + length + (length && module[length]); *part;) {
        size_t size = strcspn(part, ".");
        if (size && strspn(part, "0123456789") == size)
            return (size_t)(part - module) + size;
        part += size + (part[size] != 0);
    }
    return 0;
}

/** The first @length bytes of @module, with a star for each number. */
static void blur(const char *module, size_t length, char pattern[PATH_SIZE])
{
    size_t size = 0;
    for (size_t i = 0; i < length && size + 1 < PATH_SIZE; i++)
        if (!isdigit((unsigned char)module[i]))
            pattern[size++] = module[i];
        else if (!i || !isdigit((unsigned char)module[i - 1]))
            pattern[size++] = '*';
    pattern[size] = 0;
}

struct weighed_pattern {
    const char *pattern;
    uint64_t bytes;
};

struct error *layers_find_patterns(struct rehearsal *rehearsal, layer_patterns *result)
{
    SCOPED_VALUE(map_free) struct map modules = MAP_OF(struct weighed_pattern);
    SCOPED_VALUE(map_free) struct map patterns = MAP_OF(struct weighed_pattern);
    VECTOR_FOR_EACH(actor, &rehearsal->actors) {
        if (actor->phase != PHASE_FORWARD || !actor->module)
            continue;
        struct weighed_pattern *module = map_insert(&modules, (uintptr_t)actor->module, 0);
        TRY_MEMORY(module);
        *module = (struct weighed_pattern){actor->module, module->bytes + actor->size};
    }
    for (size_t i = 0; i < modules.count; i++) {
        const struct weighed_pattern *module = (struct weighed_pattern *)modules.values + i;
        for (size_t length = 0; (length = next_index(module->pattern, length));) {
            char text[PATH_SIZE];
            blur(module->pattern, length, text);
            const char *pattern = intern_string(&rehearsal->trace->strings, text);
            struct weighed_pattern *sum = pattern ? map_insert(&patterns, (uintptr_t)pattern, 0) : NULL;
            TRY_MEMORY(sum);
            *sum = (struct weighed_pattern){pattern, sum->bytes + module->bytes};
        }
    }
    if (!modules.count)
        TRY_MEMORY(vector_push(result, NULL));
    struct weighed_pattern *sums = patterns.values;
    while (result->count < PATTERNS_MAX && result->count < patterns.count) {
        struct weighed_pattern *most = sums;
        for (size_t i = 1; i < patterns.count; i++)
            most = sums[i].bytes > most->bytes ? &sums[i] : most;
        if (!most->bytes)
            break;
        TRY_MEMORY(vector_push(result, most->pattern));
        most->bytes = 0;
    }
    return NULL;
}

bool layer_call_holds(const struct layer_call *call, const char *module)
{
    return module && call->path && strncmp(module, call->path, call->path_length) == 0 &&
           (!module[call->path_length] || module[call->path_length] == '.');
}

/** How much of @module is a layer that fits @pattern, or 0. */
static size_t match(const char *module, const char *pattern)
{
    for (size_t length = 0; module && (length = next_index(module, length));) {
        char text[PATH_SIZE];
        blur(module, length, text);
        if (strcmp(text, pattern) == 0)
            return length;
    }
    return 0;
}

static void find_output(struct layer_call *call)
{
    uint64_t largest = 0;
    for (struct actor *actor = call->first; actor <= call->last; actor++) {
        if (actor->died <= call->end || actor_is_fixture(actor))
            continue;
        largest = actor->size > largest ? actor->size : largest;
        if (actor->size >= largest / OUTPUT_ONE_IN)
            call->output = actor;
    }
}

static struct error *find_by_paths(struct rehearsal *rehearsal, const char *pattern, layer_calls *result)
{
    struct layer_call *call = NULL;
    VECTOR_FOR_EACH(actor, &rehearsal->actors) {
        // What is not a tensor of the step does not interrupt a call.
        if (actor_is_fixture(actor))
            continue;
        bool is_forward = actor->phase == PHASE_FORWARD && rehearsal_round(rehearsal, actor->round);
        if (call && is_forward && actor->round == call->first->round &&
            layer_call_holds(call, actor->module)) {
            call->last = actor;
            continue;
        }
        if (call)
            call->end = actor->born;
        call = NULL;
        size_t length = is_forward ? match(actor->module, pattern) : 0;
        if (!length)
            continue;
        TRY_MEMORY(vector_push(
            result, (struct layer_call){actor->module, length, 0, actor, actor, NULL, rehearsal->length}));
        call = &result->items[result->count - 1];
    }
    return NULL;
}

/** Fill in @callers, by spot, with the callers of the module at @depth. @busiest are those that allocate the
 * most. */
static struct error *find_callers(struct rehearsal *rehearsal, size_t depth, struct map *callers,
                                  uint64_t *busiest)
{
    SCOPED_VALUE(map_free) struct map sums = MAP_OF(uint64_t);
    uint64_t most = 0;
    VECTOR_FOR_EACH(actor, &rehearsal->actors) {
        if (actor->phase != PHASE_FORWARD)
            continue;
        size_t known = callers->count;
        uint64_t *hash = map_insert(callers, actor->spot, 0);
        TRY_MEMORY(hash);
        if (callers->count > known)
            TRY(callers_hash(rehearsal->trace->stacks, actor->stack, SIGN_MODULE, depth, hash));
        uint64_t *sum = map_insert(&sums, *hash, 0);
        TRY_MEMORY(sum);
        *sum += actor->size;
        if (*hash && *sum > most) {
            most = *sum;
            *busiest = *hash;
        }
    }
    return NULL;
}

/** A layer begins again when the spot of its first tensor comes round. */
static struct error *find_by_frames(struct rehearsal *rehearsal, size_t depth, layer_calls *result)
{
    SCOPED_VALUE(map_free) struct map callers = MAP_OF(uint64_t);
    uint64_t busiest = 0;
    TRY(find_callers(rehearsal, depth, &callers, &busiest));
    struct layer_call *call = NULL;
    bool repeats = false;
    VECTOR_FOR_EACH(actor, &rehearsal->actors) {
        if (!busiest || actor_is_fixture(actor))
            continue;
        bool is_inside = actor->phase == PHASE_FORWARD && rehearsal_round(rehearsal, actor->round) &&
                         *(uint64_t *)map_find(&callers, actor->spot, 0) == busiest;
        bool goes_on = call && is_inside && actor->round == call->first->round;
        if (goes_on && (actor->spot != call->first->spot || actor->spot == call->last->spot)) {
            call->last = actor;
            continue;
        }
        repeats |= goes_on;
        if (call)
            call->end = actor->born;
        TRY_MEMORY(!is_inside || vector_push(result, (struct layer_call){NULL, 0, depth, actor, actor, NULL,
                                                                         rehearsal->length}));
        call = is_inside ? &result->items[result->count - 1] : NULL;
    }
    result->count = repeats ? result->count : 0;
    return NULL;
}

struct error *layers_find_calls(struct rehearsal *rehearsal, const char *pattern, layer_calls *result)
{
    if (pattern)
        TRY(find_by_paths(rehearsal, pattern, result));
    for (size_t depth = 1; !pattern && !result->count && depth <= DEPTH_MAX; depth++)
        TRY(find_by_frames(rehearsal, depth, result));
    VECTOR_FOR_EACH(call, result)
        find_output(call);
    return NULL;
}

struct error *layer_call_stack(struct stacks *stacks, const struct layer_call *call, uint32_t *result)
{
    // The tensor with the fewest modules around it is the layer's own, or else a child's.
    const struct actor *shallowest = call->first;
    size_t least = SIZE_MAX;
    for (const struct actor *actor = call->first; call->path && actor <= call->last; actor++) {
        size_t depth;
        TRY(callers_count(stacks, actor->stack, SIGN_MODULE, &depth));
        if (depth < least && layer_call_holds(call, actor->module)) {
            least = depth;
            shallowest = actor;
        }
    }
    size_t depth = call->path ? least - (least > 1 && shallowest->module[call->path_length]) : call->depth;
    return callers_stack(stacks, shallowest->stack, SIGN_MODULE, depth, result);
}
