/* What `export` asks of a format. Each folder here is one format, and a row in cli/export/formats.c. */
#pragma once

#include <stdio.h>

#include "analyzer/findings/summary.h"

struct export_request {
    struct trace *trace;
    const struct filter *filter;
    const struct grouping *by;          // It may have no keys.
    const char *verb;                   // "export pprof", for messages.
    const char *path;                   // What follows -o, or NULL.
    void (*announce)(const char *text); // For what cannot wait until the export is over.

    // The options that only some formats take.
    bool include_older, nested, net, is_indented;
    uint64_t indent, top, depth;
    const char *sample_type, *at; // Or NULL.

    /** As summary_build(), at the moment that `at` names. NULL for a trace of samples, which has no moments.
     */
    struct error *(*summarize)(const struct export_request *request, struct summary *summary);
};
