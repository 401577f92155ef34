/* What a driver takes of a GPU for itself, besides a context. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "mock/cards.h"

/** Each is named in GPUMEMTRACE_MOCK_COSTS as it is here. 0 turns one off. */
struct mock_costs {
    uint64_t module, kernel; // bytes of code, in each context that uses it
    uint64_t variables;      // whether a module's variables take their size
    uint64_t stacks;         // whether stacks larger than the default take theirs
    uint64_t heap;           // bytes beyond its limit, from the first launch of code that calls malloc
    uint64_t printf;         // whether a buffer larger than the default takes the difference
    uint64_t stream, event;  // bytes
    uint64_t node;           // bytes for each kernel of an executable graph
    uint64_t pinned;         // bytes for each GiB of pinned memory
    uint64_t reading;        // microseconds that it takes to tell how much memory is free
};

/**
 * Those that were measured on @card, less all but stacks if the user's size for a context @stands_for_all,
 * and then the setting's. False if that is bad, which is said on stderr.
 */
bool mock_costs_read(struct mock_costs *costs, const struct mock_card *card, bool stands_for_all);
