/* Which tracks leak. */
#include <sys/param.h>

#include "analyzer/base/clock.h"
#include "analyzer/findings/growth/overheads.h"
#include "analyzer/query/iterations/identity.h"
#include "analyzer/query/rate.h"
#include "analyzer/stacks/classify.h"
#include "analyzer/stacks/libraries.h"

#define SWELLINGS_MIN 3
#define RESERVE_GAINS_MIN 4   // A pool takes a few steps to find room for all that a step needs.
#define LATE_PASSES_MIN 6     // So many calls of a model outside the main loop are a loop too.
#define SCATTERED_GAINS_MIN 8 // Steps that each keep something from a stack of its own.
#define LAYERS_MAX 256
#define LAYER_OPERATORS_MAX 4 // Of one name.
#define SCALARS_SHARE 100     // Scalars and random keys are under one in this many of their arrays' bytes.
#define BURST_MAX NANOSECONDS_PER_SECOND
#define ROLES_OF_A_PASS \
    (1u << ROLE_PARAMETER | 1u << ROLE_GRADIENT | 1u << ROLE_OPTIMIZER | 1u << ROLE_ACTIVATION)

/** For how many of the ledger's steps a process's model has been given ever more to do. */
struct swelling {
    uint64_t in_inference, in_training;
    uint64_t buffer_size; // Of the latest track that keeps a growing buffer.
};

struct judge {
    struct growth *growth;
    struct trace *trace;
    const struct filter *filter;
    VECTOR(struct swelling) swellings;       // By process.
    VECTOR(struct growth_track *) scattered; // Tracks that kept all of their few blocks.
};

static void judge_free(struct judge *judge)
{
    vector_free(&judge->swellings);
    vector_free(&judge->scattered);
}

/**
 * Compaction keeps only the blocks that were still live, so a queue of steady length seems to have risen from
 * nothing. What gives it away is that since then it has only replaced them.
 */
static bool replaces_survivors(const struct growth_track *track)
{
    return track->replaced && track->history.held <= track->survivors + track->replaced;
}

/** A site that frees its blocks seems to have held nothing in the compacted time, whatever its level was. */
static bool level_was_compacted(const struct growth_track *track, uint64_t folded_until)
{
    return folded_until && track->history.freed && track->history.first.time <= folded_until;
}

/**
 * A block that is older than the history may not have its own stack, so a site that renews such blocks one by
 * one, as an optimizer does its state, seems to rise from nothing too.
 */
static bool replaces_older_blocks(const struct growth_track *track, uint64_t gained)
{
    return track->successions > track->history.allocations / 2 &&
           track->older_freed_last - track->older_freed_first >= gained;
}

static struct error *phase_of(const struct judge *judge, const struct growth_track *track, unsigned *phase)
{
    struct stacks *stacks = judge->trace->stacks;
    *phase = (unsigned)stacks_place(stacks, track->stack)->phase;
    if (*phase || !stacks_have_tensors(stacks))
        return NULL;
    return identity_guess_phase(stacks, track->stack, phase, &(const char *){NULL});
}

static struct error *note_swelling(struct judge *judge, const struct growth_track *track)
{
    if (track->swellings < SWELLINGS_MIN || track->kind != GROWTH_BLOCKS)
        return NULL;
    unsigned phase;
    TRY(phase_of(judge, track, &phase));
    struct swelling *swelling = &judge->swellings.items[track->process];
    uint64_t span = track->last_step - track->swelling_since;
    // A model that is made of plain functions has no passes, but its temporaries swell too. Where they are
    // too small to show that, its keys and values still grow side by side.
    bool is_paired = false;
    if (track->stairs.top && track->history.freed) {
        is_paired = track->last_size == swelling->buffer_size || track->held_blocks > 2;
        swelling->buffer_size = track->last_size;
    }
    bool is_plain = !phase && !judge->growth->processes.items[track->process].forward &&
                    (!track->stairs.top || is_paired) && stacks_have_tensors(judge->trace->stacks);
    if (phase & PHASE_BACKWARD)
        swelling->in_training = MAX(swelling->in_training, span);
    else if ((is_plain || (phase & PHASE_FORWARD)) && !track->swells_in_training)
        swelling->in_inference = MAX(swelling->in_inference, span);
    return NULL;
}

