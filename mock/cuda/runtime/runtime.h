/*
 * What the files of the mock runtime share. It is built once for each RUNTIME_MAJOR, and is a client of the
 * driver like NVIDIA's: it links none, and calls only pointers that cuGetProcAddress gave it.
 */
#pragma once

#include <stdbool.h>

#include "mock/cuda/abi/runtime.h"
#include "mock/cuda/common.h"
#include "mock/cuda/runtime/refuse.h"
#include "mock/refusal.h"

#define POINTER_ONE(name, suffix, version, parameters) CUresult(*name##suffix) parameters;
#define POINTER_TWO(name, suffix, version, twin, twin_version, parameters) \
    POINTER_ONE(name, suffix, version, parameters)
struct driver {
    DRIVER_ENTRIES(POINTER_ONE, POINTER_TWO)
};

/** The driver's functions for the legacy default stream, and for the per-thread one. */
extern struct driver legacy_driver, per_thread_driver;

/** Load and initialize the driver, once. */
cudaError_t runtime_load(void);
/** Do that, and see that the thread has a live context. */
cudaError_t runtime_enter(void);
cudaError_t runtime_primary_context(int device, CUcontext *result);
/** The driver's handle for the kernel that @host_function stands for, in the current context. */
cudaError_t runtime_function(const void *host_function, CUfunction *result);
/** The same for every device. @host_function may be such a handle already. */
cudaError_t runtime_kernel(const void *host_function, CUkernel *result);
/** The reverse; NULL if @function is of no host function. */
const void *runtime_host_function(CUfunction function);
/** Keep a failure as the thread's last error. */
cudaError_t runtime_return(cudaError_t status);

/** Define a function that needs what @prepare does, and whose @result may use `driver`. */
#define ENTRY(name, parameters, prepare, table, result)    \
    cudaError_t name parameters                            \
    {                                                      \
        UNUSED const struct driver *driver = &(table);     \
        cudaError_t status = prepare();                    \
        return runtime_return(status ? status : (result)); \
    }
#define WITH_DRIVER(name, parameters, result) ENTRY(name, parameters, runtime_load, legacy_driver, result)
#define WITH_CONTEXT(name, parameters, result) ENTRY(name, parameters, runtime_enter, legacy_driver, result)
#define TWINS(name, twin, parameters, result) \
    WITH_CONTEXT(name, parameters, result)    \
    ENTRY(name##twin, parameters, runtime_enter, per_thread_driver, result)

/** The driver's memory type for each side of a copy of a valid @kind. */
static inline unsigned source_type(cudaMemcpyKind kind)
{
    return kind == cudaMemcpyDefault ? CU_MEMORYTYPE_UNIFIED
           : kind & 2                ? CU_MEMORYTYPE_DEVICE
                                     : CU_MEMORYTYPE_HOST;
}

static inline unsigned destination_type(cudaMemcpyKind kind)
{
    return kind == cudaMemcpyDefault ? CU_MEMORYTYPE_UNIFIED
           : kind & 1                ? CU_MEMORYTYPE_DEVICE
                                     : CU_MEMORYTYPE_HOST;
}

/** Where @size bytes at @offset in the device variable that @symbol stands for are. */
cudaError_t symbol_address(const void *symbol, size_t offset, size_t size, void **result);
