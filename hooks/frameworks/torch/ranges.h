/* PyTorch's record_function ranges, which are regions. An optimizer puts one around each of its steps. */
#pragma once

#include "preload/preload.h"

bool ranges_in_update(void);

/** The calling thread has allocated a block, or with a negative @size freed one. */
void ranges_see_block(int64_t size);
