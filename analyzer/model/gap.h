/* A reason why a trace is incomplete: the whole run may have held more than it shows. */
#pragma once

#include "analyzer/base/vector.h"

// The kinds, as JSON and packs name them.
#define GAP_OOM "oom"
#define GAP_UNFINISHED "unfinished"
#define GAP_STOPPED "stopped"
#define GAP_FAILED "failed"
#define GAP_UNRECORDED "unrecorded"
#define GAP_GRAPH "graph"
#define GAP_LOST "lost"
#define GAP_DRY_RUN "dry_run"
#define GAP_FOLDED "folded"
#define GAP_SUSPECT "suspect" // Becomes GAP_UNRECORDED if a GPU's own figure rose after it. Never shown.

struct gap {
    const char *kind;
    const char *summary; // A clause.
    uint64_t time;       // Of a suspect's start, on the trace's clock.
};

typedef VECTOR(struct gap) gaps;
