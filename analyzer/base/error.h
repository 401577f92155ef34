/*
 * Errors are values. A function that can fail returns NULL, or an error that the caller owns and either
 * passes on or destroys. A message is one line that names the file, the place and the cause.
 */
#pragma once

#include "analyzer/base/scoped.h"

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define MUST_USE __attribute__((warn_unused_result))

struct error {
    const char *message;
};

/** Needs no memory itself. Destroying it does nothing. */
extern struct error error_no_memory;

/** Never returns NULL. */
struct error *error_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/** As error_format(), followed by ": " and the text for the current errno. */
struct error *error_errno(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/** Accepts NULL. */
void error_destroy(struct error *error);
DEFINE_SCOPED(error_destroy)

/** Return from the calling function if @call fails. */
#define TRY(call)                         \
    do {                                  \
        struct error *try_error = (call); \
        if (try_error)                    \
            return try_error;             \
    } while (0)

/** Return error_no_memory from the calling function if @result is NULL or false. */
#define TRY_MEMORY(result)           \
    do {                             \
        if (!(result))               \
            return &error_no_memory; \
    } while (0)
