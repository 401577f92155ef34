/* The library's only way to speak: one line on stderr. */
#pragma once

#include <stdatomic.h>

/** Remember which file stderr is. A program may later close it and get descriptor 2 for its own data. */
void notice_initialize(void);

/** Print @parts, which end with NULL, as one line. Safe in a signal handler and on a small stack. */
void notice_print(const char *const *parts);

/** Print the strings as one line, the first time that a process passes here. */
#define NOTICE_ONCE(...)                                            \
    do {                                                            \
        static atomic_flag said = ATOMIC_FLAG_INIT;                 \
        if (!atomic_flag_test_and_set(&said))                       \
            notice_print((const char *const[]){__VA_ARGS__, NULL}); \
    } while (0)

/** strerror, without its locale and its locks. */
const char *error_text(int error);
