/* Leaks of what is no block: contexts, modules, streams, events and graphs that pile up, and stale imports.
 */
#pragma once

#include "analyzer/findings/growth/growth.h"

/** Add them to growth->found. */
struct error *growth_judge_overheads(struct growth *growth, struct trace *trace, const struct filter *filter,
                                     const struct occupancy *occupancy);
