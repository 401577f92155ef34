/* Changes to an executable graph. They reach the trace ahead of its next launch. */
#include "hooks/graph/model.h"

static struct executable *changed_by(struct call *call, int status, void *handle)
{
    struct executable *executable = status || call->silent ? NULL : executable_find(handle);
    // No update changes the type of a node, so a graph of kernels stays one.
    return executable && executable->is_read && executable->outline.count ? executable : NULL;
}

static struct entry *find_entry(struct executable *executable, const void *node)
{
    const struct outline *outline = &executable->outline;
    for (uint32_t i = 0; i < outline->count; i++) {
        uint32_t place = (executable->last_found + i) % outline->count;
        if (entry_at(outline, place)->node == node)
            return entry_at(outline, executable->last_found = place);
    }
    return NULL;
}

static bool is_same(const struct node_work *left, const struct node_work *right)
{
    return left->type == right->type && left->memory == right->memory && left->device == right->device &&
           left->address == right->address && left->source == right->source && left->size == right->size &&
           left->sides == right->sides && left->estimated == right->estimated;
}

static void set_entry(struct executable *executable, struct entry *entry, const struct node_work *work,
                      struct call_origin origin)
{
    if (is_same(&entry->work, work) && entry->origin.stack == origin.stack && entry->origin.api == origin.api)
        return;
    if (work->type == NODE_ALLOCATE)
        executable->allocated += work->size - entry->work.size;
    entry->work = *work;
    entry->origin = origin;
    executable->is_written = entry->is_written = false;
}

/** Give the @count entries from @first the work of @graph. They keep their handles, turns and switches. */
static void take_over(struct call *call, struct executable *executable, struct entry *first, uint32_t count,
                      void *graph)
{
    struct outline fresh;
    executable->is_read = outline_read(call, graph, &fresh) && fresh.count == count;
    for (uint32_t i = 0; executable->is_read && i < count; i++) {
        const struct entry *entry = entry_at(&fresh, i);
        executable->is_read = entry->work.type == first[i].work.type && entry->within == first[i].within;
        set_entry(executable, &first[i], &entry->work, entry->origin);
    }
    pages_release(&fresh.entries);
}

int graph_updated(struct call *call, int status, void *handle, void *graph)
{
    KEEP_ERRNO;
    struct executable *executable = changed_by(call, status, handle);
    if (executable)
        take_over(call, executable, entry_at(&executable->outline, 0), executable->outline.count, graph);
    return status;
}

void graph_node_set(struct call *call, void *handle, void *node, const struct node_work *work)
{
    KEEP_ERRNO;
    struct executable *executable = changed_by(call, 0, handle);
    struct entry *entry = executable ? find_entry(executable, node) : NULL;
    if (!entry || entry->work.type != work->type)
        return;
    if (work->type == NODE_CHILD)
        take_over(call, executable, entry + 1, entry->within, work->child);
    else
        set_entry(executable, entry, work, entry->origin);
}

int graph_node_enabled(struct call *call, int status, void *handle, void *node, bool is_enabled)
{
    KEEP_ERRNO;
    struct executable *executable = changed_by(call, status, handle);
    struct entry *entry = executable ? find_entry(executable, node) : NULL;
    if (entry && entry->is_disabled == is_enabled) {
        entry->is_disabled = !is_enabled;
        executable->is_written = entry->is_written = false;
    }
    return status;
}
