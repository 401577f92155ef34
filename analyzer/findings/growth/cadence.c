#include "analyzer/findings/growth/cadence.h"

#include <sys/param.h>

// Two steps' worth may be a double buffer. The last step never counts, since nothing outlives it.
#define EVEN_GAINS_MIN 3
// Chance gives a few gains at uneven gaps, and a few batches in a row that are each larger than the last.
#define UNEVEN_GAINS_MIN 6
#define SPAN_SHARE_MIN 4  // The gains span at least one in so many of the loop's steps.
#define LEVEL_SHARE_MIN 8 // What stays level for one in so many has stopped.

/** A loop is counted by what comes first in it. If that is a cache which fills, the last step has all the
 * rest. */
struct main_loop main_loop_of(const struct process_iterations *iterations, uint64_t first_step,
                              uint64_t last_step)
{
    struct main_loop loop = {iterations, first_step, last_step, iterations->count};
    if (iterations->list.count < EVEN_GAINS_MIN)
        return loop;
    const struct iteration *first = iterations->list.items + 1, *last = first + iterations->list.count - 2;
    if (iterations->last_call < last->first_event || last->number - first->number != (uint64_t)(last - first))
        return loop;
    uint64_t events = iterations->last_call - last->first_event + 1;
    uint64_t usual = (last->first_event - first->first_event) / (uint64_t)(last - first), longest = 0;
    for (const struct iteration *iteration = first; iteration < last; iteration++)
        longest = MAX(longest, iteration->last_event - iteration->first_event + 1);
    if (usual && events >= 2 * longest)
        loop.count += events / usual;
    return loop;
}

/** Which of @count equal parts of the steps @first to @last has @step, from 0. */
static uint64_t part_of(uint64_t step, uint64_t first, uint64_t last, uint64_t count)
{
    return last < first
               ? 0
               : (uint64_t)((unsigned __int128)(MIN(step, last) - first) * count / (last - first + 1));
}

uint64_t main_loop_number(const struct main_loop *loop, uint64_t step)
{
    const struct process_iterations *found = loop->iterations;
    if (!found->count || step < loop->first_step)
        return 0;
    // A long run's list is given up, and its steps are taken to be alike.
    if (!found->list.count)
        return 1 + part_of(step, loop->first_step, loop->last_step, found->count);
    const struct iteration *last = &found->list.items[found->list.count - 1];
    if (step > last->end.step)
        return loop->count + 1;
    if (step <= last->after)
        return iterations_number_at(found, step);
    return last->number + part_of(step, last->after + 1, MIN(last->end.step, loop->last_step),
                                  loop->count - found->count + 1);
}

/** The level that one iteration reached. */
struct gain {
    uint64_t number, bytes, blocks;
};

/** Take the stairs of the next iteration that has any. */
static struct gain next_gain(const struct stairs *stairs, const struct main_loop *loop, size_t *place)
{
    const struct stair *list = stairs->list.items;
    uint64_t number = main_loop_number(loop, list[*place].step);
    while (++*place < stairs->list.count && main_loop_number(loop, list[*place].step) <= number)
        ;
    return (struct gain){number, list[*place - 1].bytes, list[*place - 1].blocks};
}

/** The gains before the loop's last iteration. */
struct climb {
    struct gain start, first, last; // `start` is `first`, or what came before the loop.
    uint64_t count, shortest_gap, longest_gap, largest;
    uint64_t base; // The steady level before `first`, or 0.
};

/** Thinned stairs have long gaps too, where steps had few events. Across those, the rise kept its rate. */
static bool was_level(struct gain from, struct gain to, uint64_t top, uint64_t steps)
{
    return (unsigned __int128)(to.bytes - from.bytes) * (steps - to.number) * 2 <
           (unsigned __int128)(top - to.bytes) * (to.number - from.number);
}

static struct climb climb_of(const struct stairs *stairs, const struct main_loop *loop)
{
    struct climb climb = {.shortest_gap = UINT64_MAX};
    for (size_t place = 0; place < stairs->list.count;) {
        struct gain gain = next_gain(stairs, loop, &place);
        if (gain.number >= loop->count)
            break;
        climb.start = climb.start.bytes ? climb.start : gain;
        if (!gain.number)
            continue;
        // A site that held one steady level for long, and only then began to keep more.
        if (climb.count == 1 && !stairs->has_fallen &&
            gain.number - climb.first.number > (loop->count - gain.number) / 2 + 1 &&
            stairs->list.count > UNEVEN_GAINS_MIN && was_level(climb.first, gain, stairs->top, loop->count)) {
            climb.count = 0;
            climb.base = climb.first.bytes;
        }
        if (climb.count++) {
            climb.shortest_gap = MIN(climb.shortest_gap, gain.number - climb.last.number);
            climb.longest_gap = MAX(climb.longest_gap, gain.number - climb.last.number);
            climb.largest = MAX(climb.largest, gain.bytes - climb.last.bytes);
        } else {
            climb.first = gain;
        }
        climb.last = gain;
    }
    return climb;
}

/** The iteration that is halfway through the work from number @first on. Their lengths may differ. */
static uint64_t middle_of(const struct main_loop *loop, uint64_t first)
{
    const struct process_iterations *found = loop->iterations;
    uint64_t middle = (first + loop->count) / 2;
    if (!found->list.count || found->folded || loop->count != found->count)
        return middle;
    uint64_t event =
        (iterations_get(found, first)->last_event + iterations_get(found, loop->count)->first_event) / 2;
    while (middle + 1 < loop->count && iterations_get(found, middle + 1)->last_event <= event)
        middle++;
    return middle;
}

