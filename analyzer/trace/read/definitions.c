#include "analyzer/trace/read/definitions.h"

#include "analyzer/trace/read/ending.h"
#include "analyzer/trace/read/folded.h"
#include "analyzer/trace/read/python.h"

/** The current record's text called @name. NULL means no memory. */
static const char *text_of(struct definitions *definitions, const char *name)
{
    struct field field = decoder_content(&definitions->decoder, name, FIELD_TEXT);
    return intern_text(&definitions->trace->strings, field.data, strnlen(field.data, field.value));
}

static struct error *define_name(struct definitions *definitions, uint64_t id)
{
    struct field text = decoder_content(&definitions->decoder, "text", FIELD_TEXT);
    uint32_t number;
    TRY_MEMORY(intern_bytes(&definitions->trace->strings, text.data, text.value, &number));
    struct recording *recording = definitions->recording;
    TRY_MEMORY(vector_push(&recording->name_texts, definitions->trace->strings.entries.items[number].data));
    return ids_define(&recording->names, id, recording->name_texts.count - 1) ? NULL : &error_no_memory;
}

static struct error *define_module(struct definitions *definitions)
{
    const struct decoder *decoder = &definitions->decoder;
    struct module module = {text_of(definitions, "path"), text_of(definitions, "build_id")};
    if (module.build_id && !*module.build_id)
        module.build_id = text_of(definitions, "stamp");
    TRY_MEMORY(module.path && module.build_id);
    struct mapping mapping = {
        .start = decoder_scalar(decoder, SCALAR_start),
        .end = decoder_scalar(decoder, SCALAR_end),
        .bias = decoder_scalar(decoder, SCALAR_bias),
    };
    TRY(stacks_add_module(definitions->trace->stacks, module, &mapping.module));

    // It may have taken the addresses of a module that was unloaded.
    map_free(&definitions->locations);
    return vector_push(&definitions->mappings, mapping) ? NULL : &error_no_memory;
}

static struct error *locate(struct definitions *definitions, uint64_t address, uint32_t *location)
{
    definitions->locations.value_size = sizeof *location;
    uint32_t *known = map_find(&definitions->locations, address, 0);
    if (known) {
        *location = *known;
        return NULL;
    }

    struct mapping found = {.module = NO_MODULE};
    for (size_t i = definitions->mappings.count; i > 0 && found.module == NO_MODULE; i--) {
        const struct mapping *mapping = &definitions->mappings.items[i - 1];
        if (address - 1 >= mapping->start && address - 1 < mapping->end)
            found = *mapping;
    }
    TRY(stacks_add_address(definitions->trace->stacks, found.module, address - found.bias, location));
    TRY_MEMORY(known = map_insert(&definitions->locations, address, 0));
    *known = *location;
    return NULL;
}

static struct error *define_stack(struct definitions *definitions, uint64_t id)
{
    struct field frames = decoder_content(&definitions->decoder, "frames", FIELD_LIST);
    const uint64_t *addresses = frames.data;
    TRY_MEMORY(vector_resize(&definitions->stack, frames.value));
    for (size_t i = 0; i < frames.value; i++)
        TRY(locate(definitions, addresses[i], &definitions->stack.items[i]));

    uint32_t stack;
    bool truncated = decoder_scalar(&definitions->decoder, SCALAR_truncated);
    TRY(stacks_add(definitions->trace->stacks, definitions->stack.items, frames.value, truncated, &stack));
    return ids_define(&definitions->recording->stacks, id, stack) ? NULL : &error_no_memory;
}

static struct error *define_device(struct definitions *definitions, uint64_t id)
{
    struct recording *recording = definitions->recording;
    const char *name = text_of(definitions, "name"), *uuid = text_of(definitions, "uuid"),
               *pci = text_of(definitions, "pci");
    TRY_MEMORY(name && uuid && pci);
    struct device device = {
        .host = recording->identity.host,
        .name = *name ? name : NULL,
        .uuid = *uuid ? uuid : NULL,
        .pci = *pci ? pci : NULL,
        .capacity = decoder_scalar(&definitions->decoder, SCALAR_capacity),
    };
    struct device_definition definition = {
        device, (int64_t)decoder_scalar(&definitions->decoder, SCALAR_ordinal), NO_DEVICE};
    TRY_MEMORY(vector_push(&recording->device_definitions, definition));
    return ids_define(&recording->devices, id, recording->device_definitions.count - 1) ? NULL
                                                                                        : &error_no_memory;
}

