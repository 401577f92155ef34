/*
 * Reading a graph through the vendor's queries. Nodes run in the order in which they were made, except that
 * each waits for those that it depends on.
 */
#include "hooks/graph/model.h"

#define DEPTH_MAX 32 // Of graphs within graphs.

struct vertex {
    struct node_work work;
    uint32_t first_edge, edge_count;   // Its dependencies, in `edges`.
    uint32_t first_entry, entry_count; // What it gave the outline.
    uint32_t next_edge, caller;        // For the search that is going on.
    uint32_t finished;                 // The vertex that this search finished with in this one's place.
    bool is_needed;                    // Another depends on it.
    bool is_met;
};

/** One graph, without those within it. */
struct level {
    struct pages nodes, vertices, edges;
    size_t count;
    uint32_t finished_count;
};

static void level_release(struct level *level)
{
    pages_release(&level->nodes);
    pages_release(&level->vertices);
    pages_release(&level->edges);
}

static void *node_at(const struct level *level, size_t place)
{
    return ((void **)level->nodes.data)[place];
}

static struct vertex *vertex_at(const struct level *level, size_t place)
{
    return (struct vertex *)level->vertices.data + place;
}

bool graph_list(struct call *call, void *graph, struct pages *nodes, size_t *count)
{
    *count = 0;
    if (!vendor_of(call)->nodes(call, graph, NULL, count) || !pages_fit(nodes, *count, sizeof(void *)))
        return false;
    size_t listed = *count;
    return !listed || (vendor_of(call)->nodes(call, graph, nodes->data, &listed) && listed == *count);
}

/** Vertices are made only once a node has work, so a graph of kernels touches no memory for them. */
static bool read_work(struct call *call, struct level *level)
{
    for (size_t i = 0; i < level->count; i++) {
        struct node_work work = {0};
        if (!vendor_of(call)->work(call, node_at(level, i), &work))
            return false;
        if (work.type == NODE_OTHER)
            continue;
        if (!pages_fit(&level->vertices, level->count, sizeof(struct vertex)))
            return false;
        vertex_at(level, i)->work = work;
    }
    return true;
}

/** The slot of @index that has the place of @node plus one, or else an empty one. Half of them are empty. */
static uint32_t *slot_of(const struct level *level, uint32_t *index, const void *node)
{
    size_t slots = 2 * level->count, slot = handle_place(node, slots);
    while (index[slot] && node_at(level, index[slot] - 1) != node)
        slot = (slot + 1) % slots;
    return &index[slot];
}

static bool read_edges(struct call *call, struct level *level)
{
    SCOPED_PAGES(index);
    SCOPED_PAGES(listed);
    if (!pages_fit(&index, 2 * level->count, sizeof(uint32_t)))
        return false;
    for (uint32_t i = 0; i < level->count; i++)
        *slot_of(level, index.data, node_at(level, i)) = i + 1;

    uint32_t total = 0;
    for (size_t i = 0; i < level->count; i++) {
        size_t count = 0;
        if (!vendor_of(call)->dependencies(call, node_at(level, i), NULL, &count) ||
            !pages_fit(&listed, count, 2 * sizeof(void *)) ||
            !pages_fit(&level->edges, total + count, sizeof(uint32_t)))
            return false;
        size_t given = count;
        if (count &&
            (!vendor_of(call)->dependencies(call, node_at(level, i), listed.data, &given) || given != count))
            return false;
        vertex_at(level, i)->first_edge = total;
        vertex_at(level, i)->edge_count = (uint32_t)count;
        for (size_t edge = 0; edge < count; edge++) {
            uint32_t found = *slot_of(level, index.data, ((void **)listed.data)[edge]);
            if (!found)
                return false;
            ((uint32_t *)level->edges.data)[total++] = found - 1;
            vertex_at(level, found - 1)->is_needed = true;
        }
    }
    return true;
}

