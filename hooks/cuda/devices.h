#pragma once

#include "preload/preload.h"

/** The driver's device @ordinal, even if no call has met it yet. NULL if NVIDIA's driver is not loaded. */
struct device *cuda_device_numbered(int ordinal);
