/* Which frames are worth a person's attention. */
#pragma once

#include "analyzer/model/stacks.h"

/** Whether @frame is the tracer's, a GPU or language runtime's or the interpreter's, and not the user's. */
bool frame_is_runtime(const struct frame *frame);

#define FOLDED_FRAMES_MAX 4

struct folded {
    const struct frame *frames[FOLDED_FRAMES_MAX]; // Innermost first.
    size_t count;
    size_t omitted; // Further frames of the same kind, for which there was no room.
};

/**
 * The user's own frames of @stack, without those of the tracer, the GPU and language runtimes and the
 * interpreter. If it has none, those of installed Python packages, or else its innermost whoever owns them.
 */
struct folded fold_stack(const struct stack *stack);
