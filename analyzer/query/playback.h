/*
 * The inside of scan(): reading events, and turning them into steps of the ledger. What every step goes
 * through is inline.
 */
#pragma once

#include "analyzer/model/silent.h"
#include "analyzer/query/filter.h"
#include "analyzer/query/iterations/numbering.h"
#include "analyzer/query/roles.h"

struct playback {
    struct trace *trace;
    const struct filter *filter;
    struct replay *replay;
    struct ledger *ledger;
    struct event *event; // The one that has steps left, or NULL.
    struct map open_regions;
    struct silent silent;
    struct roles roles;
    VECTOR(struct numbering) numberings; // By process, if the filter has iterations.
    struct event *waiting;               // For the end of a silent process, which comes first. Or NULL.
    struct step step;
    uint64_t event_count;
};

/** @playback starts as all zeros, and must be closed even after an error. */
struct error *playback_open(struct playback *playback, struct trace *trace, const struct filter *filter,
                            bool keeps_order);
void playback_close(struct playback *playback);

/** The replay's next event, or NULL, with the ends of silent processes moved up to where they are proved. */
struct error *playback_read_among_silent(struct playback *playback, struct event **event);

/** The next event of a selected process, or NULL. */
static inline __attribute__((always_inline)) struct error *playback_read(struct playback *playback,
                                                                         struct event **event)
{
    const struct process *processes = playback->trace->processes.items;
    do
        TRY(playback->silent.processes.count ? playback_read_among_silent(playback, event)
                                             : playback->replay->next(playback->replay, event));
    while (*event && !filter_has_process(playback->filter, &processes[(*event)->process]));
    return NULL;
}

static inline struct error *playback_complete(struct playback *playback, struct event *event)
{
    // A process that still runs, or was killed, had no exit for its teardown to be part of.
    if (event->kind == EVENT_TEARDOWN && !playback->trace->processes.items[event->process].finished)
        event->flags &= ~(unsigned)EVENT_FINAL;
    event->region = NO_REGION;
    event->iteration = event->iterations_ended = 0;
    if (playback->numberings.count)
        numbering_follow(&playback->numberings.items[event->process], playback->filter, event);
    if (event->kind == EVENT_PUSH || playback->open_regions.count)
        return regions_follow(&playback->trace->regions, &playback->open_regions, event);
    return NULL;
}

static inline void playback_begin(struct playback *playback, struct event *event)
{
    playback->event = event;
    if (event_instant(event) > playback->step.time)
        playback->step.time = event_instant(event);
}

static inline struct error *playback_apply(struct playback *playback)
{
    TRY(ledger_apply(playback->ledger, playback->event, &playback->step));
    if (playback->event->iteration && playback->step.change == CHANGE_ALLOCATED &&
        step_is_own(&playback->step))
        playback->step.block->iteration = playback->event->iteration;
    if (roles_concern(&playback->roles, &playback->step))
        TRY(roles_observe(&playback->roles, playback->ledger, &playback->step));
    return playback->silent.processes.count ? silent_observe(&playback->silent, &playback->step) : NULL;
}

/** Take the next step, or leave the playback's event NULL at the end. */
static inline struct error *playback_step(struct playback *playback)
{
    if (!playback->event) {
        struct event *event;
        TRY(playback_read(playback, &event));
        if (!event)
            return NULL;
        TRY(playback_complete(playback, event));
        playback_begin(playback, event);
        playback->event_count += event_is_listed(event);
    }
    playback->step.number++;
    return playback_apply(playback);
}
