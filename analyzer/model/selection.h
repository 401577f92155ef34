/* The part of a trace that the user asked about. */
#pragma once

#include "analyzer/model/trace.h"

#define SELECT_ANY (-1)

/** Reserved is what the driver handed out, and allocated is what the program uses. They are never added. */
enum view {
    VIEW_ALLOCATED,
    VIEW_RESERVED,
    VIEW_COUNT,
};
#define VIEW_BIT(view) (1u << (view))

struct selection {
    int32_t device; // A place in trace->devices, or SELECT_ANY.
    int64_t pid, rank;
    unsigned memory; // MEMORY_BIT()s.
    enum view view;
};

#define SELECTION_DEFAULT \
    ((struct selection){SELECT_ANY, SELECT_ANY, SELECT_ANY, MEMORY_ON_GPU, VIEW_ALLOCATED})

static inline bool selection_has_process(const struct selection *selection, const struct process *process)
{
    return (selection->pid == SELECT_ANY || selection->pid == process->pid) &&
           (selection->rank == SELECT_ANY || selection->rank == process->rank);
}

static inline bool selection_has_device(const struct selection *selection, int32_t device)
{
    return selection->device == SELECT_ANY || selection->device == device;
}

static inline const char *view_name(enum view view)
{
    return view == VIEW_RESERVED ? "reserved" : "allocated";
}
