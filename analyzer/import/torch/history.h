/*
 * A history as events. It may start late, and the dump says what was live at its end, so undoing it gives
 * what was live at its start. Those blocks and segments become allocations with EVENT_INFERRED.
 */
#pragma once

#include "analyzer/import/torch/mapped.h"
#include "analyzer/trace/store.h"

/** Set the first three members, and leave the rest zero. */
struct teller {
    struct store *store;
    struct history *history;
    struct event event; // What all its events share: process, device, memory, and the time so far.

    struct mapped mapped;
    struct map blocks; // By address.
    uint64_t met_pool; // The private pool of a segment that the last change of a range met, or 0.
    bool disagrees;    // The history does not lead to what the dump holds.
};

/** Add what is older than the history. */
struct error *history_tell_older(struct teller *teller);

/** After that, add the history. */
struct error *history_tell_events(struct teller *teller);

void teller_free(struct teller *teller);
