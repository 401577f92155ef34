#include "analyzer/cli/fit/search.h"

#include <math.h>

#define RETREAT 4 // While nothing has fitted, each value is so many times nearer to the lowest.
#define FIRST_STRIDE \
    0.8 // Of the way that one run suggests. A run that fits tells more than one that does not.
#define JUMP_RATIO 2
#define SPAN_PARTS 16 // Values that differ by less than one part in so many show more rounding than slope.
#define FORWARD_SHARE 0.7 // The backward pass needs the rest.
#define AIMED_RUNS_MAX 10 // After so many, the aim is not trusted, and every other run halves the gap.

/** Every value is tried between the two, so the latest of a kind is the nearest. */
static const struct attempt *latest(const struct search *search, bool fits)
{
    for (size_t i = search->attempts.count; i--;)
        if (search->attempts.items[i].fits == fits)
            return &search->attempts.items[i];
    return NULL;
}

const struct attempt *search_largest(const struct search *search)
{
    return latest(search, true);
}

const struct attempt *search_limit(const struct search *search)
{
    return latest(search, false);
}

/** The bytes that one more would take. */
static double slope_at(const struct search *search, const struct attempt *best)
{
    const struct attempt *before = NULL;
    VECTOR_FOR_EACH(attempt, &search->attempts)
        before = attempt->fits && attempt->value + best->value / SPAN_PARTS < best->value ? attempt : before;
    const struct demand *demand = &best->demand;
    if (!before)
        return ((double)demand->needed - (double)demand->resting) / fmax((double)best->value, 1);

    double span = (double)(best->value - before->value);
    double of_room = ((double)before->demand.room - (double)demand->room) / span;
    double of_allocated = ((double)demand->allocated - (double)before->demand.allocated) / span;
    // Room jumps where blocks fall into other segments, and what is allocated does not.
    return of_room > of_allocated / JUMP_RATIO && of_room < of_allocated * JUMP_RATIO ? of_room
                                                                                      : of_allocated;
}

static size_t count_fits(const struct search *search)
{
    size_t count = 0;
    VECTOR_FOR_EACH(attempt, &search->attempts)
        count += attempt->fits;
    return count;
}

/**
 * While the optimizer's step sets the peak, a larger batch hardly raises it. The value at which the forward
 * pass would fill most of the GPU is then the better aim. Infinite if that is not the case.
 */
static double aim_by_forward(const struct attempt *best, double slope)
{
    const struct demand *demand = &best->demand;
    double kept = (double)demand->forward - (double)demand->resting,
           each = kept / fmax((double)best->value, 1);
    double available = (double)demand->needed + (double)demand->room - (double)demand->resting;
    if (kept <= 0 || slope > each / JUMP_RATIO || kept >= FORWARD_SHARE * available)
        return INFINITY;
    return floor(FORWARD_SHARE * available / each);
}

/** How many of the latest attempts in a row came out alike. */
static int streak_of(const struct search *search)
{
    const struct attempt *last = &search->attempts.items[search->attempts.count - 1];
    size_t length = 1;
    while (length < search->attempts.count && (last - length)->fits == last->fits)
        length++;
    return (int)length;
}

static double aim(const struct search *search, const struct attempt *best, const struct attempt *limit)
{
    double slope = slope_at(search, best), low = (double)best->value;
    double share = count_fits(search) == 1 ? FIRST_STRIDE : 1;
    double upward = slope > 0 ? low + floor(share * (double)best->demand.room / slope) : INFINITY;
    upward = fmin(upward, aim_by_forward(best, slope));
    int streak = streak_of(search);
    // Where the aim keeps falling short, the strides double.
    if (!limit)
        return search->attempts.count >= AIMED_RUNS_MAX ? INFINITY : fmax(upward, low + ldexp(1, streak - 4));

    double high = (double)limit->value, middle = floor((low + high) / 2);
    // A run that failed may have lacked more further on, and one that a quota ended lacked nothing.
    bool tells = slope > 0 && limit->demand.room < 0;
    double downward = tells ? high + floor((double)limit->demand.room / slope) : high;
    size_t count = search->attempts.count;
    if ((count >= AIMED_RUNS_MAX && count % 2) || (upward >= high && !tells))
        return middle;
    if (limit < best)
        return upward < high ? fmax(upward, fmin(low + ldexp(1, streak - 2), middle))
                             : fmax(downward, middle);
    if (upward >= high && streak > 1)
        return middle;
    double nearest = fmin(upward, downward);
    return nearest > low ? nearest : streak > 1 ? low + 1 : middle;
}

bool search_next(const struct search *search, uint64_t *value)
{
    const struct attempt *best = search_largest(search), *limit = search_limit(search);
    if ((best && best->value == search->high) ||
        (limit && limit->value == (best ? best->value + 1 : search->low)))
        return false;
    uint64_t least = best ? best->value + 1 : search->low, most = limit ? limit->value - 1 : search->high;
    double wanted = best    ? aim(search, best, limit)
                    : limit ? (double)least + floor((double)(limit->value - least) / RETREAT)
                            : sqrt(fmax((double)least, 1) * (double)most);
    *value = (uint64_t)fmin(fmax(wanted, (double)least), (double)most);
    return true;
}
