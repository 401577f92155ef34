/*
 * Loading and unloading code. It is charged to the library or module that will be unloaded, in each context.
 * The driver may load it in any of these calls, or leave that to the first launch.
 */
#include "hooks/cuda/overhead.h"

#define HOOK_LIBRARY cuda_driver

/** A library's module is not unloaded by itself. */
static uint64_t code_of_module(CUmodule module)
{
    uint64_t library = fact_library((uintptr_t)module);
    return library ? library : (uintptr_t)module;
}

// The driver answers a question about the wrong kind of handle with an error.
uint64_t cuda_code_of(struct call *call, CUfunction function)
{
    uint64_t known = fact_library((uintptr_t)function);
    void *holder;
    if (known)
        return known;
    if (ASK_DRIVER(call, cuFuncGetModule, &holder, function))
        return code_of_module(holder);
    return ASK_DRIVER(call, cuKernelGetLibrary, &holder, function) ? (uintptr_t)holder : 0;
}

const char *cuda_name_of(struct call *call, CUfunction function)
{
    const char *name;
    return ASK_DRIVER(call, cuFuncGetName, &name, function) ||
                   ASK_DRIVER(call, cuKernelGetName, &name, function)
               ? name
               : NULL;
}

void cuda_charge_code(struct call *call, uint64_t bytes, uint64_t code, const char *name)
{
    if (bytes)
        bytes -= cuda_charge_buffers(call, bytes, name);
    gauge_book(call, (struct overhead){GMT_OVERHEAD_CODE, (int64_t)bytes, code, name, .estimated = true});
}

/** A call that fails may have loaded a part, which stays if there is @code to hold it. */
static int settle(struct gauge *gauge, int status, uint64_t code, const char *name)
{
    uint64_t rise;
    gauge_close(gauge, &rise);
    if (rise && (code || !status)) {
        cuda_charge_code(gauge->call, rise, code, name);
        gauge_report(gauge);
    }
    if (status == CUDA_ERROR_OUT_OF_MEMORY)
        call_overhead(gauge->call, status, (struct overhead){GMT_OVERHEAD_CODE, .key = code, .name = name});
    return status;
}

static int loaded(struct gauge *gauge, int status, void *const *code)
{
    // A library's module may have had this handle, in a context that has ended.
    if (!status && code)
        fact_remove(FACT_BELONGS, (uintptr_t)*code, 0);
    return settle(gauge, status, RESULT(status, code), NULL);
}

static int load_file(struct call *call, CUmodule *module, const char *path)
{
    struct gauge gauge = gauge_open(call);
    return loaded(&gauge, REAL(call, cuModuleLoad)(module, path), module);
}

static int load_image(struct call *call, CUmodule *module, const void *image)
{
    struct gauge gauge = gauge_open(call);
    return loaded(&gauge, REAL(call, cuModuleLoadData)(module, image), module);
}

static int load_with_options(struct call *call, CUmodule *module, const void *image, unsigned count,
                             CUjit_option *options, void **values)
{
    struct gauge gauge = gauge_open(call);
    return loaded(&gauge, REAL(call, cuModuleLoadDataEx)(module, image, count, options, values), module);
}

static int load_library(struct call *call, CUlibrary *library, const void *source, CUjit_option *options,
                        void **values, unsigned count, CUlibraryOption *own_options, void **own_values,
                        unsigned own_count)
{
    struct gauge gauge = gauge_open(call);
    int status = REAL(call, cuLibraryLoadData)(library, source, options, values, count, own_options,
                                               own_values, own_count);
    return loaded(&gauge, status, library);
}

static int unload(struct call *call, void *code)
{
    facts_forget_code((uintptr_t)code);
    gauge_refund(call, GMT_OVERHEAD_CODE, (uintptr_t)code);
    return REAL(call, cuModuleUnload)(code);
}

