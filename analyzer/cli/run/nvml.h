/* What NVIDIA's management library says of who uses each GPU. It belongs to the driver, so it is loaded. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NVML_PROCESSES_MAX 128 // On one GPU. A longer list is not read.

struct nvml_process {
    unsigned pid; // As the driver sees it, which in a container may be the host's number.
    uint64_t bytes;
    unsigned gpu_instance, compute_instance;
};

struct nvml_gpu {
    char uuid[96];
    uint64_t used; // By all processes, listed or not.
    unsigned count;
    struct nvml_process processes[NVML_PROCESSES_MAX];
};

/** Load the library at @path for the rest of this process's life. Nothing else here works without that. */
bool nvml_load(const char *path);

/** Start it, and return the number of GPUs. */
unsigned nvml_start(void);

/** False if the GPU does not say, or if its memory changed while it was asked. */
bool nvml_read(unsigned index, struct nvml_gpu *gpu);
