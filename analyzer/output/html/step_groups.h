/*
 * Live bytes by the step of the program's loop that allocated them. They have a series of their own, since
 * the key `step` would multiply the holders by the number of steps. A long run has several steps to a group.
 */
#pragma once

#include "analyzer/query/series.h"

struct step_groups {
    uint64_t width;       // How many steps make a group. 0 if there are no steps, and so no groups.
    struct series series; // Group 0 has what no step allocated.
};

static inline void step_groups_start(struct step_groups *groups, uint64_t step_count, size_t limit)
{
    groups->width = (step_count + limit - 1) / limit;
}

/** After the last sample, make each entry a difference from its group's one before. Those pack far better. */
static inline void step_groups_finish(struct step_groups *groups)
{
    struct series *series = &groups->series;
    VECTOR_FOR_EACH(group, &series->groups)
        group->usage.bytes = group->usage.count = 0;
    VECTOR_FOR_EACH(entry, &series->entries) {
        struct usage *before = &series->groups.items[entry->group].usage;
        entry->bytes -= before->bytes;
        entry->count -= before->count;
        before->bytes += entry->bytes;
        before->count += entry->count;
    }
}

static inline struct error *step_groups_change(struct step_groups *groups, uint64_t step, uint64_t bytes,
                                               bool added)
{
    if (!groups->width)
        return NULL;
    return series_change(&groups->series, (uint32_t)((step + groups->width - 1) / groups->width), bytes,
                         added);
}
