#include "analyzer/trace/compact/launches.h"

struct error *launches_unfold(void *context, const struct decoder *decoder)
{
    struct launches *launches = context;
    if (launches->graphs.nodes.count || launches->graphs.blocks.count ||
        record_is_of_graph(decoder->type->known) ||
        (decoder_scalar(decoder, SCALAR_flags) & GMT_FLAG_IN_GRAPH))
        TRY(graphs_take(&launches->graphs, decoder));
    if (!record_is_of_graph(decoder->type->known))
        return launches->take(launches->context, decoder);
    for (struct decoder call = {.schema = decoder->schema}; graphs_next(&launches->graphs, &call);) {
        TRY(graphs_take(&launches->graphs, &call));
        TRY(launches->take(launches->context, &call));
    }
    return NULL;
}

struct error *launches_restate(struct launches *launches, struct encoder *encoder)
{
    const struct map *all = &launches->graphs.nodes;
    for (size_t i = 0; !launches->is_restated && i < all->count; i++) {
        const graph_nodes *nodes = (const graph_nodes *)all->values + i;
#define ASSIGN(name) {SCALAR_##name, nodes->items[place].name},
        for (size_t place = 0; place < nodes->count; place++)
            TRY(MAKE(encoder, RECORD_graph_node, {SCALAR_graph, all->keys[i].first}, {SCALAR_place, place},
                     GRAPH_NODE_SCALARS(ASSIGN)));
    }
    launches->is_restated = true;
    return NULL;
}

void launches_free(struct launches *launches)
{
    graphs_free(&launches->graphs);
}
