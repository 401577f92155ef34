/* Kernel launches, in the forms that `<<<...>>>` compiles to. */
#include "mock/cuda/abi/compiler_entries.h"
#include "mock/cuda/card_limits.h"
#include "mock/cuda/runtime/runtime.h"

// A launch's arguments may themselves launch, so configurations nest.
enum {
    MAX_NESTING = 8
};
static __thread struct configuration {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
} configurations[MAX_NESTING];
static __thread int nesting;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream)
{
    if (nesting == MAX_NESTING)
        return runtime_refuse("launches nested this deep in the arguments of launches");
    configurations[nesting++] = (struct configuration){grid, block, shared_bytes, stream};
    return cudaSuccess;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, cudaStream_t *stream)
{
    if (!nesting)
        return runtime_return(cudaErrorMissingConfiguration);
    const struct configuration *configuration = &configurations[--nesting];
    *grid = configuration->grid;
    *block = configuration->block;
    *shared_bytes = configuration->shared_bytes;
    *stream = configuration->stream;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void **kernel, const void *function)
{
    *kernel = function;
    return cudaSuccess;
}

#if RUNTIME_MAJOR > 12
// NVIDIA's runtime 13.2, too, answers every call with this.
void *__cudaGetProcAddress(void)
{
    return NULL;
}
#endif

static cudaError_t translate(const cudaLaunchConfig_t *given, CUlaunchConfig *result)
{
    if (!given || given->dynamicSmemBytes > UINT_MAX)
        return cudaErrorInvalidValue;
    *result = (CUlaunchConfig){given->gridDim, given->blockDim, (unsigned)given->dynamicSmemBytes,
                               given->stream,  given->attrs,    given->numAttrs};
    return cudaSuccess;
}

static cudaError_t launch(const struct driver *driver, const cudaLaunchConfig_t *given, const void *kernel,
                          void **arguments)
{
    CUlaunchConfig configuration;
    CUkernel handle;
    TRY(translate(given, &configuration));
    TRY(runtime_kernel(kernel, &handle));
    if (!launch_shape_is_valid(configuration.grid, configuration.block))
        return cudaErrorInvalidConfiguration;
    // As NVIDIA's runtime does, it passes the kernel and leaves the loading to the launch.
    return driver->cuLaunchKernelEx(&configuration, (CUfunction)handle, arguments, NULL);
}

static const struct mock_launch_option cooperative = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.enabled = true}};

#define LAUNCH(name, is_cooperative)                                                                     \
    TWINS(name, _ptsz,                                                                                   \
          (const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,             \
           cudaStream_t stream),                                                                         \
          launch(driver,                                                                                 \
                 &(cudaLaunchConfig_t){grid, block, shared_bytes, stream, &cooperative, is_cooperative}, \
                 kernel, arguments))
LAUNCH(cudaLaunchKernel, false)
LAUNCH(__cudaLaunchKernel, false)
LAUNCH(cudaLaunchCooperativeKernel, true)
TWINS(cudaLaunchKernelExC, _ptsz, (const cudaLaunchConfig_t *given, const void *kernel, void **arguments),
      launch(driver, given, kernel, arguments))

static cudaError_t ask_of_clusters(__typeof__(&cuOccupancyMaxActiveClusters) ask, int *result,
                                   const void *kernel, const cudaLaunchConfig_t *given)
{
    CUlaunchConfig configuration;
    CUfunction function;
    TRY(translate(given, &configuration));
    TRY(runtime_function(kernel, &function));
    return ask(result, function, &configuration);
}

WITH_CONTEXT(cudaOccupancyMaxActiveClusters,
             (int *count, const void *kernel, const cudaLaunchConfig_t *given),
             ask_of_clusters(driver->cuOccupancyMaxActiveClusters, count, kernel, given))
WITH_CONTEXT(cudaOccupancyMaxPotentialClusterSize,
             (int *size, const void *kernel, const cudaLaunchConfig_t *given),
             ask_of_clusters(driver->cuOccupancyMaxPotentialClusterSize, size, kernel, given))
