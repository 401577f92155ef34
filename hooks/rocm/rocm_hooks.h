/* What the HIP and HSA hooks share: our declarations of AMD's types, and which GPU a handle belongs to. */
#pragma once

#include "hooks/abi.h"
#include "hooks/hook.h"
#include "hooks/rocm/table.h"

typedef void *hipDeviceptr_t, *hipStream_t;
typedef int hipDevice_t, hipDriverProcAddressQueryResult;

typedef struct {
    char bytes[16];
} hipUUID;

typedef struct {
    void *ptr;
    size_t pitch, xsize, ysize;
} hipPitchedPtr;

typedef struct {
    size_t width, height, depth;
} hipExtent;

typedef enum {
    hipMemcpyHostToHost,
    hipMemcpyHostToDevice,
    hipMemcpyDeviceToHost,
    hipMemcpyDeviceToDevice,
} hipMemcpyKind;

enum {
    hipErrorNotSupported = 801
};

typedef struct {
    uint64_t handle;
} hsa_agent_t, hsa_amd_memory_pool_t, hsa_region_t, hsa_signal_t;

typedef uint32_t hsa_amd_sdma_engine_id_t;

typedef enum {
    HSA_STATUS_SUCCESS,
    HSA_STATUS_ERROR = 0x1000,
} hsa_status_t;

typedef enum {
    HSA_DEVICE_TYPE_GPU = 1
} hsa_device_type_t;

typedef enum {
    HSA_AGENT_INFO_NAME = 0,
    HSA_AGENT_INFO_DEVICE = 17,
    HSA_AMD_AGENT_INFO_BDFID = 0xa006,
    HSA_AMD_AGENT_INFO_PRODUCT_NAME = 0xa009,
    HSA_AMD_AGENT_INFO_DOMAIN = 0xa00f,
    HSA_AMD_AGENT_INFO_UUID = 0xa011,
} hsa_agent_info_t;

typedef enum {
    HSA_AMD_MEMORY_POOL_INFO_SIZE = 2
} hsa_amd_memory_pool_info_t;

ASSERT_ABI(HIP_ABI)
ASSERT_ABI(HSA_ABI)
HIP_HOOKS(DECLARE_HOOK)
HSA_HOOKS(DECLARE_HOOK)
HSA_NEWER_HOOKS(DECLARE_HOOK)

enum {
    HIP_QUERIES(QUERY_INDEX)
};
enum {
    HSA_QUERIES(QUERY_INDEX)
};
HIP_QUERIES(QUERY_TYPE)
HSA_QUERIES(QUERY_TYPE)

extern struct library hip_runtime, hsa_runtime;

/** Give @device the UUID whose 16 hex digits are at @digits. Cards that have none give other text. */
void rocm_set_uuid(struct device *device, const char *digits);

/** Make the GPU that owns @pool the device of @call, and return the kind of memory in the pool. */
enum gmt_memory hsa_note_pool(struct call *call, uint64_t pool);

/** Make @agent the device of @call if it is a GPU, and return which side of a copy it is. */
enum gmt_side hsa_note_agent(struct call *call, hsa_agent_t agent);
