/* The interpreters in this process, and the way into the calling thread's frames. */
#pragma once

#include "preload/python/objects.h"

/** One loaded copy of a CPython that we can read. */
struct interpreter {
    struct interpreter *next;
    const struct layout *layout;
    struct span span, evaluator; // Of its module, and of the function that runs bytecode.
    uintptr_t (*this_thread)(void);
    int (*is_finalizing)(void);

    uint64_t identity;           // Its module's.
    _Atomic uint64_t generation; // The loader's, when it was last known to be loaded.
};

struct python_thread {
    const struct interpreter *interpreter;
    uintptr_t state, run;
    uintptr_t frame; // The innermost.
};

/** Returns false if the calling thread has no Python frame that is safe to read. */
bool python_thread_find(struct python_thread *thread);
