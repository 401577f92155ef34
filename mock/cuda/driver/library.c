/* Libraries, and the kernels and variables in them. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mock/cuda/driver/code.h"
#include "mock/cuda/driver/heap.h"
#include "mock/refusal.h"

// A variable in an image that was not read gets this much untouched address space.
enum {
    VARIABLE_ROOM = 64 << 20
};

CUresult cuLibraryUnload(CUlibrary library)
{
    if (!library)
        return CUDA_ERROR_INVALID_VALUE;
    for (CUkernel kernel; (kernel = library->kernels); free(kernel)) {
        library->kernels = kernel->next;
        for (CUfunction function; (function = kernel->functions); free(function))
            kernel->functions = function->next;
        free(kernel->parameters);
        loadings_end(kernel->loadings);
    }
    loadings_end(library->loadings);
    for (struct variable *variable; (variable = library->variables); free(variable)) {
        library->variables = variable->next;
        for (CUdevice device = 0; device < MOCK_MAX_GPUS; device++) {
            if (variable->copies[device].start)
                heap_free(variable->copies[device].start);
        }
        free(variable->initial);
    }
    free(library);
    return CUDA_SUCCESS;
}

static CUresult load(CUlibrary *result, const void *image, size_t size)
{
    TRY(driver_check_initialized());
    if (!result || !image)
        return CUDA_ERROR_INVALID_VALUE;
    CUlibrary library = calloc(1, sizeof *library);
    if (!library)
        return CUDA_ERROR_OUT_OF_MEMORY;
    for (CUdevice device = 0; device < MOCK_MAX_GPUS; device++)
        library->modules[device] = (struct module){library, device};
    CUresult status = image_read(library, image, size);
    if (status)
        cuLibraryUnload(library);
    else
        *result = library;
    return status;
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *options, void **values,
                           unsigned count, UNUSED CUlibraryOption *library_options,
                           UNUSED void **library_values, UNUSED unsigned library_count)
{
    TRY(jit_answer(count, options, values));
    return load(library, image, SIZE_MAX);
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, CUjit_option *options, void **values,
                               unsigned count, UNUSED CUlibraryOption *library_options,
                               UNUSED void **library_values, UNUSED unsigned library_count)
{
    TRY(path ? jit_answer(count, options, values) : CUDA_ERROR_INVALID_VALUE);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return CUDA_ERROR_FILE_NOT_FOUND;
    struct stat facts;
    size_t size = fstat(file, &facts) ? 0 : (size_t)facts.st_size;
    void *image = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (image == MAP_FAILED)
        return CUDA_ERROR_INVALID_IMAGE;
    CUresult status = load(library, image, size);
    munmap(image, size);
    return status;
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library)
{
    CUcontext context;
    TRY(context_current(&context));
    if (!module || !library)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(library_load(library, context));
    *module = &library->modules[context->device];
    return CUDA_SUCCESS;
}

unsigned library_resets(CUlibrary library, CUdevice device)
{
    return library->own_module ? 0 : context_resets(device);
}

CUkernel library_add_kernel(CUlibrary library, const char *name)
{
    size_t name_size = strlen(name) + 1;
    CUkernel kernel = malloc(sizeof *kernel + name_size);
    if (!kernel)
        return NULL;
    *kernel = (struct kernel){.kind = HANDLE_KERNEL, .next = library->kernels, .library = library};
    memcpy(kernel->name, name, name_size);
    return library->kernels = kernel;
}

// What was read may be for another architecture, whose kernels and variables are not quite the same.
CUresult cuLibraryGetKernel(CUkernel *result, CUlibrary library, const char *name)
{
    if (!result || !library || !name)
        return CUDA_ERROR_INVALID_VALUE;
    LOCK_SCOPE();
    CUkernel kernel = library->kernels;
    while (kernel && strcmp(kernel->name, name) != 0)
        kernel = kernel->next;
    if (!kernel && library->exact)
        return CUDA_ERROR_NOT_FOUND;
    *result = kernel ? kernel : library_add_kernel(library, name);
    return *result ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult list_kernels(CUlibrary library, CUkernel *kernels, unsigned room, unsigned *count)
{
    if (!library || !count)
        return CUDA_ERROR_INVALID_VALUE;
    if (!library->listed) {
        mock_refuse("a list of the kernels in PTX or compressed code", "load a cubin that is not compressed");
        return CUDA_ERROR_NOT_SUPPORTED;
    }
    LOCK_SCOPE();
    *count = 0;
    for (CUkernel kernel = library->kernels; kernel; kernel = kernel->next) {
        if (kernel->described && (*count)++ < room)
            kernels[*count - 1] = kernel;
    }
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernelCount(unsigned *count, CUlibrary library)
{
    return list_kernels(library, NULL, 0, count);
}

CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned room, CUlibrary library)
{
    unsigned count;
    return kernels ? list_kernels(library, kernels, room, &count) : CUDA_ERROR_INVALID_VALUE;
}

struct variable *library_add_variable(CUlibrary library, const char *name, size_t size, bool managed)
{
    size_t name_size = strlen(name) + 1;
    struct variable *variable = malloc(sizeof *variable + name_size);
    if (!variable)
        return NULL;
    *variable = (struct variable){.next = library->variables, .size = size, .managed = managed};
    memcpy(variable->name, name, name_size);
    return library->variables = variable;
}

/** A variable is outside the books. A managed one outlives a reset, since the host holds its address. */
static char *place_variable(CUlibrary library, struct variable *variable, CUdevice device)
{
    __typeof__(&*variable->copies) copy = &variable->copies[variable->managed ? 0 : device];
    unsigned resets = variable->managed ? 0 : library_resets(library, device);
    if (copy->start && copy->resets == resets)
        return copy->start;
    struct region region = {.size = variable->size ? variable->size : 1,
                            .kind = variable->managed ? MEMORY_MANAGED : MEMORY_DEVICE,
                            .device = device,
                            .origin = FROM_MODULE};
    if (!copy->start && !heap_allocate(&region))
        return NULL;
    copy->start = copy->start ? copy->start : region.start;
    copy->resets = resets;
    if (variable->initial)
        memcpy(copy->start, variable->initial, variable->size);
    else
        memory_clear(copy->start, variable->size);
    return copy->start;
}

CUresult library_variable(CUlibrary library, CUdevice device, const char *name, bool managed,
                          CUdeviceptr *address, size_t *size)
{
    if (!library || !name || (!address && !size))
        return CUDA_ERROR_INVALID_VALUE;
    LOCK_SCOPE();
    struct variable *variable = library->variables;
    while (variable && strcmp(variable->name, name) != 0)
        variable = variable->next;
    if (variable ? managed && !variable->managed : library->exact)
        return CUDA_ERROR_NOT_FOUND;
    if (!variable)
        variable = library_add_variable(library, name, VARIABLE_ROOM, managed);
    char *start = variable ? place_variable(library, variable, device) : NULL;
    if (!start)
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (address)
        *address = as_address(start);
    if (size)
        *size = variable->size;
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name)
{
    CUmodule module;
    TRY(cuLibraryGetModule(&module, library));
    return library_variable(library, module->device, name, false, address, size);
}

CUresult cuLibraryGetManaged(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name)
{
    return library_variable(library, 0, name, true, address, size);
}
