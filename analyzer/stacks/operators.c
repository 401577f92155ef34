#include "analyzer/stacks/operators.h"

#include <ctype.h>
#include <string.h>

#include "analyzer/stacks/libraries.h"

static bool ends_with(const char *text, size_t length, const char *end)
{
    return length > strlen(end) && memcmp(text + length - strlen(end), end, strlen(end)) == 0;
}

static bool is_among(patterns names, const char *text, size_t length)
{
    for (; names && *names; names++)
        if (strlen(*names) == length && memcmp(*names, text, length) == 0)
            return true;
    return false;
}

/** The length of an operator's name in the @length bytes of @entry, which may go on with an overload's. */
static size_t without_overload(const char *entry, size_t length)
{
    for (size_t i = 1; i + 1 < length; i++)
        if (entry[i] == '_' && isupper((unsigned char)entry[i + 1]))
            length = i;
    for (const struct overload *overload = torch_overloads; overload->suffix;) {
        if (!ends_with(entry, length, overload->suffix) || is_among(overload->but, entry, length)) {
            overload++;
            continue;
        }
        length -= strlen(overload->suffix);
        overload = torch_overloads;
    }
    return length;
}

/** Of a frame such as at::_ops::add_Tensor::call. */
static const char *operator_name(const struct frame *frame, struct interner *strings)
{
    const char *end = strrchr(frame->qualified, ':') - 1, *start = end;
    while (start[-1] != ':')
        start--;
    size_t length = (size_t)(end - start);
    if (frame->signs & SIGN_NODE)
        return intern_text(strings, start, length);
    return intern_format(strings, "aten::%.*s", (int)without_overload(start, length), start);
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
