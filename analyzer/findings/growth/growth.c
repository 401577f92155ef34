#include "analyzer/findings/growth/growth.h"

#include "analyzer/findings/memory_kind.h"
#include "analyzer/model/holds.h"
#include "analyzer/query/iterations/identity.h"
#include "analyzer/stacks/classify.h"
#include "analyzer/stacks/libraries.h"

#define SWEEP_SIZES_MIN 3
#define RISING_SWEEP_SIZES_MAX 128

struct error *growth_start(struct growth *growth, const struct trace *trace)
{
    *growth = (struct growth){.tracks = MAP_OF(struct growth_track),
                              .alike = MAP_OF(uint32_t),
                              .folded_until = trace->folded.until};
    TRY_MEMORY(vector_resize(&growth->processes, trace->processes.count));
    // Most of what is compacted is an allocation, which ticks, or its free, which does not.
    for (size_t i = 0; i < trace->processes.count; i++)
        growth->processes.items[i].folded_ticks = trace->processes.items[i].folded_events / 2;
    return NULL;
}

/** The interpreter's own frames change as it warms up, which would part a line's first steps from the rest.
 */
static struct error *find_alike(struct growth *growth, struct stacks *stacks, uint32_t stack)
{
    uint32_t *alike = &growth->recent.items[stack].alike;
    *alike = stack + 1;
    if (!stacks_have_tensors(stacks))
        return NULL;
    uint64_t hash;
    TRY(identity_without_interpreter(stacks, stack, &hash));
    uint32_t *first = map_insert(&growth->alike, hash, (uintptr_t)stacks_place(stacks, stack)->module);
    TRY_MEMORY(first);
    *alike = *first = *first ? *first : stack + 1;
    return NULL;
}

static enum growth_kind kind_of(const struct block *block)
{
    return block->views & VIEW_BIT(VIEW_ALLOCATED) ? GROWTH_BLOCKS : GROWTH_RESERVE;
}

static struct error *look_up_track(struct growth *growth, struct stacks *stacks, const struct block *block,
                                   int32_t device, struct growth_track **result)
{
    TRY_MEMORY(block->stack < growth->recent.count || vector_resize(&growth->recent, block->stack + 1));
    struct recent_track *recent = &growth->recent.items[block->stack];
    if (!recent->alike)
        TRY(find_alike(growth, stacks, block->stack));
    struct growth_track *track =
        map_insert(&growth->tracks, (uint64_t)block->process << 32 | (uint32_t)device,
                   (uint64_t)kind_of(block) << 40 | (uint64_t)block->memory << 32 | recent->alike);
    TRY_MEMORY(track);
    track->stack = track->history.allocations ? track->stack : block->stack;
    track->process = block->process;
    track->device = device;
    track->memory = block->memory;
    track->kind = (uint8_t)kind_of(block);
    recent->place = (uint32_t)(track - (struct growth_track *)growth->tracks.values) + 1;
    *result = track;
    return NULL;
}

/** NULL if it has to be looked up. */
static inline struct growth_track *recent_track(struct growth *growth, const struct block *block,
                                                int32_t device)
{
    if (block->stack >= growth->recent.count || !growth->recent.items[block->stack].place)
        return NULL;
    struct growth_track *track =
        (struct growth_track *)growth->tracks.values + growth->recent.items[block->stack].place - 1;
    bool is_same = track->process == block->process && track->device == device &&
                   track->memory == block->memory && track->kind == kind_of(block);
    return is_same ? track : NULL;
}

static void count_survivors(struct growth_track *track, const struct step *step, uint64_t folded_until)
{
    if (step->time <= folded_until)
        track->survivors = track->history.live;
    else if (step->change == CHANGE_ALLOCATED)
        track->replaced = track->retired;
    else if (step->block->time <= folded_until)
        track->retired += step->block->size;
}

static void count_successions(struct growth_process *process, struct growth_track *track,
                              const struct step *step)
{
    if (step->change != CHANGE_ALLOCATED) {
        process->older_freed += step->block->serial <= process->last_older ? step->block->size : 0;
        return;
    }
    if (track->history.allocations <= 1)
        track->older_freed_first = process->older_freed;
    else
        track->successions += process->older_freed != track->older_freed_last;
    track->older_freed_last = process->older_freed;
}

