/* A model's repeated layers, such as `layers.*`, and each call of one in the forward passes of a rehearsal.
 */
#pragma once

#include "analyzer/findings/remedies/rehearsal.h"

struct layer_call {
    const char
        *path; // The layer's, which is the first `path_length` bytes of this. NULL if only frames show it.
    size_t path_length;
    size_t depth;               // Without a path: how many modules it is within, itself included.
    struct actor *first, *last; // What it allocated.
    struct actor *output;       // Or NULL.
    size_t end;                 // The time by which it had returned.
};

typedef VECTOR(struct layer_call) layer_calls;
typedef VECTOR(const char *) layer_patterns;

/** The few patterns whose layers allocate the most, the most first. Without modules, one that is NULL. */
struct error *layers_find_patterns(struct rehearsal *rehearsal, layer_patterns *result);

/** In the order of time. With no @pattern, those of the outermost module call that a forward pass repeats. */
struct error *layers_find_calls(struct rehearsal *rehearsal, const char *pattern, layer_calls *result);

/** Whether @module, which may be NULL, is the layer of @call or lies within it. */
bool layer_call_holds(const struct layer_call *call, const char *module);

/** The stack from which @call was made. */
struct error *layer_call_stack(struct stacks *stacks, const struct layer_call *call, uint32_t *result);
