/* The part of a trace that the user asked about. scan() applies it, so that every output obeys it. */
#pragma once

#include "analyzer/query/arrivals.h"

#define FILTER_ANY (-1)

/** One --where. */
struct condition {
    const struct key *key;
    const char *pattern;
    bool negated;
};

/** An edge of the window. A time or the peak is the same for all processes, and has only a `first`. */
struct edge {
    struct arrivals arrivals; // The filter does not own them.
    const char *name;         // As the user gave it. NULL if there is no such edge.
};

struct filter {
    int32_t device; // A place in trace->devices, or FILTER_ANY.
    int64_t pid, rank;
    unsigned memory; // MEMORY_BIT()s.
    enum view view;

    const struct condition *conditions; // All must hold. The filter does not own them.
    size_t condition_count;
    struct edge from, to;

    // The last label that a block is given after its allocation, by its process and its number among that
    // process's blocks, from 1. survey.h finds them if a condition asks. Otherwise NULL.
    const struct map *late_labels;

    // Where each process's iterations lie, or NULL. survey.h finds them if they are asked for.
    const struct iterations *iterations;
    bool
        numbers_blocks; // Blocks and calls have their iteration, for the key `step`. That multiplies origins.
};

#define FILTER_DEFAULT \
    ((struct filter){.device = FILTER_ANY, .pid = FILTER_ANY, .rank = FILTER_ANY, .memory = MEMORY_ON_GPU})

static inline bool filter_has_window(const struct filter *filter)
{
    return filter->from.name || filter->to.name;
}

/** Whether it has conditions or a window. What holds for a GPU as a whole cannot be told from such a part. */
static inline bool filter_is_narrow(const struct filter *filter)
{
    return filter->condition_count || filter_has_window(filter);
}

/** Whether the window would close for the process at @place before it opens. */
static inline bool filter_misses_process(const struct filter *filter, uint32_t place)
{
    return filter->from.name && filter->to.name &&
           cut_precedes(arrivals_cut(&filter->to.arrivals, place),
                        arrivals_cut(&filter->from.arrivals, place));
}

/** Where the part ends, as in "live at exit". */
static inline const char *filter_end_name(const struct filter *filter)
{
    return filter->to.name ? "--to" : "exit";
}

/** @filter without its conditions and window. */
static inline struct filter filter_widened(const struct filter *filter)
{
    struct filter whole = *filter;
    whole.condition_count = 0;
    whole.from = whole.to = (struct edge){0};
    return whole;
}

/** The conditions and window as options, such as "--where api=cudaMalloc --to peak". NULL if it has none. */
struct error *filter_describe(const struct filter *filter, struct trace *trace, const char **result);

static inline bool filter_has_process(const struct filter *filter, const struct process *process)
{
    return (filter->pid == FILTER_ANY || filter->pid == process->pid) &&
           (filter->rank == FILTER_ANY || filter->rank == process->rank);
}

/** Whether the process at @place meets the conditions on `process` and `rank`, so that its blocks may match.
 */
struct error *filter_admits_process(const struct filter *filter, struct trace *trace, uint32_t place,
                                    bool *result);

static inline bool filter_has_device(const struct filter *filter, int32_t device)
{
    return filter->device == FILTER_ANY || filter->device == device;
}

/** Whether the block's device and kind of memory are selected, whatever its views. */
static inline bool filter_has_place(const struct filter *filter, const struct block *block)
{
    return (filter->memory & MEMORY_BIT(block->memory)) && filter_has_device(filter, block->device);
}

static inline bool filter_has_block(const struct filter *filter, const struct block *block)
{
    return filter_has_place(filter, block) && (block->views & VIEW_BIT(filter->view));
}
