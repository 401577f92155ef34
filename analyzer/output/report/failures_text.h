/* The report's lines on failed allocations. Each function prints nothing where there is none. */
#pragma once

#include "analyzer/output/report/text.h"

/** The first process that ran out of memory, and the next few. */
void first_oom_print(const struct report *report);
void later_ooms_print(const struct report *report);

/** How many other allocations failed, and the last of them. */
void other_failures_print(const struct report *report);
