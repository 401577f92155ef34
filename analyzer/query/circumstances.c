#include "analyzer/query/circumstances.h"

#include "analyzer/stacks/classify.h"
#include "analyzer/stacks/operators.h"

struct error *circumstances_of(struct trace *trace, uint32_t stack, struct circumstances *result)
{
    const struct framework_place *place = stacks_place(trace->stacks, stack);
    *result = (struct circumstances){.module = place->module};
    if (!stacks_have_tensors(trace->stacks))
        return NULL;
    // Where the phase was not recorded, as in a snapshot, the frames show it.
    unsigned signs = 0;
    if (!place->phase)
        TRY(stack_signs(trace->stacks, stack, &signs));
    result->phase = (place->phase & PHASE_BACKWARD) || (signs & SIGN_BACKWARD) ? PHASE_BACKWARD
                    : (place->phase & PHASE_FORWARD) || (signs & SIGN_FORWARD) ? PHASE_FORWARD
                    : (place->phase & PHASE_UPDATE) || (signs & SIGN_UPDATE)   ? PHASE_UPDATE
                                                                               : 0;
    return stack_operator(trace->stacks, stack, &trace->strings, &result->operation);
}

const char *phase_name(enum phase phase)
{
    return phase == PHASE_FORWARD    ? "forward"
           : phase == PHASE_BACKWARD ? "backward"
           : phase == PHASE_UPDATE   ? "optimizer"
                                     : NULL;
}
