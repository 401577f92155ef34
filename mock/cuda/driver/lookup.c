/* What works before cuInit: finding functions, the driver's version and the names of errors. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "mock/cuda/driver/driver.h"
#include "mock/cuda/driver/names.h"
#include "mock/refusal.h"

enum {
    DRIVER_VERSION = 13020,
    LEGACY = CU_GET_PROC_ADDRESS_LEGACY_STREAM,
    PER_THREAD = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM,
};

CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *outcome)
{
    if (!name || !function || version > DRIVER_VERSION || flags > (LEGACY | PER_THREAD))
        return CUDA_ERROR_INVALID_VALUE;
    unsigned ignored;
    *function = function_named(name, version, flags & PER_THREAD, outcome ? outcome : &ignored);
    return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags)
{
    void *found;
    TRY(cuGetProcAddress_v2(name, function ? &found : NULL, version, flags, NULL));
    if (!found)
        return CUDA_ERROR_NOT_FOUND;
    *function = found;
    return CUDA_SUCCESS;
}

static bool is_vendor_library(const char *file)
{
    static const char *const starts[] = {"libcudart.",  "libcublas",   "libcudnn",    "libcudss",
                                         "libcufft",    "libcufile",   "libcupti",    "libcurand",
                                         "libcusolver", "libcusparse", "libcutensor", "libnccl",
                                         "libnpp",      "libnvinfer",  "libnvjpeg",   "libnvshmem"};
    for (size_t index = 0; index < sizeof starts / sizeof *starts; index++) {
        if (strncmp(file, starts[index], strlen(starts[index])) == 0)
            return true;
    }
    return false;
}

static bool is_cupy(const char *path)
{
    return strstr(path, "/cupy_backends/");
}

static const char *advice_for(const char *path, const char *file)
{
    if (is_vendor_library(file))
        return "that is NVIDIA's own library, which needs a real driver. Start the program with "
               "`gpumemtrace run --mock-gpu`, which puts stand-ins first; if you did, trace that part "
               "on a real GPU";
    if (is_cupy(path))
        return "CuPy 13 and later hold NVIDIA's static CUDA runtime, which needs a real driver, so they have "
               "no "
               "dry run. Trace the program on a real GPU, or use CuPy 12 for the dry run";
    return "it holds NVIDIA's static CUDA runtime, which needs a real driver. Rebuild it with "
           "`nvcc -cudart shared`, or trace it on a real GPU";
}

// Only NVIDIA's own code asks for these undocumented tables, and the remedy depends on where that code is.
CUresult cuGetExportTable(const void **table, UNUSED const CUuuid *id)
{
    Dl_info caller;
    const char *path = dladdr(__builtin_return_address(0), &caller) ? caller.dli_fname : "the program";
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    char what[160];
    (void)snprintf(what, sizeof what, "cuGetExportTable for %s", is_cupy(path) ? "CuPy" : file);
    mock_refuse(what, advice_for(path, file));
    if (table)
        *table = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDriverGetVersion(int *version)
{
    if (!version)
        return CUDA_ERROR_INVALID_VALUE;
    *version = DRIVER_VERSION;
    return CUDA_SUCCESS;
}

static CUresult describe_error(CUresult error, bool wants_name, const char **text)
{
    if (!text)
        return CUDA_ERROR_INVALID_VALUE;
#define DESCRIBE(name, value, meaning)          \
    case name:                                  \
        *text = wants_name ? #name : (meaning); \
        return CUDA_SUCCESS;
    switch (error) {
        DRIVER_ERRORS(DESCRIBE)
    }
    *text = NULL;
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult error, const char **text)
{
    return describe_error(error, true, text);
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    return describe_error(error, false, text);
}
