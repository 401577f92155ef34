#include "mock/cuda/driver/texture.h"

#include <stdlib.h>

#include "mock/cuda/driver/ranges.h"
#include "mock/cuda/formats.h"

enum {
    PITCH_ALIGNMENT = 32
};

static struct handles objects;

/** The driver lets a texture reach past the end of its block, and NVIDIA's own samples rely on that. */
static CUresult check_start(CUdeviceptr address, bool is_empty)
{
    bool valid = !is_empty && address % TEXTURE_ALIGNMENT == 0 && memory_covers(as_pointer(address), 1);
    return valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult resource_check(const CUDA_RESOURCE_DESC *resource, bool for_surface)
{
    if (!resource || resource->flags || (for_surface && resource->resType != CU_RESOURCE_TYPE_ARRAY))
        return CUDA_ERROR_INVALID_VALUE;
    if (resource->resType == CU_RESOURCE_TYPE_ARRAY) {
        CUDA_ARRAY3D_DESCRIPTOR shape;
        return cuArray3DGetDescriptor_v2(&shape, resource->res.array.hArray);
    }
    if (resource->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
        CUarray level;
        return cuMipmappedArrayGetLevel(&level, resource->res.mipmap.hMipmappedArray, 0);
    }

    // Linear and pitched memory start with the same fields.
    const __typeof__(resource->res.pitch2D) *rows = &resource->res.pitch2D;
    size_t element = format_element_size(rows->format, rows->numChannels);
    if (element && resource->resType == CU_RESOURCE_TYPE_LINEAR)
        return check_start(rows->devPtr, !resource->res.linear.sizeInBytes);
    if (!element || resource->resType != CU_RESOURCE_TYPE_PITCH2D || rows->pitchInBytes % PITCH_ALIGNMENT ||
        rows->width > rows->pitchInBytes / element)
        return CUDA_ERROR_INVALID_VALUE;
    return check_start(rows->devPtr, !rows->width || !rows->height);
}

static CUresult create(CUtexObject *result, const struct texture *wanted)
{
    CUcontext context;
    TRY(context_current(&context));
    TRY(result ? resource_check(&wanted->resource, wanted->is_surface) : CUDA_ERROR_INVALID_VALUE);
    struct texture *texture = malloc(sizeof *texture);
    LOCK_SCOPE();
    if (!texture || handles_add(&objects, texture)) {
        free(texture);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *texture = *wanted;
    *result = as_address(texture);
    return CUDA_SUCCESS;
}

static struct texture *find(CUtexObject handle, bool is_surface)
{
    struct texture *texture = handles_find(&objects, handle);
    return texture && texture->is_surface == is_surface ? texture : NULL;
}

static CUresult destroy(CUtexObject handle, bool is_surface)
{
    LOCK_SCOPE();
    struct texture *texture = find(handle, is_surface);
    if (!texture) // The driver lets a texture be destroyed twice.
        return handle && !is_surface ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    handles_remove(&objects, texture);
    free(texture);
    return CUDA_SUCCESS;
}

CUresult cuTexObjectCreate(CUtexObject *result, const CUDA_RESOURCE_DESC *resource,
                           const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *view)
{
    if (!resource || !sampling || (view && resource->resType > CU_RESOURCE_TYPE_MIPMAPPED_ARRAY))
        return CUDA_ERROR_INVALID_VALUE;
    struct texture texture = {.resource = *resource, .sampling = *sampling};
    if (view)
        texture.view = *view;
    return create(result, &texture);
}

CUresult cuSurfObjectCreate(CUsurfObject *result, const CUDA_RESOURCE_DESC *resource)
{
    return resource ? create(result, &(struct texture){.resource = *resource, .is_surface = true})
                    : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuTexObjectDestroy(CUtexObject handle)
{
    return destroy(handle, false);
}

CUresult cuSurfObjectDestroy(CUsurfObject handle)
{
    return destroy(handle, true);
}

#define GETTER(name, type, field, is_surface)                                                        \
    CUresult name(type *result, CUtexObject handle) /* NOLINT(bugprone-macro-parentheses): a type */ \
    {                                                                                                \
        LOCK_SCOPE();                                                                                \
        const struct texture *texture = find(handle, is_surface);                                    \
        if (!result || !texture)                                                                     \
            return CUDA_ERROR_INVALID_VALUE;                                                         \
        *result = texture->field;                                                                    \
        return CUDA_SUCCESS;                                                                         \
    }
GETTER(cuTexObjectGetResourceDesc, CUDA_RESOURCE_DESC, resource, false)
GETTER(cuTexObjectGetTextureDesc, CUDA_TEXTURE_DESC, sampling, false)
GETTER(cuTexObjectGetResourceViewDesc, CUDA_RESOURCE_VIEW_DESC, view, false)
GETTER(cuSurfObjectGetResourceDesc, CUDA_RESOURCE_DESC, resource, true)

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t *width, CUarray_format format, unsigned channels,
                                            CUdevice device)
{
    if (!width || !format_element_size(format, channels))
        return CUDA_ERROR_INVALID_VALUE;
    int elements;
    TRY(cuDeviceGetAttribute(&elements, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH, device));
    *width = (size_t)elements;
    return CUDA_SUCCESS;
}
