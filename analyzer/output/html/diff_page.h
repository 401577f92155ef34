/* The page of `diff --html`. Its figures are written by the code that writes those of `diff --json`. */
#pragma once

#include <stdio.h>

#include "analyzer/findings/comparison/comparison.h"

struct diff_page_data {
    const struct comparison *comparison;
    const struct trace *traces[SIDE_COUNT]; // For two moments, the same one twice.
    const struct filter *filter;
    const char *part; // See filter_describe().
    const struct suppressions *suppressions;
    size_t top; // How many sites the answer names. The rest of the page has them all.
};

struct error *diff_page_write(const struct diff_page_data *data, FILE *file);
