/* What each tensor of a trace turned out to be, at a byte a tensor. query/roles.h writes and reads this. */
#pragma once

#include "analyzer/base/map.h"
#include "analyzer/base/vector.h"

typedef VECTOR(uint8_t) role_list; // Of a process's tensors, in the order of their allocation.

struct fates {
    VECTOR(role_list) roles; // By process.
    struct map modules;      // By process and place in its list, where the module is not that of the stack.
    bool are_known;
};

static inline void fates_free(struct fates *fates)
{
    VECTOR_FOR_EACH(roles, &fates->roles)
        vector_free(roles);
    vector_free(&fates->roles);
    map_free(&fates->modules);
}
