/* The just-in-time compiler and linker. They take any input, and what they make is an image of no code. */
#include <stdlib.h>
#include <unistd.h>

#include "mock/cuda/driver/code.h"

// A real driver turns this down, so it can never run in the place of a kernel.
#define LINKED_IMAGE "gpumemtrace mock: no code"

struct linker {
    char image[sizeof LINKED_IMAGE];
    bool is_complete;
};

static void empty_log(unsigned count, const CUjit_option *options, void **values, CUjit_option buffer,
                      CUjit_option size)
{
    char *text = NULL;
    void **room = NULL;
    for (unsigned index = 0; index < count; index++) {
        if (options[index] == buffer)
            text = values[index];
        else if (options[index] == size)
            room = &values[index];
    }
    if (text && room && *room)
        *text = '\0';
    if (room)
        *room = NULL;
}

CUresult jit_answer(unsigned count, const CUjit_option *options, void **values)
{
    if (count && (!options || !values))
        return CUDA_ERROR_INVALID_VALUE;
    empty_log(count, options, values, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES);
    empty_log(count, options, values, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
    for (unsigned index = 0; index < count; index++) {
        if (options[index] == CU_JIT_WALL_TIME)
            values[index] = NULL;
    }
    return CUDA_SUCCESS;
}

CUresult cuLinkCreate_v2(unsigned count, CUjit_option *options, void **values, CUlinkState *linker)
{
    TRY(driver_check_initialized());
    TRY(linker ? jit_answer(count, options, values) : CUDA_ERROR_INVALID_VALUE);
    *linker = malloc(sizeof **linker);
    if (!*linker)
        return CUDA_ERROR_OUT_OF_MEMORY;
    **linker = (struct linker){.image = LINKED_IMAGE};
    return CUDA_SUCCESS;
}

CUresult cuLinkAddData_v2(CUlinkState linker, CUjitInputType type, void *data, size_t size,
                          UNUSED const char *name, unsigned count, CUjit_option *options, void **values)
{
    if (!linker)
        return CUDA_ERROR_INVALID_HANDLE;
    return data && size && type < CU_JIT_NUM_INPUT_TYPES ? jit_answer(count, options, values)
                                                         : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLinkAddFile_v2(CUlinkState linker, CUjitInputType type, const char *path, unsigned count,
                          CUjit_option *options, void **values)
{
    if (path && access(path, R_OK))
        return CUDA_ERROR_FILE_NOT_FOUND;
    return cuLinkAddData_v2(linker, type, (void *)path, 1, path, count, options, values);
}

CUresult cuLinkCreate(unsigned count, CUjit_option *options, void **values, CUlinkState *linker)
{
    return cuLinkCreate_v2(count, options, values, linker);
}

CUresult cuLinkAddData(CUlinkState linker, CUjitInputType type, void *data, size_t size, const char *name,
                       unsigned count, CUjit_option *options, void **values)
{
    return cuLinkAddData_v2(linker, type, data, size, name, count, options, values);
}

CUresult cuLinkAddFile(CUlinkState linker, CUjitInputType type, const char *path, unsigned count,
                       CUjit_option *options, void **values)
{
    return cuLinkAddFile_v2(linker, type, path, count, options, values);
}

CUresult cuLinkComplete(CUlinkState linker, void **image, size_t *size)
{
    if (!linker || linker->is_complete)
        return CUDA_ERROR_INVALID_HANDLE;
    if (!image)
        return CUDA_ERROR_INVALID_VALUE;
    linker->is_complete = true;
    *image = linker->image;
    if (size)
        *size = sizeof linker->image;
    return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState linker)
{
    if (!linker)
        return CUDA_ERROR_INVALID_HANDLE;
    free(linker);
    return CUDA_SUCCESS;
}