/** A program may look the same thing up before each launch, and only the first time can load it. */
static struct gauge open_once(struct call *call, uint64_t subject)
{
    return fact_holds(FACT_LOADED, subject, call->owner) ? (struct gauge){.call = call} : gauge_open(call);
}

static int looked_up(struct gauge *gauge, int status, uint64_t subject, uint64_t code, const char *name)
{
    if (!status && gauge->call->owner)
        fact_add(FACT_LOADED, subject, gauge->call->owner, code);
    return settle(gauge, status, code, name);
}

static void adopt(uint64_t handle, CUlibrary library)
{
    if (fact_library(handle) == (uintptr_t)library)
        return;
    fact_remove(FACT_BELONGS, handle, 0);
    fact_add(FACT_BELONGS, handle, 0, (uintptr_t)library);
}

static int get_kernel(struct call *call, CUkernel *kernel, CUlibrary library, const char *name)
{
    int status = REAL(call, cuLibraryGetKernel)(kernel, library, name);
    if (!status && kernel)
        adopt((uintptr_t)*kernel, library);
    if (status != CUDA_ERROR_OUT_OF_MEMORY)
        return status;
    KEEP_ERRNO;
    cuda_note_context(call, route_of(call)->instance);
    return call_overhead(call, status,
                         (struct overhead){GMT_OVERHEAD_CODE, .key = (uintptr_t)library, .name = name});
}

static int get_module(struct call *call, CUmodule *module, CUlibrary library)
{
    struct gauge gauge = open_once(call, (uintptr_t)library);
    int status = REAL(call, cuLibraryGetModule)(module, library);
    if (!status && module)
        adopt((uintptr_t)*module, library);
    return looked_up(&gauge, status, (uintptr_t)library, (uintptr_t)library, NULL);
}

static int get_library_variable(struct call *call, CUdeviceptr *address, size_t *size, CUlibrary library,
                                const char *name)
{
    struct gauge gauge = open_once(call, (uintptr_t)library);
    int status = REAL(call, cuLibraryGetGlobal)(address, size, library, name);
    return looked_up(&gauge, status, (uintptr_t)library, (uintptr_t)library, NULL);
}

static int get_function(struct call *call, CUfunction *function, CUmodule module, const char *name)
{
    uint64_t subject =
        call->owner && module && name ? gmt_checksum(name, strlen(name)) ^ (uintptr_t)module : 0;
    struct gauge gauge = open_once(call, subject);
    int status = REAL(call, cuModuleGetFunction)(function, module, name);
    return looked_up(&gauge, status, subject, code_of_module(module), name);
}

/** After a call that gives or loads the function of @handle. */
static int function_loaded(struct gauge *gauge, int status, void *handle, const CUfunction *function)
{
    struct call *call = gauge->call;
    call_stop_clock(call);
    if (!was_read(status, handle) || (!status && fact_holds(FACT_LOADED, (uintptr_t)handle, call->owner)))
        return settle(gauge, status, 0, NULL);
    uint64_t code = cuda_code_of(call, handle);
    CUmodule module;
    if (!status && function && code && ASK_DRIVER(call, cuFuncGetModule, &module, *function) &&
        (uintptr_t)module != code)
        adopt((uintptr_t)module, (CUlibrary)code);
    return looked_up(gauge, status, (uintptr_t)handle, code, cuda_name_of(call, handle));
}

static int get_kernel_function(struct call *call, CUfunction *function, CUkernel kernel)
{
    struct gauge gauge = open_once(call, (uintptr_t)kernel);
    return function_loaded(&gauge, REAL(call, cuKernelGetFunction)(function, kernel), kernel, function);
}

static int load_function(struct call *call, CUfunction function)
{
    struct gauge gauge = open_once(call, (uintptr_t)function);
    return function_loaded(&gauge, REAL(call, cuFuncLoad)(function), function, NULL);
}

CUDA_DRIVER_CODE_HOOKS(DEFINE_HOOK)
