/* The framework's operator that a stack is in. */
#pragma once

#include "analyzer/base/intern.h"
#include "analyzer/stacks/stacks.h"

/**
 * The backward pass's node, or else the outermost operator, as in aten::linear. NULL if the stack @id shows
 * neither. A new text is kept in @strings.
 */
struct error *stack_operator(struct stacks *stacks, uint32_t id, struct interner *strings,
                             const char **result);
