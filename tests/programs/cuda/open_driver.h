#pragma once

#include <dlfcn.h>

#include "expect.h"

/** An export of the driver, which is loaded as NVIDIA's runtime loads it: out of the global scope. */
static inline void *driver_symbol(const char *symbol)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    REQUIRE(driver);
    void *function = dlsym(driver, symbol);
    REQUIRE(function);
    return function;
}
