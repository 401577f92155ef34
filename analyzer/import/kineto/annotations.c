/* Annotations can overlap, as that of a collective does with whatever runs meanwhile. Regions must nest. */
#include <sys/param.h>

#include "analyzer/import/kineto/profile.h"

#define DEPTH_MAX 128

struct nest {
    spans edges;
    uint64_t ends[DEPTH_MAX];
    size_t depth;
};

static void nest_free(struct nest *nest)
{
    vector_free(&nest->edges);
}

/** What happens in its last instant is still inside, unless the next begins at @latest. */
static struct error *close_innermost(struct nest *nest, uint64_t latest)
{
    nest->depth--;
    uint64_t time = MIN(nest->ends[nest->depth] + 1, latest);
    time = MAX(time, nest->edges.items[nest->edges.count - 1].start);
    return vector_push(&nest->edges, (struct span){time, UINT64_MAX, .name = NO_NAME}) ? NULL
                                                                                       : &error_no_memory;
}

/** Where two overlap, the one that loses less by it is cut. */
static bool holds(uint64_t end, const struct span *span)
{
    return end >= span->end || (end > span->start && end - span->start >= span->end - end);
}

/** When the last operator began. In older releases an annotation itself makes an empty tensor. */
static uint64_t find_last_work(const struct span_names *names, const spans *operators)
{
    for (size_t i = operators->count; i--;)
        if (strcmp(names->list.items[operators->items[i].name].text, "aten::empty") != 0)
            return operators->items[i].start;
    return UINT64_MAX;
}

struct error *annotations_nest(const struct span_names *names, struct lanes *lanes)
{
    SCOPED_VALUE(nest_free) struct nest nest = {0};
    spans *annotations = &lanes->of[LANE_ANNOTATION];
    uint64_t last_work = find_last_work(names, &lanes->of[LANE_OPERATOR]);
    bool has_step = false;
    VECTOR_FOR_EACH(span, annotations) {
        // The last call of step() begins one more, in which nothing runs.
        bool is_step = names->list.items[span->name].kind == NAME_STEP;
        if (is_step && has_step && last_work < span->start)
            continue;
        has_step |= is_step;
        while (nest.depth && !holds(nest.ends[nest.depth - 1], span))
            TRY(close_innermost(&nest, span->start));
        if (nest.depth == DEPTH_MAX)
            continue;
        nest.ends[nest.depth] = nest.depth ? MIN(span->end, nest.ends[nest.depth - 1]) : span->end;
        nest.depth++;
        TRY_MEMORY(vector_push(&nest.edges, (struct span){span->start, UINT64_MAX, .name = span->name}));
    }
    while (nest.depth)
        TRY(close_innermost(&nest, UINT64_MAX));
    spans old = *annotations;
    *annotations = nest.edges;
    nest.edges = old;
    return NULL;
}
