/* What `diff` and `check` found, for people and for programs. Each list of sites is cut to @top. */
#pragma once

#include "analyzer/base/json.h"
#include "analyzer/findings/comparison/budget.h"

/** Prints nothing where nothing differs. Returns whether anything does. @end is a filter_end_name(). */
bool comparison_write_text(const struct comparison *comparison, const char *end, size_t top, FILE *file);
void verdicts_write_text(const struct verdicts *verdicts, size_t top, FILE *file);

/** How a list of sites is written. */
struct site_listing {
    size_t top;
    void (*write_stack)(void *state, struct json *json,
                        const struct site_change *site); // NULL writes its frames.
    void *state;
};

/** The members of one of the `devices`, for the page to share. */
void change_write_json(struct json *json, const struct comparison *comparison,
                       const struct device_change *change, const struct site_listing *listing);

void comparison_write_json(const struct comparison *comparison, const struct suppressions *suppressions,
                           size_t top, FILE *file);
void verdicts_write_json(const struct verdicts *verdicts, const struct suppressions *suppressions, size_t top,
                         FILE *file);