/** A sequence that is being generated, or batches in order of length, need more at every step. */
static bool grows_with_the_work(const struct judge *judge, const struct growth_track *track, unsigned phase,
                                bool is_buffer)
{
    const struct swelling *swelling = &judge->swellings.items[track->process];
    uint64_t since = track->stairs.list.count ? track->stairs.list.items[0].step : track->first_step;
    uint64_t most = (track->last_step - since) / 3 * 2;
    if (is_buffer || track->kind == GROWTH_RESERVE)
        return MAX(swelling->in_inference, swelling->in_training) > most;
    return (phase & PHASE_FORWARD) && swelling->in_inference > most;
}

/** Layers and parameters come one after another from one line, and that is no trend. */
static bool is_one_pass(const struct judge *judge, const struct growth_track *track, unsigned phase)
{
    const struct growth_process *process = &judge->growth->processes.items[track->process];
    bool is_later_loop = process->loop.count &&
                         track->last_forward - track->first_forward >= LATE_PASSES_MIN &&
                         track->history.low >= track->history.held / 2;
    bool feeds_model = track->first_forward == track->last_forward && track->last_forward < process->forward;
    return !is_later_loop && (phase || feeds_model || (track->roles & ROLES_OF_A_PASS));
}

/**
 * A loop that brings weights to the GPU is set-up, unless each step runs what it brought and nothing is run
 * afterwards, as where a model is loaded anew each time.
 */
static bool loads_one_model(const struct growth_process *process, const struct growth_track *track,
                            const struct cadence *cadence, unsigned signs)
{
    if (!(signs & (SIGN_WEIGHTS | SIGN_BUILD)) || track->kind != GROWTH_BLOCKS)
        return false;
    uint64_t during = track->last_forward - track->first_forward,
             after = process->forward - track->last_forward;
    return !during || (cadence->gains && !process->backward && after > 2 * (during / cadence->gains + 1));
}

/** A script that makes its tensors in one go, and computes nothing in between, has no steps to leak in. */
static bool is_one_burst(const struct growth_process *process, const struct growth_track *track)
{
    const struct work *first = &track->history.first, *last = &track->history.last;
    return first->frees == last->frees && track->first_forward == track->last_forward &&
           last->time - first->time < BURST_MAX && !process->ran_out;
}

/** The same in other pools. In JAX each array comes with scalars that are freed at once, and passes for a
 * step. */
static bool fills_a_list(const struct judge *judge, const struct growth_track *track)
{
    const struct work *first = &track->history.first, *last = &track->history.last;
    const struct library *owner = pool_owner_of_stack(judge->trace->stacks, track->stack);
    return owner && !judge->growth->folded_until &&
           last->freed_bytes - first->freed_bytes < track->history.held / SCALARS_SHARE &&
           last->time - first->time < BURST_MAX && !judge->growth->processes.items[track->process].ran_out;
}

static struct error *is_set_up(const struct judge *judge, const struct growth_track *track,
                               const struct cadence *cadence, bool *result)
{
    const struct growth_process *process = &judge->growth->processes.items[track->process];
    *result = fills_a_list(judge, track);
    if (*result || !stacks_have_tensors(judge->trace->stacks))
        return NULL;
    unsigned signs;
    TRY(stack_signs(judge->trace->stacks, track->stack, &signs));
    *result = growth_is_in_capture_sweep(judge->growth, track->process, track->last_step) ||
              loads_one_model(process, track, cadence, signs) ||
              (cadence->kind == CADENCE_NONE && is_one_burst(process, track));
    return NULL;
}

/** Where passes are not recorded, one pass through layers that keep their activations looks like the main
 * loop. */
