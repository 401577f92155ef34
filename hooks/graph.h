/* Nodes that allocate, among those that CUDA's and HIP's functions for a node of any type add. */
#pragma once

#include "hooks/hook.h"

#define GRAPH_NODE_ALLOCATES 10 // CUDA and HIP number it alike.

/** Call after the real function. Its @parameters start with the node's type. Returns @status. */
static inline int graph_note_allocation(struct call *call, int status, const void *parameters)
{
    if (!status && *(const int *)parameters == GRAPH_NODE_ALLOCATES)
        recorder_note(GMT_NOTE_GRAPH_MEMORY, call->api->text);
    return status;
}
