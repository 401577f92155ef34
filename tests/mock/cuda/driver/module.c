/* Modules and launches are accepted. No image is read and no kernel is run. */
#include <unistd.h>

#include "tests/mock/cuda/driver/driver.h"

// With nothing to tell them apart by, all modules are one, and so are all functions.
static struct module {
    struct function {
        char nothing;
    } function;
} any_module;

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    CUcontext context;
    TRY(context_current(&context));
    if (!module || !image)
        return CUDA_ERROR_INVALID_VALUE;
    *module = &any_module;
    return CUDA_SUCCESS;
}

CUresult cuModuleLoad(CUmodule *module, const char *path)
{
    return path && access(path, R_OK) ? CUDA_ERROR_FILE_NOT_FOUND : cuModuleLoadData(module, path);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, UNUSED unsigned count,
                            UNUSED CUjit_option *options, UNUSED void **values)
{
    return cuModuleLoadData(module, image);
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image)
{
    return cuModuleLoadData(module, image);
}

CUresult cuModuleUnload(CUmodule module)
{
    return module == &any_module ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    if (module != &any_module)
        return CUDA_ERROR_INVALID_HANDLE;
    if (!function || !name)
        return CUDA_ERROR_INVALID_VALUE;
    *function = &module->function;
    return CUDA_SUCCESS;
}

static CUresult launch(CUfunction function, struct mock_dim3 grid, struct mock_dim3 block, CUstream stream)
{
    CUcontext context;
    TRY(stream_context(stream, &context));
    if (function != &any_module.function)
        return CUDA_ERROR_INVALID_HANDLE;
    double threads = (double)block.x * block.y * block.z;
    bool fits = grid.x && grid.y && grid.z && threads >= 1 && threads <= MAX_THREADS_PER_BLOCK;
    return fits ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

TWINS(cuLaunchKernel, _ptsz,
      (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
       unsigned block_y, unsigned block_z, UNUSED unsigned shared_bytes, CUstream stream,
       UNUSED void **arguments, UNUSED void **extra),
      launch(function, (struct mock_dim3){grid_x, grid_y, grid_z},
             (struct mock_dim3){block_x, block_y, block_z}, OR_NULL_STREAM(stream)))
