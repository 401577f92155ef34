/* Which flame graphs speedscope gets, and what they are called. */
#pragma once

#include "analyzer/output/export/flame.h"

struct profile {
    const char *title; // Its name is this and the graph's subject.
    const struct flame_graph *graph;
};

/** All zeros can be freed. */
struct profiles {
    VECTOR(struct profile) all; // Those of devices, and then those of threads by their names, as text.
    struct flame flame;
    struct map used_stacks; // The first word of each key is a stack id. In order of first use.
};

/** Equal stacks of calls are merged. A profiler's samples stay in their order, which the viewer shows as
 * time. */
struct error *profiles_build(struct profiles *profiles, struct trace *trace, const struct filter *filter,
                             const struct grouping *by);

void profiles_free(struct profiles *profiles);
