/*
 * A streaming JSON writer. It places the commas, and its output is ASCII whatever it is given: other
 * characters are escaped, and a byte that is not UTF-8 becomes U+FFFD. Write errors stay on the FILE, for its
 * owner to check.
 *
 * Every value takes a @key: its name inside an object, and NULL in an array or at the top.
 *
 *     struct json json = {.file = stdout};
 *     json_begin_object(&json, NULL);
 *     json_unsigned(&json, "size", 4096);
 *     json_end_object(&json);
 *
 * Values at the top get no separator and no newline, so one writer can write a value a line.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum json_style {
    JSON_SPACED,   // One line, with a space after each comma and colon.
    JSON_COMPACT,  // One line, with no spaces.
    JSON_INDENTED, // A line per member or item, and `indent` spaces per level.
};

struct json {
    FILE *file;
    enum json_style style;
    unsigned indent;

    unsigned depth;
    bool has_items; // Of the innermost open object or array.
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

void json_null(struct json *json, const char *key);
void json_boolean(struct json *json, const char *key, bool value);
void json_unsigned(struct json *json, const char *key, uint64_t value);
void json_signed(struct json *json, const char *key, int64_t value);

/** @text is a number as JSON writes one. */
void json_number(struct json *json, const char *key, const char *text);

/** A negative @value means unknown, and is written as null. */
void json_unsigned_or_null(struct json *json, const char *key, int64_t value);

/** Seconds, as an exact decimal. */
void json_seconds(struct json *json, const char *key, uint64_t nanoseconds);

/** A "0x..." string, since many readers hold numbers as doubles. */
void json_address(struct json *json, const char *key, uint64_t address);

/** NULL is written as null. */
void json_string(struct json *json, const char *key, const char *text);

/** NULL and the empty string are written as null. */
void json_string_or_null(struct json *json, const char *key, const char *text);

/** A string of @size bytes that may include NUL. */
void json_bytes(struct json *json, const char *key, const char *text, size_t size);