/** Spread the compacted work evenly over its time, or days of it would pass as a moment of warm-up. */
static void restore_ticks(struct growth_process *process, uint64_t time, uint64_t folded_until)
{
    if (!process->work.ticks || time <= process->end)
        return;
    uint64_t ticks = process->folded_ticks;
    if (time < folded_until)
        ticks = (uint64_t)((unsigned __int128)ticks * (time - process->end) / (folded_until - process->end));
    process->folded_ticks -= ticks;
    process->work.ticks += ticks;
    process->work.frees += ticks;
}

static void follow_sizes(struct growth_track *track, const struct growth_process *process,
                         const struct step *step)
{
    if (step->block->size < track->last_size || !track->last_size) {
        track->swelling_since = step->number;
        track->swellings = 0;
    } else {
        track->swellings++;
    }
    track->swells_in_training = process->backward_step > track->swelling_since;
    track->last_size = step->block->size;
}

/** Whether a framework makes the step's block for a graph that is being captured. False if that is unknown.
 */
static bool is_for_capture(const struct scan *scan, const struct block *block)
{
    struct tenant tenant = {0};
    if (block->layer == LAYER_POOL)
        error_destroy(ledger_tenant_at(scan->ledger, block->process, block->address, &tenant));
    return tenant.pool & POOL_OF_GRAPH;
}

/** Each pass counts by its first request. A model of plain functions has no passes, so there each size does.
 */
static void follow_captures(struct growth_track *track, const struct growth_process *process,
                            const struct scan *scan, const struct block *block)
{
    uint64_t last = track->capture_size;
    if (last && (process->forward ? track->last_forward == process->forward : block->size == last))
        return;
    if (track->captures == 1)
        track->captures_rise = block->size > last;
    bool goes_on = !last || (block->size != last && (block->size > last) == track->captures_rise);
    track->capture_size = goes_on && is_for_capture(scan, block) ? block->size : 0;
    track->captures++;
}

bool growth_is_in_capture_sweep(const struct growth *growth, uint32_t process, uint64_t step)
{
    const struct growth_track *tracks = growth->tracks.values;
    for (size_t i = 0; i < growth->tracks.count; i++) {
        const struct growth_track *track = &tracks[i];
        if (track->process != process || !track->capture_size || track->captures < SWEEP_SIZES_MIN)
            continue;
        // A program may also capture anew for an input that never stops growing.
        if (track->captures_rise &&
            (track->captures > RISING_SWEEP_SIZES_MAX || growth->processes.items[process].ran_out))
            continue;
        uint64_t period = (track->last_step - track->first_step) / (track->captures - 1);
        if (step >= track->first_step && step <= track->last_step + period)
            return true;
    }
    return false;
}

/** It comes before the history hears of the allocation. False means no memory. */
static inline bool follow_allocation(struct growth_track *track, const struct growth_process *process,
                                     const struct scan *scan, const struct step *step)
{
    const struct history *history = &track->history;
    uint64_t floor = history_floor(history, &process->work);
    if (!history->allocations) {
        track->first_step = step->number;
        track->first_forward = process->forward;
    } else if (floor != track->stairs.top &&
               !stairs_note(&track->stairs, (struct stair){floor, track->last_step, track->blocks})) {
        return false;
    }
    if (!history->allocations || track->capture_size)
        follow_captures(track, process, scan, step->block);
    if (step->block->size != track->last_size)
        follow_sizes(track, process, step);
    if (track->kind == GROWTH_RESERVE) {
        track->last_peak = ledger_device_totals(scan->ledger, track->device)->views[VIEW_ALLOCATED].peak;
        track->first_peak = history->allocations <= 1 ? track->last_peak : track->first_peak;
    }
    track->last_step = step->number;
    track->last_forward = process->forward;
    track->held_blocks = track->blocks + 1;
    return true;
}

