#include "analyzer/cli/run/nvml.h"

#include <dlfcn.h>
#include <stddef.h>

#define NVML_INSUFFICIENT_SIZE 7

struct memory {
    unsigned version;
    uint64_t total, reserved, free, used;
};

typedef int process_lister(void *device, unsigned *count, struct nvml_process *processes);

static struct {
    int (*start)(void);
    int (*count)(unsigned *count);
    int (*device)(unsigned index, void **device);
    int (*uuid)(void *device, char *text, unsigned room);
    int (*memory)(void *device, struct memory *memory);
    process_lister *processes, *clients; // The latter are those of MPS.
} nvml;

bool nvml_load(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY);
    return library && (nvml.start = dlsym(library, "nvmlInit_v2")) &&
           (nvml.count = dlsym(library, "nvmlDeviceGetCount_v2")) &&
           (nvml.device = dlsym(library, "nvmlDeviceGetHandleByIndex_v2")) &&
           (nvml.uuid = dlsym(library, "nvmlDeviceGetUUID")) &&
           (nvml.memory = dlsym(library, "nvmlDeviceGetMemoryInfo_v2")) &&
           (nvml.processes = dlsym(library, "nvmlDeviceGetComputeRunningProcesses_v3")) &&
           (nvml.clients = dlsym(library, "nvmlDeviceGetMPSComputeRunningProcesses_v3"));
}

unsigned nvml_start(void)
{
    unsigned count;
    return nvml.start() == 0 && nvml.count(&count) == 0 ? count : 0;
}

static bool read_used(void *device, uint64_t *used)
{
    struct memory memory = {.version = sizeof memory | 2u << 24};
    bool is_known = nvml.memory(device, &memory) == 0;
    *used = memory.used;
    return is_known;
}

/** A GPU that lists nothing, as under WSL, still says how much is used. False means too many processes. */
static bool add_processes(struct nvml_gpu *gpu, void *device, process_lister *list)
{
    // Early drivers of the 535 series write longer entries.
    struct nvml_process found[2 * NVML_PROCESSES_MAX];
    unsigned room = NVML_PROCESSES_MAX - gpu->count, count = room;
    int status = list(device, &count, found);
    for (unsigned i = 0; status == 0 && i < count && i < room; i++)
        if (found[i].pid && found[i].bytes <= gpu->used)
            gpu->processes[gpu->count++] = found[i];
    return status != NVML_INSUFFICIENT_SIZE;
}

bool nvml_read(unsigned index, struct nvml_gpu *gpu)
{
    void *device;
    uint64_t used_after;
    gpu->count = 0;
    return nvml.device(index, &device) == 0 && nvml.uuid(device, gpu->uuid, sizeof gpu->uuid) == 0 &&
           read_used(device, &gpu->used) && add_processes(gpu, device, nvml.processes) &&
           add_processes(gpu, device, nvml.clients) && read_used(device, &used_after) &&
           used_after == gpu->used;
}
