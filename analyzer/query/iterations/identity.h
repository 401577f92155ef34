/*
 * When two stacks are the same place in a loop. The interpreter's own frames change as it warms up, and so do
 * those inside a model that gets compiled, so neither counts. Nothing here looks up a symbol.
 */
#pragma once

#include "analyzer/stacks/stacks.h"

/** A hash that such stacks share. In a forward pass, it is that of the model's call and of the module. */
struct error *identity_of(struct stacks *stacks, uint32_t id, uint64_t *result, bool *has_python);

/** A hash of all its frames but the interpreter's own. */
struct error *identity_without_interpreter(struct stacks *stacks, uint32_t id, uint64_t *result);

/** What its Python frames show: a @phase, and the @root, the outermost Python function or NULL. */
struct error *identity_guess_phase(struct stacks *stacks, uint32_t id, unsigned *phase, const char **root);

/** Whether @first is on an earlier line than @second, in the Python function where the two part. */
struct error *identity_is_above(struct stacks *stacks, uint32_t first, uint32_t second, bool *result);
