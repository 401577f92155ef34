#include "analyzer/findings/process_names.h"

#include <inttypes.h>

#include "analyzer/base/text.h"

#define RANGES_SHOWN 4

#define APPEND(name, ...) \
    (void)snprintf((name).text + strlen((name).text), sizeof(name).text - strlen((name).text), __VA_ARGS__)

struct process_name process_name(const struct trace *trace, uint32_t place)
{
    const struct process *process = &trace->processes.items[place];
    struct process_name name = {""};
    if (process->rank != NO_RANK)
        APPEND(name, "rank %" PRId64, process->rank);
    else if (process->pid == NO_PID)
        APPEND(name, "the process");
    else
        APPEND(name, "pid %" PRId64, process->pid);
    if (trace_has_several_hosts(trace))
        APPEND(name, " on %s", process->host);
    return name;
}

static int64_t number_of(const struct trace *trace, uint32_t place, bool by_rank)
{
    return by_rank ? trace->processes.items[place].rank : trace->processes.items[place].pid;
}

struct process_name process_list_name(const struct trace *trace, const process_list *list)
{
    if (list->count == 1)
        return process_name(trace, list->items[0]);
    bool by_rank = true;
    VECTOR_FOR_EACH(place, list)
        by_rank &= trace->processes.items[*place].rank != NO_RANK;
    struct process_name name = {""};
    APPEND(name, "%s", by_rank ? "ranks " : "pids ");

    size_t next = 0;
    for (int shown = 0; next < list->count && shown < RANGES_SHOWN; shown++) {
        int64_t first = number_of(trace, list->items[next], by_rank), last = first;
        for (; next < list->count &&
               (uint64_t)number_of(trace, list->items[next], by_rank) - (uint64_t)last <= 1;
             next++)
            last = number_of(trace, list->items[next], by_rank);
        APPEND(name, "%s%" PRId64, shown ? ", " : "", first);
        if (last != first)
            APPEND(name, "-%" PRId64, last);
    }
    if (next < list->count)
        APPEND(name, " and %s more", text_count(list->count - next).text);
    return name;
}
