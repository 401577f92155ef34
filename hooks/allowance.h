/* How much of a run may go to measurements and to the waits that they cause. Times are in nanoseconds. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define ALLOWANCE_GIFT UINT64_C(50000000) // On a real driver, some thousands of calls.
#define ALLOWANCE_RUN_PARTS 50
// Hours of calm would otherwise pay for minutes of stalls in a row.
#define ALLOWANCE_SAVED_MOST UINT64_C(1000000000)

/** All zeros is a new one. */
struct allowance {
    _Atomic uint64_t lapsed; // Earned, but more than could be saved.
};

/** Whether any is left after @run_time, of which @spent has gone to such things. */
static inline bool allowance_is_left(struct allowance *allowance, uint64_t run_time, uint64_t spent)
{
    uint64_t earned = ALLOWANCE_GIFT + run_time / ALLOWANCE_RUN_PARTS;
    if (earned > spent + allowance->lapsed + ALLOWANCE_SAVED_MOST)
        allowance->lapsed = earned - spent - ALLOWANCE_SAVED_MOST;
    return earned > spent + allowance->lapsed;
}
