#include "analyzer/stacks/shown.h"

#include <stdio.h>
#include <string.h>

#include "analyzer/base/text.h"
#include "analyzer/stacks/classify.h"
#include "analyzer/stacks/function_names.h"
#include "analyzer/stacks/libraries.h"

#define USUAL_FRAME_COUNT 4
#define KERNEL_STUB_MARK "__device_stub_"

bool frame_is_runtime(const struct frame *frame)
{
    return frame->interest >= INTEREST_RUNTIME;
}

bool frame_is_operator(const struct frame *frame)
{
    return frame->file && !frame->line &&
           (strcmp(frame->file, BACKWARD_FILE) == 0 || strcmp(frame->file, COMPILED_FILE) == 0);
}

bool frame_names_operator(const struct frame *frame)
{
    return frame_is_operator(frame) ||
           (frame->file && !frame->line && strcmp(frame->file, OPERATOR_FILE) == 0);
}

const char *frame_function(const struct frame *frame)
{
    return frame->function ? frame->function : "??";
}

const char *frame_name(const struct frame *frame)
{
    return frame->name ? frame->name : frame_function(frame);
}

const char *frame_place(const struct frame *frame)
{
    const char *path = frame->file && *frame->file ? frame->file : frame->module;
    if (!path || frame_names_operator(frame))
        return NULL;
    // A snapshot may come from Windows.
    const char *name = text_file_name(path), *backslash = frame->module ? NULL : strrchr(name, '\\');
    return backslash ? backslash + 1 : name;
}

const char *frame_offset(const struct frame *frame)
{
    return frame->file ? NULL : strstr(frame_function(frame), OFFSET_MARK);
}

struct stack stack_or_placeholder(struct stack stack)
{
    static const struct frame frame = {.function = NO_STACK_TEXT, .interest = INTEREST_PLUMBING};
    static const struct frame *const frames[] = {&frame};
    return stack.count ? stack : (struct stack){.frames = frames, .count = 1};
}

/** Whether frame @index is within a binary library, whose entry says more than its insides and is named. */
static bool is_inside_binary(const struct stack *stack, size_t index)
{
    const struct frame *frame = stack->frames[index];
    if (frame_is_script(frame) || (frame->library && frame->library->interest != INTEREST_INSTALLED))
        return false;
    if (frame_offset(frame))
        return true;
    const struct frame *caller = index + 1 < stack->count ? stack->frames[index + 1] : NULL;
    return caller && caller->interest == INTEREST_INSTALLED && caller->library == frame->library &&
           caller->module == frame->module;
}

/**
 * The innermost frame of the package that the user's frame @lead called, or @lead if there is none. The
 * library @passed does not count, if one is given.
 */
static size_t find_package_frame(const struct stack *stack, size_t lead, const struct library *passed)
{
    size_t index = 0;
    while (index < lead &&
           (stack->frames[index]->interest != INTEREST_INSTALLED || is_inside_binary(stack, index) ||
            (passed && stack->frames[index]->library == passed)))
        index++;
    return index;
}

/** @stack from its operator outwards, if nothing inside that says more. Otherwise all of it. */
static struct stack from_operator(struct stack stack)
{
    size_t place = 0, telling = 0;
    while (place < stack.count && !frame_is_operator(stack.frames[place]))
        place++;
    if (place == stack.count)
        return stack;
    while (telling < place && frame_is_runtime(stack.frames[telling]))
        telling++;
    const struct frame *inner = stack.frames[telling];
    if (inner->library != stack.frames[place]->library || frame_is_script(inner))
        return stack;
    return (struct stack){.frames = stack.frames + place, .count = stack.count - place};
}

static size_t take_room(size_t *room, size_t wanted)
{
    size_t taken = wanted < *room ? wanted : *room;
    *room -= taken;
    return taken;
}

/** Whether @stub is what nvcc names the stub of a kernel @name: mangled, or with the name as it is. */
static bool is_stub_of(const char *stub, const char *name)
{
    const char *rest = strstr(stub, KERNEL_STUB_MARK);
    if (!rest)
        return false;
    rest += strlen(KERNEL_STUB_MARK);
    const char *colon = strrchr(name, ':');
    name = colon ? colon + 1 : name;
    char mangled[FUNCTION_NAME_SIZE];
    (void)snprintf(mangled, sizeof mangled, "%zu%s", strlen(name), name);
    return text_after(rest, "_Z") ? strstr(rest, mangled) != NULL : strcmp(rest, name) == 0;
}

/** The host's side of a kernel has the kernel's name and line, but the launch is in its caller. */
static enum interest interest_at(const struct stack *stack, size_t index)
{
    const struct frame *frame = stack->frames[index], *inner = index ? stack->frames[index - 1] : NULL;
    bool is_kernel = frame->interest < INTEREST_RUNTIME && inner && frame_is_runtime(inner) &&
                     inner->qualified && frame->qualified && is_stub_of(inner->qualified, frame->qualified);
    return is_kernel ? INTEREST_RUNTIME : frame->interest;
}

struct error *shown_choose(struct shown *shown, const struct stack *stack, size_t limit)
{
    shown->frames.count = shown->omitted = 0;
    shown->lead = NULL;
    if (!stack->count)
        return NULL;

    const struct stack outer = limit == ALL_FRAMES ? *stack : from_operator(*stack);
    stack = &outer;

    // Without such a frame, those of a free or of a forward call would pass for the allocation's own.
    bool is_older = strcmp(frame_function(stack->frames[0]), OLDER_HINT_TEXT) == 0 && stack->count > 1;
    bool is_backward = frame_is_operator(stack->frames[0]) && stack->count > 1;
    size_t first = is_older || is_backward;
    size_t lead = first, alike = 0;
    enum interest best = interest_at(stack, lead);
    for (size_t i = first; i < stack->count; i++) {
        enum interest interest = interest_at(stack, i);
        if (interest < best)
            lead = i, alike = 0, best = interest;
        alike += interest == best;
    }
    shown->lead = stack->frames[is_older ? 0 : lead];

    // The room goes to the lead, the package's frame, the lead's callers and, if asked for, other packages'.
    size_t room = limit ? limit : USUAL_FRAME_COUNT;
    take_room(&room, is_older); // An operator shares the line of the frame after it.
    size_t leading = take_room(&room, 1);
    // The operator already says which of its own library's functions it was.
    const struct library *passed = is_backward ? stack->frames[0]->library : NULL;
    size_t package = best == INTEREST_USER && !is_older ? find_package_frame(stack, lead, passed) : lead;
    bool has_package = take_room(&room, package != lead);
    leading += take_room(&room, alike - leading);
    shown->omitted = alike - leading;

    for (size_t i = 0; i < stack->count; i++) {
        enum interest interest = interest_at(stack, i);
        bool is_shown = limit == ALL_FRAMES || i < first || (has_package && i == package);
        if (!is_shown && interest == best)
            is_shown = take_room(&leading, 1);
        else if (!is_shown && limit && interest == INTEREST_INSTALLED && !is_inside_binary(stack, i))
            is_shown = take_room(&room, 1);
        TRY_MEMORY(!is_shown || vector_push(&shown->frames, stack->frames[i]));
    }
    return NULL;
}
