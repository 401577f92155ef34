#include "analyzer/query/window.h"

struct error *window_start(struct window *window, const struct trace *trace, const struct filter *filter)
{
    *window = (struct window){trace, filter, .added_steps = 0};
    TRY_MEMORY(vector_resize(&window->processes, trace->processes.count));
    for (uint32_t place = 0; place < trace->processes.count; place++) {
        struct window_process *process = &window->processes.items[place];
        process->state = !filter->from.name                     ? WINDOW_OPEN
                         : filter_misses_process(filter, place) ? WINDOW_MISSED
                                                                : WINDOW_AHEAD;
        process->is_over =
            process->state == WINDOW_MISSED || !filter_has_process(filter, &trace->processes.items[place]);
        window->remaining += !process->is_over;
    }
    return NULL;
}

/** No process closes before the first cut of either edge, so until then steps are those of the whole. */
static bool is_past_first(const struct window *window, const struct edge *edge, const struct step *last,
                          const struct event *next)
{
    struct cut cut = edge->arrivals.first;
    return edge->name &&
           (cut.step ? last->number - window->added_steps >= cut.step : event_instant(next) > cut.time);
}

static bool has_arrived(const struct window *window, const struct edge *edge, uint32_t process)
{
    const struct arrival *own = arrivals_find(&edge->arrivals, process);
    return !own || window->processes.items[process].events >= own->events;
}

static uint64_t time_of(const struct edge *edge, const struct step *last)
{
    return edge->arrivals.first.time > last->time ? edge->arrivals.first.time : last->time;
}

static struct error *add_opening(struct window *window, const struct map *open_regions, uint32_t process,
                                 uint64_t time)
{
    struct event event = {
        .kind = EVENT_CLOCK, .flags = EVENT_INFERRED, .process = process, .device = NO_DEVICE, .time = time};
    TRY_MEMORY(vector_push(&window->added, event));

    event.kind = EVENT_PUSH;
    for (size_t i = 0; i < open_regions->count; i++) {
        if (open_regions->keys[i].first != process)
            continue;
        event.thread = open_regions->keys[i].second;
        event.region = ((const uint32_t *)open_regions->values)[i];
        while (event.region != NO_REGION) {
            const struct region *region = regions_get(&window->trace->regions, event.region);
            event.label = region->name;
            TRY_MEMORY(vector_push(&window->added, event));
            event.region = region->parent;
        }
    }
    return NULL;
}

static void retire(struct window *window, struct window_process *process)
{
    window->remaining -= !process->is_over;
    process->is_over = true;
}

static struct error *open_if_due(struct window *window, uint32_t place, const struct step *last,
                                 const struct map *open_regions)
{
    struct window_process *process = &window->processes.items[place];
    const struct edge *from = &window->filter->from;
    if (process->is_over || process->state != WINDOW_AHEAD || !has_arrived(window, from, place))
        return NULL;
    process->state = WINDOW_OPEN;
    return add_opening(window, open_regions, place, time_of(from, last));
}

static struct error *close_if_due(struct window *window, uint32_t place, const struct step *last)
{
    struct window_process *process = &window->processes.items[place];
    const struct edge *to = &window->filter->to;
    if (process->is_over || process->state != WINDOW_OPEN || !has_arrived(window, to, place))
        return NULL;
    process->state = WINDOW_CLOSED;
    retire(window, process);
    TRY_MEMORY(vector_push(&window->added, event_process_end(place, time_of(to, last))));
    return NULL;
}

/** The first cut of an edge can concern every process, and a later one only the process that arrives. */
static struct error *add_edges(struct window *window, const struct step *last, const struct map *open_regions,
                               const struct event *next)
{
    uint32_t count = (uint32_t)window->processes.count;
    if (window->is_past_from) {
        TRY(open_if_due(window, window->latest, last, open_regions));
    } else if (is_past_first(window, &window->filter->from, last, next)) {
        window->is_past_from = true;
        window->is_past_to = false; // One that opens now may be due to close at once.
        for (uint32_t place = count; place-- > 0;)
            TRY(open_if_due(window, place, last, open_regions));
    }
    if (window->added.count)
        return NULL;

    if (window->is_past_to)
        return close_if_due(window, window->latest, last);
    window->is_past_to = is_past_first(window, &window->filter->to, last, next);
    for (uint32_t place = count; window->is_past_to && place-- > 0;)
        TRY(close_if_due(window, place, last));
    return NULL;
}

struct error *window_admit(struct window *window, const struct step *last, const struct map *open_regions,
                           struct event *next, struct event **result)
{
    if (!window->added.count && filter_has_window(window->filter))
        TRY(add_edges(window, last, open_regions, next));
    if (window->added.count) {
        window->current = window->added.items[--window->added.count];
        *result = &window->current;
        return NULL;
    }
    struct window_process *process = &window->processes.items[next->process];
    *result = process->state == WINDOW_CLOSED ? NULL : next;
    process->events++;
    window->latest = next->process;
    if (next->kind == EVENT_PROCESS_END)
        retire(window, process);
    return NULL;
}

void window_finish(struct window *window)
{
    vector_free(&window->processes);
    vector_free(&window->added);
}
