/* Contexts, and each thread's stack of current ones. */
#include <stdlib.h>

#include "mock/cuda/driver/driver.h"

enum {
    MAX_DEPTH = 32
};

static struct context primaries[MOCK_MAX_GPUS];
static atomic_uint resets[MOCK_MAX_GPUS];
static __thread struct {
    CUcontext contexts[MAX_DEPTH];
    int depth;
} stack;

static CUcontext top(void)
{
    return stack.depth ? stack.contexts[stack.depth - 1] : NULL;
}

CUresult context_check(CUcontext context)
{
    if (context)
        return context->alive ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
    TRY(driver_check_initialized());
    return CUDA_ERROR_INVALID_CONTEXT;
}

CUresult context_current(CUcontext *result)
{
    *result = top();
    return context_check(*result);
}

static void tear_down(CUcontext context)
{
    if (!atomic_exchange(&context->alive, false))
        return;
    memory_free_owned(context);
    mock_gpu_give_back(device_gpu(context->device), mock_gpu(device_gpu(context->device))->context_bytes);
    for (enum overhead_kind kind = 0; kind < OVERHEAD_KINDS; kind++)
        (void)overhead_set(context, kind, 0);
    context->launched = context->has_heap = false;
    if (context->primary) {
        context->flags = 0;
        resets[context->device]++;
    }
}

unsigned context_resets(CUdevice device)
{
    return resets[device];
}

static CUresult bring_up(CUcontext context)
{
    static uint64_t last_id;
    if (!context->alive) {
        int gpu = device_gpu(context->device);
        if (!mock_gpu_take(gpu, mock_gpu(gpu)->context_bytes))
            return CUDA_ERROR_OUT_OF_MEMORY;
        context->id = ++last_id;
        context_set_defaults(context);
    }
    context->references++;
    context->alive = true;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *result, CUdevice device)
{
    TRY(device_check(device));
    if (!result)
        return CUDA_ERROR_INVALID_VALUE;
    LOCK_SCOPE();
    CUcontext context = *result = &primaries[device];
    if (!context->primary) {
        context->device = device;
        context->primary = true;
    }
    return bring_up(context);
}

static CUresult release(CUcontext context)
{
    driver_lock();
    bool held = context->references > 0;
    if (held && --context->references == 0)
        tear_down(context);
    driver_unlock();
    return held ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    TRY(device_check(device));
    return release(&primaries[device]);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    return cuDevicePrimaryCtxRelease_v2(device);
}

// A reset drops no reference, and the context is unusable until it is retained again.
CUresult cuDevicePrimaryCtxReset_v2(CUdevice device)
{
    TRY(device_check(device));
    driver_lock();
    tear_down(&primaries[device]);
    driver_unlock();
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice device)
{
    return cuDevicePrimaryCtxReset_v2(device);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    TRY(device_check(device));
    if (!flags || !active)
        return CUDA_ERROR_INVALID_VALUE;
    driver_lock();
    *flags = primaries[device].flags;
    *active = primaries[device].alive;
    driver_unlock();
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags)
{
    TRY(device_check(device));
    TRY(context_check_flags(flags));
    LOCK_SCOPE();
    primaries[device].flags = flags;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags)
{
    return cuDevicePrimaryCtxSetFlags_v2(device, flags);
}

CUresult cuCtxCreate_v2(CUcontext *result, unsigned flags, CUdevice device)
{
    static CUcontext created;
    TRY(device_check(device));
    TRY(context_check_flags(flags));
    if (!result)
        return CUDA_ERROR_INVALID_VALUE;
    CUcontext context = stack.depth < MAX_DEPTH ? malloc(sizeof *context) : NULL;
    if (!context)
        return CUDA_ERROR_OUT_OF_MEMORY;

    LOCK_SCOPE();
    *context = (struct context){.device = device, .flags = flags, .older = created};
    *result = created = context;
    TRY(bring_up(context));
    return cuCtxPushCurrent_v2(context);
}

CUresult cuCtxCreate_v3(CUcontext *result, UNUSED CUexecAffinityParam *affinities, UNUSED int count,
                        unsigned flags, CUdevice device)
{
    return cuCtxCreate_v2(result, flags, device);
}

CUresult cuCtxCreate_v4(CUcontext *result, UNUSED CUctxCreateParams *parameters, unsigned flags,
                        CUdevice device)
{
    return cuCtxCreate_v2(result, flags, device);
}

CUresult cuCtxDestroy_v2(CUcontext context)
{
    TRY(context_check(context));
    if (context->primary)
        return CUDA_ERROR_INVALID_CONTEXT;
    driver_lock();
    tear_down(context);
    driver_unlock();
    stack.depth -= top() == context;
    return CUDA_SUCCESS;
}

CUresult cuCtxDestroy(CUcontext context)
{
    return cuCtxDestroy_v2(context);
}

CUresult cuCtxAttach(CUcontext *result, unsigned flags)
{
    if (!result || flags)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(context_current(result));
    driver_lock();
    (*result)->references++;
    driver_unlock();
    return CUDA_SUCCESS;
}

CUresult cuCtxDetach(CUcontext context)
{
    TRY(context_check(context));
    if (context != top())
        return CUDA_ERROR_INVALID_CONTEXT;
    TRY(release(context));
    stack.depth -= !context->alive;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *result)
{
    TRY(driver_check_initialized());
    if (!result)
        return CUDA_ERROR_INVALID_VALUE;
    *result = top();
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    TRY(driver_check_initialized());
    stack.depth -= stack.depth > 0;
    return context ? cuCtxPushCurrent_v2(context) : CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context)
{
    TRY(driver_check_initialized());
    if (!context || stack.depth == MAX_DEPTH)
        return CUDA_ERROR_INVALID_VALUE;
    stack.contexts[stack.depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *result)
{
    if (!top())
        return context_check(NULL);
    if (result)
        *result = top();
    stack.depth--;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    return cuCtxPushCurrent_v2(context);
}

CUresult cuCtxPopCurrent(CUcontext *result)
{
    return cuCtxPopCurrent_v2(result);
}

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context)
{
    context = context ? context : top();
    TRY(context_check(context));
    if (!device)
        return CUDA_ERROR_INVALID_VALUE;
    *device = context->device;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    return cuCtxGetDevice_v2(device, NULL);
}

CUresult cuCtxSynchronize_v2(CUcontext context)
{
    TRY(context_check(context ? context : top()));
    TRY(capture_refuse_unsafe());
    pace_wait_until(pace_idle_time(NULL));
    pools_release();
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    return cuCtxSynchronize_v2(NULL);
}
