/* How a test stands with its budgets, for the pytest plugin. */
#pragma once

#include <stdio.h>

#include "analyzer/findings/test_usage.h"

struct test_budgets {
    bool given[TEST_GAUGE_COUNT];
    uint64_t limits[TEST_GAUGE_COUNT];
};

/**
 * Write one JSON object. `peak` is the fullest GPU's, in bytes, and `peak_text` words it. `over_peak` and
 * `over_leak` are the message for a broken budget, or null. `lower_bound` says why the figures are one, or is
 * null. @loss is such a reason that @usage cannot know, or NULL.
 */
struct error *test_verdict_write(const struct test_usage *usage, const struct test_budgets *budgets,
                                 const char *loss, struct trace *trace, FILE *file);
