#include "analyzer/query/conditions.h"

struct verdict {
    struct origin origin;
    bool is_known, meets;
};

struct error *judge_start(struct judge *judge, struct trace *trace, const struct filter *filter)
{
    *judge = (struct judge){trace, filter, MAP_OF(struct verdict), .late_labels = MAP_OF(const char *)};
    TRY_MEMORY(vector_resize(&judge->allocations, trace->processes.count));
    return NULL;
}

struct error *judge_meet_block(struct judge *judge, const struct block *block)
{
    if (!judge->filter->late_labels)
        return NULL;
    const char **label =
        map_find(judge->filter->late_labels, block->process, ++judge->allocations.items[block->process]);
    if (!label)
        return NULL;
    const char **kept = map_insert(&judge->late_labels, block->serial, 0);
    TRY_MEMORY(kept);
    *kept = *label;
    return NULL;
}

static struct error *judge_origin(struct judge *judge, const struct origin *origin, bool *meets)
{
    *meets = true;
    if (!judge->filter->condition_count)
        return NULL;
    struct verdict *verdict = origin_insert(&judge->verdicts, origin);
    TRY_MEMORY(verdict);
    for (size_t i = 0; !verdict->is_known && *meets && i < judge->filter->condition_count; i++) {
        const struct condition *condition = &judge->filter->conditions[i];
        TRY(key_matches(condition->key, judge->trace, origin, condition->pattern, meets));
        verdict->meets = *meets = *meets != condition->negated;
    }
    verdict->is_known = true;
    *meets = verdict->meets;
    return NULL;
}

struct error *judge_block(struct judge *judge, const struct block *block, bool *meets)
{
    struct origin origin = origin_of_block(block);
    const char **label = judge->late_labels.count ? map_find(&judge->late_labels, block->serial, 0) : NULL;
    origin.label = label ? *label : origin.label;
    return judge_origin(judge, &origin, meets);
}

struct error *judge_event(struct judge *judge, const struct event *event, bool *meets)
{
    *meets = true;
    if (!event_is_listed(event) && event->kind != EVENT_SAMPLE)
        return NULL;
    struct origin origin = origin_of_event(event);
    return judge_origin(judge, &origin, meets);
}

void judge_free(struct judge *judge)
{
    map_free(&judge->verdicts);
    map_free(&judge->late_labels);
    vector_free(&judge->allocations);
}
