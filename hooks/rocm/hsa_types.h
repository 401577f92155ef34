/* Our declarations of the HSA types that the hooks read or pass on. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t handle;
} hsa_agent_t, hsa_amd_memory_pool_t, hsa_region_t, hsa_signal_t, hsa_ext_image_t,
    hsa_amd_vmem_alloc_handle_t, hsa_executable_t, hsa_code_object_t, hsa_code_object_reader_t,
    hsa_loaded_code_object_t;

typedef void hsa_ext_image_region_t;

typedef struct {
    uint32_t handle[8];
} hsa_amd_ipc_memory_t;

typedef uint32_t hsa_amd_sdma_engine_id_t;
typedef int64_t hsa_signal_value_t;

typedef enum {
    HSA_SYSTEM_INFO_TIMESTAMP = 2,
    HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY = 3,
} hsa_system_info_t;

typedef struct {
    uint64_t start, end;
} hsa_amd_profiling_async_copy_time_t;

typedef enum {
    HSA_STATUS_SUCCESS,
    HSA_STATUS_ERROR = 0x1000,
    HSA_STATUS_ERROR_INVALID_ALLOCATION = 0x1003, // Larger than the pool allows.
    HSA_STATUS_ERROR_OUT_OF_RESOURCES = 0x1008,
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

typedef struct {
    uint32_t x, y, z;
} hsa_dim3_t;

typedef struct {
    void *base;
    size_t pitch, slice;
} hsa_pitched_ptr_t;

typedef enum {
    hsaHostToHost,
    hsaHostToDevice,
    hsaDeviceToHost,
    hsaDeviceToDevice,
} hsa_amd_copy_direction_t;
