/* The caller that the stacks of a spread leak have in common. */
#pragma once

#include "analyzer/findings/growth/growth.h"

/**
 * Set @result to the id of a stack that ends in the innermost function through which nearly all bytes of the
 * @count @sites came, or to NO_STACK. The first site is the largest. @is_one_line says whether they all came
 * through one line of that function.
 */
struct error *caller_in_common(struct stacks *stacks, const struct growing_site *const *sites, size_t count,
                               uint32_t *result, bool *is_one_line);
