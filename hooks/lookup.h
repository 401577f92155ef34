/* What the review of a module's bindings shares with lookups at run time. */
#pragma once

#include "hooks/hook.h"

/** A quick test, which calls nothing: a sanitizer that is starting has yet to set up what it wraps. */
__attribute__((no_sanitize("address", "thread", "undefined"))) static inline bool
may_name_hook(const char *name)
{
    static const char prefixes[][32] = {"cu",           "hip",         "hsa",        "roctx",
                                        "_ZN3c102",     "_ZN2at14R",   "_ZN2at15s",  "_ZN5torch8autograd6",
                                        "_ZN3tsl12BFC", "TFE_Execute", "GetPjrtApi", "PyInit_memory_hook"};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        for (size_t length = 0; name[length] == prefixes[i][length];)
            if (!prefixes[i][++length])
                return true;
    return false;
}

struct hook *hook_named(const char *name);

/** Stands in for dlvsym. It is no export, since we find glibc's dlsym through the real one. */
HIDDEN void *versioned_lookup(void *handle, const char *name, const char *version);
