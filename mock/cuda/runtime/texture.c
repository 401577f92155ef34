/* Texture and surface objects. The runtime lays out their descriptions in its own way. */
#include <string.h>

#include "mock/cuda/formats.h"
#include "mock/cuda/runtime/array.h"

static cudaError_t resource_to_driver(const cudaResourceDesc *from, CUDA_RESOURCE_DESC *to)
{
    if (!from)
        return cudaErrorInvalidValue;
    *to = (CUDA_RESOURCE_DESC){.resType = from->resType, .res.reserved = {0}};
    switch (from->resType) {
    case CU_RESOURCE_TYPE_ARRAY:
        to->res.array.hArray = from->res.array.array;
        return cudaSuccess;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
        to->res.mipmap.hMipmappedArray = from->res.mipmap.mipmap;
        return cudaSuccess;
    case CU_RESOURCE_TYPE_LINEAR:
        to->res.linear.sizeInBytes = from->res.linear.sizeInBytes;
        break;
    case CU_RESOURCE_TYPE_PITCH2D:
        to->res.pitch2D.width = from->res.pitch2D.width;
        to->res.pitch2D.height = from->res.pitch2D.height;
        to->res.pitch2D.pitchInBytes = from->res.pitch2D.pitchInBytes;
        break;
    default:
        return cudaErrorInvalidValue;
    }
    // Linear and pitched memory start with the same fields.
    to->res.linear.devPtr = as_address(from->res.linear.devPtr);
    return channels_to_driver(&from->res.linear.desc, &to->res.linear.format, &to->res.linear.numChannels);
}

static cudaError_t get_resource(cudaResourceDesc *to, CUresult (*get)(CUDA_RESOURCE_DESC *, CUtexObject),
                                CUtexObject object)
{
    CUDA_RESOURCE_DESC from;
    TRY(to ? get(&from, object) : CUDA_ERROR_INVALID_VALUE);
    memset(to, 0, RUNTIME_MAJOR <= 12 ? sizeof *to : sizeof from); // CUDA 13 pads it as the driver does.
    to->resType = from.resType;
    switch (from.resType) {
    case CU_RESOURCE_TYPE_ARRAY:
        to->res.array.array = from.res.array.hArray;
        return cudaSuccess;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
        to->res.mipmap.mipmap = from.res.mipmap.hMipmappedArray;
        return cudaSuccess;
    case CU_RESOURCE_TYPE_LINEAR:
        to->res.linear.sizeInBytes = from.res.linear.sizeInBytes;
        break;
    default:
        to->res.pitch2D.width = from.res.pitch2D.width;
        to->res.pitch2D.height = from.res.pitch2D.height;
        to->res.pitch2D.pitchInBytes = from.res.pitch2D.pitchInBytes;
    }
    to->res.linear.devPtr = as_pointer(from.res.linear.devPtr);
    to->res.linear.desc = format_to_channels(from.res.linear.format, from.res.linear.numChannels);
    return cudaSuccess;
}

/** The fields that both have under one name. */
#define SHARED_SAMPLING(from)                                                                             \
    .addressMode = {(from).addressMode[0], (from).addressMode[1], (from).addressMode[2]},                 \
    .filterMode = (from).filterMode, .maxAnisotropy = (from).maxAnisotropy,                               \
    .mipmapFilterMode = (from).mipmapFilterMode, .mipmapLevelBias = (from).mipmapLevelBias,               \
    .minMipmapLevelClamp = (from).minMipmapLevelClamp, .maxMipmapLevelClamp = (from).maxMipmapLevelClamp, \
    .borderColor = {(from).borderColor[0], (from).borderColor[1], (from).borderColor[2],                  \
                    (from).borderColor[3]}

