#include "analyzer/stacks/owners.h"

#include <fnmatch.h>

#include "analyzer/base/text.h"
#include "analyzer/stacks/libraries.h"
#include "analyzer/stacks/shown.h"

static bool is_shared_library(const char *name)
{
    return fnmatch("*.so", name, 0) == 0 || fnmatch("*.so.*", name, 0) == 0;
}

static const char *stack_owner(const struct stack *stack)
{
    for (size_t i = 0; i < stack->count; i++) {
        const struct frame *frame = stack->frames[i];
        if (frame->library && frame->library->name)
            return frame->library->name;
        if (frame_is_runtime(frame))
            continue;
        const char *name = frame->module ? text_file_name(frame->module) : "";
        return is_shared_library(name) ? name : NULL;
    }
    return NULL;
}

const char *owner_name(const struct trace *trace, const struct stack *stack)
{
    const char *name = trace->owner ? trace->owner : stack_owner(stack);
    return name ? name : "the program";
}

/** The interest of the known library that made the call, or 0. */
static enum interest caller_interest(const struct stack *stack)
{
    for (size_t i = 0; i < stack->count; i++) {
        const struct frame *frame = stack->frames[i];
        if (frame->library && frame->library->name)
            return frame->library->interest;
        if (!frame_is_runtime(frame))
            break;
    }
    return 0;
}

bool stack_is_for_library(const struct stack *stack)
{
    return caller_interest(stack) == INTEREST_INSTALLED;
}

bool stack_is_for_framework(const struct stack *stack)
{
    return caller_interest(stack) == INTEREST_PLUMBING;
}
