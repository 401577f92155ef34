#include "analyzer/query/roles.h"

#include "analyzer/base/text.h"
#include "analyzer/query/role_rules.h"
#include "analyzer/query/scan.h"
#include "analyzer/stacks/classify.h"
#include "analyzer/stacks/libraries.h"

// Two bits beside those of enum sign.
#define SIGNS_ARE_KNOWN (1u << 31)
#define SIGNS_ARE_BLIND (1u << 30) // The stack says nothing of the allocation.

#define SMALLEST_BLOCK 512 // PyTorch rounds every tensor up to it.

#define FATE_HAS_MODULE 0x80 // Beside the role.

struct process_roles {
    struct turns turns;
    uint64_t tensors;       // So far.
    uint32_t last_gradient; // The date of its claim.
    uint64_t model_passes;  // The count of backward passes when the last parameter was claimed.
    uint32_t model_settled; // The date of the last turn before the end of the second since.
};

bool trace_has_tensors(const struct trace *trace)
{
    return (trace->owner && strcmp(trace->owner, TENSOR_OWNER) == 0) || stacks_have_tensors(trace->stacks);
}

struct error *roles_start(struct roles *roles, struct trace *trace)
{
    *roles = (struct roles){trace, .parameter_sizes = MAP_OF(bool)};
    TRY_MEMORY(vector_resize(&roles->processes, trace->processes.count));
    if (!trace->owner || strcmp(trace->owner, TENSOR_OWNER) != 0)
        TRY_MEMORY(roles->tensor_call = intern_string(&trace->strings, TENSOR_CALL));
    return NULL;
}

void roles_free(struct roles *roles)
{
    VECTOR_FOR_EACH(process, &roles->processes)
        vector_free(&process->turns.list);
    vector_free(&roles->processes);
    vector_free(&roles->signs);
    map_free(&roles->parameter_sizes);
}

static struct error *find_signs(struct stacks *stacks, uint32_t stack, unsigned *result)
{
    size_t count;
    bool truncated;
    const uint32_t *locations = stacks_locations(stacks, stack, &count, &truncated);
    struct stack innermost = {0};
    if (count)
        TRY(stacks_resolve_location(stacks, locations[0], &innermost));
    *result = SIGNS_ARE_BLIND;
    if (innermost.count && !text_after(innermost.frames[0]->function, OLDER_TEXT))
        TRY(stack_signs(stacks, stack, result));
    *result |= SIGNS_ARE_KNOWN;
    return NULL;
}

static struct error *signs_of(struct roles *roles, uint32_t stack, unsigned *result)
{
    if (stack >= roles->signs.count)
        TRY_MEMORY(vector_resize(&roles->signs, stacks_count(roles->trace->stacks)));
    if (!roles->signs.items[stack])
        TRY(find_signs(roles->trace->stacks, stack, &roles->signs.items[stack]));
    *result = roles->signs.items[stack];
    return NULL;
}

/** The phase that the frames of @event show. */
static unsigned phase_by_frames(const struct turns *turns, const struct event *event, unsigned signs)
{
    // With Python's frames alone, the threads of the backward pass have none, or only what they recompute.
    if (event->stack == NO_STACK)
        return turns->passes.forward && !(event->flags & EVENT_INFERRED) ? PHASE_BACKWARD : 0;
    if (signs & SIGN_BACKWARD)
        return PHASE_BACKWARD | (signs & SIGN_FORWARD ? PHASE_FORWARD : 0);
    return signs & SIGN_FORWARD ? PHASE_FORWARD : signs & SIGN_UPDATE ? PHASE_UPDATE : 0;
}

static struct error *note_parameter(struct roles *roles, const struct block *block)
{
    TRY_MEMORY(map_insert(&roles->parameter_sizes, block->process, block->size));
    return NULL;
}

static void recall_fate(struct roles *roles, struct block *block)
{
    const struct fates *fates = &roles->trace->fates;
    uint64_t number = roles->processes.items[block->process].tensors++;
    const role_list *list = &fates->roles.items[block->process];
    uint8_t fate = number < list->count ? list->items[number] : ROLE_NONE;
    block->role = fate & ~FATE_HAS_MODULE;
    if (fate & FATE_HAS_MODULE)
        block->module = *(const char **)map_find(&fates->modules, block->process, number);
}

