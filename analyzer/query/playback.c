#include "analyzer/query/playback.h"

static void count_folded(struct playback *playback)
{
    const struct trace *trace = playback->trace;
    VECTOR_FOR_EACH(process, &trace->processes)
        if (filter_has_process(playback->filter, process))
            playback->event_count += process->folded_events;
    VECTOR_FOR_EACH(blocks, &trace->folded_blocks)
        if (filter_has_process(playback->filter, &trace->processes.items[blocks->process]))
            ledger_count_folded(playback->ledger, blocks);
}

struct error *playback_open(struct playback *playback, struct trace *trace, const struct filter *filter,
                            bool keeps_order)
{
    *playback = (struct playback){trace, filter, .open_regions = MAP_OF(uint32_t), .step.time = trace->start};
    TRY_MEMORY(playback->ledger =
                   ledger_create(trace->processes.count, trace->devices.count, filter->memory));
    // What was compacted away has no origin or time to be judged by.
    if (!filter_is_narrow(filter))
        count_folded(playback);
    if (filter->iterations)
        TRY_MEMORY(vector_resize(&playback->numberings, trace->processes.count));
    if (!keeps_order) {
        TRY(silent_start(&playback->silent, trace));
        TRY(roles_start(&playback->roles, trace));
    }
    return trace->source->replay(trace->source, &playback->replay);
}

void playback_close(struct playback *playback)
{
    if (playback->replay)
        playback->replay->close(playback->replay);
    ledger_destroy(playback->ledger);
    map_free(&playback->open_regions);
    vector_free(&playback->numberings);
    silent_free(&playback->silent);
    roles_free(&playback->roles);
}

struct error *playback_read_among_silent(struct playback *playback, struct event **event)
{
    struct silent *silent = &playback->silent;
    *event = TAKE(playback->waiting);
    while (!*event || silent->ended.items[(*event)->process]) {
        TRY(playback->replay->next(playback->replay, event));
        if (!*event)
            return NULL;
    }
    const struct process *process = &playback->trace->processes.items[(*event)->process];
    struct event *end =
        filter_has_process(playback->filter, process) ? silent_end_before(silent, *event) : NULL;
    if (end) {
        playback->waiting = *event;
        *event = end;
    }
    return NULL;
}
