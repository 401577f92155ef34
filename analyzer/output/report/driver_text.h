/* The rows of a balance that say what the driver took for itself. */
#pragma once

#include "analyzer/output/report/text.h"

/** Start a row of a balance. */
static inline void balance_start_row(FILE *file, const char *size)
{
    fprintf(file, "  %9s  ", size);
}

/** End a row with the user's innermost frame. */
void balance_print_place(FILE *file, const char *verb, const struct stack *stack);

/** A line or two, or with details a row for each kind and its largest items. @total is the whole balance's.
 */
void driver_items_print(const struct report *report, const struct driver_items *items, uint64_t total);

/** What the runtime pinned of the host's memory for itself. Without details, only if that is much. */
void pinned_overhead_print(const struct report *report);
