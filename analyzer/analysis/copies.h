/* Copies, summed by route and by site. */
#pragma once

#include "analyzer/analysis/sites.h"
#include "analyzer/model/ledger.h"

/** The copies from one kind of memory to another. */
struct route {
    const char *direction, *source, *destination;
    bool pageable; // One side is pageable memory and the other is on a GPU.
    struct sites sites;
};

struct copies {
    uint64_t count, bytes, blocked;
    struct map tallies;
    VECTOR(struct route) routes; // Longest blocked first. Set by copies_finish().
};

void copies_start(struct copies *copies);

/** Call it for every step of a playback. */
struct error *copies_observe(struct copies *copies, const struct step *step);

struct error *copies_finish(struct copies *copies, struct stacks *stacks);

void copies_free(struct copies *copies);
