/* Images, which are behind HIP's arrays. Every one is laid out row by row. */
#pragma once

#include "copy.h"

struct image {
    hsa_pitched_ptr_t data;
    size_t element_size;
};

/** Where the element at these coordinates is. */
static inline hsa_pitched_ptr_t image_at(const struct image *image, hsa_dim3_t place)
{
    return pitched_at(image->data, place.x * image->element_size, place.y, place.z);
}
