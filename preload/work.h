/* The recorder's own side of the work in framework.h. */
#pragma once

#include "preload/framework.h"
#include "preload/trace.h"

extern HIDDEN _Atomic bool work_has_begun;

/** The id of @call's @stack with the work that its thread does, or @stack if there is none. */
uint32_t work_stack(struct trace *trace, const struct call *call, uint32_t stack, bool has_python,
                    bool is_release);