static struct error *observe_block(struct growth *growth, const struct scan *scan, const struct step *step,
                                   int32_t device, bool ticks)
{
    struct growth_process *process = &growth->processes.items[step->event->process];
    struct work *work = &process->work;
    struct growth_track *track = recent_track(growth, step->block, device);
    if (!track)
        TRY(look_up_track(growth, scan->trace->stacks, step->block, device, &track));
    struct history *history = &track->history;
    uint64_t size = step->block->size;
    if (ticks)
        TRY_MEMORY(follow_allocation(track, process, scan, step) &&
                   history_allocate(history, work, size, step->time));
    else
        history_change(history, work,
                       step->change == CHANGE_ALLOCATED ? history->live + size : history->live - size);
    track->blocks += step->change == CHANGE_ALLOCATED ? 1 : -1u;
    track->roles |= (uint16_t)(1u << step->block->role);
    if (step->change == CHANGE_ENDED)
        track->ended += size;
    if (growth->folded_until)
        count_survivors(track, step, growth->folded_until);
    if (!work->ticks && step->change == CHANGE_ALLOCATED)
        process->last_older = step->block->serial;
    else if (process->last_older)
        count_successions(process, track, step);
    return NULL;
}

static bool is_pinned_apart(const struct block *block, const struct filter *filter)
{
    return block->memory == MEMORY_PINNED && !block->excluded && (block->views & VIEW_BIT(filter->view)) &&
           filter_shows_kinds_apart(filter);
}

static bool is_reserve(const struct block *block, const struct filter *filter)
{
    return block->views == VIEW_BIT(VIEW_RESERVED) && !block->excluded && filter_has_place(filter, block) &&
           !filter->condition_count;
}

static void follow_passes(struct growth_process *process, const struct step *step)
{
    struct passes passes = event_passes(step->event);
    process->forward = passes.forward;
    process->backward_step = passes.backward > process->backward ? step->number : process->backward_step;
    process->backward = passes.backward;
}

static void note_standstill(struct growth_process *process, const struct step *step)
{
    const struct library *owner = pool_owner_of_call(step->event->hooked);
    if (!owner || !owner->pool->has_workers || (step->event->flags & EVENT_OPTIONAL))
        return;
    process->last_standstill = (struct standstill){step->number, process->work};
    if (!process->first_standstill.step)
        process->first_standstill = process->last_standstill;
}

static struct error *observe(void *state, struct scan *scan, const struct step *step)
{
    struct growth *growth = state;
    const struct event *event = step->event;
    struct growth_process *process = &growth->processes.items[event->process];
    // Blocks that are older than the history arrive in an order that means nothing.
    bool ticks = (step->change == CHANGE_ALLOCATED || event->kind == EVENT_COPY ||
                  (event->flags & EVENT_OUT_OF_MEMORY)) &&
                 !(event->flags & EVENT_INFERRED);
    if (process->folded_ticks)
        restore_ticks(process, step->time, growth->folded_until);
    if (!process->work.ticks) {
        process->start = step->time;
        process->first_step = step->number;
    }
    process->last_step = ticks ? step->number : process->last_step;
    process->end = step->time;
    process->end_step = step->number;
    if (step->change == CHANGE_FREED) {
        process->work.frees++;
        process->work.freed_bytes += step->block->size;
    }
    if (step->block) {
        bool is_in_place = step->selected || is_reserve(step->block, scan->filter);
        if (is_in_place || is_pinned_apart(step->block, scan->filter))
            return observe_block(growth, scan, step, is_in_place ? step->block->device : NO_DEVICE,
                                 ticks && step->change == CHANGE_ALLOCATED);
    } else if (event->kind == EVENT_PASSES) {
        follow_passes(process, step);
    }
    if (ticks && !(event->flags & EVENT_NESTED)) {
        process->ran_out |= (event->flags & EVENT_OUT_OF_MEMORY) != 0;
        process->work.ticks++;
        process->work.time = step->time;
        if (event->flags & EVENT_OUT_OF_MEMORY)
            note_standstill(process, step);
    }
    return NULL;
}

struct accumulator growth_accumulator(struct growth *growth)
{
    // What the filter leaves out still ticks the clock that the rest is judged by.
    return (struct accumulator){growth, ON_EVERY_STEP | EXCLUDED_TOO, .observe = observe};
}

void growth_free(struct growth *growth)
{
    struct growth_track *tracks = growth->tracks.values;
    for (size_t i = 0; i < growth->tracks.count; i++) {
        free(tracks[i].history.windows);
        vector_free(&tracks[i].stairs.list);
    }
    VECTOR_FOR_EACH(site, &growth->found)
        vector_free(&site->stairs.list);
    map_free(&growth->alike);
    map_free(&growth->tracks);
    vector_free(&growth->sites);
    vector_free(&growth->found);
    vector_free(&growth->processes);
    vector_free(&growth->recent);
}
