/* Arrays, and memory that another library made. */
#include "mock/cuda/runtime/array.h"

#include "mock/cuda/formats.h"

cudaError_t channels_to_driver(const cudaChannelFormatDesc *channels, unsigned *format, unsigned *count)
{
    if (!channels)
        return cudaErrorInvalidValue;
    return format_from_channels(channels, format, count) ? cudaSuccess : cudaErrorInvalidChannelDescriptor;
}

static cudaError_t shape_of(const cudaChannelFormatDesc *channels, cudaExtent extent, unsigned flags,
                            CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    *shape = (CUDA_ARRAY3D_DESCRIPTOR){extent.width, extent.height, extent.depth, .Flags = flags};
    return channels_to_driver(channels, &shape->Format, &shape->NumChannels);
}

static cudaError_t create(cudaArray_t *array, const cudaChannelFormatDesc *channels, cudaExtent extent,
                          unsigned flags)
{
    CUDA_ARRAY3D_DESCRIPTOR shape;
    TRY(shape_of(channels, extent, flags, &shape));
    if (shape.Format == CU_AD_FORMAT_NV12 && !flags)
        return cudaErrorInvalidValue;
    return legacy_driver.cuArray3DCreate_v2(array, &shape);
}

static cudaError_t create_mipmap(cudaMipmappedArray_t *mipmap, const cudaChannelFormatDesc *channels,
                                 cudaExtent extent, unsigned levels, unsigned flags)
{
    CUDA_ARRAY3D_DESCRIPTOR shape;
    TRY(shape_of(channels, extent, flags, &shape));
    return legacy_driver.cuMipmappedArrayCreate(mipmap, &shape, levels);
}

static cudaError_t map_mipmap(cudaMipmappedArray_t *mipmap, cudaExternalMemory_t memory,
                              const cudaExternalMemoryMipmappedArrayDesc *wanted)
{
    if (!wanted)
        return cudaErrorInvalidValue;
    CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC part = {.offset = wanted->offset,
                                                      .numLevels = wanted->numLevels};
    TRY(shape_of(&wanted->formatDesc, wanted->extent, wanted->flags, &part.arrayDesc));
    return legacy_driver.cuExternalMemoryGetMappedMipmappedArray(mipmap, memory, &part);
}

static cudaError_t get_info(cudaChannelFormatDesc *channels, cudaExtent *extent, unsigned *flags,
                            cudaArray_t array)
{
    CUDA_ARRAY3D_DESCRIPTOR shape;
    TRY(legacy_driver.cuArray3DGetDescriptor_v2(&shape, array));
    if (channels)
        *channels = format_to_channels(shape.Format, shape.NumChannels);
    if (extent)
        *extent = (cudaExtent){shape.Width, shape.Height, shape.Depth};
    if (flags)
        *flags = shape.Flags;
    return cudaSuccess;
}

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, unsigned kind)
{
    return (cudaChannelFormatDesc){x, y, z, w, kind};
}

WITH_CONTEXT(cudaMallocArray,
             (cudaArray_t * array, const cudaChannelFormatDesc *channels, size_t width, size_t height,
              unsigned flags),
             create(array, channels, (cudaExtent){width, height, 0}, flags))
WITH_CONTEXT(cudaMalloc3DArray,
             (cudaArray_t * array, const cudaChannelFormatDesc *channels, cudaExtent extent, unsigned flags),
             create(array, channels, extent, flags))
WITH_CONTEXT(cudaMallocMipmappedArray,
             (cudaMipmappedArray_t * mipmap, const cudaChannelFormatDesc *channels, cudaExtent extent,
              unsigned levels, unsigned flags),
             create_mipmap(mipmap, channels, extent, levels, flags))
WITH_CONTEXT(cudaFreeArray, (cudaArray_t array), array ? driver->cuArrayDestroy(array) : cudaSuccess)
WITH_CONTEXT(cudaFreeMipmappedArray, (cudaMipmappedArray_t mipmap),
             mipmap ? driver->cuMipmappedArrayDestroy(mipmap) : cudaSuccess)

WITH_CONTEXT(cudaGetMipmappedArrayLevel,
             (cudaArray_t * array, cudaMipmappedArray_const_t mipmap, unsigned level),
             driver->cuMipmappedArrayGetLevel(array, mipmap, level))
WITH_CONTEXT(cudaArrayGetPlane, (cudaArray_t * result, cudaArray_t array, unsigned plane),
             driver->cuArrayGetPlane(result, array, plane))
WITH_CONTEXT(cudaArrayGetInfo,
             (cudaChannelFormatDesc * channels, cudaExtent *extent, unsigned *flags, cudaArray_t array),
             get_info(channels, extent, flags, array))
WITH_CONTEXT(cudaGetChannelDesc, (cudaChannelFormatDesc * channels, cudaArray_const_t array),
             channels ? get_info(channels, NULL, NULL, array) : cudaErrorInvalidValue)
WITH_CONTEXT(cudaArrayGetMemoryRequirements,
             (cudaArrayMemoryRequirements * result, cudaArray_t array, int device),
             driver->cuArrayGetMemoryRequirements(result, array, device))
WITH_CONTEXT(cudaMipmappedArrayGetMemoryRequirements,
             (cudaArrayMemoryRequirements * result, cudaMipmappedArray_t mipmap, int device),
             driver->cuMipmappedArrayGetMemoryRequirements(result, mipmap, device))

WITH_CONTEXT(cudaImportExternalMemory,
             (cudaExternalMemory_t * memory, const cudaExternalMemoryHandleDesc *source),
             driver->cuImportExternalMemory(memory, source))
WITH_CONTEXT(cudaExternalMemoryGetMappedBuffer,
             (void **pointer, cudaExternalMemory_t memory, const cudaExternalMemoryBufferDesc *range),
             driver->cuExternalMemoryGetMappedBuffer((CUdeviceptr *)pointer, memory, range))
WITH_CONTEXT(cudaExternalMemoryGetMappedMipmappedArray,
             (cudaMipmappedArray_t * mipmap, cudaExternalMemory_t memory,
              const cudaExternalMemoryMipmappedArrayDesc *wanted),
             map_mipmap(mipmap, memory, wanted))
WITH_CONTEXT(cudaDestroyExternalMemory, (cudaExternalMemory_t memory),
             driver->cuDestroyExternalMemory(memory))
