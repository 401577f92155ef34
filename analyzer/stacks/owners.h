/* Which library an allocation belongs to. */
#pragma once

#include "analyzer/model/trace.h"

/**
 * The innermost library on @stack that is no GPU or language runtime: its usual name, or else that of its
 * file. "the program" if the program's own code comes first. The result lives as long as the stack.
 */
const char *owner_name(const struct trace *trace, const struct stack *stack);

/** Whether the call is one that an installed library, such as cuBLAS or NCCL, makes for ends of its own. */
bool stack_is_for_library(const struct stack *stack);

/** Whether it is one by which a framework, such as PyTorch or CuPy, does what the user asked of it. */
bool stack_is_for_framework(const struct stack *stack);
