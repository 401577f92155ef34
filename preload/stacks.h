/* Each distinct stack is written once, after the modules that it runs through, and then named by id. */
#pragma once

#include "preload/trace.h"

/** The id of the stack from which @call was made, or 0. @call is open on this thread. */
uint32_t stack_of_call(struct trace *trace, const struct call *call, bool is_release);
