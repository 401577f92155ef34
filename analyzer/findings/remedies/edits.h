/*
 * What each remedy would do to the lifetimes of tensors. An edit makes its changes to the rehearsal, takes
 * the new peak, and fills in a proposal, which starts as all zeros and stays so if the remedy does not apply.
 */
#pragma once

#include "analyzer/findings/remedies/rehearsal.h"

#define SAVING_PERCENT_MIN 3 // A remedy that saves less of the peak is not offered.

enum certainty {
    CERTAINTY_ABOUT,
    CERTAINTY_AT_MOST,
    CERTAINTY_AT_LEAST,
    CERTAINTY_UNKNOWN, // It may not apply at all, and has no peak.
};

struct proposal {
    const char *action; // What to do, in the imperative. It lives as long as the trace.
    uint64_t peak;
    uint32_t stack; // The line to change.
    enum certainty certainty;
    bool helps_later; // It saves in a part of the step that an OOM has cut off, whatever `peak` shows.
};

/** Without native frames, a cast of a weight passes for an activation, so too much may be taken off. */
static inline enum certainty certainty_of_casts(const struct actor *activation)
{
    return activation->signs & SIGN_OPERATOR ? CERTAINTY_ABOUT : CERTAINTY_AT_LEAST;
}

struct error *edit_checkpointing(struct rehearsal *rehearsal, struct proposal *result);
struct error *edit_no_grad(struct rehearsal *rehearsal, struct proposal *result);
struct error *edit_half_batch(struct rehearsal *rehearsal, struct proposal *result);
struct error *edit_fused_optimizer(struct rehearsal *rehearsal, struct proposal *result);
struct error *edit_set_to_none(struct rehearsal *rehearsal, struct proposal *result);
struct error *edit_drop_reference(struct rehearsal *rehearsal, struct proposal *result);
