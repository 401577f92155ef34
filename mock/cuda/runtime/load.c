/* Finding the driver, and the thread's last error. */
#include <dlfcn.h>
#include <pthread.h>

#include "mock/cuda/runtime/runtime.h"

enum {
    RUNTIME_VERSION = RUNTIME_MAJOR == 11 ? 11080 : RUNTIME_MAJOR == 12 ? 12090 : 13000
};

struct driver legacy_driver, per_thread_driver;
static cudaError_t load_status = cudaErrorInsufficientDriver;
static __thread cudaError_t last_error;

// What stands in the tables for a function that the driver lacks.
#define LACKING_ONE(name, suffix, ...)                                                                 \
    static CUresult lacking_##name##suffix(void)                                                       \
    {                                                                                                  \
        mock_refuse(                                                                                   \
            #name #suffix,                                                                             \
            "the libcuda.so.1 that was loaded lacks it, so put the mock's first in the library path"); \
        return CUDA_ERROR_NOT_SUPPORTED;                                                               \
    }
DRIVER_ENTRIES(LACKING_ONE, LACKING_ONE)

static __typeof__(&cuGetProcAddress_v2) look_up;

static void *function_or(void *lacking, const char *name, int version, cuuint64_t flags)
{
    void *function = NULL;
    return look_up(name, &function, version, flags, NULL) || !function ? lacking : function;
}

static void look_up_all(void)
{
#define LOOK_UP(table, name, suffix, version, flags) \
    (table).name##suffix = function_or(lacking_##name##suffix, #name, version, flags);
#define LOOK_UP_ONE(name, suffix, version, parameters) \
    LOOK_UP(legacy_driver, name, suffix, version, 0)   \
    per_thread_driver.name##suffix = legacy_driver.name##suffix;
#define LOOK_UP_TWO(name, suffix, version, twin, twin_version, parameters) \
    LOOK_UP(legacy_driver, name, suffix, version, 0)                       \
    LOOK_UP(per_thread_driver, name, suffix, twin_version, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
    DRIVER_ENTRIES(LOOK_UP_ONE, LOOK_UP_TWO)
}

static void load_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    look_up = library ? dlsym(library, "cuGetProcAddress_v2") : NULL;
    // NVIDIA's runtime, too, asks the lookup function for itself and goes on with the answer.
    if (!look_up || look_up("cuGetProcAddress", (void **)&look_up, 12000, 0, NULL) || !look_up)
        return;
    look_up_all();
    load_status = legacy_driver.cuInit(0);
}

cudaError_t runtime_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    return load_status;
}

cudaError_t runtime_return(cudaError_t status)
{
    if (status)
        last_error = status;
    return status;
}

cudaError_t runtime_refuse(const char *what)
{
    mock_refuse(what, NULL);
    return runtime_return(cudaErrorNotSupported);
}

cudaError_t cudaPeekAtLastError(void)
{
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t status = last_error;
    last_error = cudaSuccess;
    return status;
}

static const char *describe_error(cudaError_t error, bool wants_name)
{
#define DESCRIBE(name, value, text) \
    case name:                      \
        return wants_name ? #name : (text);
    switch (error) {
        RUNTIME_ERRORS(DESCRIBE)
    }
    return "unrecognized error code";
}

const char *cudaGetErrorName(cudaError_t error)
{
    return describe_error(error, true);
}

const char *cudaGetErrorString(cudaError_t error)
{
    return describe_error(error, false);
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    if (!version)
        return runtime_return(cudaErrorInvalidValue);
    *version = RUNTIME_VERSION;
    return cudaSuccess;
}

// It answers with no GPU, and with no driver too.
cudaError_t cudaDriverGetVersion(int *version)
{
    if (!version)
        return runtime_return(cudaErrorInvalidValue);
    *version = 0;
    return runtime_load() == cudaErrorInsufficientDriver ? cudaSuccess
                                                         : legacy_driver.cuDriverGetVersion(version);
}

static cudaError_t entry_point(const struct driver *driver, const char *name, void **function,
                               unsigned version, unsigned long long flags, cudaEntryPointOutcome *outcome)
{
    if (flags == cudaEnableDefault && driver == &per_thread_driver)
        flags = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
    return driver->cuGetProcAddress_v2(name, function, (int)version, flags, outcome);
}

// A lookup makes no context, which would take memory.
#define LOOKUP_TWINS(name, twin, parameters, result) \
    WITH_DRIVER(name, parameters, result)            \
    ENTRY(name##twin, parameters, runtime_load, per_thread_driver, result)
// CUDA 11 has no fourth parameter.
LOOKUP_TWINS(cudaGetDriverEntryPoint, _ptsz,
             (const char *name, void **function, unsigned long long flags, cudaEntryPointOutcome *outcome),
             entry_point(driver, name, function, RUNTIME_VERSION, flags,
                         RUNTIME_MAJOR == 11 ? NULL : outcome))
LOOKUP_TWINS(cudaGetDriverEntryPointByVersion, _ptsz,
             (const char *name, void **function, unsigned version, unsigned long long flags,
              cudaEntryPointOutcome *outcome),
             entry_point(driver, name, function, version, flags, outcome))
