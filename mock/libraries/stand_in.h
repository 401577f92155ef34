/*
 * What the stand-ins for NVIDIA's libraries are made of. Each has a table in names/, and a file here for the
 * functions that take more than a line. None computes anything: a result in device memory is left as a kernel
 * on the mock leaves it. Every other output is set, or the function refuses.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define SAME(name, as) EXPORT __typeof__(as)(name) __attribute__((alias(#as)));

/** A table takes each argument as a pointer. This reads one that is an int. */
#define INT(argument) ((int)(intptr_t)(argument))

/** What a stand-in for a compiler or a linker gives as its output. */
#define EMPTY_IMAGE "// The mock GPU of gpumemtrace compiles nothing.\n"

/** The library and release that this file stands in for. The rows are in CMakeLists.txt. */
extern const struct stand_in {
    long invalid, unsupported; // its statuses for a bad argument and for a refusal
    int major, minor, patch;
    int cuda_version;
} stand_in;

enum setting {
    SETTING_STREAM,
    SETTING_POINTER_MODE,
    SETTING_MATH_MODE,
    SETTING_ATOMICS_MODE,
    SETTING_PROCESSOR_TARGET,
    SETTING_EMULATION,
    SETTING_DETERMINISM,
    SETTING_MATRIX_TYPE,
    SETTING_FILL_MODE,
    SETTING_DIAGONAL,
    SETTING_INDEX_BASE,
    SETTING_GROUPS,
    SETTING_ON_HOST,
    SETTING_DEVICE_PADDING,
    SETTING_PINNED_PADDING,
    SETTING_BLOCK_SIZE,
    SETTING_PINNING,
    SETTING_COUNT
};

/** How every handle and descriptor starts. A setting is 0 until it is set. */
struct handle {
    void *settings[SETTING_COUNT];
};

/** Say that the mock cannot do @what, and return the library's status for that. */
long refuse(const char *what);
long status_of(bool valid);
const char *status_text(int status);

/* Each of these is false if a pointer is NULL. */
bool give_bytes(void *result, const void *value, size_t size);
bool give_int(void *result, int value);
bool give_size(void *result, uint64_t value); // also for an int64_t
bool give_pointer(void *result, const void *value);
bool give_handle(void *result);
bool give_sized_handle(void *result, size_t size);
bool give_version(void *result, int major_weight);
bool give_version_part(int part, void *result);
bool remember(void *handle, enum setting setting, void *value);
bool recall_int(const void *handle, enum setting setting, void *result);
bool recall_pointer(const void *handle, enum setting setting, void *result);

int setting_of(const void *handle, enum setting setting);
int version_number(int major_weight);
bool destroy_handle(void *handle);

/** Zero an optional output of @count items, in host memory or in the device's, which the mock lets us touch.
 */
bool zero(void *result, int64_t count, size_t item_size);

/** Fill an optional array on the device with the first row's number, 1. Programs index with it. */
bool give_pivots(const void *handle, void *pivots, int64_t count);

/** The size of a cudaDataType. */
size_t data_type_size(int type);

/** One of the driver's functions, found as NVIDIA's libraries find it, so that a tracer sees the call. */
#define DRIVER(name, ...) ((int (*)(__VA_ARGS__))driver_function(#name))
void *driver_function(const char *name);

/** Make the driver ready for this thread as the runtime would, with the first device if it has no context. */
bool driver_enter(void);

/** Device memory for @count items, in the current context. NULL for none, and on failure. */
void *device_allocate(size_t count, size_t item_size);
bool device_free(void *address);

enum {
    MOST_HANDLE_BLOCKS = 3
};

/** The handle of a library that allocates for itself. */
struct owning_handle {
    struct handle handle;
    void *blocks[MOST_HANDLE_BLOCKS];
};

/**
 * Make one, with device blocks of these @sizes if the card is a measured one, and return the library's
 * status:
 * @no_room if they do not fit. A size of 0 is no block.
 */
long create_owning_handle(struct owning_handle **result, const size_t sizes[MOST_HANDLE_BLOCKS],
                          long no_room);
long destroy_owning_handle(struct owning_handle *handle);
