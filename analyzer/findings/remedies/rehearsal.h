/*
 * The rounds that a roster has kept, laid end to end on one short clock. A remedy is rehearsed by taking
 * bytes off that curve and adding others, and reading the new peak.
 */
#pragma once

#include "analyzer/findings/remedies/lifetimes.h"

/** A lifetime on the rehearsal's clock. One that begins or ends between two rounds does so as the later
 * starts. */
struct actor {
    uint64_t size, spot;
    size_t born, died;
    const char *module; // Equal ones have one pointer.
    uint32_t stack, free_stack;
    uint32_t round, last_round;
    unsigned phase, signs;
    unsigned last_phase, last_signs; // Of its free.
    enum role role;
    bool fits_weight, follows_weight; // See weights.h.
};

struct rehearsal {
    struct trace *trace;
    VECTOR(struct actor) actors; // By birth.
    VECTOR(struct round) rounds; // Their times are on this clock too.
    size_t length;
    VECTOR(int64_t) recorded, changes; // By time: the bytes that are live, and how the edits' sum changes.
    bool is_cut;                       // Its last round ends at an OOM, so more would have followed.
    bool is_guessed; // That round was completed, on the guess that its old gradients would soon have gone.
    bool is_bound;   // For these or other reasons, the true peak may be higher.
    const char *why_bound; // "shapes vary"
};

/** @oom is the ledger's step of the request that ended the run, or 0. @rehearsal must be freed even after an
 * error. */
struct error *rehearsal_start(struct rehearsal *rehearsal, struct trace *trace, const struct roster *roster,
                              uint64_t oom);

/** Have @bytes more, or fewer, from @from until just before @to. */
static inline void rehearsal_add(struct rehearsal *rehearsal, size_t from, size_t to, int64_t bytes)
{
    if (from >= to)
        return;
    rehearsal->changes.items[from] += bytes;
    rehearsal->changes.items[to] -= bytes;
}

/** Have @actor be absent from @from until just before @to, as far as it was live then. */
static inline void rehearsal_remove(struct rehearsal *rehearsal, const struct actor *actor, size_t from,
                                    size_t to)
{
    rehearsal_add(rehearsal, from > actor->born ? from : actor->born, to < actor->died ? to : actor->died,
                  -(int64_t)actor->size);
}

/** The peak with the edits so far, which are then forgotten. */
uint64_t rehearsal_take_peak(struct rehearsal *rehearsal);

/** The round with @number, or NULL if it was not kept. */
const struct round *rehearsal_round(const struct rehearsal *rehearsal, uint32_t number);

/** Whether it is part of the model, of its optimizer or of a library, and no step's own. */
static inline bool actor_is_fixture(const struct actor *actor)
{
    return actor->role == ROLE_PARAMETER || actor->role == ROLE_OPTIMIZER || actor->role == ROLE_WORKSPACE ||
           (actor->signs & SIGN_BUCKET);
}

void rehearsal_free(struct rehearsal *rehearsal);
