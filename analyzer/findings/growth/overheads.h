/* Leaks of what is no block: contexts that are never destroyed, and imports that are never closed. */
#pragma once

#include "analyzer/findings/growth/growth.h"

/** Add them to growth->found. */
struct error *growth_judge_overheads(struct growth *growth, struct trace *trace, const struct filter *filter,
                                     const struct occupancy *occupancy);
