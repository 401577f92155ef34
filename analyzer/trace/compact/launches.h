/*
 * Graphs in a checkpoint. A launch is judged as the calls that it stands for, and those that are kept become
 * records of their own. The graphs that still exist are then defined anew, for the launches to come.
 */
#pragma once

#include "analyzer/trace/compact/encoder.h"
#include "analyzer/trace/read/blocks.h"
#include "analyzer/trace/read/graphs.h"

/** Set the first two, and leave the rest zero. */
struct launches {
    record_taker take;
    void *context;
    struct graphs graphs;
    bool is_restated;
};

/** A record_taker, which passes on the calls of each launch in place of the records of graphs. */
struct error *launches_unfold(void *launches, const struct decoder *decoder);

/** Write every node that exists by now, unless that has been done. */
struct error *launches_restate(struct launches *launches, struct encoder *encoder);

void launches_free(struct launches *launches);
