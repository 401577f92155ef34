/* NVML, which sees every GPU of the machine, whatever CUDA_VISIBLE_DEVICES says. A handle is a `mock_gpu`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mock/libraries/stand_in.h"
#include "mock/shares.h"
#include "mock/uuid.h"

enum {
    NOT_FOUND = 6,
    INSUFFICIENT_SIZE = 7,
    DRIVER_NOT_LOADED = 9,
};

struct memory {
    uint64_t total, free, used;
};

struct memory_v2 {
    unsigned version;
    uint64_t total, reserved, free, used;
};

struct pci {
    char short_bus_id[16];
    unsigned domain, bus, device, product, subsystem;
    char bus_id[32];
};

struct field {
    unsigned id, scope;
    int64_t time, latency;
    int type, status;
    uint64_t value;
};

/** Later versions of it are longer. */
struct process {
    unsigned pid;
    uint64_t used;
    unsigned gpu_instance, compute_instance;
};

EXPORT long nvmlInit(void)
{
    int gpus[MOCK_MAX_GPUS];
    return mock_visible_gpus(MOCK_NVIDIA, NULL, gpus) ? 0 : DRIVER_NOT_LOADED;
}

EXPORT long nvmlDeviceGetCount(unsigned *count)
{
    int gpus[MOCK_MAX_GPUS];
    return status_of(give_int(count, mock_visible_gpus(MOCK_NVIDIA, NULL, gpus)));
}

static int index_of(const struct mock_gpu *gpu)
{
    int index = mock_gpu_count() - 1;
    while (index >= 0 && mock_gpu(index) != gpu)
        index--;
    return index;
}

EXPORT long nvmlDeviceGetHandleByIndex(unsigned index, const struct mock_gpu **gpu)
{
    return status_of(index < (unsigned)mock_gpu_count() && give_pointer((void *)gpu, mock_gpu((int)index)));
}

EXPORT long nvmlDeviceGetHandleByUUID(const char *uuid, const struct mock_gpu **gpu)
{
    int found[MOCK_MAX_GPUS];
    if (!uuid)
        return stand_in.invalid;
    bool exists = strncmp(uuid, "GPU-", 4) == 0 && mock_visible_gpus(MOCK_NVIDIA, uuid, found);
    return exists ? nvmlDeviceGetHandleByIndex(found[0], gpu) : NOT_FOUND;
}

EXPORT long nvmlDeviceGetHandleByPciBusId(const char *bus_id, const struct mock_gpu **gpu)
{
    char *end = NULL;
    unsigned long domain = bus_id ? strtoul(bus_id, &end, 16) : 0;
    if (!end || *end != ':')
        return stand_in.invalid;
    unsigned long bus = strtoul(end + 1, NULL, 16);
    for (int index = 0; index < mock_gpu_count(); index++) {
        if (mock_gpu(index)->pci_domain == domain && mock_gpu(index)->pci_bus == bus)
            return nvmlDeviceGetHandleByIndex(index, gpu);
    }
    return NOT_FOUND;
}

static long give_number(const struct mock_gpu *gpu, void *result, int value)
{
    return status_of(index_of(gpu) >= 0 && give_int(result, value));
}

static long give_text(char *result, unsigned room, const char *text)
{
    return strlen(text) >= room ? INSUFFICIENT_SIZE : status_of(give_bytes(result, text, strlen(text) + 1));
}

EXPORT long nvmlDeviceGetIndex(const struct mock_gpu *gpu, unsigned *index)
{
    return give_number(gpu, index, index_of(gpu));
}

EXPORT long nvmlDeviceGetName(const struct mock_gpu *gpu, char *name, unsigned room)
{
    return index_of(gpu) < 0 ? stand_in.invalid : give_text(name, room, gpu->name);
}

