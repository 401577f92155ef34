/* The report's lines on pools: what they keep unused, and those that hide what they hold. */
#pragma once

#include "analyzer/output/report/text.h"

/** @device may be NULL. Prints nothing where there is nothing to say. */
void pools_text_print(const struct report *report, const struct device *device,
                      const struct instant *instant);