static struct error *observe_birth(struct roles *roles, const struct event *event, struct block *block)
{
    struct turns *turns = &roles->processes.items[block->process].turns;
    const struct framework_place *place = stacks_place(roles->trace->stacks, block->stack);
    block->is_tensor = true;
    block->owner = 0;
    block->tensor = (struct tensor){0};
    block->module = place->module;
    if (roles->trace->fates.are_known)
        return NULL;

    unsigned signs, phase = (unsigned)place->phase;
    TRY(signs_of(roles, block->stack, &signs));
    if (!turns->are_recorded)
        phase = phase_by_frames(turns, event, signs);
    else if ((phase & PHASE_BACKWARD) && (signs & SIGN_FORWARD))
        phase |= PHASE_FORWARD; // What is recomputed need not be a module.
    // A block that the history does not show being allocated is not allocated when it is told.
    bool is_dated = !(event->flags & EVENT_INFERRED);
    if (!turns->are_recorded && is_dated)
        TRY(turns_infer(turns, phase & PHASE_BACKWARD ? PHASE_BACKWARD : phase));
    turns->has_failed = false;
    block->tensor =
        (struct tensor){turns_now(turns), (uint8_t)phase,
                        .is_unknown = (event->flags & EVENT_REMAINDER) ||
                                      ((signs & SIGNS_ARE_BLIND) && !phase && !turns->are_recorded)};
    return signs & (SIGN_WEIGHTS | SIGN_BUILD) ? note_parameter(roles, block) : NULL;
}

static struct error *observe_departure(struct roles *roles, const struct step *step)
{
    struct block *block = step->block;
    const struct event *event = step->event;
    struct turns *turns = &roles->processes.items[block->process].turns;
    struct life life = {turns, block->tensor.birth, block->tensor.phase,
                        .is_freed = step->change == CHANGE_FREED && !(event->flags & EVENT_INFERRED)};
    if (block->tensor.is_unknown || block->tensor.is_claimed)
        return NULL;
    TRY(signs_of(roles, block->stack, &life.signs));
    // A snapshot may repeat the frames of the allocation.
    if (life.is_freed && event->stack != block->stack && event->stack != NO_STACK) {
        TRY(signs_of(roles, event->stack, &life.last_signs));
        // An optimizer need not allocate, so a free may be the first to show that the backward pass is over.
        if (!turns->are_recorded && turns_in_backward(turns) &&
            !(life.last_signs & (SIGN_BACKWARD | SIGN_FORWARD)))
            TRY(turns_infer(turns, 0));
    }
    // A profiler's stacks do not show a graph being dropped, as it is after an OOM.
    if (turns->has_failed && turns->are_recorded && roles->trace->owner && life.phase == PHASE_FORWARD)
        life.last_signs |= SIGN_UNSAVE;
    life.fits_parameter = map_find(&roles->parameter_sizes, block->process, block->size);
    life.is_smallest = block->size <= SMALLEST_BLOCK;
    life.is_early = life.birth <= roles->processes.items[block->process].model_settled;
    life.saw_gradient = roles->processes.items[block->process].last_gradient > life.birth;
    block->role = role_of_life(&life);
    if (life.signs & SIGN_BUCKET)
        block->module = NULL;
    return NULL;
}

/** The innermost module that holds both, or NULL. */
static struct error *common_module(struct trace *trace, const char *first, const char *second,
                                   const char **result)
{
    size_t length = 0;
    for (size_t i = 0; first && second; i++) {
        if ((!first[i] || first[i] == '.') && (!second[i] || second[i] == '.'))
            length = i;
        if (!first[i] || first[i] != second[i])
            break;
    }
    *result = NULL;
    TRY_MEMORY(!length || (*result = intern_text(&trace->strings, first, length)));
    return NULL;
}

