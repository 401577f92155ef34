#include "analyzer/trace/read/python.h"

struct error *python_define_frame(struct definitions *definitions, const char *function, const char *file)
{
    const struct decoder *decoder = &definitions->decoder;
    TRY_MEMORY(function && file);
    struct frame frame = {function, file, .line = (uint32_t)decoder_scalar(decoder, SCALAR_line)};
    uint32_t location;
    TRY(stacks_add_frame(definitions->trace->stacks, frame, &location));
    TRY_MEMORY(ids_define(&definitions->python_frames, decoder_scalar(decoder, SCALAR_id), location));
    return NULL;
}

static uint32_t stack_in(const struct definitions *definitions, enum known_scalar scalar)
{
    uint64_t id = decoder_scalar(&definitions->decoder, scalar);
    return id ? ids_find(&definitions->recording->stacks, id) : NO_STACK;
}

static const char *name_in(const struct definitions *definitions, enum known_scalar scalar)
{
    const struct recording *recording = definitions->recording;
    uint32_t number = ids_find(&recording->names, decoder_scalar(&definitions->decoder, scalar));
    return number == ID_UNDEFINED ? NULL : recording->name_texts.items[number];
}

/** A stack that refers to something missing stays undefined, which the events that use it then report. */
struct error *python_define_stack(struct definitions *definitions)
{
    const struct decoder *decoder = &definitions->decoder;
    struct stacks *stacks = definitions->trace->stacks;
    struct field frames = decoder_content(decoder, "frames", FIELD_LIST);
    struct field places = decoder_content(decoder, "places", FIELD_LIST);
    uint32_t stack = stack_in(definitions, SCALAR_native);
    if (stack == ID_UNDEFINED)
        return NULL;

    size_t depth, taken = 0;
    bool native_is_cut, python_is_cut = decoder_scalar(decoder, SCALAR_truncated);
    const uint32_t *native = stacks_locations(stacks, stack, &depth, &native_is_cut);
    TRY_MEMORY(vector_resize(&definitions->stack, depth + frames.value));
    uint32_t *merged = definitions->stack.items;
    size_t count = 0;
    for (size_t i = 0; i < frames.value; i++) {
        uint64_t place = i < places.value ? ((const uint64_t *)places.data)[i] : 0;
        while (taken < depth && taken < place)
            merged[count++] = native[taken++];
        merged[count] = ids_find(&definitions->python_frames, ((const uint64_t *)frames.data)[i]);
        if (merged[count++] == ID_UNDEFINED)
            return NULL;
    }
    // What lies beyond a cut would pass for the last frame's caller.
    while (taken < depth && !python_is_cut)
        merged[count++] = native[taken++];

    TRY(stacks_add(stacks, merged, count, native_is_cut || python_is_cut, &stack));
    TRY_MEMORY(ids_define(&definitions->recording->stacks, decoder_scalar(decoder, SCALAR_id), stack));
    return NULL;
}

_Static_assert((int)GMT_PHASE_FORWARD == (int)PHASE_FORWARD &&
                   (int)GMT_PHASE_BACKWARD == (int)PHASE_BACKWARD &&
                   (int)GMT_PHASE_UPDATE == (int)PHASE_UPDATE,
               "they need no translation");

_Static_assert((int)GMT_WORK_RUN == (int)WORK_RUN && (int)GMT_WORK_RUN_START == (int)WORK_RUN_START &&
                   (int)GMT_WORK_TUNING == (int)WORK_TUNING,
               "nor do these");

/** A frame with the work's @name goes just inside the Python frames, or outermost if there are none. */
static struct error *name_work(struct definitions *definitions, const char *name)
{
    struct stacks *stacks = definitions->trace->stacks;
    uint32_t location;
    TRY(stacks_add_frame(stacks, (struct frame){name, .file = COMPILED_FILE}, &location));
    TRY_MEMORY(vector_push(&definitions->stack, location));
    uint32_t *locations = definitions->stack.items;
    size_t place = 0, count = definitions->stack.count - 1;
    while (place < count && stacks_location_module(stacks, locations[place]))
        place++;
    memmove(locations + place + 1, locations + place, (count - place) * sizeof *locations);
    locations[place] = location;
    return NULL;
}

/** The frames of the forward call go outside those of its backward pass, with the operator between them. */
struct error *python_define_place(struct definitions *definitions)
{
    const struct decoder *decoder = &definitions->decoder;
    struct stacks *stacks = definitions->trace->stacks;
    uint32_t parts[] = {stack_in(definitions, SCALAR_stack), stack_in(definitions, SCALAR_forward)}, stack;
    bool truncated = false;
    struct framework_place place = {
        name_in(definitions, SCALAR_module), name_in(definitions, SCALAR_operation),
        decoder_scalar(decoder, SCALAR_phase), decoder_scalar(decoder, SCALAR_work)};
    definitions->stack.count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i] == ID_UNDEFINED)
            return NULL;
        if (i && place.operation && (place.phase & PHASE_BACKWARD)) {
            uint32_t node;
            TRY(stacks_add_frame(stacks, (struct frame){place.operation, .file = BACKWARD_FILE}, &node));
            TRY_MEMORY(vector_push(&definitions->stack, node));
        }
        size_t depth;
        const uint32_t *locations = parts[i] ? stacks_locations(stacks, parts[i], &depth, &truncated) : NULL;
        TRY_MEMORY(!locations || vector_append(&definitions->stack, locations, depth));
    }
    if (place.work && place.operation)
        TRY(name_work(definitions, place.operation));
    TRY(stacks_add_placed(stacks, definitions->stack.items, definitions->stack.count, truncated, place,
                          &stack));
    TRY_MEMORY(ids_define(&definitions->recording->stacks, decoder_scalar(decoder, SCALAR_id), stack));
    return NULL;
}
