/*
 * Iterations of training. A leg is the time up to the end of an optimizer's step, or of a backward pass. Legs
 * that share a cue before their backward pass are one family, and each begins at the first such cue. Every
 * leg is an iteration, but for those of a family that only ever comes between another's, like a GAN's second
 * half.
 */
#pragma once

#include "analyzer/query/iterations/cue.h"

struct family {
    uint64_t legs, first_leg, last_leg;
    bool repeats; // Two of its legs came in a row.
};

struct leg {
    uint32_t family; // From 1, or 0 while it has met no cue of one.
    uint32_t cue;    // The one that gave it its family.
    struct opening opening;
    bool has_cue, has_forward, has_backward;
    struct position failure; // Just after its last failed allocation, or all zeros.
    bool is_counted;         // By a checkpoint.
};

/** Set the first two, and leave the rest zero. */
struct training {
    enum closer closer;
    bool wants_list;
    VECTOR(struct family) families;
    struct leg leg;
    VECTOR(uint32_t) fresh; // The cues that are new in this leg.
    VECTOR(struct leg) log;
    uint64_t leg_count, resumed_count;
    uint32_t last_family;
    struct position closed;
    bool is_resuming; // The leg began before a checkpoint's end.
};

struct error *training_meet(struct training *training, cues *all, uint32_t cue,
                            const struct opening *opening);

/** Begin a leg just after @position. */
void training_begin_leg(struct training *training, struct position position);

/** The pass that ends a leg has ended, at @position. */
struct error *training_close(struct training *training, cues *all, struct position position);

/** Go on from a checkpoint. Each call adds one @cue that begins an iteration, unless that is NULL. */
struct error *training_resume(struct training *training, struct cue *cue, uint64_t count, bool is_open);

/** A leg that is under way counts if it ran out of memory, or if the process @is_cut_short at @last. */
struct error *training_finish(struct training *training, cues *all, bool is_cut_short, struct position last,
                              struct reckoning *result);

/** After training_finish(): the state after so many @events. */
struct error *training_pause(const struct training *training, const cues *all,
                             const struct reckoning *reckoning, uint64_t events, struct resumption *result);

void training_free(struct training *training);
