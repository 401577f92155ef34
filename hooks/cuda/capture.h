/* What a framework's hooks may ask about CUDA's graphs in the making. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/** The driver is asked only while some capture is going on. May change errno. */
bool cuda_stream_is_capturing(uint64_t stream);
