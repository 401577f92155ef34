/* Contexts, whose end frees what was allocated in them. */
#include "hooks/cuda/known.h"

#define HOOK_LIBRARY cuda_driver

// The calls that end a primary context name only its device, and asking for its handle could create it.
static struct primary {
    _Atomic CUcontext context;
    _Atomic bool announced;
} primaries[DEVICES_MAX];

static int created(struct call *call, int status, CUcontext *context, CUdevice ordinal)
{
    call->owner = RESULT(status, context);
    call->device = !status || status == CUDA_ERROR_OUT_OF_MEMORY ? cuda_device(call, ordinal) : NULL;
    known_context(call->owner);
    call_created_context(call, status);
    if (recorder_times_copies)
        timer_open(call, call->owner);
    if (call->owner)
        cuda_measure_in_context(call, (CUcontext)call->owner);
    return status;
}

static int create(struct call *call, CUcontext *context, unsigned flags, CUdevice ordinal)
{
    cuda_measure_before_context(call, ordinal);
    return created(call, REAL(call, cuCtxCreate_v2)(context, flags, ordinal), context, ordinal);
}

static int create_with_affinity(struct call *call, CUcontext *context, CUexecAffinityParam *affinities,
                                int count, unsigned flags, CUdevice ordinal)
{
    cuda_measure_before_context(call, ordinal);
    return created(call, REAL(call, cuCtxCreate_v3)(context, affinities, count, flags, ordinal), context,
                   ordinal);
}

static int create_with_parameters(struct call *call, CUcontext *context, CUctxCreateParams *parameters,
                                  unsigned flags, CUdevice ordinal)
{
    cuda_measure_before_context(call, ordinal);
    return created(call, REAL(call, cuCtxCreate_v4)(context, parameters, flags, ordinal), context, ordinal);
}

static void tear_down(struct call *call)
{
    cuda_forget_captures(call->owner);
    known_context_ends(call->owner);
    call_tearing_down(call);
}

static int destroy(struct call *call, CUcontext context)
{
    if (call->owner != (uintptr_t)context) // Only the current context's device is known.
        call->device = NULL;
    call->owner = (uintptr_t)context;
    tear_down(call);
    if (recorder_times_copies)
        timer_close((uintptr_t)context);
    return REAL(call, cuCtxDestroy_v2)(context);
}

// Only the current context can be detached. If that was its last use, it is current no more.
static int detach(struct call *call, CUcontext context)
{
    if (recorder_times_copies)
        timer_empty((uintptr_t)context);
    int status = REAL(call, cuCtxDetach)(context);
    CUcontext current;
    if (!status && call->owner == (uintptr_t)context && ASK_DRIVER(call, cuCtxGetCurrent, &current) &&
        current != context)
        tear_down(call);
    return status;
}

static bool has_place(CUdevice ordinal)
{
    return ordinal >= 0 && ordinal < DEVICES_MAX;
}

static int retain_primary(struct call *call, CUcontext *context, CUdevice ordinal)
{
    if (has_place(ordinal) && !primaries[ordinal].announced)
        cuda_measure_before_context(call, ordinal);
    int status = REAL(call, cuDevicePrimaryCtxRetain)(context, ordinal);
    // Programs try devices that may not be there, and only a lack of memory is of interest.
    if (status)
        return status == CUDA_ERROR_OUT_OF_MEMORY ? created(call, status, context, ordinal) : status;
    if (!context || !has_place(ordinal))
        return status;
    primaries[ordinal].context = *context;
    return atomic_exchange(&primaries[ordinal].announced, true) ? status
                                                                : created(call, status, context, ordinal);
}

static bool primary_is_active(struct call *call, CUdevice ordinal)
{
    unsigned flags;
    int active;
    return has_place(ordinal) && ASK_DRIVER(call, cuDevicePrimaryCtxGetState, ordinal, &flags, &active) &&
           active;
}

static void tear_down_primary(struct call *call, CUdevice ordinal)
{
    struct device *device = cuda_device(call, ordinal);
    CUcontext context = primaries[ordinal].context;
    // If it was retained where we could not see, it is the one that the caller has current on that device.
    if (context || call->device != device)
        call->owner = (uintptr_t)context;
    call->device = device;
    primaries[ordinal].announced = false;
    tear_down(call);
}

static void empty_primary_timer(CUdevice ordinal)
{
    if (recorder_times_copies && has_place(ordinal))
        timer_empty((uintptr_t)primaries[ordinal].context);
}

static int release_primary(struct call *call, CUdevice ordinal)
{
    empty_primary_timer(ordinal);
    bool was_active = primary_is_active(call, ordinal);
    int status = REAL(call, cuDevicePrimaryCtxRelease_v2)(ordinal);
    if (!status && was_active && !primary_is_active(call, ordinal))
        tear_down_primary(call, ordinal);
    return status;
}

static int reset_primary(struct call *call, CUdevice ordinal)
{
    empty_primary_timer(ordinal);
    if (primary_is_active(call, ordinal))
        tear_down_primary(call, ordinal);
    return REAL(call, cuDevicePrimaryCtxReset_v2)(ordinal);
}

CUDA_DRIVER_CONTEXT_HOOKS(DEFINE_HOOK)