static struct error *observe_claim(struct roles *roles, struct ledger *ledger, const struct event *claim)
{
    struct block *block;
    TRY(ledger_find_inner(ledger, claim->process, claim->address, &block));
    if (!block || !block->is_tensor || !claim->handle || claim->handle >= ROLE_COUNT)
        return NULL;
    struct tensor *tensor = &block->tensor;
    tensor->has_interior |= claim->address != block->address;
    // One flat block may hold the tensors of many modules.
    if (tensor->is_claimed && tensor->has_interior)
        TRY(common_module(roles->trace, block->module, claim->label, &block->module));
    else
        block->module = claim->label;
    if (block->role != ROLE_PARAMETER)
        block->role = (uint8_t)claim->handle;
    tensor->is_claimed = true;
    struct process_roles *process = &roles->processes.items[block->process];
    if (claim->handle == ROLE_GRADIENT)
        process->last_gradient = turns_now(&process->turns);
    if (claim->handle == ROLE_PARAMETER)
        process->model_passes = process->turns.passes.backward;
    return block->role == ROLE_PARAMETER ? note_parameter(roles, block) : NULL;
}

static struct error *observe_passes(struct process_roles *process, const struct event *event)
{
    TRY(turns_record(&process->turns, event_passes(event)));
    if (process->turns.passes.backward / 2 < process->model_passes / 2 + 2)
        process->model_settled = turns_now(&process->turns);
    return NULL;
}

static bool is_tensor_call(const struct roles *roles, const struct event *event)
{
    return event->layer == LAYER_POOL && (!roles->tensor_call || event->hooked == roles->tensor_call);
}

struct error *roles_observe(struct roles *roles, struct ledger *ledger, const struct step *step)
{
    const struct event *event = step->event;
    struct turns *turns = &roles->processes.items[event->process].turns;
    bool is_added = step->change == CHANGE_ALLOCATED, is_new = is_added && !step->block->woken;
    if (is_new && is_tensor_call(roles, event))
        TRY(observe_birth(roles, event, step->block));
    if (is_added && step->block->is_tensor && roles->trace->fates.are_known)
        recall_fate(roles, step->block);
    if (is_added || roles->trace->fates.are_known)
        return NULL;
    if (step->block)
        return step->block->is_tensor ? observe_departure(roles, step) : NULL;
    if (event->kind == EVENT_PASSES)
        return observe_passes(&roles->processes.items[event->process], event);
    if (event->kind == EVENT_CLAIM)
        return observe_claim(roles, ledger, event);
    turns->has_failed |= is_tensor_call(roles, event);
    return NULL;
}

struct error *roles_note_fate(struct trace *trace, const struct step *step, uint64_t *number)
{
    struct fates *fates = &trace->fates;
    struct block *block = step->block;
    role_list *list = &fates->roles.items[block->process];
    if (step->change == CHANGE_ALLOCATED) {
        *number = list->count;
        TRY_MEMORY(vector_push(list, ROLE_NONE));
        return NULL;
    }
    list->items[*number] = block->role;
    const char *usual = stacks_place(trace->stacks, block->stack)->module;
    if (block->module == usual || (block->module && usual && strcmp(block->module, usual) == 0)) {
        block->module = usual; // As later scans will have it.
        return NULL;
    }
    const char **module = map_insert(&fates->modules, block->process, *number);
    TRY_MEMORY(module);
    *module = block->module;
    list->items[*number] |= FATE_HAS_MODULE;
    return NULL;
}

static struct error *note_fate(void *state, struct scan *scan, const struct step *step)
{
    struct block *block = step->block;
    return block->is_tensor ? roles_note_fate(scan->trace, step, &block->slots[*(const unsigned *)state])
                            : NULL;
}

struct error *roles_begin_fates(struct trace *trace)
{
    fates_free(&trace->fates);
    trace->fates = (struct fates){.modules = MAP_OF(const char *)};
    TRY_MEMORY(vector_resize(&trace->fates.roles, trace->processes.count));
    return NULL;
}

struct error *roles_foresee(struct trace *trace)
{
    if (trace->fates.are_known || !trace_has_tensors(trace))
        return NULL;
    TRY(roles_begin_fates(trace));
    unsigned slot;
    TRY(scan(trace, &FILTER_DEFAULT, &(struct accumulator){&slot, ON_BLOCKS, note_fate, .slot = &slot}, 1));
    trace->fates.are_known = true;
    return NULL;
}
