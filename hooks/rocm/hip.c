/*
 * The HIP runtime: its devices, its streams, and its last error.
 *
 * Up to HIP 6 nearly every call overwrites the thread's last error, even with success. From 7 on only a
 * failure does. So our queries are asked while there is no error to lose, or where they cannot fail and HIP
 * is 7.
 */
#include "hooks/rocm/hip_nodes.h"
#include "hooks/rocm/left_out.h"
#include "hooks/rocm/own.h"
#include "hooks/rocm/rocm_hooks.h"

#define HOOK_LIBRARY hip_runtime

void rocm_set_uuid(struct device *device, const char *digits)
{
    char text[17] = {0}, lower[sizeof text];
    memcpy(text, digits, sizeof text - 1);
    copy_lower_case(lower, sizeof lower, text);
    if (strspn(lower, "0123456789abcdef") == sizeof text - 1 && strspn(lower, "0") < sizeof text - 1)
        stpcpy(stpcpy(device->uuid, "GPU-"), lower);
}

static void describe(struct device *device, const void *source)
{
    const struct instance *runtime = source;
    size_t capacity;
    hipUUID uuid = {0};
    char pci[sizeof device->pci] = {0};

    device->measure = rocm_measure;
    if (!ASK(runtime, hipDeviceGetName, device->name, sizeof device->name, device->ordinal))
        *device->name = '\0';
    if (ASK(runtime, hipDeviceTotalMem, &capacity, device->ordinal))
        device->capacity = capacity;
    if (ASK(runtime, hipDeviceGetPCIBusId, pci, sizeof pci - 1, device->ordinal))
        copy_lower_case(device->pci, sizeof device->pci, pci);
    if (ASK(runtime, hipDeviceGetUuid, &uuid, device->ordinal))
        rocm_set_uuid(device, uuid.bytes);
}

struct device *hip_device(const struct call *call, int ordinal)
{
    return hip_of(call) && ordinal >= 0 && ordinal < DEVICES_MAX ? hip_of(call)->devices[ordinal] : NULL;
}

struct device *hip_device_like(const struct instance *runtime, const struct device *seen)
{
    for (int ordinal = 0; runtime && seen && ordinal < DEVICES_MAX && runtime->devices[ordinal]; ordinal++)
        if (rocm_same_gpu(runtime->devices[ordinal], seen))
            return runtime->devices[ordinal];
    return NULL;
}

bool hip_has_no_error(const struct call *call)
{
    int ordinal;
    if (ASK(hip_of(call), hipPeekAtLastError, ))
        return true;
    // HIP 7 takes the peek for a call that failed, and hipExtGetLastError would say so until one succeeds.
    if (hip_keeps_errors(hip_of(call)))
        (void)ASK(hip_of(call), hipGetDevice, &ordinal);
    return false;
}

void hip_forget_error(const struct call *call)
{
    (void)ASK(hip_of(call), hipGetLastError, );
}

bool hip_may_ask(const struct call *call)
{
    return hip_keeps_errors(hip_of(call)) || hip_has_no_error(call);
}

/** Ask, once, all that never changes. False if there is no GPU. */
static bool get_acquainted(struct instance *runtime)
{
    int version, count;
    if (!ASK(runtime, hipGetDeviceCount, &count) || count < 1 ||
        !ASK(runtime, hipRuntimeGetVersion, &version))
        return false;
    for (int ordinal = 0; ordinal < count; ordinal++)
        instance_device(runtime, ordinal, describe, runtime);
    runtime->version = version;
    return true;
}

static struct device *device_of_stream(const struct call *call, hipStream_t stream)
{
    query_hipGetStreamDeviceId *ask =
        hip_version(call) ? hip_of(call)->queries[QUERY_hipGetStreamDeviceId] : NULL;
    return ask ? hip_device(call, ask(stream)) : NULL;
}

struct device *hip_stream_device(const struct call *call)
{
    struct device *device =
        call->stream > STREAM_LEGACY ? device_of_stream(call, (hipStream_t)call->stream) : NULL;
    return device ? device : call->device;
}

static void enter(struct call *call)
{
    struct instance *runtime = hip_of(call);
    int ordinal;
    if (!runtime || (!runtime->version && !get_acquainted(runtime)))
        return;
    // Looking at the last error also gives a new thread the current device that the null stream needs.
    if (!hip_has_no_error(call))
        call->device = device_of_stream(call, NULL);
    else if (ASK(runtime, hipGetDevice, &ordinal))
        call->device = hip_device(call, ordinal);
}

enum gmt_memory hip_note_location(struct call *call, hipMemLocation location)
{
    if (location.type != hipMemLocationTypeDevice)
        return location.type ? GMT_MEMORY_PINNED : GMT_MEMORY_UNKNOWN;
    call->device = hip_device(call, location.id);
    return GMT_MEMORY_DEVICE;
}

// A reset frees what belongs to that GPU alone. Host and managed memory belong to all of them.
void hip_note_owner(struct call *call, enum gmt_memory memory)
{
    if (memory == GMT_MEMORY_DEVICE || !hip_device(call, 1))
        call->owner = (uintptr_t)call->device;
}

static int missing(void)
{
    return hipErrorNotSupported;
}

const struct left_out rocm_left_out = {
    .names = (const char *const[]){ROCM_LEFT_OUT(QUERY_NAME) ROCM_7_LEFT_OUT(QUERY_NAME) NULL},
    .families = (const char *const[]){"Get", "_get_", "Memset", "Graph", NULL}, // Each release adds to them.
};

struct library hip_runtime = {
    .prefix = "libamdhip64",
    .level = LEVEL_DRIVER,
    .per_caller = true,
    .missing = missing,
    .left_out = &rocm_left_out,
    .queries = (const char *const[]){HIP_QUERIES(QUERY_NAME) HIP_NEWER_QUERIES(QUERY_NAME)
                                         HIP_ORDINAL_QUERIES(QUERY_NAME) NULL},
    .enter = enter,
    .timing = &hip_timing.method,
    .graphs = &hip_graphs,
};

static int await_device(struct call *call)
{
    return hip_look_at_pools(call, REAL(call, hipDeviceSynchronize)());
}

static int reset_device(struct call *call)
{
    if (recorder_times_copies)
        timer_empty((uintptr_t)call->device);
    hip_note_owner(call, GMT_MEMORY_DEVICE);
    pools_ending(call, NULL, call->device);
    if (call->owner)
        call_tearing_down(call);
    int status = pools_ended(call, REAL(call, hipDeviceReset)());
    own_compare_pools(call);
    return status;
}

static int look_up(struct call *call, const char *name, void **function, int version, uint64_t flags,
                   int *found)
{
    int status = REAL(call, hipGetProcAddress)(name, function, version, flags, found);
    return hook_swap_result(&hip_runtime, status, name, function);
}

static int look_up_entry(struct call *call, const char *name, void **function, unsigned long long flags,
                         int *found)
{
    int status = REAL(call, hipGetDriverEntryPoint)(name, function, flags, found);
    return hook_swap_result(&hip_runtime, status, name, function);
}

HIP_DEVICE_HOOKS(DEFINE_VOID_HOOK)
HIP_LOOKUP_HOOKS(DEFINE_HOOK)
HIP_UNSEEN_HOOKS(DEFINE_FORWARDING_HOOK)
HIP_NEWER_UNSEEN_HOOKS(DEFINE_FORWARDING_HOOK)
