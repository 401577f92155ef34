/*
 * The JSON of a torch.profiler trace, as a stream of elements: each event, each GPU, and last what the file
 * says of itself. Only the fields that bear on memory are kept, under whichever names the releases give them.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <yajl/yajl_parse.h>

#include "analyzer/base/error.h"
#include "analyzer/base/vector.h"

#define JSON_DEPTH_LIMIT 1000

enum element_field {
    FIELD_NONE,

    FIELD_NAME,
    FIELD_CATEGORY,
    FIELD_PHASE,
    FIELD_TITLE, // The `name` among an event's arguments.
    FIELD_CALLER,
    FIELD_CALL_STACK,
    FIELD_KIND,
    FIELD_HOST,
    TEXT_FIELD_END,

    // Times are nanoseconds. A number may be given as text, and then in hexadecimal too.
    FIELD_TIME = TEXT_FIELD_END,
    FIELD_DURATION,
    FIELD_PID,
    FIELD_TID,
    FIELD_ORDER,
    FIELD_SEQUENCE,
    FIELD_OLD_MARK, // Only releases that write an annotation as an operator have it.
    FIELD_DEVICE_TYPE,
    FIELD_DEVICE,
    FIELD_ADDRESS,
    FIELD_BYTES,
    FIELD_ALLOCATED,
    FIELD_RESERVED,
    FIELD_CORRELATION,
    FIELD_STREAM,
    FIELD_SOURCE,
    FIELD_DESTINATION,
    FIELD_FROM_DEVICE,
    FIELD_TO_DEVICE,
    FIELD_BASE_TIME,
    FIELD_RANK,
    FIELD_PROFILES_MEMORY,
    VALUE_FIELD_END,

    // These hold others.
    FIELD_EVENTS = VALUE_FIELD_END,
    FIELD_GPUS,
    FIELD_JOB,
    FIELD_ARGUMENTS,
};

struct element {
    uint64_t present; // A bit for each field.
    int64_t numbers[VALUE_FIELD_END];
    VECTOR(char) texts[TEXT_FIELD_END]; // Each is followed by a NUL.
};

static inline bool element_has(const struct element *element, enum element_field field)
{
    return element->present >> field & 1;
}

static inline int64_t element_number(const struct element *element, enum element_field field,
                                     int64_t otherwise)
{
    return element_has(element, field) ? element->numbers[field] : otherwise;
}

/** Empty if it is missing. */
static inline const char *element_text(const struct element *element, enum element_field field)
{
    return element_has(element, field) ? element->texts[field].items : "";
}

/** Which object or list the parser is in. */
enum scope {
    SCOPE_OUTSIDE,
    SCOPE_FILE,
    SCOPE_JOB,
    SCOPE_GPUS,
    SCOPE_GPU,
    SCOPE_EVENTS,
    SCOPE_EVENT,
    SCOPE_ARGUMENTS,
    SCOPE_COUNT,
};

#define KEY_SLOT_COUNT 256

/** The context of element_callbacks. Set the first three, and leave the rest zero. */
struct element_parser {
    struct error *(*visit)(void *context, enum scope scope, const struct element *element);
    void *context;
    const char *path;

    struct element file;  // Whole only at the end, since keys come in any order.
    struct element inner; // The event or the GPU in hand.
    struct error *error;  // Why a callback stopped the parser.
    enum scope scope;
    enum element_field field; // That of the value that comes next.
    unsigned ignored;         // How deep it is in a value of no interest.
    bool has_advanced;        // Set by each key and value.
    bool has_events, is_done;
    uint8_t slots[KEY_SLOT_COUNT]; // A hash table of the keys.
};

extern const yajl_callbacks element_callbacks;

/** Get ready for the start of a file's text. What is known of the file stays. */
void element_parser_restart(struct element_parser *parser);

void element_parser_free(struct element_parser *parser);
