/* The vendor's structures that the mock reads or fills. The checks beside this file compare their layouts. */
#pragma once

#include <stddef.h>

struct mock_uuid {
    char bytes[16];
};

struct mock_dim3 {
    unsigned x, y, z;
};

struct mock_pointer_attributes {
    unsigned type;
    int device;
    void *devicePointer;
    void *hostPointer;
};

/** The fields at the start of cudaDeviceProp, which CUDA 12 and 13 lay out alike. */
struct mock_device_properties {
    char name[256];
    struct mock_uuid uuid;
    char luid[8];
    unsigned luidDeviceNodeMask;
    size_t totalGlobalMem;
    size_t sharedMemPerBlock;
    int regsPerBlock;
    int warpSize;
    size_t memPitch;
    int maxThreadsPerBlock;
    int maxThreadsDim[3];
    int maxGridSize[3];
};
