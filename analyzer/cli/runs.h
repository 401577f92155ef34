/* What `diff` and `check` share: the new run, perhaps an old one, and the options that apply to both. */
#pragma once

#include "analyzer/analysis/comparison.h"
#include "analyzer/cli/input.h"

struct runs {
    const char *verb;
    const char *suppressions_path; // Or NULL.
    uint64_t top;
    bool top_given, json;
    struct input inputs[SIDE_COUNT]; // The options go into the new one.

    struct suppressions suppressions;
    struct footprint footprints[SIDE_COUNT];
    struct comparison comparison; // Empty without an old run.
};

#define RUNS_FLAGS(runs)                                     \
    SUPPRESSIONS_FLAG(&(runs).suppressions_path),            \
        {"top",                                              \
         0,                                                  \
         "N",                                                \
         "List N sites (default: 5, or all with --json)",    \
         .given = &(runs).top_given,                         \
         .number = &(runs).top},                             \
    {                                                        \
        "json", 0, NULL, "Print JSON", .given = &(runs).json \
    }

/** Read and compare. Each run is a trace or a saved report, and @old may be NULL. */
struct error *runs_read(struct runs *runs, const char *old, char *const *new, size_t count);

/** How many sites to list. */
size_t runs_top(const struct runs *runs);

void runs_print_messages(const struct runs *runs);
void runs_close(struct runs *runs);
