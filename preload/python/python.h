/*
 * Python frames, for CPython 3.9 to 3.14. Nothing here links to libpython or takes the GIL, and only
 * identities.c writes to the interpreter's memory.
 */
#pragma once

#include "preload/trace.h"

/** Look for an interpreter among the global symbols. This enters the loader. */
void python_prepare(void);

/** Find out whether @module, which is on the calling thread's stack, is an interpreter. */
void python_meet(const struct module *module);

/**
 * The id of the stack @native of @call with the thread's Python frames, less the outermost @left_out of them.
 * It is @native if there are none. With no @call, the stack has Python frames alone.
 */
uint32_t python_stack(struct trace *trace, const struct call *call, uint32_t native, uint32_t left_out);
