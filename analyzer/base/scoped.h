/*
 * Scoped cleanup.
 *
 *     SCOPED(trace_close) struct trace *trace = NULL;      a pointer, released unless it is NULL
 *     SCOPED_VALUE(map_free) struct map map = MAP_OF(int); a structure, whose address is passed
 */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/** Make SCOPED(@function) available. It goes beside the declaration of @function, which takes one pointer. */
#define DEFINE_SCOPED(function)                                                  \
    __attribute__((unused)) static inline void scoped_##function(void *variable) \
    {                                                                            \
        void *pointer;                                                           \
        memcpy(&pointer, variable, sizeof pointer);                              \
        if (pointer)                                                             \
            function(pointer);                                                   \
    }

#define SCOPED(function) __attribute__((cleanup(scoped_##function)))
#define SCOPED_VALUE(function) __attribute__((cleanup(function)))

/** The value of a scoped pointer, which is then no longer released. */
#define TAKE(variable)                           \
    ({                                           \
        __typeof__(variable) taken = (variable); \
        (variable) = NULL;                       \
        taken;                                   \
    })

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

DEFINE_SCOPED(free)
DEFINE_SCOPED(fclose)

/** SCOPED(close) is for a file descriptor, which may be negative. */
static inline void scoped_close(const int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
}
