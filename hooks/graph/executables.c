/* The executable graphs that exist, by their handles. */
#include "hooks/graph/model.h"
#include "preload/system.h"

#define CHAINS 1021
#define BATCH 512

static struct executable *chains[CHAINS], *unused;

static struct executable **link_to(const void *handle)
{
    struct executable **link = &chains[handle_place(handle, CHAINS)];
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

static void set_aside(struct executable *executable)
{
    executable->next = unused;
    unused = executable;
}

struct executable *executable_add(void *handle)
{
    if (!tables_lock())
        return NULL;
    struct executable *batch = unused ? NULL : pages_allocate(BATCH * sizeof *batch);
    for (size_t i = 0; batch && i < BATCH; i++)
        set_aside(&batch[i]);
    struct executable *executable = unused;
    if (executable) {
        unused = executable->next;
        *executable = (struct executable){.handle = handle};
        *link_to(handle) = executable;
    }
    tables_unlock();
    return executable;
}

struct executable *executable_find(const void *handle)
{
    if (!tables_lock())
        return NULL;
    struct executable *executable = *link_to(handle);
    tables_unlock();
    return executable;
}

void executable_remove(const void *handle)
{
    if (!tables_lock())
        return;
    struct executable **link = link_to(handle), *executable = *link;
    struct pages entries = {0};
    definition id = 0;
    if (executable) {
        *link = executable->next;
        entries = executable->outline.entries;
        id = executable->id;
        set_aside(executable);
    }
    tables_unlock();
    pages_release(&entries);
    recorder_end_graph(&id);
}
