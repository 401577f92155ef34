#include "analyzer/import/kineto/element.h"

#include <math.h>

#define MICROSECOND_DIGITS 3
#define PLAIN_DIGITS_MAX 19 // So many cannot overflow 64 bits.

// clang-format off
#define KEY(scope, text, field) {text, sizeof(text) - 1, SCOPE_##scope, FIELD_##field}
static const struct key {
    const char *text;
    size_t length;
    enum scope scope;
    enum element_field field;
} keys[] = {
    KEY(FILE, "traceEvents", EVENTS),
    KEY(FILE, "deviceProperties", GPUS),
    KEY(FILE, "computeProperties", GPUS),
    KEY(FILE, "distributedInfo", JOB),
    KEY(FILE, "baseTimeNanoseconds", BASE_TIME),
    KEY(FILE, "host_name", HOST),
    KEY(FILE, "profile_memory", PROFILES_MEMORY),
    KEY(JOB, "rank", RANK),
    KEY(GPU, "id", DEVICE),
    KEY(GPU, "name", NAME),
    KEY(GPU, "totalGlobalMem", BYTES),
    KEY(EVENT, "ph", PHASE),
    KEY(EVENT, "cat", CATEGORY),
    KEY(EVENT, "name", NAME),
    KEY(EVENT, "pid", PID),
    KEY(EVENT, "tid", TID),
    KEY(EVENT, "ts", TIME),
    KEY(EVENT, "dur", DURATION),
    KEY(EVENT, "args", ARGUMENTS),
    KEY(ARGUMENTS, "name", TITLE),
    KEY(ARGUMENTS, "Ev Idx", ORDER),
    KEY(ARGUMENTS, "Profiler Event Index", ORDER),
    KEY(ARGUMENTS, "Sequence number", SEQUENCE),
    KEY(ARGUMENTS, "Trace iteration", OLD_MARK),
    KEY(ARGUMENTS, "CallFrom", CALLER),
    KEY(ARGUMENTS, "Call stack", CALL_STACK),
    KEY(ARGUMENTS, "Device Type", DEVICE_TYPE),
    KEY(ARGUMENTS, "Device Id", DEVICE),
    KEY(ARGUMENTS, "Addr", ADDRESS),
    KEY(ARGUMENTS, "Bytes", BYTES),
    KEY(ARGUMENTS, "Total Allocated", ALLOCATED),
    KEY(ARGUMENTS, "Total Reserved", RESERVED),
    KEY(ARGUMENTS, "correlation", CORRELATION),
    KEY(ARGUMENTS, "device", DEVICE),
    KEY(ARGUMENTS, "inDevice", DEVICE),
    KEY(ARGUMENTS, "fromDevice", FROM_DEVICE),
    KEY(ARGUMENTS, "toDevice", TO_DEVICE),
    KEY(ARGUMENTS, "stream", STREAM),
    KEY(ARGUMENTS, "bytes", BYTES),
    KEY(ARGUMENTS, "size", BYTES),
    KEY(ARGUMENTS, "src", SOURCE),
    KEY(ARGUMENTS, "dst", DESTINATION),
    KEY(ARGUMENTS, "kind", KIND),
};
// clang-format on

static const enum scope outer_scopes[SCOPE_COUNT] = {
    [SCOPE_JOB] = SCOPE_FILE,    [SCOPE_GPUS] = SCOPE_FILE,    [SCOPE_GPU] = SCOPE_GPUS,
    [SCOPE_EVENTS] = SCOPE_FILE, [SCOPE_EVENT] = SCOPE_EVENTS, [SCOPE_ARGUMENTS] = SCOPE_EVENT};

static size_t first_slot(enum scope scope, const char *text, size_t length)
{
    return (scope + length * 29 + (size_t)text[0] * 7 + (size_t)text[length - 1] * 3) % KEY_SLOT_COUNT;
}

void element_parser_restart(struct element_parser *parser)
{
    parser->scope = SCOPE_OUTSIDE;
    parser->field = FIELD_NONE;
    parser->ignored = 0;
    memset(parser->slots, 0, sizeof parser->slots);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        size_t slot = first_slot(keys[i].scope, keys[i].text, keys[i].length);
        while (parser->slots[slot])
            slot = (slot + 1) % KEY_SLOT_COUNT;
        parser->slots[slot] = (uint8_t)(i + 1);
    }
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct element_parser *parser = context;
    parser->has_advanced = true;
    parser->field = FIELD_NONE;
    if (parser->ignored || !length)
        return true;
    for (size_t slot = first_slot(parser->scope, (const char *)text, length); parser->slots[slot];
         slot = (slot + 1) % KEY_SLOT_COUNT) {
        const struct key *key = &keys[parser->slots[slot] - 1];
        if (key->length == length && key->scope == parser->scope && memcmp(key->text, text, length) == 0) {
            parser->field = key->field;
            break;
        }
    }
    return true;
}

