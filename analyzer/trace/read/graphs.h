/*
 * A process's executable graphs as they stand at some point of its records, and the allocations, frees and
 * copies that a launch stands for. Those are made as records, so whoever reads one reads them all alike.
 */
#pragma once

#include "analyzer/base/map.h"
#include "analyzer/trace/read/decoder.h"

// A few bytes could stand for any number of events. So launches give this many, and so many more for each.
#define GRAPH_EVENTS_GRANTED (UINT64_C(1) << 25)
#define GRAPH_EVENTS_PER_LAUNCH 4096

#define GRAPH_NODE_SCALARS(X) \
    X(kind)                   \
    X(stack) X(api) X(outer) X(device) X(address) X(source) X(size) X(sides) X(memory) X(pool) X(flags)

#define GRAPH_NODE_MEMBER(name) uint64_t name;
struct graph_node {
    GRAPH_NODE_SCALARS(GRAPH_NODE_MEMBER)
};

typedef VECTOR(struct graph_node) graph_nodes;

/** All zeros is the start of a process. */
struct graphs {
    struct map nodes;  // `graph_nodes` by id, which are empty once the graph has ended.
    struct map blocks; // By address: whether a graph's block is live there.
    uint64_t launches, spent;
    bool is_flawed; // Some node or launch made no sense, or lay beyond the limit.

    // The launch that is under way.
    const graph_nodes *running; // Or NULL.
    size_t next;
    bool is_freeing; // What the last launch left.
    uint64_t time, thread, stream, device, owner;
    uint64_t scalars[1 + GMT_SCALARS_MAX];
};

/**
 * Take in the decoder's record. Only those of graphs matter, the allocations of their launches, and frees if
 * there are any `blocks`. After a launch, call graphs_next() until it returns false.
 */
struct error *graphs_take(struct graphs *graphs, const struct decoder *decoder);

/** Make the launch's next allocation, free or copy the current record of @decoder, if one is left. */
bool graphs_next(struct graphs *graphs, struct decoder *decoder);

void graphs_free(struct graphs *graphs);

static inline bool record_is_of_graph(enum known_record known)
{
    return known == RECORD_graph_node || known == RECORD_graph_launch || known == RECORD_graph_end;
}
