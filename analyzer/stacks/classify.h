/* Whose code a frame is, by the table of libraries. */
#pragma once

#include "analyzer/base/intern.h"
#include "analyzer/stacks/stacks.h"

/** Set the fields of @frame that follow from the others. New texts are kept in @strings. */
struct error *frame_classify(struct frame *frame, struct interner *strings);

/** Whether @stack asks for memory that its library can do without. */
bool stack_is_optional(const struct stack *stack);

/**
 * Whether the stack @id is that of a library which allocates for its own use, as cuBLAS does, so that no
 * tensor will lie in its memory. This goes by binaries alone, and looks up no symbol.
 */
bool stack_keeps_its_memory(const struct stacks *stacks, uint32_t id);

/** The library whose pool reports its blocks under the name @call, which may be NULL. NULL for PyTorch's. */
const struct library *pool_owner_of_call(const char *call);

/** The same for the pool that called the driver from the stack @id. This too goes by binaries alone. */
const struct library *pool_owner_of_stack(const struct stacks *stacks, uint32_t id);

/** Whether @stack is in the call of a model or a layer, going by the names that Python programs give those.
 */
bool stack_is_in_model(const struct stack *stack);

/** Whether @path, which may be NULL, is the binary of a framework whose tensors have roles. */
bool binary_has_tensors(const char *path);

/** The signs of the stack @id, up to the backward pass's engine. What lies beyond only waits for that. */
struct error *stack_signs(struct stacks *stacks, uint32_t id, unsigned *result);

/** Whether @frame is of Python, or of another language whose frames are given with a line and no binary. */
bool frame_is_script(const struct frame *frame);

/** Whether a framework opens ranges with this @name unasked. */
bool range_is_incidental(const char *name);
