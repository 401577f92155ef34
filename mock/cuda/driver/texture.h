/* Textures and surfaces, as objects and as references. No kernel reads them, so they only keep their
 * settings. */
#pragma once

#include "mock/cuda/driver/driver.h"

enum {
    TEXTURE_ALIGNMENT = 512
};

struct texture {
    CUDA_RESOURCE_DESC resource;
    CUDA_TEXTURE_DESC sampling;
    CUDA_RESOURCE_VIEW_DESC view;
    bool is_surface;           // of an object
    unsigned format, channels; // of a reference
};

/** Whether a texture, or a surface if @for_surface, can be made of @resource. */
CUresult resource_check(const CUDA_RESOURCE_DESC *resource, bool for_surface);
