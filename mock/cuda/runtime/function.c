/* Questions about kernels and their occupancy, and libraries that a program loads itself. */
#include <string.h>

#include "mock/cuda/runtime/runtime.h"

/** Define a function with a parameter `kernel`, whose @result may use the driver's `function` for it. */
#define OF_KERNEL(name, parameters, result)                             \
    cudaError_t name parameters                                         \
    {                                                                   \
        UNUSED const struct driver *driver = &legacy_driver;            \
        CUfunction function;                                            \
        cudaError_t status = runtime_enter();                           \
        status = status ? status : runtime_function(kernel, &function); \
        return runtime_return(status ? status : (result));              \
    }

static int attribute(CUfunction_attribute name, CUfunction function)
{
    int value = 0;
    legacy_driver.cuFuncGetAttribute(&value, name, function);
    return value;
}

static cudaError_t get_attributes(cudaFuncAttributes *result, CUfunction function)
{
    if (!result)
        return cudaErrorInvalidValue;
#define OF(name) attribute(CU_FUNC_ATTRIBUTE_##name, function)
    const cudaFuncAttributes attributes = {
        .sharedSizeBytes = (size_t)OF(SHARED_SIZE_BYTES),
        .constSizeBytes = (size_t)OF(CONST_SIZE_BYTES),
        .localSizeBytes = (size_t)OF(LOCAL_SIZE_BYTES),
        .maxThreadsPerBlock = OF(MAX_THREADS_PER_BLOCK),
        .numRegs = OF(NUM_REGS),
        .ptxVersion = OF(PTX_VERSION),
        .binaryVersion = OF(BINARY_VERSION),
        .cacheModeCA = OF(CACHE_MODE_CA),
        .maxDynamicSharedSizeBytes = OF(MAX_DYNAMIC_SHARED_SIZE_BYTES),
        .preferredShmemCarveout = OF(PREFERRED_SHARED_MEMORY_CARVEOUT),
        .clusterDimMustBeSet = OF(CLUSTER_SIZE_MUST_BE_SET),
        .requiredClusterWidth = OF(REQUIRED_CLUSTER_WIDTH),
        .requiredClusterHeight = OF(REQUIRED_CLUSTER_HEIGHT),
        .requiredClusterDepth = OF(REQUIRED_CLUSTER_DEPTH),
        .clusterSchedulingPolicyPreference = OF(CLUSTER_SCHEDULING_POLICY_PREFERENCE),
        .nonPortableClusterSizeAllowed = OF(NON_PORTABLE_CLUSTER_SIZE_ALLOWED),
    };
    // CUDA 11's structure is the start of the later ones.
    memcpy(result, &attributes,
           RUNTIME_MAJOR == 11 ? offsetof(cudaFuncAttributes, clusterDimMustBeSet) : sizeof attributes);
    return cudaSuccess;
}

OF_KERNEL(cudaFuncGetAttributes, (cudaFuncAttributes * result, const void *kernel),
          get_attributes(result, function))
OF_KERNEL(cudaFuncSetAttribute, (const void *kernel, cudaFuncAttribute name, int value),
          driver->cuFuncSetAttribute(function, name, value))
OF_KERNEL(cudaFuncSetCacheConfig, (const void *kernel, cudaFuncCache cache),
          driver->cuFuncSetCacheConfig(function, cache))
OF_KERNEL(cudaFuncSetSharedMemConfig, (const void *kernel, cudaSharedMemConfig banks),
          driver->cuFuncSetSharedMemConfig(function, banks))
OF_KERNEL(cudaFuncGetName, (const char **name, const void *kernel), driver->cuFuncGetName(name, function))
OF_KERNEL(cudaFuncGetParamInfo, (const void *kernel, size_t index, size_t *offset, size_t *size),
          driver->cuFuncGetParamInfo(function, index, offset, size))
#if RUNTIME_MAJOR > 12
OF_KERNEL(cudaFuncGetParamCount, (const void *kernel, size_t *count),
          driver->cuFuncGetParamCount(function, count))
#endif
OF_KERNEL(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
          (int *blocks, const void *kernel, int threads, size_t bytes),
          driver->cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, bytes))
OF_KERNEL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
          (int *blocks, const void *kernel, int threads, size_t bytes, unsigned flags),
          driver->cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, bytes,
                                                                       flags))
OF_KERNEL(cudaOccupancyAvailableDynamicSMemPerBlock,
          (size_t * bytes, const void *kernel, int blocks, int threads),
          driver->cuOccupancyAvailableDynamicSMemPerBlock(bytes, function, blocks, threads))

WITH_CONTEXT(cudaGetFuncBySymbol, (cudaFunction_t * result, const void *kernel),
             runtime_function(kernel, result))
WITH_DRIVER(cudaGetKernel, (cudaKernel_t * result, const void *kernel),
            result ? runtime_kernel(kernel, result) : cudaErrorInvalidValue)
WITH_DRIVER(cudaKernelSetAttributeForDevice,
            (cudaKernel_t kernel, cudaFuncAttribute name, int value, int device),
            driver->cuKernelSetAttribute(name, value, kernel, device))

WITH_DRIVER(cudaLibraryLoadData,
            (cudaLibrary_t * library, const void *image, cudaJitOption *options, void **values,
             unsigned count, cudaLibraryOption *library_options, void **library_values,
             unsigned library_count),
            driver->cuLibraryLoadData(library, image, options, values, count, library_options, library_values,
                                      library_count))
WITH_DRIVER(cudaLibraryLoadFromFile,
            (cudaLibrary_t * library, const char *path, cudaJitOption *options, void **values, unsigned count,
             cudaLibraryOption *library_options, void **library_values, unsigned library_count),
            driver->cuLibraryLoadFromFile(library, path, options, values, count, library_options,
                                          library_values, library_count))
WITH_DRIVER(cudaLibraryUnload, (cudaLibrary_t library), driver->cuLibraryUnload(library))
WITH_DRIVER(cudaLibraryGetKernel, (cudaKernel_t * kernel, cudaLibrary_t library, const char *name),
            driver->cuLibraryGetKernel(kernel, library, name))
WITH_DRIVER(cudaLibraryGetKernelCount, (unsigned *count, cudaLibrary_t library),
            driver->cuLibraryGetKernelCount(count, library))
WITH_DRIVER(cudaLibraryEnumerateKernels, (cudaKernel_t * kernels, unsigned room, cudaLibrary_t library),
            driver->cuLibraryEnumerateKernels(kernels, room, library))
WITH_CONTEXT(cudaLibraryGetGlobal, (void **pointer, size_t *size, cudaLibrary_t library, const char *name),
             driver->cuLibraryGetGlobal((CUdeviceptr *)pointer, size, library, name))
WITH_DRIVER(cudaLibraryGetManaged, (void **pointer, size_t *size, cudaLibrary_t library, const char *name),
            driver->cuLibraryGetManaged((CUdeviceptr *)pointer, size, library, name))
