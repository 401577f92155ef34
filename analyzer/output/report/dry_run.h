/* What a report says of a run on the mock GPU. For a real GPU, the text is empty and the JSON is null. */
#pragma once

#include "analyzer/base/json.h"
#include "analyzer/findings/summary.h"

/** What goes before a peak: "at least ", or nothing. */
static inline const char *at_least(const char *lower_bound)
{
    return lower_bound ? "at least " : "";
}

/** The card, what is left out, and whatever makes the peak a lower bound. */
void dry_run_print(FILE *file, const struct summary *summary, size_t top);

/** The lines whose read-backs are not known to size anything. */
void dry_run_print_read_backs(FILE *file, const struct summary *summary, size_t top);

void dry_run_write_json(struct json *json, const struct summary *summary, size_t top);
