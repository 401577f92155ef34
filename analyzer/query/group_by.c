#include "analyzer/query/group_by.h"

static int compare_groups(const void *first, const void *second)
{
    const struct key_group *left = first, *right = second;
    if (left->bytes != right->bytes)
        return COMPARE(right->bytes, left->bytes);
    for (size_t i = 0; i < GROUPING_KEYS_MAX; i++) {
        if (left->values[i] == right->values[i])
            continue;
        return left->values[i] && right->values[i] ? strverscmp(left->values[i], right->values[i])
                                                   : COMPARE(!left->values[i], !right->values[i]);
    }
    return COMPARE(left->origin.stack, right->origin.stack);
}

/** What belongs to no step is mostly set-up, so it leads. */
static int compare_in_order_of_steps(const void *first, const void *second)
{
    const struct key_group *left = first, *right = second;
    return left->origin.iteration != right->origin.iteration
               ? COMPARE(left->origin.iteration, right->origin.iteration)
               : compare_groups(first, second);
}

struct error *group_by(struct trace *trace, const struct tally *items, size_t count,
                       const struct grouping *grouping, key_groups *result)
{
    SCOPED_VALUE(interner_free) struct interner places = {0};
    for (const struct tally *tally = items; count--; tally++) {
        struct key_group group = {.origin = tally->origin};
        for (size_t i = 0; i < grouping->count; i++)
            TRY(key_value(grouping->keys[i], trace, &tally->origin, &group.values[i]));
        const char *identity[GROUPING_KEYS_MAX + 1] = {0};
        memcpy(identity, group.values, sizeof group.values);
        if (grouping->unlisted)
            TRY(key_value(grouping->unlisted, trace, &tally->origin, &identity[GROUPING_KEYS_MAX]));
        uint32_t place;
        TRY_MEMORY(intern_bytes(&places, identity, sizeof identity, &place));
        if (place == result->count)
            TRY_MEMORY(vector_push(result, group));
        result->items[place].bytes += tally->bytes;
        result->items[place].count += tally->count;
    }
    bool is_by_step = grouping->count && grouping->keys[0] == key_named("step");
    vector_sort(result, is_by_step ? compare_in_order_of_steps : compare_groups);
    return NULL;
}
