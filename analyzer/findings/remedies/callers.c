#include "analyzer/findings/remedies/callers.h"

#include "analyzer/base/map.h"
#include "analyzer/base/scoped.h"
#include "analyzer/base/vector.h"

struct callers {
    const uint32_t *locations; // Those outside the last frame that was found.
    size_t count, found;
    bool truncated;
};

/** Go inwards until @depth frames with @sign are found. */
static struct error *find(struct stacks *stacks, uint32_t stack, unsigned sign, size_t depth,
                          struct callers *result)
{
    size_t count;
    *result = (struct callers){0};
    const uint32_t *locations = stacks_locations(stacks, stack, &count, &result->truncated);
    for (size_t i = count; i-- && result->found < depth;) {
        struct stack inlined;
        TRY(stacks_resolve_location(stacks, locations[i], &inlined));
        if (inlined.count && (inlined.frames[0]->signs & sign))
            *result =
                (struct callers){locations + i + 1, count - i - 1, result->found + 1, result->truncated};
    }
    return NULL;
}

struct error *callers_count(struct stacks *stacks, uint32_t stack, unsigned sign, size_t *result)
{
    struct callers callers;
    TRY(find(stacks, stack, sign, SIZE_MAX, &callers));
    *result = callers.found;
    return NULL;
}

struct error *callers_hash(struct stacks *stacks, uint32_t stack, unsigned sign, size_t depth,
                           uint64_t *result)
{
    struct callers callers;
    TRY(find(stacks, stack, sign, depth, &callers));
    *result = 0;
    for (size_t i = 0; callers.found == depth && i < callers.count; i++)
        if (!stacks_location_module(stacks, callers.locations[i]))
            *result = hash_word(*result + callers.locations[i] + 1);
    return NULL;
}

struct error *callers_stack(struct stacks *stacks, uint32_t stack, unsigned sign, size_t depth,
                            uint32_t *result)
{
    struct callers callers;
    TRY(find(stacks, stack, sign, depth, &callers));
    *result = stack;
    if (!callers.count)
        return NULL;
    // Adding a stack may move the locations of the others.
    SCOPED_VALUE(vector_free) VECTOR(uint32_t) copy = {0};
    TRY_MEMORY(vector_append(&copy, callers.locations, callers.count));
    return stacks_add(stacks, copy.items, copy.count, callers.truncated, result);
}
