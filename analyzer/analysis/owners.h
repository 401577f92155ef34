/* Which library an allocation belongs to. */
#pragma once

#include "analyzer/model/trace.h"

#define OWNER_PROGRAM "the program"
#define OWNER_PYTORCH "PyTorch"

/**
 * The innermost library on @stack that is no GPU or language runtime: its usual name, or else that of its
 * file. NULL if the program's own code comes first. The result lives as long as the stack.
 */
const char *stack_owner(const struct stack *stack);

/** What a balance calls the owner of @stack. Never NULL. */
const char *owner_name(const struct trace *trace, const struct stack *stack);
