/* Requests that look like a search for a size: each is about twice the last from its stack, which has gone.
 */
#pragma once

#include "analyzer/base/map.h"
#include "analyzer/base/vector.h"
#include "analyzer/query/scan.h"

/** A search that ends on a smaller request is not worth a look-up for every block. */
#define PROBE_BYTES_MIN (1u << 20)

/** All zeros has none. */
struct probes {
    struct map ladders;      // By process and stack.
    VECTOR(uint32_t) latest; // By process: the place of the one that rose last, from 1.
};

/** Follow @step, in which a block of at least PROBE_BYTES_MIN arrives or departs. */
struct error *probes_observe(struct probes *probes, const struct step *step);

/** Whether the failed request @event belongs to the latest try of such a search. */
bool probes_include(const struct probes *probes, const struct event *event);

static inline void probes_free(struct probes *probes)
{
    map_free(&probes->ladders);
    vector_free(&probes->latest);
}
