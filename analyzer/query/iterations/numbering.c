#include "analyzer/query/iterations/numbering.h"

#include "analyzer/query/iterations/iterations.h"

void numbering_follow(struct numbering *numbering, const struct filter *filter, struct event *event)
{
    const struct process_iterations *found = &filter->iterations->by_process.items[event->process];
    const struct iteration *list = found->list.items;
    uint64_t ordinal = ++numbering->events;
    if (numbering->place == found->list.count || ordinal < list[numbering->place].first_event)
        return;
    event->iteration = filter->numbers_blocks ? (uint32_t)list[numbering->place].number : 0;
    if (ordinal < list[numbering->place].last_event)
        return;
    bool is_last = ++numbering->place == found->list.count;
    event->iterations_ended = (uint32_t)(is_last ? found->count : list[numbering->place].number - 1);
}

const struct iteration *iterations_get(const struct process_iterations *found, uint64_t number)
{
    if (number > found->count || !found->list.count)
        return NULL;
    size_t place = number < found->list.count ? number : found->list.count;
    while (place > 1 && found->list.items[place - 1].number > number)
        place--;
    return &found->list.items[place - 1];
}
