/* For programs that are built on one release's headers and run on another release. */
#pragma once

#include "hip_buffers.h"

#include <dlfcn.h>

/** A function that the headers may lack, which has the type of @like. NULL if the runtime lacks it too. */
#define NEWER(name, like) ((__typeof__(&(like)))dlsym(RTLD_DEFAULT, #name))
#define TWIN(name) NEWER(name##_spt, name)

/** 502 for HIP 5.2. */
static inline int hip_release(void)
{
    int version;
    REQUIRE(hipRuntimeGetVersion(&version) == hipSuccess);
    return version / 10000000 * 100 + version / 100000 % 100;
}
