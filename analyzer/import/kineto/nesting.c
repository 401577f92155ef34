#include "analyzer/import/kineto/nesting.h"

#include <sys/param.h>

const struct level *nesting_top(const struct nesting *nesting)
{
    static const struct level none = {.end = UINT64_MAX, .first_end = UINT64_MAX};
    return nesting->levels.count ? &nesting->levels.items[nesting->levels.count - 1] : &none;
}

/** There must be room. */
static void put_on_top(struct nesting *nesting, struct level level, const struct span_names *names)
{
    const struct level *outer = nesting_top(nesting);
    enum name_kind kind = names->list.items[level.path.name].kind;
    bool is_node = level.path.lane == LANE_OPERATOR && (kind == NAME_NODE || kind == NAME_ENGINE);
    level.number = 0;
    level.first_end = MIN(level.end, outer->first_end);
    level.nodes = outer->nodes + is_node;
    level.in_operator = !is_node && (outer->in_operator || level.path.lane == LANE_OPERATOR);
    level.in_call_stack = outer->in_call_stack || level.path.lane == LANE_CALL_STACK;
    level.in_forward = !is_node && (outer->in_forward || level.is_forward);
    nesting->levels.items[nesting->levels.count++] = level;
}

void nesting_advance(struct nesting *nesting, uint64_t time, const struct span_names *names)
{
    // Mostly these are the innermost, but a span can outlast the function that began it.
    size_t count = nesting->levels.count;
    while (nesting_top(nesting)->first_end < time)
        nesting->levels.count--;
    for (size_t i = nesting->levels.count; i < count; i++)
        if (nesting->levels.items[i].end >= time)
            put_on_top(nesting, nesting->levels.items[i], names);
}

struct error *nesting_open(struct nesting *nesting, struct level level, const struct span_names *names)
{
    if (nesting->levels.count == PATH_DEPTH_MAX)
        return NULL;
    TRY_MEMORY(vector_reserve(&nesting->levels, nesting->levels.count + 1));
    put_on_top(nesting, level, names);
    return NULL;
}

struct error *nesting_path(struct nesting *nesting, struct paths *paths, uint32_t *number)
{
    struct level *levels = nesting->levels.items;
    size_t known = nesting->levels.count;
    while (known && !levels[known - 1].number)
        known--;
    for (; known < nesting->levels.count; known++) {
        levels[known].path.parent = known ? levels[known - 1].number : 0;
        TRY(paths_add(paths, levels[known].path, &levels[known].number));
    }
    *number = nesting_top(nesting)->number;
    return NULL;
}

unsigned nesting_phase(const struct nesting *nesting)
{
    const struct level *top = nesting_top(nesting);
    unsigned phase = (top->nodes ? PHASE_BACKWARD : 0) | (top->in_forward ? PHASE_FORWARD : 0);
    return phase || !nesting->updates ? phase : PHASE_UPDATE;
}

void nesting_free(struct nesting *nesting)
{
    vector_free(&nesting->levels);
    vector_free(&nesting->annotations);
}
