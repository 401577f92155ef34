/* What `diff` and `check` share: the new run, perhaps an old one, and the options that apply to both. */
#pragma once

#include "analyzer/cli/input.h"
#include "analyzer/cli/listing.h"
#include "analyzer/findings/comparison/comparison.h"

struct runs {
    const char *verb;
    bool judges;       // The verb gives a verdict.
    bool judges_leaks; // By what is live at exit, or by what grew.
    bool finds_leaks;  // The latter, which takes all that a report does.
    struct listing listing;

    struct input inputs[SIDE_COUNT]; // The options go into the new one.

    struct suppressions suppressions;
    struct footprint footprints[SIDE_COUNT];
    struct comparison comparison; // Empty without an old run.
};

/** Read and compare. Each run is a trace or a saved report, and @old may be NULL. */
struct error *runs_read(struct runs *runs, const char *old, char *const *new, size_t count);

/** Compare the two moments of one trace that --from and --to name. */
struct error *runs_read_moments(struct runs *runs, char *path);

void runs_print_messages(const struct runs *runs);
void runs_close(struct runs *runs);
