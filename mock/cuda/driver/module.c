/* Modules: each is a library as one device sees it. */
#include "mock/cuda/driver/code.h"

static CUresult check_load(const CUmodule *module)
{
    CUcontext context;
    TRY(context_current(&context));
    return module ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult own(CUmodule *module, CUlibrary library)
{
    library->own_module = true;
    CUresult status = cuLibraryGetModule(module, library);
    if (status)
        cuLibraryUnload(library);
    return status;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options,
                            void **values)
{
    CUlibrary library;
    TRY(check_load(module));
    TRY(cuLibraryLoadData(&library, image, options, values, count, NULL, NULL, 0));
    return own(module, library);
}

CUresult cuModuleLoad(CUmodule *module, const char *path)
{
    CUlibrary library;
    TRY(check_load(module));
    TRY(cuLibraryLoadFromFile(&library, path, NULL, NULL, 0, NULL, NULL, 0));
    return own(module, library);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image)
{
    return cuModuleLoadData(module, image);
}

CUresult cuModuleUnload(CUmodule module)
{
    if (!module)
        return CUDA_ERROR_INVALID_HANDLE;
    return module->library->own_module ? cuLibraryUnload(module->library) : CUDA_ERROR_NOT_PERMITTED;
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode)
{
    if (!mode)
        return CUDA_ERROR_INVALID_VALUE;
    *mode = CU_MODULE_LAZY_LOADING;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    CUkernel kernel;
    TRY(module ? cuLibraryGetKernel(&kernel, module->library, name) : CUDA_ERROR_INVALID_HANDLE);
    TRY(kernel_function(kernel, module->device, function));
    CUcontext context;
    return context_current(&context) || context->device != module->device ? CUDA_SUCCESS
                                                                          : kernel_load(kernel, context);
}

CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule module)
{
    return module ? cuLibraryGetKernelCount(count, module->library) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned room, CUmodule module)
{
    unsigned count, index = 0;
    TRY(functions ? cuModuleGetFunctionCount(&count, module) : CUDA_ERROR_INVALID_VALUE);
    LOCK_SCOPE();
    for (CUkernel kernel = module->library->kernels; kernel && index < room; kernel = kernel->next) {
        if (kernel->described)
            TRY(kernel_function(kernel, module->device, &functions[index++]));
    }
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
{
    return module ? library_variable(module->library, module->device, name, false, address, size)
                  : CUDA_ERROR_INVALID_HANDLE;
}
