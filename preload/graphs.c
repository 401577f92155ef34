/* The records of executable graphs. */
#include "preload/definitions.h"

bool recorder_knows_graph(const definition *graph)
{
    struct trace *trace = trace_current();
    return trace && defined_id(trace, graph);
}

static uint32_t graph_id(struct trace *trace, definition *graph)
{
    uint64_t before = *graph;
    if (before >> 32 != trace->epoch)
        atomic_compare_exchange_strong(graph, &before, (uint64_t)trace->epoch << 32 | trace_new_id(trace));
    return defined_id(trace, graph);
}

bool recorder_set_node(definition *graph, const struct graph_node *node)
{
    struct trace *trace = trace_open();
    if (!trace)
        return false;
    // A forked child has a trace of its own, in which its parent's ids mean nothing.
    struct call_origin origin = node->origin.epoch == trace->epoch ? node->origin : (struct call_origin){0};
    struct record_graph_node record = {
        .graph = graph_id(trace, graph),
        .place = node->place,
        .kind = node->kind,
        .stack = origin.stack,
        .api = origin.api,
        .outer = origin.outer,
        .device = device_id(trace, node->device),
        .address = node->address,
        .source = node->source,
        .size = node->size,
        .sides = node->sides,
        .memory = node->memory,
        .pool = node->pool,
        .flags = (node->pool ? GMT_FLAG_POOLED : 0) | (node->estimated ? GMT_FLAG_ESTIMATED : 0),
    };
    return record.graph && trace_define(trace, RECORD(graph_node, &record));
}

void recorder_end_graph(const definition *graph)
{
    struct trace *trace = trace_current();
    struct record_graph_end record = {trace ? defined_id(trace, graph) : 0};
    if (record.graph)
        trace_write(trace, RECORD(graph_end, &record));
}
