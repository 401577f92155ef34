/*
 * Gives each of PyTorch's tensors its `role` and `module`. Every scan does so, and both are final when the
 * block departs. Whoever needs them from its allocation on, as a curve does, calls roles_foresee() first.
 */
#pragma once

#include "analyzer/model/ledger.h"

/** Whether any of its blocks may be a tensor. */
bool trace_has_tensors(const struct trace *trace);

/** Take one scan, after which every other knows each tensor from the start. It does nothing a second time, or
 * in a trace without tensors. */
struct error *roles_foresee(struct trace *trace);

/*
 * The same within a scan that has other work too, and that leaves out no block of its processes. Note each
 * tensor that comes or goes, with a slot of its own for @number, and set the fates' `are_known` at the end.
 */

struct error *roles_begin_fates(struct trace *trace);
struct error *roles_note_fate(struct trace *trace, const struct step *step, uint64_t *number);

/* For the playback. */

/** All zeros gives no roles. */
struct roles {
    struct trace *trace;
    VECTOR(struct process_roles) processes;
    VECTOR(unsigned) signs;     // By stack.
    struct map parameter_sizes; // By process and size.
    const char *tensor_call;    // NULL if all of a pool's blocks are tensors.
};

/** @roles must be freed even after an error. */
struct error *roles_start(struct roles *roles, struct trace *trace);

static inline bool roles_concern(const struct roles *roles, const struct step *step)
{
    if (step->block)
        return step->block->layer == LAYER_POOL && roles->trace;
    const struct event *event = step->event;
    return roles->trace && (event->kind == EVENT_PASSES || event->kind == EVENT_CLAIM ||
                            (event->flags & EVENT_OUT_OF_MEMORY));
}

/** Follow a step that concerns it, which @ledger has just taken. */
struct error *roles_observe(struct roles *roles, struct ledger *ledger, const struct step *step);

void roles_free(struct roles *roles);
