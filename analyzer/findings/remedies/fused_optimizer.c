#include "analyzer/findings/remedies/callers.h"
#include "analyzer/findings/remedies/edits.h"

struct error *edit_fused_optimizer(struct rehearsal *rehearsal, struct proposal *result)
{
    const struct actor *temporary = NULL;
    VECTOR_FOR_EACH(actor, &rehearsal->actors) {
        if (!(actor->signs & SIGN_UNFUSED) || actor->role == ROLE_OPTIMIZER)
            continue;
        rehearsal_remove(rehearsal, actor, actor->born, actor->died);
        temporary = actor;
    }
    if (!temporary)
        return NULL;
    result->action = "Make the optimizer with fused=True";
    result->peak = rehearsal_take_peak(rehearsal);
    return callers_stack(rehearsal->trace->stacks, temporary->stack, SIGN_UPDATE, 1, &result->stack);
}
