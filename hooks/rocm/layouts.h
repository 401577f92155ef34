/* What we rely on in AMD's types. hooks/abi.h explains the lists. */
#pragma once

// clang-format off
#define HIP_ABI(SIZE, FIELD, VALUE) \
    SIZE(hipDeviceptr_t, 8) SIZE(hipStream_t, 8) SIZE(hipDevice_t, 4) SIZE(hipUUID, 16) FIELD(hipUUID, bytes, 0, 16) \
    SIZE(hipPitchedPtr, 32) FIELD(hipPitchedPtr, ptr, 0, 8) FIELD(hipPitchedPtr, pitch, 8, 8) \
    SIZE(hipExtent, 24) FIELD(hipExtent, width, 0, 8) FIELD(hipExtent, height, 8, 8) FIELD(hipExtent, depth, 16, 8) \
    SIZE(hipChannelFormatDesc, 20) FIELD(hipChannelFormatDesc, x, 0, 4) FIELD(hipChannelFormatDesc, y, 4, 4) \
    FIELD(hipChannelFormatDesc, z, 8, 4) FIELD(hipChannelFormatDesc, w, 12, 4) \
    SIZE(HIP_ARRAY_DESCRIPTOR, 24) FIELD(HIP_ARRAY_DESCRIPTOR, Width, 0, 8) FIELD(HIP_ARRAY_DESCRIPTOR, Height, 8, 8) \
    FIELD(HIP_ARRAY_DESCRIPTOR, Format, 16, 4) FIELD(HIP_ARRAY_DESCRIPTOR, NumChannels, 20, 4) \
    SIZE(HIP_ARRAY3D_DESCRIPTOR, 40) FIELD(HIP_ARRAY3D_DESCRIPTOR, Width, 0, 8) FIELD(HIP_ARRAY3D_DESCRIPTOR, Height, 8, 8) \
    FIELD(HIP_ARRAY3D_DESCRIPTOR, Depth, 16, 8) FIELD(HIP_ARRAY3D_DESCRIPTOR, Format, 24, 4) FIELD(HIP_ARRAY3D_DESCRIPTOR, NumChannels, 28, 4) \
    FIELD(HIP_ARRAY3D_DESCRIPTOR, Flags, 32, 4) \
    SIZE(hipPos, 24) FIELD(hipPos, x, 0, 8) FIELD(hipPos, y, 8, 8) \
    FIELD(hipPos, z, 16, 8) \
    FIELD(hipPitchedPtr, ysize, 24, 8) \
    SIZE(hipMemcpy3DParms, 160) FIELD(hipMemcpy3DParms, srcArray, 0, 8) FIELD(hipMemcpy3DParms, srcPos, 8, 24) \
    FIELD(hipMemcpy3DParms, srcPtr, 32, 32) FIELD(hipMemcpy3DParms, dstArray, 64, 8) FIELD(hipMemcpy3DParms, dstPos, 72, 24) \
    FIELD(hipMemcpy3DParms, dstPtr, 96, 32) FIELD(hipMemcpy3DParms, extent, 128, 24) FIELD(hipMemcpy3DParms, kind, 152, 4) \
    SIZE(hip_Memcpy2D, 128) FIELD(hip_Memcpy2D, srcXInBytes, 0, 8) FIELD(hip_Memcpy2D, srcY, 8, 8) \
    FIELD(hip_Memcpy2D, srcMemoryType, 16, 4) FIELD(hip_Memcpy2D, srcHost, 24, 8) FIELD(hip_Memcpy2D, srcDevice, 32, 8) \
    FIELD(hip_Memcpy2D, srcArray, 40, 8) FIELD(hip_Memcpy2D, srcPitch, 48, 8) FIELD(hip_Memcpy2D, dstXInBytes, 56, 8) \
    FIELD(hip_Memcpy2D, dstY, 64, 8) FIELD(hip_Memcpy2D, dstMemoryType, 72, 4) FIELD(hip_Memcpy2D, dstHost, 80, 8) \
    FIELD(hip_Memcpy2D, dstDevice, 88, 8) FIELD(hip_Memcpy2D, dstArray, 96, 8) FIELD(hip_Memcpy2D, dstPitch, 104, 8) \
    FIELD(hip_Memcpy2D, WidthInBytes, 112, 8) FIELD(hip_Memcpy2D, Height, 120, 8) \
    SIZE(hipMemLocation, 8) FIELD(hipMemLocation, type, 0, 4) FIELD(hipMemLocation, id, 4, 4) \
    FIELD(hipMemPoolProps, allocType, 0, 4) FIELD(hipMemPoolProps, location, 8, 8) \
    SIZE(hipIpcMemHandle_t, 64) SIZE(dim3, 12) SIZE(hipGraphNodeType, 4) \
    FIELD(hipExternalMemoryBufferDesc, size, 8, 8) \
    VALUE(hipMemLocationTypeDevice, 1) VALUE(hipMemPoolAttrReservedMemCurrent, 5) VALUE(hipStreamCaptureStatusActive, 1) \
    VALUE(hipArrayLayered, 1) VALUE(hipArrayCubemap, 4) VALUE(HIP_AD_FORMAT_UNSIGNED_INT16, 2) \
    VALUE(HIP_AD_FORMAT_UNSIGNED_INT32, 3) VALUE(HIP_AD_FORMAT_SIGNED_INT16, 9) VALUE(HIP_AD_FORMAT_SIGNED_INT32, 10) \
    VALUE(HIP_AD_FORMAT_HALF, 16) VALUE(HIP_AD_FORMAT_FLOAT, 32) \
    VALUE(hipErrorNotSupported, 801) \
    SIZE(hipMemcpyKind, 4) VALUE(hipMemcpyHostToHost, 0) VALUE(hipMemcpyHostToDevice, 1) \
    VALUE(hipMemcpyDeviceToHost, 2) VALUE(hipMemcpyDeviceToDevice, 3)