/** Depth first, without recursion: a captured chain is deeper than any stack. */
static void search_from(struct level *level, uint32_t start)
{
    vertex_at(level, start)->is_met = true;
    for (uint32_t place = start;;) {
        struct vertex *vertex = vertex_at(level, place);
        if (vertex->next_edge < vertex->edge_count) {
            uint32_t next = ((uint32_t *)level->edges.data)[vertex->first_edge + vertex->next_edge++];
            if (!vertex_at(level, next)->is_met) {
                vertex_at(level, next)->is_met = true;
                vertex_at(level, next)->caller = place;
                place = next;
            }
            continue;
        }
        vertex_at(level, level->finished_count++)->finished = place;
        if (place == start)
            return;
        place = vertex->caller;
    }
}

/** List every vertex after its dependencies, starting from each in turn or only from the last ones. */
static void search(struct level *level, bool from_ends)
{
    level->finished_count = 0;
    for (size_t i = 0; i < level->count; i++) {
        vertex_at(level, i)->is_met = false;
        vertex_at(level, i)->next_edge = 0;
    }
    for (uint32_t i = 0; i < level->count; i++)
        if (!vertex_at(level, i)->is_met && !(from_ends && vertex_at(level, i)->is_needed))
            search_from(level, i);
}

// NOLINTBEGIN(misc-no-recursion): to DEPTH_MAX
static bool read_level(struct call *call, void *graph, struct outline *outline, unsigned depth);

/** Only the device knows how often a body runs. */
static void read_conditional(struct call *call, void *node, struct outline *outline, unsigned depth)
{
    void *const *bodies;
    unsigned count = 0;
    uint32_t before = outline->count;
    bool is_plain = bodies_of(node, &bodies, &count);
    for (unsigned i = 0; is_plain && i < count; i++)
        is_plain = read_level(call, bodies[i], outline, depth + 1) && outline->count == before;
    outline->count = before;
    outline->has_hidden_work |= !is_plain;
}

/** Append the entries of one node, with their turns counted from 0. */
static bool read_node(struct call *call, void *node, const struct node_work *work, struct outline *outline,
                      unsigned depth)
{
    if (work->type == NODE_CONDITIONAL)
        read_conditional(call, node, outline, depth);
    if (work->type == NODE_CONDITIONAL || work->type == NODE_OTHER)
        return true;
    uint32_t place = outline->count++;
    if (!pages_fit(&outline->entries, outline->count, sizeof(struct entry)))
        return false;
    *entry_at(outline, place) = (struct entry){.node = node, .work = *work};
    if (work->type != NODE_CHILD) {
        entry_at(outline, place)->origin = origin_of(call, node, work);
        return true;
    }
    if (!read_level(call, work->child, outline, depth + 1))
        return false;
    struct entry *child = entry_at(outline, place);
    child->turn = child->within = outline->count - place - 1;
    outline->count -= !child->within;
    return true;
}

static bool read_level(struct call *call, void *graph, struct outline *outline, unsigned depth)
{
    __attribute__((cleanup(level_release))) struct level level = {0};
    if (depth == DEPTH_MAX || !graph_list(call, graph, &level.nodes, &level.count) ||
        !read_work(call, &level))
        return false;
    if (!level.vertices.data)
        return true;
    if (!read_edges(call, &level))
        return false;

    search(&level, true);
    for (size_t i = 0; i < level.finished_count; i++) {
        uint32_t place = vertex_at(&level, i)->finished;
        struct vertex *vertex = vertex_at(&level, place);
        vertex->first_entry = outline->count;
        if (!read_node(call, node_at(&level, place), &vertex->work, outline, depth))
            return false;
        vertex->entry_count = outline->count - vertex->first_entry;
    }

    search(&level, false);
    for (uint32_t i = 0, turns = 0; i < level.finished_count; i++) {
        const struct vertex *vertex = vertex_at(&level, vertex_at(&level, i)->finished);
        for (uint32_t entry = 0; entry < vertex->entry_count; entry++)
            entry_at(outline, vertex->first_entry + entry)->turn += turns;
        turns += vertex->entry_count;
    }
    return true;
}
// NOLINTEND(misc-no-recursion)

bool outline_read(struct call *call, void *graph, struct outline *outline)
{
    *outline = (struct outline){0};
    bool is_read = read_level(call, graph, outline, 0);
    if (!is_read)
        outline->count = 0;
    if (!outline->count)
        pages_release(&outline->entries);
    return is_read;
}
