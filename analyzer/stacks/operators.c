#include "analyzer/stacks/operators.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "analyzer/stacks/function_names.h"
#include "analyzer/stacks/libraries.h"

/** Cut the longest overload off the end of @name. Returns whether it had one. */
static bool cut_overload(char *name)
{
    for (patterns whole = torch_whole_names; *whole; whole++)
        if (fnmatch(*whole, name, 0) == 0)
            return false;
    for (char *rest = name; *rest && (rest = strchr(rest + 1, '_'));) {
        bool is_overload = isupper((unsigned char)rest[1]);
        for (patterns overload = torch_overloads; *overload && !is_overload; overload++)
            is_overload = strcmp(rest, *overload) == 0;
        if (is_overload) {
            *rest = '\0';
            return true;
        }
    }
    return false;
}

/** Of a frame such as at::_ops::add_Tensor::call, or torch::autograd::generated::MmBackward0::apply. */
static const char *operator_name(const struct frame *frame, struct interner *strings)
{
    char qualified[FUNCTION_NAME_SIZE];
    int length = (int)(strrchr(frame->qualified, ':') - 1 - frame->qualified);
    (void)snprintf(qualified, sizeof qualified, "%.*s", length, frame->qualified);
    char *name = strrchr(qualified, ':') + 1;
    if (frame->signs & SIGN_NODE)
        return intern_string(strings, name);
    while (cut_overload(name))
        continue;
    return intern_format(strings, "aten::%s", name);
}

struct error *stack_operator(struct stacks *stacks, uint32_t id, struct interner *strings,
                             const char **result)
{
    const struct framework_place *place = stacks_place(stacks, id);
    if ((*result = place->operation))
        return NULL;
    struct stack stack;
    TRY(stacks_resolve(stacks, id, &stack));
    const struct frame *outermost = NULL;
    for (size_t i = 0; i < stack.count; i++) {
        const struct frame *frame = stack.frames[i];
        // Beyond the engine lies only what waits for it.
        if (frame->signs & SIGN_BACKWARD)
            break;
        if (frame->signs & (SIGN_OPERATOR | SIGN_NODE))
            outermost = frame;
    }
    TRY_MEMORY(!outermost || (*result = operator_name(outermost, strings)));
    return NULL;
}
