/* The report's lines on pools: what they keep unused, and those that hide what they hold. */
#pragma once

#include <stdio.h>

#include "analyzer/query/live_set.h"

/** @device may be NULL. Prints nothing where there is nothing to say. */
void pools_text_print(FILE *file, const struct trace *trace, const struct device *device,
                      const struct instant *instant, size_t top);
