/* The report, for people and for programs. Each list of sites is cut to its first @top. */
#pragma once

#include <stdio.h>

#include "analyzer/findings/summary.h"

struct report_form {
    size_t top;
    bool has_details;   // Otherwise it is cut to fit on a screen,
    size_t lines_after; // with room for so many lines of the caller's.
    bool was_cut;       // Set by report_write_text().
};

struct error *report_write_text(const struct summary *summary, struct report_form *form, FILE *file);
void report_write_json(const struct summary *summary, size_t top, FILE *file);
