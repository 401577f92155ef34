/* Which frames of a stack are worth a person's attention, and what they are called. */
#pragma once

#include "analyzer/base/vector.h"
#include "analyzer/stacks/stacks.h"

/** Whether @frame is the tracer's, a GPU or language runtime's or a framework's plumbing. */
bool frame_is_runtime(const struct frame *frame);

/** Whether @frame stands for the operator of a backward pass. */
bool frame_is_operator(const struct frame *frame);

/** The same, or it is the outermost operator in a profiler's stack. */
bool frame_names_operator(const struct frame *frame);
#define AFTER_OPERATOR ", from " // Between its name and that of the forward call.

/** Its function in full, for other tools. */
const char *frame_function(const struct frame *frame);

/** Its function as people read it: "Class::function". */
const char *frame_name(const struct frame *frame);
#define FUNCTION_WIDTH_MAX 48

/** The name of its source file or else of its module, without the folder. NULL if it has neither. */
const char *frame_place(const struct frame *frame);

/** Where the offset starts in the name of a frame that has no symbol. NULL if it has one. */
const char *frame_offset(const struct frame *frame);

#define NO_STACK_TEXT "(no stack)"

/** @stack, or if it is empty one frame that says so: a flame graph shows no weight without a frame. */
struct stack stack_or_placeholder(struct stack stack);

/** All zeros is empty. */
struct shown {
    VECTOR(const struct frame *) frames; // Innermost first.
    const struct frame *lead;            // The innermost of the most telling kind.
    size_t omitted;                      // Further frames of that kind, for which there was no room.
};

/**
 * Choose the user's own frames of @stack, and the innermost frame of the package that they called. If it has
 * none of the user's, those of packages, or else of runtimes. See stacks_show_frames() for @limit.
 *
 * A backward pass that runs no code of theirs is shown as its operator, and then as its forward call.
 */
struct error *shown_choose(struct shown *shown, const struct stack *stack, size_t limit);