static struct error *is_unrecorded_pass(const struct judge *judge, const struct growth_track *track,
                                        bool *result)
{
    enum iteration_rule rule = judge->growth->processes.items[track->process].loop.iterations->rule;
    *result = (rule == RULE_NONE || rule == RULE_GROWTH) && track->history.allocations <= LAYERS_MAX &&
              pool_owner_of_stack(judge->trace->stacks, track->stack);
    if (!*result)
        return NULL;
    struct stack stack;
    TRY(stacks_resolve(judge->trace->stacks, track->stack, &stack));
    *result = stack_is_in_model(&stack);
    return NULL;
}

/** Where a profiler names only operators, nothing but steps tells a loop from one pass through layers. */
static struct error *is_repeated_operator(const struct judge *judge, const struct growth_track *track,
                                          bool *result)
{
    struct stacks *stacks = judge->trace->stacks;
    bool has_python = true;
    if (judge->trace->owner && stacks_place(stacks, track->stack)->operation &&
        judge->growth->processes.items[track->process].loop.iterations->count <= 1 &&
        track->history.allocations <= (uint64_t)LAYERS_MAX * LAYER_OPERATORS_MAX)
        TRY(identity_of(stacks, track->stack, &(uint64_t){0}, &has_python));
    *result = !has_python;
    return NULL;
}

/** A pool that grows with what is in use does its job. */
static bool is_reserve_needed(const struct judge *judge, const struct growth_track *track,
                              const struct cadence *cadence)
{
    if (track->kind != GROWTH_RESERVE || judge->filter->view == VIEW_RESERVED)
        return false;
    uint64_t needed = track->last_peak - track->first_peak, leaked = 0;
    VECTOR_FOR_EACH(site, &judge->growth->found)
        if (site->kind == GROWTH_BLOCKS && site->process == track->process && site->device == track->device)
            leaked += site->leaked;
    return track->stairs.top / 2 <= MAX(needed, leaked) || cadence->gains < RESERVE_GAINS_MIN ||
           (cadence->kind != CADENCE_STEADY && stacks_have_tensors(judge->trace->stacks));
}

static struct error *is_excused(const struct judge *judge, const struct growth_track *track,
                                const struct cadence *cadence, uint64_t gained, bool *result)
{
    unsigned phase;
    TRY(phase_of(judge, track, &phase));
    *result = replaces_survivors(track) || replaces_older_blocks(track, gained) ||
              grows_with_the_work(judge, track, phase, cadence->is_buffer) ||
              (cadence->kind == CADENCE_NONE && is_one_pass(judge, track, phase)) ||
              is_reserve_needed(judge, track, cadence);
    if (!*result)
        TRY(is_unrecorded_pass(judge, track, result));
    if (!*result)
        TRY(is_repeated_operator(judge, track, result));
    return *result ? NULL : is_set_up(judge, track, cadence, result);
}

/** No later allocation tests the last one. It is kept if the site keeps everything, or if it was never freed.
 */
static struct stair last_level(const struct growth_track *track, bool is_buffer)
{
    const struct history *history = &track->history;
    if (!history->freed)
        return (struct stair){history->held, track->last_step, track->held_blocks};
    uint64_t bytes = MAX(track->stairs.top, is_buffer ? track->last_size : MIN(track->ended, history->held));
    uint64_t blocks =
        track->stairs.list.count ? track->stairs.list.items[track->stairs.list.count - 1].blocks : 0;
    return (struct stair){bytes, track->last_step, blocks + (bytes > track->stairs.top && !is_buffer)};
}

