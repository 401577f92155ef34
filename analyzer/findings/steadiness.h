/*
 * Whether the memory of each process has settled, in a trace that is still growing. It has if its latest
 * steps are alike, and for a while none has raised a peak or left more behind than any before it.
 */
#pragma once

#include "analyzer/model/trace.h"

struct steadiness {
    struct stop stop;    // Its steps so far, and a reason if there is no need to see more.
    uint64_t last_event; // When it last allocated, on the trace's clock. Or 0.
    bool is_failing;     // It has a failed allocation that it has neither got over nor left behind.
};

typedef VECTOR(struct steadiness) steadinesses;

/** Fill in @result by process. It takes one scan, and a second once a process has made enough steps. */
struct error *steadiness_measure(struct trace *trace, steadinesses *result);
