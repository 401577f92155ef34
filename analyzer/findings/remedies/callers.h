/* The part of a stack that lies outside a module's call or an optimizer's step: the line that the user would
 * change. */
#pragma once

#include "analyzer/stacks/stacks.h"

/** How many of the frames of @stack have @sign. */
struct error *callers_count(struct stacks *stacks, uint32_t stack, unsigned sign, size_t *result);

/** A hash of the script's lines outside the frame with @sign that is @depth from the outside, from 1. 0 if
 * there is none. */
struct error *callers_hash(struct stacks *stacks, uint32_t stack, unsigned sign, size_t depth,
                           uint64_t *result);

/** The stack outside that frame, or else all of @stack. */
struct error *callers_stack(struct stacks *stacks, uint32_t stack, unsigned sign, size_t depth,
                            uint32_t *result);
