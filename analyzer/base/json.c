#include "analyzer/base/json.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/base/clock.h"
#include "analyzer/base/digits.h"
#include "analyzer/base/text.h"

static void write_character(FILE *file, uint32_t character)
{
    static const char short_escapes[] = {
        ['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f', ['\r'] = 'r', ['"'] = '"', ['\\'] = '\\',
    };
    if (character < sizeof short_escapes && short_escapes[character]) {
        putc_unlocked('\\', file);
        putc_unlocked(short_escapes[character], file);
    } else if (character >= ' ' && character <= '~') {
        putc_unlocked((int)character, file);
    } else if (character <= 0xffff) {
        fprintf(file, "\\u%04x", character);
    } else {
        character -= 0x10000;
        fprintf(file, "\\u%04x\\u%04x", 0xd800 + (character >> 10), 0xdc00 + (character & 0x3ff));
    }
}

static void write_string(FILE *file, const char *text, size_t size)
{
    putc_unlocked('"', file);
    for (const char *end = text + size; text < end;) {
        uint32_t character = text_decode(&text, end);
        write_character(file, character == TEXT_INVALID ? TEXT_REPLACEMENT : character);
    }
    putc_unlocked('"', file);
}

static void start_line(struct json *json)
{
    putc_unlocked('\n', json->file);
    for (size_t spaces = (size_t)json->depth * json->indent; spaces; spaces--)
        putc_unlocked(' ', json->file);
}

static void start_value(struct json *json, const char *key)
{
    if (!json->depth)
        return;

    if (json->has_items)
        fputs_unlocked(json->style == JSON_SPACED ? ", " : ",", json->file);
    json->has_items = true;
    if (json->style == JSON_INDENTED)
        start_line(json);
    if (key) {
        write_string(json->file, key, strlen(key));
        fputs_unlocked(json->style == JSON_COMPACT ? ":" : ": ", json->file);
    }
}

static void begin_container(struct json *json, const char *key, char bracket)
{
    start_value(json, key);
    putc_unlocked(bracket, json->file);
    json->depth++;
    json->has_items = false;
}

static void end_container(struct json *json, char bracket)
{
    json->depth--;
    if (json->style == JSON_INDENTED && json->has_items)
        start_line(json);
    putc_unlocked(bracket, json->file);
    json->has_items = true;
}

void json_begin_object(struct json *json, const char *key)
{
    begin_container(json, key, '{');
}

void json_end_object(struct json *json)
{
    end_container(json, '}');
}

void json_begin_array(struct json *json, const char *key)
{
    begin_container(json, key, '[');
}

void json_end_array(struct json *json)
{
    end_container(json, ']');
}

void json_null(struct json *json, const char *key)
{
    start_value(json, key);
    fputs_unlocked("null", json->file);
}

void json_boolean(struct json *json, const char *key, bool value)
{
    start_value(json, key);
    fputs_unlocked(value ? "true" : "false", json->file);
}

void json_unsigned(struct json *json, const char *key, uint64_t value)
{
    start_value(json, key);
    digits_print(json->file, value);
}

void json_signed(struct json *json, const char *key, int64_t value)
{
    start_value(json, key);
    if (value < 0)
        putc_unlocked('-', json->file);
    digits_print(json->file, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void json_number(struct json *json, const char *key, const char *text)
{
    start_value(json, key);
    fputs_unlocked(text, json->file);
}

void json_unsigned_or_null(struct json *json, const char *key, int64_t value)
{
    if (value < 0)
        json_null(json, key);
    else
        json_signed(json, key, value);
}

void json_seconds(struct json *json, const char *key, uint64_t nanoseconds)
{
    uint64_t fraction = nanoseconds % NANOSECONDS_PER_SECOND;
    int decimals = 9;
    for (; decimals > 1 && fraction % 10 == 0; decimals--)
        fraction /= 10;

    json_unsigned(json, key, nanoseconds / NANOSECONDS_PER_SECOND);
    fprintf(json->file, ".%0*" PRIu64, decimals, fraction);
}

void json_address(struct json *json, const char *key, uint64_t address)
{
    start_value(json, key);
    fprintf(json->file, "\"0x%" PRIx64 "\"", address);
}

void json_string(struct json *json, const char *key, const char *text)
{
    if (text)
        json_bytes(json, key, text, strlen(text));
    else
        json_null(json, key);
}

void json_string_or_null(struct json *json, const char *key, const char *text)
{
    json_string(json, key, text && *text ? text : NULL);
}

void json_bytes(struct json *json, const char *key, const char *text, size_t size)
{
    start_value(json, key);
    write_string(json->file, text, size);
}