static struct error *add_site(struct judge *judge, struct growth_track *track, struct trend trend,
                              const struct cadence *cadence)
{
    struct growing_site site = {
        .kind = track->kind,
        .device = track->device,
        .memory = track->memory,
        .stack_id = track->stack,
        .process = track->process,
        .trend = trend.kind,
        .bytes = trend.bytes,
        .rate = judge->trace->capabilities & HAS_TIMES ? bytes_per_second(trend.bytes, trend.duration) : 0,
        .held = track->history.held,
        .live_at_exit = track->ended,
        .allocations = track->history.allocations,
    };
    if (trend.kind == TREND_GROWING) {
        struct stair last = last_level(track, cadence->is_buffer);
        TRY_MEMORY(stairs_note(&track->stairs, last));
        site.set_up = cadence->set_up;
        site.leaked = last.bytes - site.set_up;
        site.count = last.blocks;
        site.per_step = cadence->per_step;
        site.is_buffer = cadence->is_buffer;
        site.is_bound = cadence->is_bound;
        site.stairs = track->stairs;
    }
    TRY(stacks_resolve(judge->trace->stacks, track->stack, &site.stack));
    TRY_MEMORY(vector_push(&judge->growth->found, site));
    track->stairs = trend.kind == TREND_GROWING ? (struct stairs){0} : track->stairs;
    return NULL;
}

/** What it gained after its first allocation. */
static struct trend trend_of_stairs(const struct growth_track *track, const struct cadence *cadence)
{
    uint64_t first = track->stairs.list.count > 1 ? track->stairs.list.items[0].bytes : 0;
    return (struct trend){TREND_GROWING,
                          last_level(track, cadence->is_buffer).bytes - MAX(first, cadence->set_up),
                          track->history.last.time - track->history.first.time};
}

/** The steps that are dispatched after such an OOM only pass the error on, so a leak seems to have stopped.
 */
static const struct standstill *standstill_after(const struct growth_process *process, uint64_t step)
{
    if (process->first_standstill.step > step)
        return &process->first_standstill;
    return process->last_standstill.step > step ? &process->last_standstill : NULL;
}

static struct error *judge_track(struct judge *judge, struct growth_track *track)
{
    const struct growth_process *process = &judge->growth->processes.items[track->process];
    const struct history *history = &track->history;
    const struct standstill *standstill = standstill_after(process, track->last_step);
    const struct work *work = standstill ? &standstill->work : &process->work;
    struct main_loop loop = process->loop;
    if (standstill)
        loop.count = MIN(loop.count, main_loop_number(&loop, standstill->step));
    if (history->allocations && history->low > track->stairs.top) {
        uint32_t blocks = track->held_blocks - (history->low < history->held);
        bool is_tested = main_loop_number(&loop, track->last_step) < loop.count;
        TRY_MEMORY(!is_tested ||
                   stairs_note(&track->stairs, (struct stair){history->low, track->last_step, blocks}));
    }
    struct cadence cadence = cadence_of(&track->stairs, track->first_step, &loop);
    // A framework cannot compute without allocating, so the time after its last tick is only its shutdown.
    uint64_t end = stacks_have_tensors(judge->trace->stacks) ? process->work.time : process->end;
    struct trend trend = history_trend(history, work, process->start, standstill ? history->last.time : end);
    if (cadence.kind == CADENCE_STEADY && trend.kind != TREND_GROWING)
        trend = trend_of_stairs(track, &cadence);
    else if (cadence.kind == CADENCE_STOPPED && trend.kind == TREND_GROWING)
        trend = (struct trend){.kind = TREND_LEVELLED};

    bool is_left_out = trend.kind == TREND_NONE || level_was_compacted(track, judge->growth->folded_until) ||
                       (track->kind == GROWTH_RESERVE && judge->filter->view != VIEW_RESERVED);
    if (trend.kind == TREND_GROWING)
        TRY(is_excused(judge, track, &cadence, trend.bytes, &is_left_out));
    if (!is_left_out)
        return add_site(judge, track, trend, &cadence);

    bool is_scattered = trend.kind == TREND_NONE && track->kind == GROWTH_BLOCKS && !history->freed &&
                        history->allocations && history_floor(history, &process->work) == history->held &&
                        track->stairs.top && !process->last_older && !judge->growth->folded_until &&
                        cadence.kind != CADENCE_STOPPED;
    TRY_MEMORY(!is_scattered || vector_push(&judge->scattered, track));
    return NULL;
}

