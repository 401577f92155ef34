/* What the hooks on libtorch_cpu share. */
#pragma once

#include "hooks/route.h"
#include "preload/framework.h"

enum libtorch_query {
    LIBTORCH_THREAD_ID,
    LIBTORCH_ADD_CALLBACK,
    LIBTORCH_REMOVE_CALLBACK,
    LIBTORCH_RANGE_NAME,
};

extern HIDDEN struct library libtorch;

/** The function @query of the copy that @route leads to, or NULL. */
static inline void *libtorch_function(struct route route, enum libtorch_query query)
{
    return route.instance ? route.instance->queries[query] : NULL;
}

/** From now on, stacks say where in PyTorch's passes and modules their thread is. */
void torch_follow_places(void);

/** Where the calling thread is. */
void torch_locate(struct framework_place *place);
