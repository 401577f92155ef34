#include "image.h"

#include <stdlib.h>

enum {
    IMAGE_ALIGNMENT = 256,
    // HIP copies the hardware's descriptor out from behind a handle, so that many bytes must be readable.
    DESCRIPTOR_SIZE = 64,
};
_Static_assert(sizeof(struct image) <= DESCRIPTOR_SIZE, "an image takes the place of the descriptor");

static size_t channels_of(hsa_ext_image_channel_order32_t order)
{
    switch (order) {
    case HSA_EXT_IMAGE_CHANNEL_ORDER_A:
    case HSA_EXT_IMAGE_CHANNEL_ORDER_R:
    case HSA_EXT_IMAGE_CHANNEL_ORDER_INTENSITY:
    case HSA_EXT_IMAGE_CHANNEL_ORDER_LUMINANCE:
    case HSA_EXT_IMAGE_CHANNEL_ORDER_DEPTH:
        return 1;
    case HSA_EXT_IMAGE_CHANNEL_ORDER_RG:
    case HSA_EXT_IMAGE_CHANNEL_ORDER_RA:
        return 2;
    default:
        return 4;
    }
}

static size_t element_size_of(hsa_ext_image_format_t format)
{
    switch (format.channel_type) {
    case HSA_EXT_IMAGE_CHANNEL_TYPE_SNORM_INT8:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_INT8:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_SIGNED_INT8:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8:
        return channels_of(format.channel_order);
    case HSA_EXT_IMAGE_CHANNEL_TYPE_SNORM_INT16:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_INT16:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_SIGNED_INT16:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16:
    case HSA_EXT_IMAGE_CHANNEL_TYPE_HALF_FLOAT:
        return 2 * channels_of(format.channel_order);
    default:
        return 4 * channels_of(format.channel_order);
    }
}

static size_t or_else(size_t value, size_t fallback)
{
    return value ? value : fallback;
}

/** Pitches of zero mean tightly packed. */
static hsa_pitched_ptr_t lay_out(const void *data, size_t pitch, size_t slice, size_t row_size, size_t height)
{
    pitch = or_else(pitch, row_size);
    return (hsa_pitched_ptr_t){(void *)data, pitch, or_else(slice, pitch * or_else(height, 1))};
}

hsa_status_t hsa_ext_image_data_get_info(hsa_agent_t agent, const hsa_ext_image_descriptor_t *descriptor,
                                         hsa_access_permission_t permission,
                                         hsa_ext_image_data_info_t *result)
{
    if (!descriptor)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    size_t size = element_size_of(descriptor->format) * descriptor->width * or_else(descriptor->height, 1) *
                  or_else(descriptor->depth, 1) * or_else(descriptor->array_size, 1);
    return ANSWER(result, hsa_ext_image_data_info_t, size, IMAGE_ALIGNMENT);
}

hsa_status_t hsa_ext_image_create_with_layout(hsa_agent_t agent, const hsa_ext_image_descriptor_t *descriptor,
                                              const void *data, hsa_access_permission_t permission,
                                              hsa_ext_image_data_layout_t layout, size_t pitch, size_t slice,
                                              hsa_ext_image_t *result)
{
    if (!descriptor || !data || !result)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    struct image *image = calloc(1, DESCRIPTOR_SIZE);
    if (!image)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    image->element_size = element_size_of(descriptor->format);
    image->data = lay_out(data, pitch, slice, descriptor->width * image->element_size, descriptor->height);
    result->handle = (uintptr_t)image;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_ext_image_create(hsa_agent_t agent, const hsa_ext_image_descriptor_t *descriptor,
                                  const void *data, hsa_access_permission_t permission,
                                  hsa_ext_image_t *result)
{
    return hsa_ext_image_create_with_layout(agent, descriptor, data, permission,
                                            HSA_EXT_IMAGE_DATA_LAYOUT_LINEAR, 0, 0, result);
}

hsa_status_t hsa_ext_image_destroy(hsa_agent_t agent, hsa_ext_image_t image)
{
    free(pointer_from(image.handle));
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t exchange(hsa_ext_image_t handle, const hsa_ext_image_region_t *region, const void *memory,
                             size_t pitch, size_t slice, bool into_image)
{
    const struct image *image = pointer_from(handle.handle);
    if (!image || !region || !memory)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    size_t width = region->range.x * image->element_size;
    hsa_pitched_ptr_t inside = image_at(image, region->offset);
    hsa_pitched_ptr_t outside = lay_out(memory, pitch, slice, width, region->range.y);
    transfer_run((struct transfer){into_image ? inside : outside, into_image ? outside : inside, width,
                                   or_else(region->range.y, 1), or_else(region->range.z, 1)});
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_ext_image_import(hsa_agent_t agent, const void *source, size_t pitch, size_t slice,
                                  hsa_ext_image_t image, const hsa_ext_image_region_t *region)
{
    return exchange(image, region, source, pitch, slice, true);
}

hsa_status_t hsa_ext_image_export(hsa_agent_t agent, hsa_ext_image_t image, void *destination, size_t pitch,
                                  size_t slice, const hsa_ext_image_region_t *region)
{
    return exchange(image, region, destination, pitch, slice, false);
}

hsa_status_t hsa_ext_image_copy(hsa_agent_t agent, hsa_ext_image_t source, const hsa_dim3_t *from,
                                hsa_ext_image_t destination, const hsa_dim3_t *to, const hsa_dim3_t *range)
{
    if (!source.handle || !from || !to || !range)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    hsa_pitched_ptr_t corner = image_at(pointer_from(source.handle), *from);
    return exchange(destination, &(hsa_ext_image_region_t){*to, *range}, corner.base, corner.pitch,
                    corner.slice, true);
}

// Only kernels sample, so all samplers can share one blank descriptor.
hsa_status_t hsa_ext_sampler_create(hsa_agent_t agent, const hsa_ext_sampler_descriptor_t *descriptor,
                                    hsa_ext_sampler_t *result)
{
    static const uint64_t blank[DESCRIPTOR_SIZE / sizeof(uint64_t)];
    return ANSWER(result, hsa_ext_sampler_t, (uintptr_t)blank);
}
