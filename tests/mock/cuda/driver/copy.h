/* Every copy, whatever its entry point, is a box of bytes moved between two places. */
#pragma once

#include "tests/mock/cuda/driver/driver.h"

struct copy_side {
    char *start;
    bool on_device;                // the call says so, and the driver must therefore know the address
    size_t row_pitch, layer_pitch; // in bytes
};

struct copy {
    struct copy_side destination, source;
    size_t width, height, depth; // the width is in bytes
};

/** Check @copy and carry it out. @stream is not 0. */
CUresult copy_submit(const struct copy *copy, CUstream stream);
