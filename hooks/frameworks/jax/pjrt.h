/*
 * What we use of PJRT's C interface, xla/pjrt/c/pjrt_c_api.h. Within one major version its table and its
 * arguments only grow at their ends.
 */
#pragma once

#include <stddef.h>

#define PJRT_MAJOR 0
#define PJRT_MINOR_OLDEST 40

/** Each takes its arguments in a struct, and returns an error or NULL. */
typedef void *pjrt_function(void *arguments);

enum pjrt_entry {
    PJRT_ERROR_DESTROY = 0,
    PJRT_CLIENT_COMPILE = 20,
    PJRT_EXECUTABLE_DESTROY = 40,
    PJRT_EXECUTABLE_NAME = 41,
    PJRT_LOADED_DESTROY = 50,
    PJRT_LOADED_GET_EXECUTABLE = 51,
    PJRT_LOADED_EXECUTE = 55,
    PJRT_COMPILE = 89,
    PJRT_ENTRIES_MAX = 1024
};

struct pjrt_head {
    size_t size;
    void *extensions;
};

struct pjrt_api {
    struct pjrt_head head, version_head;
    int major, minor;
    pjrt_function *functions[PJRT_ENTRIES_MAX]; // As many as its size has room for.
};

/** The arguments of the functions that take one object. Those of GetExecutable and of Name add results. */
struct pjrt_object_arguments {
    struct pjrt_head head;
    void *object;
    void *result;
    size_t result_size;
    void *later[8]; // Zeros, for what a newer release may add and look at.
};

struct pjrt_execute_arguments {
    struct pjrt_head head;
    void *executable, *options, *inputs;
    size_t device_count;
};
