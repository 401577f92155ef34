/* The code that these programs load, and the costs that tests/e2e/hooks/test_overheads.py gives the mock. */
#pragma once

#include <cuda.h>

#include "cases.h"

#define KIB 1024LL
#define MIB (1024 * KIB)

#define MODULE_BYTES (3 * MIB)
#define KERNEL_BYTES (96 * KIB)
#define STREAM_BYTES (560 * KIB)
#define NODE_BYTES (2 * KIB)
#define HEAP_SLACK_BYTES (2 * MIB)
#define STACKS_PER_KIB (264 * MIB) // On an H100.

// The mock takes any other name to be a kernel without local memory.
static const char ptx[] = ".version 8.0\n.target sm_80\n.address_size 64\n"
                          ".visible .entry deep() { .local .align 16 .b8 __local_depot0[4096]; ret; }\n"
                          ".visible .entry deeper() { .local .align 16 .b8 __local_depot1[6144]; ret; }\n";
static const char ptx_with_malloc[] = ".version 8.0\n.target sm_80\n.address_size 64\n"
                                      ".extern .func (.param .b64 result) malloc (.param .b64 size);\n";

#define LAUNCH(function, stream) \
    cuLaunchKernel((CUfunction)(function), 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL)

static inline CUcontext use_primary(void)
{
    CUcontext context = NULL;
    REQUIRE(!cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0) && !cuCtxSetCurrent(context));
    return context;
}

static inline CUlibrary new_library(const char *text)
{
    CUlibrary library = NULL;
    REQUIRE(!cuLibraryLoadData(&library, text, NULL, NULL, 0, NULL, NULL, 0));
    return library;
}

static inline CUkernel kernel_of(CUlibrary library, const char *name)
{
    CUkernel kernel = NULL;
    REQUIRE(!cuLibraryGetKernel(&kernel, library, name));
    return kernel;
}

static inline CUkernel numbered_kernel(CUlibrary library, int number)
{
    char name[32];
    snprintf(name, sizeof name, "kernel_%d", number);
    return kernel_of(library, name);
}