/* As it was up to HIP 5.7. */
#define HIP_5_ABI(SIZE, FIELD, VALUE) \
    SIZE(HIP_MEMCPY3D, 128) FIELD(HIP_MEMCPY3D, srcXInBytes, 0, 4) FIELD(HIP_MEMCPY3D, srcY, 4, 4) \
    FIELD(HIP_MEMCPY3D, srcZ, 8, 4) FIELD(HIP_MEMCPY3D, srcMemoryType, 16, 4) FIELD(HIP_MEMCPY3D, srcHost, 24, 8) \
    FIELD(HIP_MEMCPY3D, srcDevice, 32, 8) FIELD(HIP_MEMCPY3D, srcArray, 40, 8) FIELD(HIP_MEMCPY3D, srcPitch, 48, 4) \
    FIELD(HIP_MEMCPY3D, srcHeight, 52, 4) FIELD(HIP_MEMCPY3D, dstXInBytes, 56, 4) FIELD(HIP_MEMCPY3D, dstY, 60, 4) \
    FIELD(HIP_MEMCPY3D, dstZ, 64, 4) FIELD(HIP_MEMCPY3D, dstMemoryType, 72, 4) FIELD(HIP_MEMCPY3D, dstHost, 80, 8) \
    FIELD(HIP_MEMCPY3D, dstDevice, 88, 8) FIELD(HIP_MEMCPY3D, dstArray, 96, 8) FIELD(HIP_MEMCPY3D, dstPitch, 104, 4) \
    FIELD(HIP_MEMCPY3D, dstHeight, 108, 4) FIELD(HIP_MEMCPY3D, WidthInBytes, 112, 4) FIELD(HIP_MEMCPY3D, Height, 116, 4) \
    FIELD(HIP_MEMCPY3D, Depth, 120, 4)

#define HSA_ABI(SIZE, FIELD, VALUE) \
    SIZE(hsa_signal_value_t, 8) VALUE(HSA_SYSTEM_INFO_TIMESTAMP, 2) VALUE(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, 3) \
    SIZE(hsa_amd_profiling_async_copy_time_t, 16) FIELD(hsa_amd_profiling_async_copy_time_t, end, 8, 8) \
    SIZE(hsa_agent_t, 8) SIZE(hsa_amd_memory_pool_t, 8) SIZE(hsa_region_t, 8) SIZE(hsa_signal_t, 8) \
    SIZE(hsa_amd_ipc_memory_t, 32) SIZE(hsa_pitched_ptr_t, 24) FIELD(hsa_pitched_ptr_t, base, 0, 8) FIELD(hsa_pitched_ptr_t, pitch, 8, 8) \
    FIELD(hsa_pitched_ptr_t, slice, 16, 8) \
    SIZE(hsa_dim3_t, 12) FIELD(hsa_dim3_t, x, 0, 4) FIELD(hsa_dim3_t, y, 4, 4) \
    FIELD(hsa_dim3_t, z, 8, 4) \
    SIZE(hsa_ext_image_t, 8) VALUE(hsaHostToHost, 0) VALUE(hsaHostToDevice, 1) VALUE(hsaDeviceToHost, 2) VALUE(hsaDeviceToDevice, 3) \
    SIZE(hsa_status_t, 4) VALUE(HSA_STATUS_SUCCESS, 0) VALUE(HSA_STATUS_ERROR, 0x1000) \
    VALUE(HSA_STATUS_ERROR_INVALID_ALLOCATION, 0x1003) VALUE(HSA_STATUS_ERROR_OUT_OF_RESOURCES, 0x1008) \
    SIZE(hsa_device_type_t, 4) VALUE(HSA_DEVICE_TYPE_GPU, 1) \
    VALUE(HSA_AGENT_INFO_NAME, 0) VALUE(HSA_AGENT_INFO_DEVICE, 17) VALUE(HSA_AMD_AGENT_INFO_BDFID, 0xa006) \
    VALUE(HSA_AMD_AGENT_INFO_PRODUCT_NAME, 0xa009) VALUE(HSA_AMD_AGENT_INFO_DOMAIN, 0xa00f) \
    VALUE(HSA_AMD_AGENT_INFO_UUID, 0xa011) VALUE(HSA_AMD_MEMORY_POOL_INFO_SIZE, 2)
// clang-format on
