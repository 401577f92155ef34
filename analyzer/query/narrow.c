#include "analyzer/query/narrow.h"

struct error *narrow_start(struct narrow *narrow, struct playback *playback)
{
    narrow->playback = playback;
    const struct trace *trace = playback->trace;
    const struct edge *from = &playback->filter->from;
    // Compaction keeps the peak of the whole, and not that of every part.
    if (trace->folded.events && !(from->name && from->arrivals.first.time >= trace->folded.until))
        TRY(trace_warn(playback->trace,
                       "%s: a size limit folded events away, so the figures of a part are lower bounds",
                       trace->path));
    TRY_MEMORY(ledger_narrow(playback->ledger));
    TRY(judge_start(&narrow->judge, playback->trace, playback->filter));
    return window_start(&narrow->window, playback->trace, playback->filter);
}

static struct error *warn_of_nothing(struct playback *playback)
{
    const char *options;
    TRY(filter_describe(playback->filter, playback->trace, &options));
    return trace_warn(playback->trace, "%s: nothing matches %s", playback->trace->path, options);
}

/** Leave @event NULL at the end of the trace or of the window. */
static struct error *next_in_window(struct narrow *narrow, struct event **event)
{
    struct playback *playback = narrow->playback;
    while (!*event && !window_is_shut(&narrow->window)) {
        if (!narrow->behind)
            TRY(playback_read(playback, &narrow->behind));
        if (!narrow->behind)
            return NULL;
        TRY(window_admit(&narrow->window, &playback->step, &playback->open_regions, narrow->behind, event));
        if (!window_added(&narrow->window, *event))
            narrow->behind = NULL;
    }
    return NULL;
}

static struct error *fetch_through_window(struct narrow *narrow)
{
    struct playback *playback = narrow->playback;
    struct event *event = NULL;
    TRY(next_in_window(narrow, &event));
    if (!event)
        return narrow->has_matched ? NULL : warn_of_nothing(playback);
    if (window_added(&narrow->window, event))
        narrow->waking = (struct ledger_position){.process = event->process};
    else
        TRY(playback_complete(playback, event));
    playback_begin(playback, event);
    playback->event_count += event_is_listed(event) && !window_is_ahead_of(&narrow->window, event);
    return NULL;
}

/** The next live block of the process for which the window opens, or NULL. */
static struct block *next_sleeper(struct narrow *narrow)
{
    const struct event *event = narrow->playback->event;
    if (!window_wakes(&narrow->window, event))
        return NULL;
    struct block *block = ledger_next_of_all(narrow->playback->ledger, &narrow->waking);
    return block && block->process == event->process ? block : NULL;
}

/** Make the step that of a block which was live when the window opened. */
static struct error *wake(struct narrow *narrow, struct block *block, bool *meets)
{
    struct playback *playback = narrow->playback;
    struct step *step = &playback->step;
    TRY(judge_block(&narrow->judge, block, meets));
    block->serial = step->number;
    block->time = step->time;
    block->woken = true;
    *step = (struct step){step->number, step->time, playback->event, CHANGE_ALLOCATED, .block = block};
    return NULL;
}

static struct error *apply_and_judge(struct narrow *narrow, bool *meets)
{
    struct playback *playback = narrow->playback;
    TRY(playback_apply(playback));
    const struct step *step = &playback->step;
    const struct block *block = step->block ? step->block : step->labelled;
    *meets = block && !block->excluded;
    if (step->change == CHANGE_ALLOCATED)
        TRY(judge_meet_block(&narrow->judge, step->block));
    if (window_is_ahead_of(&narrow->window, step->event))
        *meets = step->event->kind == EVENT_PROCESS_END && !block;
    else if (step->change == CHANGE_ALLOCATED)
        return judge_block(&narrow->judge, block, meets);
    else if (!block)
        return judge_event(&narrow->judge, step->event, meets);
    return NULL;
}

struct error *narrow_step(struct narrow *narrow)
{
    struct playback *playback = narrow->playback;
    struct step *step = &playback->step;
    struct window *window = &narrow->window;
    if (!playback->event)
        TRY(fetch_through_window(narrow));
    if (!playback->event)
        return NULL;
    step->number++;
    window->added_steps += window_added(window, playback->event);

    bool meets;
    struct block *sleeper = next_sleeper(narrow);
    TRY(sleeper ? wake(narrow, sleeper, &meets) : apply_and_judge(narrow, &meets));
    step->standing = meets                                     ? STANDING_INSIDE
                     : window_is_ahead_of(window, step->event) ? STANDING_EARLY
                                                               : STANDING_EXCLUDED;
    if (step->change == CHANGE_ALLOCATED)
        step->block->excluded = !meets;
    if (step->block && meets)
        ledger_count_in_part(playback->ledger, step);
    narrow->has_matched |=
        meets && (step->block || event_is_listed(step->event) || step->event->kind == EVENT_SAMPLE);
    return NULL;
}

void narrow_free(struct narrow *narrow)
{
    judge_free(&narrow->judge);
    window_finish(&narrow->window);
}
