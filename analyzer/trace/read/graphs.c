#include "analyzer/trace/read/graphs.h"

// A free with any of these ends no block of a graph's.
#define OTHER_FREES                                                                                 \
    (GMT_FLAG_NESTED | GMT_FLAG_CAPTURED | GMT_FLAG_HANDLE | GMT_FLAG_ARRAY | GMT_FLAG_REGISTERED | \
     GMT_FLAG_INNER)

static graph_nodes *nodes_of(const struct graphs *graphs, const struct decoder *decoder)
{
    return map_find(&graphs->nodes, decoder_scalar(decoder, SCALAR_graph), 0);
}

static struct error *set_node(struct graphs *graphs, const struct decoder *decoder)
{
    graphs->nodes.value_size = sizeof(graph_nodes);
    graph_nodes *nodes = map_insert(&graphs->nodes, decoder_scalar(decoder, SCALAR_graph), 0);
    TRY_MEMORY(nodes);
    uint64_t place = decoder_scalar(decoder, SCALAR_place);
    if (place > nodes->count) {
        graphs->is_flawed = true;
        return NULL;
    }
    TRY_MEMORY(place < nodes->count || vector_resize(nodes, place + 1));
#define READ(name) .name = decoder_scalar(decoder, SCALAR_##name),
    nodes->items[place] = (struct graph_node){GRAPH_NODE_SCALARS(READ)};
    return NULL;
}

static void begin_launch(struct graphs *graphs, const struct decoder *decoder)
{
    const graph_nodes *nodes = nodes_of(graphs, decoder);
    uint64_t allowed = GRAPH_EVENTS_GRANTED + ++graphs->launches * GRAPH_EVENTS_PER_LAUNCH;
    graphs->is_freeing = decoder_scalar(decoder, SCALAR_frees);
    uint64_t cost = nodes ? nodes->count * (1 + graphs->is_freeing) : 0;
    if (!cost || cost > allowed - graphs->spent) {
        graphs->is_flawed = true;
        return;
    }
    graphs->spent += cost;
    graphs->running = nodes;
    graphs->next = 0;
    graphs->time = decoder_scalar(decoder, SCALAR_time);
    graphs->thread = decoder_scalar(decoder, SCALAR_thread);
    graphs->stream = decoder_scalar(decoder, SCALAR_stream);
    graphs->device = decoder_scalar(decoder, SCALAR_device);
    graphs->owner = decoder_scalar(decoder, SCALAR_owner);
}

static bool *liveness_at(const struct graphs *graphs, uint64_t address)
{
    return map_find(&graphs->blocks, address, 0);
}

struct error *graphs_take(struct graphs *graphs, const struct decoder *decoder)
{
    uint64_t flags = decoder_scalar(decoder, SCALAR_flags), address = decoder_scalar(decoder, SCALAR_address);
    graph_nodes *nodes;
    bool *is_live;
    switch (decoder->type->known) {
    case RECORD_graph_node:
        return set_node(graphs, decoder);
    case RECORD_graph_launch:
        begin_launch(graphs, decoder);
        return NULL;
    case RECORD_graph_end:
        if ((nodes = nodes_of(graphs, decoder)))
            vector_free(nodes);
        return NULL;
    case RECORD_allocate:
        if (!(flags & GMT_FLAG_IN_GRAPH))
            return NULL;
        graphs->blocks.value_size = sizeof *is_live;
        TRY_MEMORY(is_live = map_insert(&graphs->blocks, address, 0));
        *is_live = true;
        return NULL;
    case RECORD_free:
        if (!(flags & OTHER_FREES) && (is_live = liveness_at(graphs, address)))
            *is_live = false;
        return NULL;
    default:
        return NULL;
    }
}

/** The record that @node stands for now, if any. */
static enum known_record record_of(const struct graphs *graphs, const struct graph_node *node)
{
    if (graphs->is_freeing) {
        const bool *is_live = node->kind == GMT_NODE_ALLOCATE ? liveness_at(graphs, node->address) : NULL;
        return is_live && *is_live ? RECORD_free : RECORD_UNKNOWN;
    }
    return node->kind == GMT_NODE_ALLOCATE ? RECORD_allocate
           : node->kind == GMT_NODE_FREE   ? RECORD_free
           : node->kind == GMT_NODE_COPY   ? RECORD_copy
                                           : RECORD_UNKNOWN;
}

static void make_record(struct graphs *graphs, const struct graph_node *node, const struct record_type *type)
{
    uint64_t *scalars = graphs->scalars, flags = GMT_FLAG_IN_GRAPH | GMT_FLAG_ASYNC;
    memset(scalars, 0, (1 + type->scalar_count) * sizeof *scalars);
#define SET(name, value) scalars[type->places[SCALAR_##name]] = (value)
    SET(time, graphs->time);
    SET(thread, graphs->thread);
    SET(stream, graphs->stream);
    SET(owner, graphs->owner);
    SET(device, node->device ? node->device : graphs->device);
    SET(flags, graphs->is_freeing ? flags : flags | (node->flags & (GMT_FLAG_POOLED | GMT_FLAG_ESTIMATED)));
    SET(stack, node->stack);
    SET(api, node->api);
    SET(outer, node->outer);
    SET(address, node->address);
    SET(destination, node->address);
    SET(source, node->source);
    SET(size, node->size);
    SET(sides, node->sides);
    SET(memory, node->memory);
    SET(pool, node->pool);
    scalars[0] = 0; // It took the values that the type has no field for.
}

bool graphs_next(struct graphs *graphs, struct decoder *decoder)
{
    while (graphs->running) {
        if (graphs->next == graphs->running->count) {
            graphs->running = graphs->is_freeing ? graphs->running : NULL;
            graphs->is_freeing = false;
            graphs->next = 0;
            continue;
        }
        const struct graph_node *node = &graphs->running->items[graphs->next++];
        enum known_record known = record_of(graphs, node);
        if (known == RECORD_UNKNOWN || !decoder->schema->ids[known])
            continue;
        decoder->type = &decoder->schema->types[__builtin_ctzll(decoder->schema->ids[known])];
        decoder->scalars = graphs->scalars;
        decoder->changed = UINT64_MAX;
        make_record(graphs, node, decoder->type);
        return true;
    }
    return false;
}

void graphs_free(struct graphs *graphs)
{
    for (size_t i = 0; i < graphs->nodes.count; i++)
        vector_free((graph_nodes *)graphs->nodes.values + i);
    map_free(&graphs->nodes);
    map_free(&graphs->blocks);
    graphs->running = NULL;
}
