/*
 * When each process reaches a moment that is its own, such as a mark. The ranks of a job do not run in step,
 * so one instant would catch each at another place in the program. A process that never arrives is taken at
 * the instant when the first one does.
 */
#pragma once

#include "analyzer/model/ledger.h"

/** A place between two events: just after the step numbered `step`, or, if that is 0, just after `time`. */
struct cut {
    uint64_t step, time;
};

static inline bool cut_precedes(struct cut left, struct cut right)
{
    return left.step && right.step ? left.step < right.step : left.time < right.time;
}

struct arrival {
    struct cut cut;  // All zeros until the process has arrived.
    uint64_t events; // How many of its own it has had by then. Only a survey counts them.
    uint64_t passes; // How often it has made the mark, before or since.
};

struct arrivals {
    struct cut first; // All zeros until one has arrived.
    VECTOR(struct arrival) by_process;
};

/** Record that @process arrives at @cut. Arrivals come in the order of their steps. */
static inline void arrivals_add(struct arrivals *arrivals, uint32_t process, struct cut cut)
{
    arrivals->by_process.items[process].cut = cut;
    if (!arrivals->first.step)
        arrivals->first = cut;
}

/** That of @process, or NULL if it has not arrived. */
static inline const struct arrival *arrivals_find(const struct arrivals *arrivals, uint32_t process)
{
    const struct arrival *all = arrivals->by_process.items;
    return all && all[process].cut.step ? &all[process] : NULL;
}

/** Where @process is taken, unless it is still to arrive. */
static inline struct cut arrivals_cut(const struct arrivals *arrivals, uint32_t process)
{
    const struct arrival *own = arrivals_find(arrivals, process);
    return own ? own->cut : arrivals->first;
}
