#include "analyzer/query/iterations/identity.h"

#include "analyzer/base/map.h"
#include "analyzer/base/scoped.h"
#include "analyzer/base/text.h"

/** Goes through a stack from the outside in. */
struct descent {
    struct stacks *stacks;
    const uint32_t *locations;
    size_t left;
};

static struct descent descent_start(struct stacks *stacks, uint32_t id)
{
    struct descent descent = {.stacks = stacks};
    descent.locations = stacks_locations(stacks, id, &descent.left, &(bool){false});
    return descent;
}

/** Snapshots give native frames as text too. */
static bool is_python(const struct frame *frame)
{
    if (frame->module || !frame->file || !frame->line || !frame->function)
        return false;
    const char *extension = strrchr(text_file_name(frame->file), '.');
    return !extension || frame->file[0] == '<' || text_after(extension, ".py");
}

/** Set @python to the frame at @location if it is Python's, and @binary to its file if it has one. */
static struct error *look_at(struct stacks *stacks, uint32_t location, const struct frame **python,
                             const char **binary)
{
    *python = NULL;
    if ((*binary = stacks_location_module(stacks, location)))
        return NULL;
    struct stack frames;
    TRY(stacks_resolve_location(stacks, location, &frames));
    if (frames.count) {
        *binary = frames.frames[0]->module;
        *python = is_python(frames.frames[0]) ? frames.frames[0] : NULL;
    }
    return NULL;
}

/** @frame is NULL after the innermost. */
static struct error *next_python(struct descent *descent, const struct frame **frame)
{
    const char *binary;
    for (*frame = NULL; !*frame && descent->left;)
        TRY(look_at(descent->stacks, descent->locations[--descent->left], frame, &binary));
    return NULL;
}

/** The first call of a compiled function goes through its framework's Python, and later ones do not. */
static struct error *identity_of_work(struct descent descent, const struct framework_place *place,
                                      uint64_t *result, bool *has_python)
{
    *result = hash_word((uintptr_t)place->operation + place->work);
    for (const struct frame *frame;; *has_python = true) {
        TRY(next_python(&descent, &frame));
        if (!frame)
            return NULL;
        if (!frame->library)
            *result = hash_word(*result + (uintptr_t)frame);
    }
}

struct error *identity_of(struct stacks *stacks, uint32_t id, uint64_t *result, bool *has_python)
{
    struct descent descent = descent_start(stacks, id);
    size_t native_count = descent.left;
    *has_python = false;
    if (stacks_place(stacks, id)->work)
        return identity_of_work(descent, stacks_place(stacks, id), result, has_python);
    *result = (uintptr_t)stacks_place(stacks, id)->module;
    for (const struct frame *frame;; *has_python = true) {
        TRY(next_python(&descent, &frame));
        if (!frame)
            break;
        if (frame->signs & SIGN_FORWARD)
            return NULL;
        *result = hash_word(*result + (uintptr_t)frame);
        native_count = descent.left;
    }
    // The operator's frames tell apart what one line allocates.
    for (size_t i = 0; i < native_count; i++) {
        const struct frame *frame;
        const char *binary = NULL;
        if (*has_python)
            TRY(look_at(stacks, descent.locations[i], &frame, &binary));
        const char *name = binary ? text_file_name(binary) : "";
        // Cython's operators, such as CuPy's, call each other through the interpreter.
        if (text_after(name, "python") || text_after(name, "libpython"))
            continue;
        if (strstr(name, "_python")) // PyTorch's bindings.
            break;
        *result = hash_word(*result + descent.locations[i] + 1);
    }
    return NULL;
}

struct error *identity_without_interpreter(struct stacks *stacks, uint32_t id, uint64_t *result)
{
    struct descent descent = descent_start(stacks, id);
    *result = 0;
    for (size_t i = 0; i < descent.left; i++) {
        const struct frame *frame;
        const char *binary;
        TRY(look_at(stacks, descent.locations[i], &frame, &binary));
        if (!binary || !strstr(text_file_name(binary), "python"))
            *result = hash_word(*result + descent.locations[i] + 1);
    }
    return NULL;
}

struct error *identity_guess_phase(struct stacks *stacks, uint32_t id, unsigned *phase, const char **root)
{
    struct descent descent = descent_start(stacks, id);
    unsigned signs = 0;
    for (*root = NULL;;) {
        const struct frame *frame;
        TRY(next_python(&descent, &frame));
        if (!frame)
            break;
        *root = *root ? *root : frame->function;
        signs |= frame->signs;
    }
    *phase = signs & SIGN_BACKWARD  ? PHASE_BACKWARD
             : signs & SIGN_FORWARD ? PHASE_FORWARD
             : signs & SIGN_UPDATE  ? PHASE_UPDATE
                                    : 0;
    return NULL;
}

struct error *identity_is_above(struct stacks *stacks, uint32_t first, uint32_t second, bool *result)
{
    struct descent descents[] = {descent_start(stacks, first), descent_start(stacks, second)};
    const struct frame *left, *right;
    do {
        TRY(next_python(&descents[0], &left));
        TRY(next_python(&descents[1], &right));
    } while (left && left == right);
    *result = left && right && left->function == right->function && left->file == right->file &&
              left->line < right->line;
    return NULL;
}