EXPORT long nvmlDeviceGetUUID(const struct mock_gpu *gpu, char *uuid, unsigned room)
{
    char text[MOCK_UUID_TEXT_SIZE];
    if (index_of(gpu) < 0)
        return stand_in.invalid;
    mock_uuid_text(gpu, text);
    return give_text(uuid, room, text);
}

EXPORT long nvmlDeviceGetPciInfo_v3(const struct mock_gpu *gpu, struct pci *pci)
{
    if (index_of(gpu) < 0 || !pci)
        return stand_in.invalid;
    *pci = (struct pci){
        .domain = gpu->pci_domain, .bus = gpu->pci_bus, .device = gpu->pci_device, .product = 0x10de};
    (void)snprintf(pci->bus_id, sizeof pci->bus_id, "%08X:%02X:%02X.0", pci->domain, pci->bus, pci->device);
    memcpy(pci->short_bus_id, pci->bus_id + 4, sizeof pci->short_bus_id - 1);
    return 0;
}

EXPORT long nvmlDeviceGetCudaComputeCapability(const struct mock_gpu *gpu, int *major, int *minor)
{
    long status = give_number(gpu, major, mock_card()->major);
    return status ? status : give_number(gpu, minor, mock_card()->minor);
}

EXPORT long nvmlDeviceGetMemoryBusWidth(const struct mock_gpu *gpu, unsigned *bits)
{
    return give_number(gpu, bits, mock_card()->memory_bus_bits);
}

EXPORT long nvmlDeviceGetClockInfo(const struct mock_gpu *gpu, int clock, unsigned *megahertz)
{
    const int of_memory = 2;
    return give_number(gpu, megahertz,
                       clock == of_memory ? mock_card()->memory_clock_mhz : mock_card()->clock_mhz);
}

/** All zeros say that the GPU is in no fabric. A structure's version has its size in the lower three bytes.
 */
EXPORT long nvmlDeviceGetGpuFabricInfoV(const struct mock_gpu *gpu, unsigned *version)
{
    const size_t size_v2 = 36, size_v3 = 40;
    size_t size = version ? *version & 0xffffff : 0;
    return status_of(index_of(gpu) >= 0 && (size == size_v2 || size == size_v3) &&
                     zero(version + 1, 1, size - sizeof *version));
}

/** Each field has its own status. The only one that the mock knows is its number of NVLinks, which is 0. */
EXPORT long nvmlDeviceGetFieldValues(const struct mock_gpu *gpu, int count, struct field *fields)
{
    const unsigned link_count = 91;
    const int of_unsigned_int = 1;
    if (index_of(gpu) < 0 || !fields)
        return stand_in.invalid;
    for (struct field *field = fields; field < fields + count; field++)
        *field = (struct field){field->id, field->scope, .type = of_unsigned_int,
                                .status = field->id == link_count ? 0 : (int)stand_in.unsupported};
    return 0;
}

EXPORT long nvmlSystemGetCudaDriverVersion(int *version)
{
    return DRIVER(cuDriverGetVersion, int *)(version) ? stand_in.invalid : 0;
}

EXPORT long nvmlSystemGetDriverVersion(char *version, unsigned room)
{
    return give_text(version, room, "595.45.04");
}

/** What the driver has free, if this process has a context on @gpu. It makes none, and does not start the
 * driver. */
static bool ask_driver(const struct mock_gpu *gpu, size_t *free_bytes)
{
    struct pci pci;
    int device, current, is_active;
    unsigned flags;
    size_t total;
    void *context;
    if (nvmlDeviceGetPciInfo_v3(gpu, &pci) ||
        DRIVER(cuDeviceGetByPCIBusId, int *, char *)(&device, pci.short_bus_id))
        return false;
    int (*get_info)(size_t *, size_t *) = DRIVER(cuMemGetInfo_v2, size_t *, size_t *);
    if (!DRIVER(cuCtxGetDevice, int *)(&current) && current == device)
        return !get_info(free_bytes, &total);
    if (DRIVER(cuDevicePrimaryCtxGetState, int, unsigned *, int *)(device, &flags, &is_active) ||
        !is_active || DRIVER(cuDevicePrimaryCtxRetain, void **, int)(&context, device))
        return false;
    bool is_known = !DRIVER(cuCtxPushCurrent_v2, void *)(context);
    if (is_known) {
        is_known = !get_info(free_bytes, &total);
        DRIVER(cuCtxPopCurrent_v2, void **)(&context);
    }
    DRIVER(cuDevicePrimaryCtxRelease_v2, int)(device);
    return is_known;
}

