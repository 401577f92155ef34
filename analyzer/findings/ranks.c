#include "analyzer/findings/ranks.h"

#include "analyzer/model/counters.h"

struct error *job_start(struct job *job, const struct trace *trace)
{
    job->stray_devices = MAP_OF(char);
    const struct process *processes = trace->processes.items;
    for (uint32_t i = 0; i < trace->processes.count; i++) {
        bool same_rank = i && processes[i].rank != NO_RANK && processes[i].rank == processes[i - 1].rank;
        TRY_MEMORY(same_rank || vector_push(&job->ranks, (struct rank_peak){.process = i}));
        TRY_MEMORY(vector_push(&job->places, (uint32_t)job->ranks.count - 1));
    }
    return NULL;
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct job *job = state;
    (void)scan;
    counters_apply(&job->ranks.items[job->places.items[step->block->process]].counters, step);
    return NULL;
}

// Of equal peaks, the first rank is named as the worst.
static int compare_peaks(const void *first, const void *second)
{
    const struct rank_peak *left = first, *right = second;
    return left->counters.peak != right->counters.peak ? COMPARE(left->counters.peak, right->counters.peak)
                                                       : COMPARE(right->process, left->process);
}

static struct error *rank_peaks(struct job *job, struct trace *trace, const struct filter *filter)
{
    bool has_ranks = false;
    VECTOR_FOR_EACH(process, &trace->processes)
        has_ranks |= process->rank != NO_RANK;
    size_t kept = 0;
    VECTOR_FOR_EACH(rank, &job->ranks) {
        const struct process *process = &trace->processes.items[rank->process];
        bool stands = has_ranks ? process->rank != NO_RANK : rank->counters.peak != 0;
        bool is_admitted;
        TRY(filter_admits_process(filter, trace, rank->process, &is_admitted));
        if (stands && (rank->counters.peak || (is_admitted && filter_has_process(filter, process))))
            job->ranks.items[kept++] = *rank;
    }
    job->ranks.count = kept;
    vector_sort(&job->ranks, compare_peaks);
    vector_free(&job->places);
    return NULL;
}

static struct error *finish(void *state, struct scan *scan)
{
    struct job *job = state;
    const struct occupancy *occupancy = job->occupancy;
    TRY(rank_peaks(job, scan->trace, scan->filter));
    for (int32_t device = 0; (size_t)device < occupancy->gpus.count; device++) {
        VECTOR_FOR_EACH(context, &occupancy->gpus.items[device].contexts) {
            if (!filter_has_device(scan->filter, device) ||
                !occupancy_is_stray(occupancy, device, context->process))
                continue;
            TRY(context_groups_add(&job->strays, context, context->bytes, true));
            TRY_MEMORY(map_insert(&job->stray_devices, (uint64_t)device, context->stack));
        }
    }
    return context_groups_rank(&job->strays, scan->trace->stacks);
}

struct accumulator job_accumulator(struct job *job, const struct occupancy *occupancy)
{
    job->occupancy = occupancy;
    return (struct accumulator){job, ON_BLOCKS | ONLY_SELECTED, observe, .finish = finish};
}

void job_free(struct job *job)
{
    vector_free(&job->ranks);
    vector_free(&job->places);
    context_groups_free(&job->strays);
    map_free(&job->stray_devices);
}