static int compare_places(const void *first, const void *second)
{
    const struct growth_track *left = *(struct growth_track *const *)first;
    const struct growth_track *right = *(struct growth_track *const *)second;
    if (left->process != right->process)
        return COMPARE(left->process, right->process);
    return left->device != right->device ? COMPARE(left->device, right->device)
                                         : COMPARE(left->memory, right->memory);
}

static int compare_steps(const void *left, const void *right)
{
    return COMPARE(((const struct stair *)left)->step, ((const struct stair *)right)->step);
}

/** Judge the @count @tracks, of which none gained often enough by itself, as one. */
static struct error *judge_together(struct judge *judge, struct growth_track **tracks, size_t count)
{
    const struct main_loop loop = judge->growth->processes.items[tracks[0]->process].loop;
    SCOPED_VALUE(vector_free) VECTOR(struct stair) gains = {0};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        // What only the first step made is set-up.
        if (main_loop_number(&loop, tracks[i]->last_step) <= 1)
            continue;
        uint64_t below = 0;
        VECTOR_FOR_EACH(stair, &tracks[i]->stairs.list) {
            TRY_MEMORY(vector_push(&gains, (struct stair){stair->bytes - below, .step = stair->step}));
            below = stair->bytes;
        }
        tracks[kept++] = tracks[i];
    }
    vector_sort(&gains, compare_steps);
    SCOPED_VALUE(stairs_free) struct stairs sum = {0};
    for (size_t i = 0; i < gains.count; i++)
        TRY_MEMORY(
            stairs_note(&sum, (struct stair){sum.top + gains.items[i].bytes, gains.items[i].step, i + 1}));
    struct cadence cadence = cadence_of(&sum, gains.count ? gains.items[0].step : 0, &loop);
    if (kept < SCATTERED_GAINS_MIN / 2 || cadence.kind != CADENCE_STEADY ||
        cadence.gains < SCATTERED_GAINS_MIN)
        return NULL;
    for (size_t i = 0; i < kept; i++) {
        struct cadence share = {
            .per_step = (uint64_t)((unsigned __int128)cadence.per_step * tracks[i]->stairs.top / sum.top)};
        TRY(add_site(judge, tracks[i], (struct trend){TREND_GROWING, .bytes = tracks[i]->history.held},
                     &share));
    }
    return NULL;
}

static struct error *judge_scattered(struct judge *judge)
{
    vector_sort(&judge->scattered, compare_places);
    struct growth_track **tracks = judge->scattered.items;
    for (size_t first = 0, end = 0; first < judge->scattered.count; first = end) {
        while (end < judge->scattered.count && compare_places(&tracks[first], &tracks[end]) == 0)
            end++;
        TRY(judge_together(judge, tracks + first, end - first));
    }
    return NULL;
}

struct error *growth_judge(struct growth *growth, struct trace *trace, const struct filter *filter,
                           const struct iterations *iterations, const struct occupancy *occupancy)
{
    SCOPED_VALUE(judge_free) struct judge judge = {growth, trace, .filter = filter};
    for (size_t i = 0; i < growth->processes.count; i++) {
        struct growth_process *process = &growth->processes.items[i];
        process->loop =
            main_loop_of(&iterations->by_process.items[i], process->first_step, process->last_step);
    }
    TRY_MEMORY(vector_resize(&judge.swellings, trace->processes.count));
    struct growth_track *tracks = growth->tracks.values;
    for (size_t i = 0; i < growth->tracks.count; i++)
        TRY(note_swelling(&judge, &tracks[i]));
    for (enum growth_kind kind = GROWTH_BLOCKS; kind <= GROWTH_RESERVE; kind++) {
        for (size_t i = 0; i < growth->tracks.count; i++)
            if (tracks[i].kind == kind)
                TRY(judge_track(&judge, &tracks[i]));
        if (kind == GROWTH_BLOCKS)
            TRY(judge_scattered(&judge));
    }
    if (!filter_is_narrow(filter) && (filter->memory & MEMORY_BIT(MEMORY_DEVICE)))
        TRY(growth_judge_overheads(growth, trace, filter, occupancy));
    return growth_suppress(growth, &(struct suppressions){0});
}
