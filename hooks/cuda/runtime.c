/*
 * The shared CUDA runtime. Its calls reach the driver's hooks, which record them under the name that the user
 * wrote. One is recorded here only if it never got that far: it failed early, or the runtime is not NVIDIA's.
 */
#include "hooks/cuda/cuda_hooks.h"

#define HOOK_LIBRARY cuda_runtime

static int missing(void)
{
    return cudaErrorNotSupported;
}

static struct library cuda_runtime = {
    .prefix = "libcudart",
    .layer = LAYER_FACADE,
    .per_caller = true,
    .versioned = true,
    .missing = missing,
    .queries = (const char *const[]){CUDA_RUNTIME_QUERIES(QUERY_NAME) NULL},
};

static void describe_nothing(struct device *device, const void *source)
{
    (void)device, (void)source;
}

/** Whether @call, which has returned @status, is left to us to record. If so, this finds its device. */
static bool is_unserved(struct call *call, int status)
{
    if (call->served || call->silent)
        return false;
    KEEP_ERRNO;
    struct instance *runtime = route_of(call)->instance;
    int ordinal;
    cuda_note_context(call, instance_find(&cuda_driver));
    if (!call->device && !status && ASK(runtime, cudaGetDevice, &ordinal))
        call->device = instance_device(runtime, ordinal, describe_nothing, NULL);
    return true;
}

static int allocated(struct call *call, int status, void **address, size_t size, enum gmt_memory memory)
{
    return is_unserved(call, status) ? call_allocated(call, status, RESULT(status, address), size, memory)
                                     : status;
}

static int copied(struct call *call, int status, const void *from, void *to, size_t size,
                  enum cudaMemcpyKind kind)
{
    if (is_unserved(call, status))
        call_copied(call, status, (uintptr_t)from, (uintptr_t)to, size, sides_of_kind(kind));
    return status;
}

static int allocate_device(struct call *call, void **address, size_t size)
{
    return allocated(call, REAL(call, cudaMalloc)(address, size), address, size, GMT_MEMORY_DEVICE);
}

static int allocate_pitched(struct call *call, void **address, size_t *pitch, size_t width, size_t height)
{
    int status = REAL(call, cudaMallocPitch)(address, pitch, width, height);
    return allocated(call, status, address, pitched_size(status, pitch, width, height), GMT_MEMORY_DEVICE);
}

static int allocate_managed(struct call *call, void **address, size_t size, unsigned flags)
{
    return allocated(call, REAL(call, cudaMallocManaged)(address, size, flags), address, size,
                     GMT_MEMORY_MANAGED);
}

static int allocate_host(struct call *call, void **address, size_t size)
{
    return allocated(call, REAL(call, cudaMallocHost)(address, size), address, size, GMT_MEMORY_PINNED);
}

static int allocate_host_flags(struct call *call, void **address, size_t size, unsigned flags)
{
    return allocated(call, REAL(call, cudaHostAlloc)(address, size, flags), address, size, GMT_MEMORY_PINNED);
}

static int free_any(struct call *call, void *address)
{
    int status = REAL(call, cudaFree)(address);
    if (address && is_unserved(call, status))
        call_freeing(call, (uintptr_t)address);
    return status;
}

static int copy(struct call *call, void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
    return copied(call, REAL(call, cudaMemcpy)(to, from, size, kind), from, to, size, kind);
}

static int copy_async(struct call *call, void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                      cudaStream_t stream)
{
    call_set_stream(call, stream);
    return copied(call, REAL(call, cudaMemcpyAsync)(to, from, size, kind, stream), from, to, size, kind);
}

// CUDA 11 has no fourth parameter, and ignores the register that holds it.
static int look_up(struct call *call, const char *name, void **function, unsigned long long flags,
                   enum cudaDriverEntryPointQueryResult *found)
{
    int status = REAL(call, cudaGetDriverEntryPoint)(name, function, flags, found);
    return hook_swap_result(&cuda_driver, status, name, function);
}

static int look_up_by_version(struct call *call, const char *name, void **function, unsigned version,
                              unsigned long long flags, enum cudaDriverEntryPointQueryResult *found)
{
    int status = REAL(call, cudaGetDriverEntryPointByVersion)(name, function, version, flags, found);
    return hook_swap_result(&cuda_driver, status, name, function);
}

CUDA_RUNTIME_HOOKS(DEFINE_HOOK)
