#include "analyzer/findings/leak/caller.h"

#include <string.h>

#define OUTSIDE_SHARE_MAX 10 // One in so many bytes may come from elsewhere.

/** Step @left outward-in to the next frame that is at least as telling as @interest. NULL after the last. */
static const struct frame *next_frame(const struct stack *stack, size_t *left, enum interest interest)
{
    while (*left)
        if (stack->frames[--*left]->interest <= interest)
            return stack->frames[*left];
    return NULL;
}

static bool is_same_function(const struct frame *left, const struct frame *right)
{
    return left->function && right->function && strcmp(left->function, right->function) == 0 &&
           left->file == right->file;
}

/** Two for each outer frame of @guide that @stack has too, and one more if they part within a function. */
static size_t agreement(const struct stack *guide, const struct stack *stack, enum interest interest)
{
    size_t guide_left = guide->count, left = stack->count;
    for (size_t score = 0;; score += 2) {
        const struct frame *wanted = next_frame(guide, &guide_left, interest);
        const struct frame *frame = next_frame(stack, &left, interest);
        if (!wanted || !frame || !is_same_function(wanted, frame))
            return score;
        if (wanted->line != frame->line)
            return score + 1;
    }
}

/** The agreement of a stack that parts from @guide only inside the call of a model. */
static size_t agreement_up_to_model(const struct stack *guide, enum interest interest)
{
    size_t score = 0;
    for (size_t i = guide->count; i-- && !(guide->frames[i]->signs & SIGN_FORWARD);)
        score += guide->frames[i]->interest <= interest ? 2 : 0;
    return score;
}

static size_t best_agreement(const struct growing_site *const *sites, size_t count, enum interest interest)
{
    const struct stack *guide = &sites[0]->stack;
    size_t score = agreement(guide, guide, interest);
    for (; score; score--) {
        uint64_t all = 0, outside = 0;
        for (size_t i = 0; i < count; i++) {
            all += sites[i]->leaked;
            outside += agreement(guide, &sites[i]->stack, interest) < score ? sites[i]->leaked : 0;
        }
        // A graph that is kept holds tensors of the whole model, however much larger one of them is.
        if (outside <= (score > agreement_up_to_model(guide, interest) ? 0 : all / OUTSIDE_SHARE_MAX))
            break;
    }
    return score;
}

struct error *caller_in_common(struct stacks *stacks, const struct growing_site *const *sites, size_t count,
                               uint32_t *result, bool *is_one_line)
{
    const struct stack *guide = &sites[0]->stack;
    enum interest interest =
        next_frame(guide, &(size_t){guide->count}, INTEREST_USER) ? INTEREST_USER : INTEREST_INSTALLED;
    size_t score = best_agreement(sites, count, interest), innermost = guide->count;
    *is_one_line = score % 2 == 0;
    for (size_t i = 0; i < (score + 1) / 2; i++)
        next_frame(guide, &innermost, interest);

    SCOPED_VALUE(vector_free) VECTOR(uint32_t) locations = {0};
    for (size_t i = innermost; i < guide->count; i++) {
        const struct frame *frame = guide->frames[i];
        struct frame bare = {frame->function, frame->file, frame->module, frame->build_id,
                             .line = frame->line};
        uint32_t location;
        TRY(stacks_add_frame(stacks, bare, &location));
        TRY_MEMORY(vector_push(&locations, location));
    }
    *result = NO_STACK;
    return score ? stacks_add(stacks, locations.items, locations.count, guide->truncated, result) : NULL;
}
