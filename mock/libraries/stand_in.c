#include "mock/libraries/stand_in.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "mock/machine.h"
#include "mock/refusal.h"

long refuse(const char *what)
{
    mock_refuse(what, NULL);
    return stand_in.unsupported;
}

long status_of(bool valid)
{
    return valid ? 0 : stand_in.invalid;
}

const char *status_text(int status)
{
    if (status == stand_in.unsupported)
        return "not supported by the mock GPU";
    return status == 0                  ? "success"
           : status == stand_in.invalid ? "invalid argument"
                                        : "failed on the mock GPU";
}

bool give_bytes(void *result, const void *value, size_t size)
{
    if (result)
        memcpy(result, value, size);
    return result;
}

bool give_int(void *result, int value)
{
    return give_bytes(result, &value, sizeof value);
}

bool give_size(void *result, uint64_t value)
{
    return give_bytes(result, &value, sizeof value);
}

bool give_pointer(void *result, const void *value)
{
    return give_bytes(result, (const void *)&value, sizeof value);
}

bool give_sized_handle(void *result, size_t size)
{
    void *handle = result ? calloc(1, size) : NULL;
    return handle && give_pointer(result, handle);
}

bool give_handle(void *result)
{
    return give_sized_handle(result, sizeof(struct handle));
}

bool destroy_handle(void *handle)
{
    free(handle);
    return true;
}

int version_number(int major_weight)
{
    return stand_in.major * major_weight + stand_in.minor * 100 + stand_in.patch;
}

bool give_version(void *result, int major_weight)
{
    return give_int(result, version_number(major_weight));
}

bool give_version_part(int part, void *result)
{
    const int parts[] = {stand_in.major, stand_in.minor, stand_in.patch};
    return part >= 0 && part < 3 && give_int(result, parts[part]);
}

bool remember(void *handle, enum setting setting, void *value)
{
    if (handle)
        ((struct handle *)handle)->settings[setting] = value;
    return handle;
}

int setting_of(const void *handle, enum setting setting)
{
    return handle ? INT(((const struct handle *)handle)->settings[setting]) : 0;
}

bool recall_int(const void *handle, enum setting setting, void *result)
{
    return handle && give_int(result, setting_of(handle, setting));
}

bool recall_pointer(const void *handle, enum setting setting, void *result)
{
    return handle && give_pointer(result, ((const struct handle *)handle)->settings[setting]);
}

bool zero(void *result, int64_t count, size_t item_size)
{
    if (result && count > 0)
        memset(result, 0, (size_t)count * item_size);
    return count >= 0;
}

bool give_pivots(const void *handle, void *pivots, int64_t count)
{
    void *stream;
    if (!recall_pointer(handle, SETTING_STREAM, (void *)&stream) || count < 0)
        return false;
    return !pivots || !count ||
           !DRIVER(cuMemsetD32Async, void *, unsigned, size_t, void *)(pivots, 1, count, stream);
}

size_t data_type_size(int type)
{
    static const unsigned char sizes[] = {4, 8, 2, 1, 8, 16, 4, 2, 1, 2, 4, 8, 4, 8, 2, 4};
    return (size_t)type < sizeof sizes ? sizes[type] : 1;
}

static int no_driver(void)
{
    return 3; // CUDA_ERROR_NOT_INITIALIZED
}

void *driver_function(const char *name)
{
    static void *_Atomic driver;
    if (!driver)
        driver = dlopen("libcuda.so.1", RTLD_NOW);
    void *function = driver ? dlsym(driver, name) : NULL;
    return function ? function : (void *)no_driver;
}

bool driver_enter(void)
{
    void *context;
    if (DRIVER(cuInit, unsigned)(0) || DRIVER(cuCtxGetCurrent, void **)(&context))
        return false;
    return context || !(DRIVER(cuDevicePrimaryCtxRetain, void **, int)(&context, 0) ||
                        DRIVER(cuCtxSetCurrent, void *)(context));
}

void *device_allocate(size_t count, size_t item_size)
{
    void *address;
    size_t size;
    bool failed = !count || __builtin_mul_overflow(count, item_size, &size) || !driver_enter() ||
                  DRIVER(cuMemAlloc_v2, void **, size_t)(&address, size);
    return failed ? NULL : address;
}

bool device_free(void *address)
{
    return !address || (driver_enter() && !DRIVER(cuMemFree_v2, void *)(address));
}

long create_owning_handle(struct owning_handle **result, const size_t sizes[MOST_HANDLE_BLOCKS], long no_room)
{
    if (!give_sized_handle((void *)result, sizeof **result))
        return stand_in.invalid;
    for (int index = 0; index < MOST_HANDLE_BLOCKS && sizes[index] && mock_handles_allocate(); index++) {
        (*result)->blocks[index] = device_allocate(sizes[index], 1);
        if (!(*result)->blocks[index]) {
            destroy_owning_handle(*result);
            *result = NULL;
            return no_room;
        }
    }
    return 0;
}

long destroy_owning_handle(struct owning_handle *handle)
{
    for (int index = 0; handle && index < MOST_HANDLE_BLOCKS; index++)
        device_free(handle->blocks[index]); // It fails where the context has gone first, and taken the block.
    return status_of(destroy_handle(handle));
}