EXPORT long nvmlDeviceGetMemoryInfo(const struct mock_gpu *gpu, struct memory *memory)
{
    size_t free_bytes;
    if (index_of(gpu) < 0 || !memory)
        return stand_in.invalid;
    if (!ask_driver(gpu, &free_bytes))
        free_bytes = mock_gpu_free_bytes(index_of(gpu));
    *memory = (struct memory){gpu->capacity, free_bytes, gpu->capacity - free_bytes};
    return 0;
}

EXPORT long nvmlDeviceGetMemoryInfo_v2(const struct mock_gpu *gpu, struct memory_v2 *result)
{
    struct memory memory;
    if (!result || nvmlDeviceGetMemoryInfo(gpu, &memory))
        return stand_in.invalid;
    *result = (struct memory_v2){result->version, memory.total, 0, memory.free, memory.used};
    return 0;
}

struct listing {
    char *entries;
    size_t entry_size;
    unsigned room, count;
};

static void list_process(void *context, int pid, uint64_t bytes)
{
    struct listing *listing = context;
    struct process process = {pid, bytes, ~0U, ~0U};
    if (listing->count < listing->room)
        memcpy(listing->entries + listing->count * listing->entry_size, &process, listing->entry_size);
    listing->count++;
}

/** Unless the GPU is shared, all that is used is this process's. */
static long list_processes(const struct mock_gpu *gpu, unsigned *count, void *processes, size_t size)
{
    struct memory memory = {0};
    if (!count || (*count && !processes) || nvmlDeviceGetMemoryInfo(gpu, &memory))
        return stand_in.invalid;
    struct listing listing = {processes, size, *count, 0};
    shares_visit(index_of(gpu), list_process, &listing);
    if (!listing.count && memory.used && mock_gpu_free_bytes(index_of(gpu)) == memory.total)
        list_process(&listing, getpid(), memory.used);
    *count = listing.count;
    return listing.count > listing.room ? INSUFFICIENT_SIZE : 0;
}

EXPORT long nvmlDeviceGetComputeRunningProcesses(const struct mock_gpu *gpu, unsigned *count, void *processes)
{
    return list_processes(gpu, count, processes, offsetof(struct process, gpu_instance));
}

EXPORT long nvmlDeviceGetComputeRunningProcesses_v2(const struct mock_gpu *gpu, unsigned *count,
                                                    void *processes)
{
    return list_processes(gpu, count, processes, sizeof(struct process));
}

SAME(nvmlInit_v2, nvmlInit)
SAME(nvmlInitWithFlags, nvmlInit)
SAME(nvmlDeviceGetCount_v2, nvmlDeviceGetCount)
SAME(nvmlDeviceGetHandleByIndex_v2, nvmlDeviceGetHandleByIndex)
SAME(nvmlDeviceGetHandleByPciBusId_v2, nvmlDeviceGetHandleByPciBusId)
SAME(nvmlDeviceGetMinorNumber, nvmlDeviceGetIndex)
SAME(nvmlDeviceGetMaxClockInfo, nvmlDeviceGetClockInfo)
SAME(nvmlSystemGetCudaDriverVersion_v2, nvmlSystemGetCudaDriverVersion)
SAME(nvmlDeviceGetComputeRunningProcesses_v3, nvmlDeviceGetComputeRunningProcesses_v2)