/** Any spelling that C has for a number. */
static bool read_unusual(const char *text, size_t length, unsigned decimals, int64_t *result)
{
    char copy[64], *end;
    if (!length || length >= sizeof copy)
        return false;
    *(char *)mempcpy(copy, text, length) = '\0';
    long double value = roundl(strtold(copy, &end) * powl(10, decimals));
    if (*end || !(value > -0x1p63L && value < 0x1p64L))
        return false;
    *result = value < 0 ? (int64_t)value : (int64_t)(uint64_t)value;
    return true;
}

/** The number with its point moved right by @decimals. A double would round a time since 1970. */
static bool read_number(const char *text, size_t length, unsigned decimals, int64_t *result)
{
    const char *end = text + length, *digits = text + (length && *text == '-'), *next = digits;
    uint64_t value = 0;
    for (; next < end && (unsigned)(*next - '0') < 10; next++)
        value = value * 10 + (unsigned)(*next - '0');
    bool is_plain = next > digits && next - digits + decimals <= PLAIN_DIGITS_MAX;
    next += next < end && *next == '.';
    for (unsigned i = 0; i < decimals; i++)
        value = value * 10 + (next < end && (unsigned)(*next - '0') < 10 ? (unsigned)(*next++ - '0') : 0);
    *result = (int64_t)(digits > text ? -value : value);
    return (is_plain && next == end) || read_unusual(text, length, decimals, result);
}

static int on_value(void *context, const char *text, size_t length)
{
    struct element_parser *parser = context;
    enum element_field field = parser->field;
    parser->has_advanced = true;
    if (field == FIELD_NONE || field >= VALUE_FIELD_END)
        return true;
    struct element *element = parser->scope <= SCOPE_JOB ? &parser->file : &parser->inner;
    if (field < TEXT_FIELD_END) {
        if (!vector_reserve(&element->texts[field], length + 1)) {
            parser->error = &error_no_memory;
            return false;
        }
        *(char *)mempcpy(element->texts[field].items, text, length) = '\0';
        element->texts[field].count = length;
    } else if (!read_number(text, length, field <= FIELD_DURATION ? MICROSECOND_DIGITS : 0,
                            &element->numbers[field])) {
        return true;
    }
    element->present |= UINT64_C(1) << field;
    return true;
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return on_value(context, (const char *)text, length);
}

/** SCOPE_OUTSIDE stands for a value of no interest. */
static int enter(struct element_parser *parser, enum scope scope)
{
    parser->field = FIELD_NONE;
    parser->has_advanced = true;
    if (!parser->ignored && scope != SCOPE_OUTSIDE)
        parser->scope = scope;
    else if (++parser->ignored > JSON_DEPTH_LIMIT)
        parser->error = error_format("%s: the JSON nests more than %d deep, which is the limit", parser->path,
                                     JSON_DEPTH_LIMIT);
    return !parser->error;
}

static int on_object(void *context)
{
    struct element_parser *parser = context;
    if (!parser->ignored && (parser->scope == SCOPE_EVENTS || parser->scope == SCOPE_GPUS)) {
        parser->inner.present = 0;
        return enter(parser, parser->scope == SCOPE_EVENTS ? SCOPE_EVENT : SCOPE_GPU);
    }
    return enter(parser, parser->scope == SCOPE_OUTSIDE     ? SCOPE_FILE
                         : parser->field == FIELD_ARGUMENTS ? SCOPE_ARGUMENTS
                         : parser->field == FIELD_JOB       ? SCOPE_JOB
                                                            : SCOPE_OUTSIDE);
}

static int on_list(void *context)
{
    struct element_parser *parser = context;
    parser->has_events |= parser->field == FIELD_EVENTS;
    return enter(parser, parser->field == FIELD_EVENTS ? SCOPE_EVENTS
                         : parser->field == FIELD_GPUS ? SCOPE_GPUS
                                                       : SCOPE_OUTSIDE);
}

static int on_end(void *context)
{
    struct element_parser *parser = context;
    parser->field = FIELD_NONE;
    if (parser->ignored) {
        parser->ignored--;
        return true;
    }
    if (parser->scope == SCOPE_EVENT || parser->scope == SCOPE_GPU)
        parser->error = parser->visit(parser->context, parser->scope, &parser->inner);
    parser->is_done = parser->scope == SCOPE_FILE;
    parser->scope = outer_scopes[parser->scope];
    return !parser->error && !parser->is_done;
}

const yajl_callbacks element_callbacks = {
    .yajl_number = on_value,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_end,
    .yajl_start_array = on_list,
    .yajl_end_array = on_end,
};

void element_parser_free(struct element_parser *parser)
{
    for (size_t i = 0; i < TEXT_FIELD_END; i++) {
        vector_free(&parser->file.texts[i]);
        vector_free(&parser->inner.texts[i]);
    }
    error_destroy(parser->error);
}
