#include "analyzer/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct error error_no_memory = {"out of memory"};

static struct error *error_create(const char *format, va_list arguments, const char *cause)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        return &error_no_memory;

    size_t size = strlen(text) + (cause ? strlen(": ") + strlen(cause) : 0) + 1;
    struct error *error = malloc(sizeof *error + size);
    if (error) {
        char *message = (char *)(error + 1);
        snprintf(message, size, "%s%s%s", text, cause ? ": " : "", cause ? cause : "");
        error->message = message;
    }
    free(text);
    return error ? error : &error_no_memory;
}

struct error *error_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error *error = error_create(format, arguments, NULL);
    va_end(arguments);
    return error;
}

struct error *error_errno(const char *format, ...)
{
    const char *cause = strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    struct error *error = error_create(format, arguments, cause);
    va_end(arguments);
    return error;
}

void error_destroy(struct error *error)
{
    if (error != &error_no_memory)
        free(error);
}