static cudaError_t create_texture(cudaTextureObject_t *result, const cudaResourceDesc *wanted,
                                  const cudaTextureDesc *sampling, const cudaResourceViewDesc *view)
{
    if (!sampling)
        return cudaErrorInvalidValue;
    CUDA_RESOURCE_DESC resource;
    TRY(resource_to_driver(wanted, &resource));
    unsigned flags = (sampling->readMode == cudaReadModeElementType ? CU_TRSF_READ_AS_INTEGER : 0) |
                     (sampling->normalizedCoords ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
                     (sampling->sRGB ? CU_TRSF_SRGB : 0) |
                     (sampling->disableTrilinearOptimization ? CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0) |
                     (sampling->seamlessCubemap ? CU_TRSF_SEAMLESS_CUBEMAP : 0);
    return legacy_driver.cuTexObjectCreate(
        result, &resource, &(CUDA_TEXTURE_DESC){SHARED_SAMPLING(*sampling), .flags = flags}, view);
}

static cudaError_t get_sampling(cudaTextureDesc *result, cudaTextureObject_t texture)
{
    CUDA_TEXTURE_DESC from;
    TRY(result ? legacy_driver.cuTexObjectGetTextureDesc(&from, texture) : CUDA_ERROR_INVALID_VALUE);
    *result = (cudaTextureDesc){
        SHARED_SAMPLING(from),
        .readMode =
            from.flags & CU_TRSF_READ_AS_INTEGER ? cudaReadModeElementType : cudaReadModeNormalizedFloat,
        .normalizedCoords = !!(from.flags & CU_TRSF_NORMALIZED_COORDINATES),
        .sRGB = !!(from.flags & CU_TRSF_SRGB),
        .disableTrilinearOptimization = !!(from.flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
        .seamlessCubemap = !!(from.flags & CU_TRSF_SEAMLESS_CUBEMAP),
    };
    return cudaSuccess;
}

static cudaError_t create_surface(cudaSurfaceObject_t *result, const cudaResourceDesc *wanted)
{
    CUDA_RESOURCE_DESC resource;
    TRY(resource_to_driver(wanted, &resource));
    return legacy_driver.cuSurfObjectCreate(result, &resource);
}

static cudaError_t get_linear_width(size_t *width, const cudaChannelFormatDesc *channels, int device)
{
    unsigned format, count;
    TRY(channels_to_driver(channels, &format, &count));
    return legacy_driver.cuDeviceGetTexture1DLinearMaxWidth(width, format, count, device);
}

WITH_CONTEXT(cudaCreateTextureObject,
             (cudaTextureObject_t * result, const cudaResourceDesc *resource, const cudaTextureDesc *sampling,
              const cudaResourceViewDesc *view),
             create_texture(result, resource, sampling, view))
WITH_CONTEXT(cudaDestroyTextureObject, (cudaTextureObject_t texture),
             texture ? driver->cuTexObjectDestroy(texture) : cudaSuccess)
WITH_CONTEXT(cudaGetTextureObjectResourceDesc, (cudaResourceDesc * result, cudaTextureObject_t texture),
             get_resource(result, driver->cuTexObjectGetResourceDesc, texture))
WITH_CONTEXT(cudaGetTextureObjectTextureDesc, (cudaTextureDesc * result, cudaTextureObject_t texture),
             get_sampling(result, texture))
WITH_CONTEXT(cudaGetTextureObjectResourceViewDesc,
             (cudaResourceViewDesc * result, cudaTextureObject_t texture),
             driver->cuTexObjectGetResourceViewDesc(result, texture))
WITH_DRIVER(cudaDeviceGetTexture1DLinearMaxWidth,
            (size_t * width, const cudaChannelFormatDesc *channels, int device),
            get_linear_width(width, channels, device))

WITH_CONTEXT(cudaCreateSurfaceObject, (cudaSurfaceObject_t * result, const cudaResourceDesc *resource),
             create_surface(result, resource))
WITH_CONTEXT(cudaDestroySurfaceObject, (cudaSurfaceObject_t surface),
             surface ? driver->cuSurfObjectDestroy(surface) : cudaSuccess)
WITH_CONTEXT(cudaGetSurfaceObjectResourceDesc, (cudaResourceDesc * result, cudaSurfaceObject_t surface),
             get_resource(result, driver->cuSurfObjectGetResourceDesc, surface))
