/* Follows a process through the list of its iterations, one event at a time. */
#pragma once

#include "analyzer/query/filter.h"

/** One for each process, which starts as all zeros. */
struct numbering {
    uint64_t events;
    size_t place; // In the list: the first that has not ended.
};

/** Set `iteration` and `iterations_ended` in @event, which is the next of its process. */
void numbering_follow(struct numbering *numbering, const struct filter *filter, struct event *event);