static struct error *keep_outcome_if_late(struct definitions *definitions, struct map_key call)
{
    for (uint64_t back = 1; back <= GMT_OUTCOME_REACH && back <= definitions->call_count; back++) {
        const struct map_key *recent =
            &definitions->recent_calls[(definitions->call_count - back) % GMT_OUTCOME_REACH];
        if (recent->first == call.first && recent->second == call.second)
            return NULL;
    }
    struct outcome *outcome = map_insert(&definitions->recording->late_outcomes, call.first, call.second);
    TRY_MEMORY(outcome);
    *outcome = outcome_read(&definitions->decoder);
    return NULL;
}

static struct error *keep_blind_spot(struct definitions *definitions)
{
    struct blind_spot spot = {decoder_scalar(&definitions->decoder, SCALAR_kind),
                              text_of(definitions, "text")};
    return spot.name && vector_push(&definitions->recording->blind_spots, spot) ? NULL : &error_no_memory;
}

static void reach(struct recording *recording, uint64_t time, uint64_t duration)
{
    if (time > recording->last_time)
        recording->last_time = time;
    if (time + duration > recording->last_instant)
        recording->last_instant = time + duration;
}

static struct error *take_record(struct definitions *definitions)
{
    const struct decoder *decoder = &definitions->decoder;
    enum known_record known = decoder->type->known;
    struct map_key call = {decoder_scalar(decoder, SCALAR_thread), decoder_scalar(decoder, SCALAR_time)};
    // A `folded` record may count processes that came after this one had ended.
    if (known != RECORD_UNKNOWN && known != RECORD_death && known != RECORD_folded)
        reach(definitions->recording, call.second, decoder_scalar(decoder, SCALAR_duration));
    if (record_is_call(known))
        definitions->recent_calls[definitions->call_count++ % GMT_OUTCOME_REACH] = call;

    switch (known) {
    case RECORD_teardown:
        definitions->recording->teardowns++;
        return NULL;
    case RECORD_allocate:
        if (!decoder_scalar(decoder, SCALAR_status) &&
            !(decoder_scalar(decoder, SCALAR_flags) & GMT_FLAG_NESTED))
            definitions->recording->early_teardowns = definitions->recording->teardowns;
        return NULL;
    case RECORD_graph_launch: // Any number of its events lie between the recent frees and their outcomes.
        definitions->call_count = 0;
        definitions->has_launches = true;
        definitions->recording->early_teardowns = definitions->recording->teardowns;
        return NULL;
    case RECORD_outcome:
        return keep_outcome_if_late(definitions, call);
    case RECORD_name:
        return define_name(definitions, decoder_scalar(decoder, SCALAR_id));
    case RECORD_stack:
        return define_stack(definitions, decoder_scalar(decoder, SCALAR_id));
    case RECORD_python_frame:
        return python_define_frame(definitions, text_of(definitions, "function"),
                                   text_of(definitions, "file"));
    case RECORD_python_stack:
        return python_define_stack(definitions);
    case RECORD_framework_stack:
        return python_define_place(definitions);
    case RECORD_device:
        return define_device(definitions, decoder_scalar(decoder, SCALAR_id));
    case RECORD_module:
        return define_module(definitions);
    case RECORD_folded:
        return folded_read(definitions->recording, decoder);
    case RECORD_note:
        return keep_blind_spot(definitions);
    case RECORD_end:
    case RECORD_death:
        ending_read(definitions->recording, decoder);
        return NULL;
    default:
        return NULL;
    }
}

static bool needs_decoding(const struct recording *recording, const struct payload *payload)
{
    if ((payload->ids & payload->schema->ids[RECORD_teardown]) ||
        recording->early_teardowns < recording->teardowns)
        return true;
    for (enum known_record known = RECORD_UNKNOWN + 1; known < RECORD_COUNT; known++) {
        bool left_to_replay = record_is_call(known) || known == RECORD_device_time ||
                              (known == RECORD_outcome && (payload->ids & GMT_BLOCK_PROMPT));
        if (!left_to_replay && (payload->ids & payload->schema->ids[known]))
            return true;
    }
    return false;
}

struct error *definitions_read(struct definitions *definitions, const struct payload *payload,
                               bool maybe_last)
{
    if (!maybe_last && !definitions->has_launches && !needs_decoding(definitions->recording, payload)) {
        // Any number of calls now lie between the recent frees and their outcomes.
        definitions->call_count = 0;
        return NULL;
    }
    TRY(decoder_start(&definitions->decoder, payload));
    while (decoder_has_more(&definitions->decoder)) {
        TRY(decoder_next(&definitions->decoder));
        TRY(take_record(definitions));
    }
    return NULL;
}

void definitions_free(struct definitions *definitions)
{
    decoder_free(&definitions->decoder);
    vector_free(&definitions->mappings);
    map_free(&definitions->locations);
    vector_free(&definitions->stack);
    ids_free(&definitions->python_frames);
}
