/* The CUDA driver: its devices and streams, its lookup functions, and the calls that are blind spots. */
#include "hooks/cuda/cuda_hooks.h"
#include "hooks/cuda/devices.h"
#include "hooks/cuda/left_out.h"

#define HOOK_LIBRARY cuda_driver

static void describe(struct device *device, const void *source)
{
    const struct instance *driver = source;
    size_t capacity;
    CUuuid uuid;
    char pci[sizeof device->pci] = {0};

    device->measure = cuda_measure;
    device->runtime = driver;
    if (!ASK(driver, cuDeviceGetName, device->name, sizeof device->name, device->ordinal))
        *device->name = '\0';
    if (ASK(driver, cuDeviceTotalMem_v2, &capacity, device->ordinal))
        device->capacity = capacity;
    if (ASK(driver, cuDeviceGetPCIBusId, pci, sizeof pci - 1, device->ordinal))
        copy_lower_case(device->pci, sizeof device->pci, pci);
    int integrated;
    if (ASK(driver, cuDeviceGetAttribute, &integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED, device->ordinal) &&
        integrated)
        recorder_note(GMT_NOTE_UNIFIED_MEMORY, "");
    // Only the second version tells the slices of a partitioned GPU apart.
    if (ASK(driver, cuDeviceGetUuid_v2, &uuid, device->ordinal) ||
        ASK(driver, cuDeviceGetUuid, &uuid, device->ordinal)) {
        char *end = stpcpy(device->uuid, "GPU");
        for (size_t i = 0; i < sizeof uuid.bytes; i++) {
            bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
            end = put_number(starts_group ? stpcpy(end, "-") : end, uuid.bytes[i], 16, 2);
        }
    }
}

void cuda_note_context(struct call *call, struct instance *driver)
{
    CUcontext context;
    CUdevice ordinal;
    if (ASK(driver, cuCtxGetCurrent, &context) && context && ASK(driver, cuCtxGetDevice, &ordinal)) {
        call->owner = (uintptr_t)context;
        call->device = instance_device(driver, ordinal, describe, driver);
    }
}

struct device *cuda_device(const struct call *call, CUdevice ordinal)
{
    struct instance *driver = route_of(call)->instance;
    return instance_device(driver, ordinal, describe, driver);
}

struct device *cuda_device_numbered(int ordinal)
{
    struct instance *driver = instance_find(&cuda_driver);
    return instance_device(driver, ordinal, describe, driver);
}

void cuda_use_stream(struct call *call, CUstream stream)
{
    call_set_stream(call, stream);
    // The legacy stream cannot be captured.
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    if (call->stream != STREAM_LEGACY &&
        ASK_DRIVER(call, cuStreamIsCapturing, (CUstream)call->stream, &capture) &&
        capture != CU_STREAM_CAPTURE_STATUS_NONE)
        call->flags |= GMT_FLAG_CAPTURED;
}

static const struct left_out left_out = {
    .names = (const char *const[]){CUDA_DRIVER_LEFT_OUT(QUERY_NAME) NULL},
    .prefixes = (const char *const[]){"cuMem", "cuArray", "cuMipmappedArray", NULL},
};

static void enter(struct call *call)
{
    cuda_note_context(call, route_of(call)->instance);
}

static int missing(void)
{
    return CUDA_ERROR_NOT_SUPPORTED;
}

struct library cuda_driver = {
    .prefix = "libcuda.so",
    .level = LEVEL_DRIVER,
    .missing = missing,
    .left_out = &left_out,
    .queries = (const char *const[]){CUDA_DRIVER_QUERIES(QUERY_NAME) NULL},
    .enter = enter,
    .timing = &cuda_timing.method,
    .graphs = &cuda_graphs,
};

static int look_up(struct call *call, const char *name, void **function, int version, cuuint64_t flags)
{
    int status = REAL(call, cuGetProcAddress)(name, function, version, flags);
    return hook_swap_result(&cuda_driver, status, name, function);
}

static int look_up_with_status(struct call *call, const char *name, void **function, int version,
                               cuuint64_t flags, CUdriverProcAddressQueryResult *found)
{
    int status = REAL(call, cuGetProcAddress_v2)(name, function, version, flags, found);
    return hook_swap_result(&cuda_driver, status, name, function);
}

CUDA_DRIVER_LOOKUP_HOOKS(DEFINE_HOOK)
CUDA_DRIVER_UNSEEN_HOOKS(DEFINE_FORWARDING_HOOK)
