/* What the files of this folder share. */
#pragma once

#include "hooks/graph/graph.h"

static inline const struct graph_vendor *vendor_of(const struct call *call)
{
    return route_of(call)->hook->library->graphs;
}

static inline bool touches_memory(const struct node_work *work)
{
    return work->type == NODE_ALLOCATE || work->type == NODE_FREE || work->type == NODE_COPY;
}

/* Memory that grows. All zeros is empty. */

struct pages {
    void *data;
    size_t size;
};

/** Make room for @count items of @size. The data may move, and what is new is zero. */
bool pages_fit(struct pages *pages, size_t count, size_t size);
void pages_release(struct pages *pages);
#define SCOPED_PAGES(name) __attribute__((cleanup(pages_release))) struct pages name = {0}

/** The nodes of @graph, as an array of handles. */
bool graph_list(struct call *call, void *graph, struct pages *nodes, size_t *count);

/* The one lock, for the tables. It is never held across a call to a vendor or to the recorder. */

/** False if the holder has not let go for seconds, as after a fork. */
bool tables_lock(void);
void tables_unlock(void);

static inline size_t handle_place(const void *handle, size_t places)
{
    return (size_t)(gmt_checksum_step(0, (uintptr_t)handle) % places);
}

/* Who made a node (origins.c). */

/** That of @node, or else of the last node that did the same @work, or else that of @call. */
struct call_origin origin_of(struct call *call, void *node, const struct node_work *work);

bool bodies_of(void *conditional, void *const **bodies, unsigned *count);

/** Whether any node that allocates has been made. */
bool graphs_allocate(void);

/* A graph's outline (outline.c). */

/** An allocation, a free or a copy, or a child graph that has some. */
struct entry {
    void *node;
    struct node_work work;
    struct call_origin origin;
    uint32_t within; // How many entries follow that belong to this child.
    uint32_t turn;   // When it runs, from 0.
    uint32_t runner; // The entry whose turn is this one's place. Only an executable graph sets it.
    bool is_disabled, is_written;
};

/**
 * The entries are in an order that depends only on the graph's shape, as the vendors' updates pair nodes. So
 * an update leaves each in its place.
 */
struct outline {
    struct pages entries;
    uint32_t count;
    bool has_hidden_work; // A conditional node may have copies.
};

/** On failure the @outline is empty. */
bool outline_read(struct call *call, void *graph, struct outline *outline);

static inline struct entry *entry_at(const struct outline *outline, uint32_t place)
{
    return (struct entry *)outline->entries.data + place;
}

/* Executable graphs (executables.c). The program keeps a change to one apart from its other uses. */

struct executable {
    void *handle;
    struct executable *next;
    struct outline outline;
    definition id;
    uint32_t last_found;   // Programs tend to set nodes in order.
    uint64_t allocated;    // By all its nodes together.
    struct device *device; // Of its blocks, if that is one.
    bool spans_devices;    // They are on several.
    bool is_read;          // Otherwise nothing is known of what it does.
    bool frees_on_launch;
    _Atomic bool has_run;
    _Atomic bool is_written; // The trace has every entry as it is now.
};

/** A blank one for @handle, which must have none. NULL if there is no room. */
struct executable *executable_add(void *handle);
struct executable *executable_find(const void *handle);

/** Take it out of the table, tell the trace that it is gone, and free it. */
void executable_remove(const void *handle);
