/* The HIP runtime: its devices, and its lookup function. */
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

    if (!ASK(runtime, hipDeviceGetName, device->name, sizeof device->name, device->ordinal))
        *device->name = '\0';
    if (ASK(runtime, hipDeviceTotalMem, &capacity, device->ordinal))
        device->capacity = capacity;
    if (ASK(runtime, hipDeviceGetPCIBusId, pci, sizeof pci - 1, device->ordinal))
        copy_lower_case(device->pci, sizeof device->pci, pci);
    if (ASK(runtime, hipDeviceGetUuid, &uuid, device->ordinal))
        rocm_set_uuid(device, uuid.bytes);
}

static void enter(struct call *call)
{
    struct instance *runtime = route_of(call)->instance;
    int ordinal;
    if (ASK(runtime, hipGetDevice, &ordinal))
        call->device = instance_device(runtime, ordinal, describe, runtime);
}

static int missing(void)
{
    return hipErrorNotSupported;
}

struct library hip_runtime = {
    .prefix = "libamdhip64",
    .layer = LAYER_DRIVER,
    .per_caller = true,
    .missing = missing,
    .queries = (const char *const[]){HIP_QUERIES(QUERY_NAME) NULL},
    .enter = enter,
};

static int look_up(struct call *call, const char *name, void **function, int version, uint64_t flags,
                   hipDriverProcAddressQueryResult *found)
{
    int status = REAL(call, hipGetProcAddress)(name, function, version, flags, found);
    return hook_swap_result(&hip_runtime, status, name, function);
}

HIP_LOOKUP_HOOKS(DEFINE_HOOK)