/** A cache finds ever less that is new: the second half of its time brings under half of what the first did.
 */
static bool slows(const struct stairs *stairs, const struct main_loop *loop, const struct climb *climb,
                  bool is_buffer)
{
    uint64_t middle = middle_of(loop, climb->first.number);
    struct gain halfway = climb->first;
    VECTOR_FOR_EACH(stair, &stairs->list)
        if (stair->bytes <= climb->last.bytes && main_loop_number(loop, stair->step) <= middle)
            halfway = (struct gain){middle, stair->bytes, stair->blocks};
    return is_buffer ? 2 * climb->last.bytes + climb->first.bytes < 3 * halfway.bytes
                     : 2 * climb->last.blocks + climb->first.blocks < 3 * halfway.blocks;
}

static enum cadence_kind kind_of(const struct stairs *stairs, uint64_t born, const struct main_loop *loop,
                                 const struct climb *climb, bool is_buffer)
{
    uint64_t count = loop->count, level_for = count - climb->last.number;
    bool is_even = climb->shortest_gap == climb->longest_gap && !stairs->spacing;
    bool goes_on = main_loop_number(loop, stairs->list.items[stairs->list.count - 1].step) > count;
    if (level_for > climb->longest_gap + (is_even ? 0 : climb->longest_gap / 2))
        return level_for >= count / LEVEL_SHARE_MIN && !goes_on ? CADENCE_STOPPED : CADENCE_UNCLEAR;

    uint64_t span = count - climb->first.number;
    // What rose for as long before and then fell, as a list does that each epoch empties, is a sawtooth.
    bool fell_late = stairs->has_fallen &&
                     climb->first.number - MIN(main_loop_number(loop, born), climb->first.number) > span / 2;
    bool is_short = span < (count - main_loop_number(loop, loop->first_step)) / SPAN_SHARE_MIN;
    bool is_chance = is_buffer ? climb->count < UNEVEN_GAINS_MIN || (!stairs->spacing && !is_even)
                               : climb->count < UNEVEN_GAINS_MIN && !is_even;
    bool has_long_pause = !is_even && climb->longest_gap > span / 3;
    if (fell_late || has_long_pause || is_short || is_chance ||
        (climb->count >= UNEVEN_GAINS_MIN && slows(stairs, loop, climb, is_buffer)))
        return CADENCE_UNCLEAR;
    return CADENCE_STEADY;
}

/**
 * Without the list, all that survived compaction seems to come from the first step. It leaked as far as the
 * rate of the later steps explains it.
 */
static void span_compacted_steps(struct cadence *cadence, const struct stairs *stairs,
                                 const struct main_loop *loop)
{
    uint64_t gained = stairs->top - stairs_level_at(stairs, loop->iterations->resumed_step);
    uint64_t steps = loop->count - MIN(loop->count - 1, loop->iterations->resumed_count);
    // Compaction may have ended anywhere in a step, and the last step's gain is not on the stairs.
    unsigned __int128 explained = (unsigned __int128)gained * loop->count / MAX(steps - 1, 1);
    cadence->is_bound = steps >= EVEN_GAINS_MIN && explained < stairs->top; // Fewer give no rate.
    cadence->per_step = cadence->is_bound ? gained / steps : stairs->top / (loop->count - 1);
    cadence->set_up =
        cadence->is_bound ? stairs->top - MAX(gained, cadence->per_step * (loop->count - 1)) : 0;
    // The whole steps may be too few to judge by, but there is a block for each of the others too.
    const struct stair *highest = &stairs->list.items[stairs->list.count - 1];
    if (cadence->kind == CADENCE_UNCLEAR && gained && !cadence->is_bound && !stairs->has_fallen &&
        (uint64_t)highest->blocks + 1 >= loop->count)
        cadence->kind = CADENCE_STEADY;
}

struct cadence cadence_of(const struct stairs *stairs, uint64_t born, const struct main_loop *loop)
{
    struct cadence cadence = {.kind = CADENCE_NONE};
    if (stairs->list.count < EVEN_GAINS_MIN)
        return cadence;
    const struct stair *lowest = stairs->list.items, *highest = lowest + stairs->list.count - 1;
    cadence.is_buffer = highest->blocks <= lowest->blocks + stairs->list.count / 4;
    struct climb climb = climb_of(stairs, loop);
    cadence.gains = climb.count;
    if (climb.count < EVEN_GAINS_MIN)
        return cadence;
    cadence.is_buffer = climb.last.blocks < climb.first.blocks + (climb.count + 1) / 2;
    cadence.per_step = (climb.last.bytes - climb.first.bytes) / (climb.last.number - climb.first.number);
    cadence.set_up = climb.base ? climb.base : climb.start.bytes - MIN(climb.start.bytes, climb.largest);
    cadence.kind = kind_of(stairs, born, loop, &climb, cadence.is_buffer);
    if (!loop->iterations->list.count && loop->iterations->resumed_count &&
        lowest->step <= loop->iterations->resumed_step)
        span_compacted_steps(&cadence, stairs, loop);
    return cadence;
}
