/* What a program can read and set of a kernel, or of its function on one device. */
#include <stdlib.h>
#include <string.h>

#include "mock/cuda/driver/code.h"
#include "mock/refusal.h"

// The most that still lets a multiprocessor fill up, so that a guess turns no launch down.
enum {
    ASSUMED_REGISTERS = 32
};

static bool is_kind(const void *handle, enum handle_kind kind)
{
    // It may be the address of a host function, which has no alignment.
    return handle && memcmp(handle, &kind, sizeof kind) == 0;
}

static void start_afresh(CUfunction function)
{
    static const struct kernel unknown;
    CUlibrary library = function->kernel->library;
    const struct kernel *known = library->exact || !library->listed ? function->kernel : &unknown;
    int registers = known->registers ? known->registers : ASSUMED_REGISTERS;
    int threads = occupancy_most_threads(registers);
    const int values[FUNCTION_ATTRIBUTES] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] =
            known->most_threads && known->most_threads < threads ? known->most_threads : threads,
        [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = known->shared_bytes,
        [CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES] = library->constant_bytes,
        [CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = known->local_bytes,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = registers,
        [CU_FUNC_ATTRIBUTE_PTX_VERSION] = library->ptx_version,
        [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = library->binary_version,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] =
            known->shared_bytes < DEFAULT_SHARED_BYTES ? DEFAULT_SHARED_BYTES - known->shared_bytes : 0,
        [CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = -1,
        [CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET] = known->cluster.x != 0,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH] = (int)known->cluster.x,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT] = (int)known->cluster.y,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH] = (int)known->cluster.z,
    };
    for (int index = 0; index < FUNCTION_ATTRIBUTES; index++)
        function->attributes[index] = values[index];
    function->resets = library_resets(library, function->device);
}

static CUfunction function_on(CUkernel kernel, CUdevice device)
{
    CUfunction function = kernel->functions;
    while (function && function->device != device)
        function = function->next;
    return function;
}

CUresult kernel_function(CUkernel kernel, CUdevice device, CUfunction *result)
{
    TRY(device_check(device));
    if (!is_kind(kernel, HANDLE_KERNEL) || !result)
        return result ? CUDA_ERROR_INVALID_HANDLE : CUDA_ERROR_INVALID_VALUE;
    unsigned resets = library_resets(kernel->library, device);
    CUfunction function = *result = function_on(kernel, device);
    if (function && function->resets == resets)
        return CUDA_SUCCESS;

    LOCK_SCOPE();
    function = *result = function_on(kernel, device);
    if (function) {
        if (function->resets != resets)
            start_afresh(function);
        return CUDA_SUCCESS;
    }
    function = malloc(sizeof *function);
    if (!function)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *function = (struct function){
        .kind = HANDLE_FUNCTION, .next = kernel->functions, .kernel = kernel, .device = device};
    start_afresh(function);
    kernel->functions = *result = function;
    return CUDA_SUCCESS;
}

CUresult function_resolve(CUfunction *function)
{
    if (is_kind(*function, HANDLE_FUNCTION))
        return CUDA_SUCCESS;
    CUdevice device;
    TRY(cuCtxGetDevice(&device));
    return kernel_function((CUkernel)*function, device, function);
}

CUresult cuFuncLoad(CUfunction function)
{
    CUcontext context;
    TRY(function_resolve(&function));
    TRY(context_current(&context));
    return kernel_load(function->kernel, context);
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel)
{
    if (!function)
        return CUDA_ERROR_INVALID_VALUE;
    CUfunction found = (CUfunction)kernel;
    TRY(function_resolve(&found));
    TRY(cuFuncLoad(found));
    *function = found;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    TRY(function_resolve(&function));
    if (!value || attribute >= FUNCTION_ATTRIBUTES)
        return CUDA_ERROR_INVALID_VALUE;
    *value = function->attributes[attribute];
    return CUDA_SUCCESS;
}

static bool can_set(CUfunction function, CUfunction_attribute attribute, int value)
{
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        return value >= 0 && value <= mock_card()->shared_per_block -
                                          function->attributes[CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES];
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
        return value >= -1 && value <= 100;
    default:
        return attribute >= CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH && attribute < FUNCTION_ATTRIBUTES &&
               value >= 0;
    }
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    TRY(function_resolve(&function));
    if (!can_set(function, attribute, value))
        return CUDA_ERROR_INVALID_VALUE;
    function->attributes[attribute] = value;
    return CUDA_SUCCESS;
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache cache)
{
    return cache > CU_FUNC_CACHE_PREFER_EQUAL ? CUDA_ERROR_INVALID_VALUE : function_resolve(&function);
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig banks)
{
    return banks > CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE ? CUDA_ERROR_INVALID_VALUE
                                                             : function_resolve(&function);
}

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device)
{
    CUfunction function;
    TRY(kernel_function(kernel, device, &function));
    return cuFuncGetAttribute(value, attribute, function);
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device)
{
    CUfunction function;
    TRY(kernel_function(kernel, device, &function));
    return cuFuncSetAttribute(function, attribute, value);
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache cache, CUdevice device)
{
    CUfunction function;
    TRY(kernel_function(kernel, device, &function));
    return cuFuncSetCacheConfig(function, cache);
}

CUresult cuFuncIsLoaded(CUfunctionLoadingState *state, CUfunction function)
{
    TRY(state ? function_resolve(&function) : CUDA_ERROR_INVALID_VALUE);
    *state = CU_FUNCTION_LOADING_STATE_LOADED;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function)
{
    TRY(module ? function_resolve(&function) : CUDA_ERROR_INVALID_VALUE);
    *module = &function->kernel->library->modules[function->device];
    return CUDA_SUCCESS;
}

/** Before a question whose answer, for @result, is the same on every device. @kernel may hold a function. */
static CUresult check_kernel(CUkernel *kernel, const void *result)
{
    if (is_kind(*kernel, HANDLE_FUNCTION))
        *kernel = ((CUfunction)*kernel)->kernel;
    if (!is_kind(*kernel, HANDLE_KERNEL))
        return CUDA_ERROR_INVALID_HANDLE;
    return result ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel kernel)
{
    TRY(check_kernel(&kernel, library));
    *library = kernel->library;
    return CUDA_SUCCESS;
}

CUresult cuKernelGetName(const char **name, CUkernel kernel)
{
    TRY(check_kernel(&kernel, name));
    *name = kernel->name;
    return CUDA_SUCCESS;
}

static CUresult check_described(CUkernel *kernel, const void *result)
{
    TRY(check_kernel(kernel, result));
    if ((*kernel)->described)
        return CUDA_SUCCESS;
    mock_refuse("a list of a kernel's parameters in PTX or compressed code",
                "load a cubin that is not compressed");
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuKernelGetParamCount(CUkernel kernel, size_t *count)
{
    TRY(check_described(&kernel, count));
    *count = kernel->parameter_count;
    return CUDA_SUCCESS;
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *size)
{
    TRY(check_described(&kernel, offset));
    if (index >= kernel->parameter_count)
        return CUDA_ERROR_INVALID_VALUE;
    *offset = kernel->parameters[index].offset;
    if (size)
        *size = kernel->parameters[index].size;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction function)
{
    return cuKernelGetName(name, (CUkernel)function);
}

CUresult cuFuncGetParamCount(CUfunction function, size_t *count)
{
    return cuKernelGetParamCount((CUkernel)function, count);
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size)
{
    return cuKernelGetParamInfo((CUkernel)function, index, offset, size);
}
