#include "preload/python/places.h"

#include "preload/unwind.h"
#include "preload/walk.h"

struct search {
    const struct interpreter *interpreter;
    const struct call *call;
    uint64_t *places;
    size_t count, placed;
    size_t passed;             // Native frames so far.
    size_t before_interpreter; // How many of them came before the interpreter's first.
    bool last_was_interpreter;
};

static bool visit(void *data, uintptr_t address, uintptr_t stack_pointer)
{
    struct search *search = data;
    if (address_is_ours(address) || (!search->passed && (address != search->call->caller ||
                                                         stack_pointer <= (uintptr_t)search->call->frame)))
        return true;

    if (search->interpreter->layout->minor == 9) {
        // It leaves nothing on the C stack, but calls the evaluation function once for each frame.
        if (span_holds(search->interpreter->evaluator, address - 1))
            search->places[search->placed++] = search->passed;
    } else if (search->last_was_interpreter) {
        // Only now do we know where the last frame ends.
        while (search->placed < search->count && search->places[search->placed] < stack_pointer)
            search->places[search->placed++] = search->passed - 1;
    }
    search->last_was_interpreter = span_holds(search->interpreter->span, address - 1);
    search->before_interpreter +=
        search->before_interpreter == search->passed && !search->last_was_interpreter;
    return ++search->passed <= FRAMES_MAX && search->placed < search->count;
}

void places_find(const struct interpreter *interpreter, const struct call *call, uint64_t *places,
                 size_t count)
{
    struct search search = {interpreter, call, places, .count = count};
    unwind_visit(visit, &search);

    uint64_t rest = search.passed > FRAMES_MAX ? FRAMES_MAX
                    : search.placed            ? places[search.placed - 1]
                                               : search.before_interpreter;
    while (search.placed < count)
        places[search.placed++] = rest;
}
